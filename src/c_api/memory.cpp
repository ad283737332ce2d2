#include "c_api/handles.hpp"
#include "system/text.hpp"

using namespace kp;
using namespace kp::c_api;

static_assert(KP_MEMORY_PINNED == static_cast<int>(MemoryKind::pinned) &&
              KP_MEMORY_MANAGED == static_cast<int>(MemoryKind::managed));

namespace {

Memory allocate_of_kind(Device device, kp_memory_kind kind, std::uint64_t size) {
  switch (kind) {
    case KP_MEMORY_DEVICE:
      return {device, size};
    case KP_MEMORY_PINNED:
      return Memory::pinned(device, size);
    case KP_MEMORY_MANAGED:
      return Memory::managed(device, size);
    default:
      fail(ErrorKind::invalid_argument, "`kind` is {}, which is no kp_memory_kind.", kind);
  }
}

template <class Byte>
std::span<Byte> bytes_at(Byte* address, std::uint64_t size, const char* name) {
  return {size == 0 ? address : not_null(address, name), size};
}

/// Calls `operation` with the stream, or with nothing for the form that waits.
template <class Operation>
void queue_or_wait(const kp_stream* stream, Operation operation) {
  if (stream != nullptr) {
    operation(checked(stream, "stream").stream);
  } else {
    operation();
  }
}

}  // namespace

kp_status kp_memory_allocate(const kp_device* device, kp_memory_kind kind, uint64_t size,
                             kp_memory** memory, kp_error** error) {
  return giving(memory, "memory", error, [&] {
    return new kp_memory{{}, allocate_of_kind(checked(device, "device").device, kind, size)};
  });
}

kp_status kp_memory_allocate_pooled(const kp_stream* stream, uint64_t size, kp_memory** memory,
                                    kp_error** error) {
  return giving(memory, "memory", error,
                [&] { return new kp_memory{{}, Memory(checked(stream, "stream").stream, size)}; });
}

kp_status kp_memory_borrow(const kp_device* device, void* address, uint64_t size,
                           kp_memory** memory, kp_error** error) {
  return giving(memory, "memory", error, [&] {
    const auto bytes = bytes_at(static_cast<std::byte*>(address), size, "address");
    return new kp_memory{{}, Memory::borrow(checked(device, "device").device, bytes.data(), size)};
  });
}

kp_status kp_memory_slice(const kp_memory* memory, uint64_t offset, uint64_t size,
                          kp_memory** slice, kp_error** error) {
  return giving(slice, "slice", error, [&] {
    return new kp_memory{{}, checked(memory, "memory").memory.slice(offset, size)};
  });
}

kp_status kp_memory_get_info(const kp_memory* memory, kp_memory_info* info, kp_error** error) {
  return guarded(error, [&] {
    const Memory& bytes = checked(memory, "memory").memory;
    write_info(info, {.kind = static_cast<kp_memory_kind>(bytes.kind()),
                      .device = handle_of(bytes.device()),
                      .address = bytes.data(),
                      .size = bytes.size()});
  });
}

kp_status kp_memory_write(const kp_memory* memory, uint64_t offset, const void* host, uint64_t size,
                          const kp_stream* stream, kp_error** error) {
  return guarded(error, [&] {
    const Memory part = checked(memory, "memory").memory.slice(offset, size);
    const auto source = bytes_at(static_cast<const std::byte*>(host), size, "host");
    queue_or_wait(stream, [&](const auto&... queue) { part.write(source, queue...); });
  });
}

kp_status kp_memory_read(const kp_memory* memory, uint64_t offset, void* host, uint64_t size,
                         const kp_stream* stream, kp_error** error) {
  return guarded(error, [&] {
    const Memory part = checked(memory, "memory").memory.slice(offset, size);
    const auto target = bytes_at(static_cast<std::byte*>(host), size, "host");
    queue_or_wait(stream, [&](const auto&... queue) { part.read(target, queue...); });
  });
}

kp_status kp_memory_copy(const kp_memory* to, const kp_memory* from, const kp_stream* stream,
                         kp_error** error) {
  return guarded(error, [&] {
    const Memory& target = checked(to, "to").memory;
    const Memory& source = checked(from, "from").memory;
    queue_or_wait(stream, [&](const auto&... queue) { target.copy_from(source, queue...); });
  });
}

kp_status kp_memory_fill(const kp_memory* memory, uint8_t byte, const kp_stream* stream,
                         kp_error** error) {
  return guarded(error, [&] {
    const Memory& target = checked(memory, "memory").memory;
    queue_or_wait(stream, [&](const auto&... queue) { target.fill(std::byte{byte}, queue...); });
  });
}

void kp_memory_release(kp_memory* memory) {
  release(memory);
}
