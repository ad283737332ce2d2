#include "runtime/cuda/code.hpp"

#include <array>

#include "binary/symbols.hpp"
#include "runtime/cuda/function.hpp"
#include "runtime/cuda/unloading.hpp"
#include "system/text.hpp"

namespace kp::cuda {
namespace {

/// The driver's codes for faults in an image are in the two and three hundreds, and each release
/// adds some. After those, another image of the module may still load.
bool blames_image(Result result) {
  const bool blames_device = result == invalid_context || result == uncorrectable_memory_error ||
                             result == uncorrectable_link_error || result == contained_error;
  return (result >= invalid_image && result < invalid_handle && !blames_device) ||
         result == not_supported;
}

[[noreturn]] void fail_to_load(Result result, const Image& image, std::string_view log) {
  const Driver& api = driver();
  if (result == unsupported_ptx_version) {
    const int version = read_ptx(image.code, "the PTX").ptx_version;
    fail(ErrorKind::unsupported,
         "its PTX, version {}.{}, is newer than this driver, which supports CUDA {}. Update the "
         "driver, or add an sm_ target for this GPU.",
         version / 10, version % 10, api.version());
  }
  if (image.type == CodeType::cubin && read_cubin(image.code, "the cubin").relocatable) {
    fail(ErrorKind::unsupported, "it is relocatable code. Link it first.");
  }
  if (blames_image(result)) {
    fail(ErrorKind::unsupported, "the driver, which supports CUDA {}, refuses it: {}.{}{}",
         api.version(), api.describe(result), log.empty() ? "" : "\n", log);
  }
  fail_driver(result, "load code for " + image.target.name());
}

std::size_t bytes_on_device(const Image& image) {
  std::size_t bytes = image.code.size();
  for (const VariableInfo& variable : image.variables) {
    bytes += variable.size;
  }
  return bytes;
}

detail::Handle load_module(const Context& context, const Image& image) {
  std::array<char, 4096> log{};
  void* module = nullptr;
  const auto try_load = [&] {
    JitOption options[] = {JitOption::error_log, JitOption::error_log_size};
    void* values[] = {log.data(), reinterpret_cast<void*>(log.size() - 1)};
    return RelaxedScope(context)->load_module(&module, image.code.c_str(), std::size(options),
                                              options, values);
  };

  unload_if_piled_up(context);
  Result result = try_load();
  if (result == out_of_memory && finish_and_unload(context) == success) {
    result = try_load();
  }
  if (result != success) {
    fail_to_load(result, image, trim(log.data()));
  }

  return {module, [&context, bytes = bytes_on_device(image)](void* dropped) {
            retire_module(context, dropped, bytes);
          }};
}

class CudaCode final : public detail::DeviceCode {
 public:
  CudaCode(const Context& context, const Image& image)
      : context_(context), module_(load_module(context, image)) {}

  std::unique_ptr<detail::DeviceFunction> function(const KernelInfo& kernel) const override {
    return load_function(context_, module_, kernel);
  }

  std::span<std::byte> variable(const VariableInfo& variable) const override {
    void* address = nullptr;
    std::size_t size = 0;
    check(RelaxedScope(context_)->get_variable(&address, &size, module_.get(),
                                               variable.lowered_name.c_str()),
          "find the variable " + variable.name);
    return {static_cast<std::byte*>(address), size};
  }

 private:
  const Context& context_;
  detail::Handle module_;
};

}  // namespace

std::unique_ptr<detail::DeviceCode> load_code(const Context& context, const Image& image) {
  return std::make_unique<CudaCode>(context, image);
}

}  // namespace kp::cuda
