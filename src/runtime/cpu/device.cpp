// The CPU as a device. Work is done by the call that queues it, so streams have nothing to hold.

#include <chrono>
#include <cstring>

#include "core/text.hpp"
#include "runtime/backend.hpp"
#include "runtime/cpu/executor.hpp"
#include "runtime/cpu/heap.hpp"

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

class CpuFunction final : public detail::DeviceFunction {
 public:
  CpuFunction(KernelHandle kernel, std::size_t static_shared_bytes)
      : kernel_(kernel), static_shared_bytes_(std::min(static_shared_bytes, max_shared_bytes)) {}

  Limits limits() const override {
    return {.block_threads = 1024, .dynamic_shared_bytes = max_shared_bytes - static_shared_bytes_};
  }

  void* handle() const override { return nullptr; }

  void launch(const detail::Launch& launch) const override {
    const LaunchConfig& config = launch.config;
    cpu::launch(kernel_, to_shape(config.grid), to_shape(config.block), config.shared_bytes,
                launch.values,
                kernel_.checked() ? reachable_memory(launch.arguments) : std::vector<Extent>());
  }

 private:
  KernelHandle kernel_;
  std::size_t static_shared_bytes_;
};

class CpuCode final : public detail::DeviceCode {
 public:
  explicit CpuCode(const Image& image) : library_(std::as_bytes(std::span(image.code))) {}

  std::unique_ptr<detail::DeviceFunction> function(const KernelInfo& kernel) const override {
    return std::make_unique<CpuFunction>(require(library_.kernel(kernel.lowered_name), kernel.name),
                                         kernel.resources.shared_bytes.value_or(0));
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
  Target target() const override { return Target::cpu(); }

  std::string name() const override {
    return formatted("CPU with {} and {}", counted(thread_count(), "thread"),
                     instruction_set_name());
  }

  void synchronize() override {}

  Handle allocate(std::size_t size) override { return allocate_block(size, false); }

  Handle allocate_pooled(std::size_t size, const Stream& /*stream*/) override {
    return allocate_block(size, true);
  }

  void copy(void* to, const void* from, std::size_t size, void* /*stream*/) override {
    std::memmove(to, from, size);
  }

  void fill(void* to, std::byte value, std::size_t size, void* /*stream*/) override {
    std::memset(to, static_cast<int>(value), size);
  }

  Handle create_stream() override { return nullptr; }
  void synchronize_stream(void* /*stream*/) override {}

  Handle record_event(void* /*stream*/) override {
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
