// The CPU as a device. Work is done by the call that queues it, so streams have nothing to hold.

#include <chrono>
#include <cstring>

#include "core/attributes.hpp"
#include "runtime/backend.hpp"
#include "runtime/cpu/executor.hpp"
#include "runtime/cpu/heap.hpp"
#include "runtime/shapes.hpp"
#include "system/text.hpp"

namespace kp::cpu {
namespace {

using detail::Handle;
using Moment = std::chrono::steady_clock::time_point;

Shape to_shape(Dim3 extent) {
  return {static_cast<std::uint32_t>(extent.x), static_cast<std::uint32_t>(extent.y),
          static_cast<std::uint32_t>(extent.z)};
}

/// What a checked kernel may touch: any buffer, since a struct may point to one, and the arrays
/// that it was given.
std::vector<Extent> reachable_memory(std::span<const Argument> arguments) {
  std::vector<Extent> extents = live_blocks();
  for (const Argument& argument : arguments) {
    if (argument.kind() == Argument::Kind::pointer && argument.as_pointer().size) {
      const Argument::Pointer& pointer = argument.as_pointer();
      extents.push_back({const_cast<void*>(pointer.address), *pointer.size});
    }
  }
  return extents;
}

/// The numbers of one of a kernel's attributes; none if it lacks that.
std::vector<std::int64_t> numbers_in(const KernelInfo& kernel, const char* attribute) {
  std::vector<std::int64_t> numbers;
  if (const auto found = kernel.attributes.find(attribute); found != kernel.attributes.end()) {
    for (const std::string_view text : split(found->second, ',')) {
      numbers.push_back(parse_number<std::uint32_t>(text).value_or(0));
    }
  }
  return numbers;
}

/// A launch that a GPU would refuse is refused here too.
detail::DeviceFunction::Limits limits_of(const KernelInfo& kernel) {
  const std::size_t static_bytes =
      std::min<std::size_t>(kernel.resources.shared_bytes.value_or(0), max_shared_bytes);
  detail::DeviceFunction::Limits limits{.block_threads = 1024,
                                        .dynamic_shared_bytes = max_shared_bytes - static_bytes};
  for (const std::int64_t bound : numbers_in(kernel, attribute::most_threads)) {
    limits.block_threads = std::min(limits.block_threads, bound);
  }
  if (const auto size = numbers_in(kernel, attribute::block_size); size.size() == 3) {
    limits.block = Dim3(size[0], size[1], size[2]);
  }
  return limits;
}

class CpuFunction final : public detail::DeviceFunction {
 public:
  CpuFunction(KernelHandle kernel, const KernelInfo& info)
      : kernel_(kernel), limits_(limits_of(info)) {}

  Limits limits() const override { return limits_; }
  void* handle() const override { return nullptr; }

  void launch(const detail::Launch& launch) const override {
    const LaunchConfig& config = launch.config;
    cpu::launch(kernel_, to_shape(config.grid), to_shape(config.block), config.shared_bytes,
                launch.values,
                kernel_.checked() ? reachable_memory(launch.arguments) : std::vector<Extent>());
  }

  Occupancy occupancy(const LaunchConfig& /*config*/) const override {
    fail(ErrorKind::unsupported,
         "The CPU has no occupancy: each of its threads runs one block at a time.");
  }

  /// With no occupancy to go by, this is a usual size, so that one program serves on both devices.
  BlockSuggestion suggest_block(const BlockNeeds& needs) const override {
    constexpr std::int64_t usual_block = 256;
    const std::int64_t block =
        limits_.block ? volume_of(*limits_.block) : std::min(usual_block, needs.most_threads);
    return {.block = block, .grid = thread_count()};
  }

 private:
  KernelHandle kernel_;
  Limits limits_;
};

class CpuCode final : public detail::DeviceCode {
 public:
  explicit CpuCode(const Image& image) : library_(std::as_bytes(std::span(image.code))) {}

  std::unique_ptr<detail::DeviceFunction> function(const KernelInfo& kernel) const override {
    return std::make_unique<CpuFunction>(require(library_.kernel(kernel.lowered_name), kernel.name),
                                         kernel);
  }

  std::span<std::byte> variable(const VariableInfo& variable) const override {
    const Extent extent = require(library_.variable(variable.lowered_name), variable.name);
    return {static_cast<std::byte*>(extent.address), extent.size};
  }

 private:
  template <class Symbol>
  static Symbol require(std::optional<Symbol> symbol, const std::string& name) {
    if (!symbol) {
      fail(ErrorKind::corrupt, "The CPU code lacks {}, which its description lists.", name);
    }
    return *symbol;
  }

  Library library_;
};

class CpuBackend final : public detail::Backend {
 public:
  int index() const override { return 0; }
  Target target() const override { return Target::host_cpu(); }

  std::string name() const override {
    return formatted("CPU with {} and {}", counted(thread_count(), "thread"),
                     instruction_set_name());
  }

  void synchronize() override {}

  Handle allocate(std::size_t size) override { return allocate_block(size, false); }

  Handle allocate_pooled(std::size_t size, const Stream& /*stream*/) override {
    return allocate_block(size, true);
  }

  void copy(detail::CopySide to, detail::CopySide from, void* /*stream*/) override {
    std::memmove(const_cast<void*>(to.address), from.address, to.size);
  }

  void fill(void* to, std::byte value, std::size_t size, void* /*stream*/) override {
    std::memset(to, static_cast<int>(value), size);
  }

  Handle create_stream() override { return nullptr; }
  void synchronize_stream(void* /*stream*/) override {}
  detail::Capture capture_of(void* /*stream*/) override { return detail::Capture::none; }
  void hold(void* /*stream*/, Handle /*object*/) override {}

  Handle record_event(void* /*stream*/, detail::Timed /*timed*/) override {
    return std::make_shared<Moment>(std::chrono::steady_clock::now());
  }

  void wait_event(void* /*stream*/, void* /*event*/) override {}
  bool event_done(void* /*event*/) override { return true; }
  void synchronize_event(void* /*event*/) override {}

  double elapsed_milliseconds(void* start, void* end) override {
    const auto elapsed = *static_cast<Moment*>(end) - *static_cast<Moment*>(start);
    return std::chrono::duration<double, std::milli>(elapsed).count();
  }

  std::unique_ptr<detail::DeviceCode> load(const Image& image) override {
    return std::make_unique<CpuCode>(image);
  }
};

}  // namespace
}  // namespace kp::cpu

kp::detail::Backend& kp::detail::cpu_backend() {
  static cpu::CpuBackend backend;
  return backend;
}
