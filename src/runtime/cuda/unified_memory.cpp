#include "runtime/cuda/unified_memory.hpp"

#include "runtime/cuda/context.hpp"
#include "runtime/cuda/foreign_context.hpp"
#include "runtime/ordering.hpp"

namespace kp::cuda {
namespace {

bool is_unified_at(const RelaxedScope& api, const void* address) {
  // Memory that was pinned after its allocation may have another address on the GPU.
  void* on_gpu = nullptr;
  if (api->pointer_attribute(static_cast<void*>(&on_gpu), PointerAttribute::device_address,
                             address) != success ||
      on_gpu != address) {
    return false;
  }

  MemoryType type{};
  int is_managed = 0;
  api->pointer_attribute(&type, PointerAttribute::memory_type, address);
  api->pointer_attribute(&is_managed, PointerAttribute::is_managed, address);
  return type == MemoryType::host || is_managed != 0;
}

}  // namespace

bool is_unified(const Argument::Pointer& pointer, Device gpu) {
  const std::size_t size = pointer.size.value_or(1);
  if (size == 0) {
    return true;  // An empty array lies in no allocation, and nothing can be read from it.
  }

  // A program may have pinned only a part of an array.
  const RelaxedScope api(primary_context(gpu.index()));
  const auto* first = static_cast<const std::byte*>(pointer.address);
  return is_unified_at(api, first) && (size == 1 || is_unified_at(api, first + size - 1));
}

// Nothing tells which streams use the memory. And on some GPUs the host may touch no managed memory
// at all while any kernel runs.
void take_to_host(const Argument::Pointer& pointer, Device gpu) {
  if (pointer.size == 0) {
    return;
  }
  detail::require_running(Stream::default_on(gpu), "run a CPU kernel on a GPU's memory");
  if (void* context = place_of(pointer.address).foreign_context) {
    finish_context(context);
  }
  gpu.synchronize();
}

}  // namespace kp::cuda
