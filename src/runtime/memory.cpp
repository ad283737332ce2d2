#include "kernelpack/memory.hpp"

#include "runtime/backend.hpp"
#include "runtime/ordering.hpp"
#include "system/text.hpp"

namespace kp {

using detail::Backend;

namespace {

using detail::CopySide;

void queue_copy(CopySide to, CopySide from, Device device, const Stream& stream) {
  detail::check_stream_device(stream, device, "The memory");
  if (to.size != from.size) {
    fail(ErrorKind::invalid_argument, "Cannot copy {} into {}: the sizes must be equal.",
         counted(from.size, "byte"), counted(to.size, "byte"));
  }
  if (to.size > 0) {
    detail::require_usable(stream);
    Backend::of(device).copy(to, from, stream.handle());
  }
}

/// Runs `queue` on the default stream of `device`, and waits.
template <class Queue>
void at_once(Device device, Queue queue) {
  const Stream stream = Stream::default_on(device);
  detail::require_running(stream, "wait for memory");
  queue(stream);
  stream.synchronize();
}

/// The device that carries out a copy.
Device copier(const Memory& to, const Memory& from) {
  return to.device().is_gpu() ? to.device() : from.device();
}

detail::Handle allocate_shared(Device device, std::size_t size, MemoryKind kind) {
  return size == 0 ? nullptr : Backend::of(device).allocate_shared(size, kind);
}

}  // namespace

std::size_t detail::array_bytes(std::size_t count, std::size_t element_size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, element_size, &bytes)) {
    fail(ErrorKind::out_of_memory, "{} values of {} bytes cannot be addressed.", count,
         element_size);
  }
  return bytes;
}

Memory::Memory(Device device, std::shared_ptr<void> data, std::size_t size, MemoryKind kind)
    : device_(device), data_(std::move(data)), size_(size), kind_(kind) {}

Memory::Memory(Device device, std::size_t size)
    : Memory(device, size == 0 ? nullptr : Backend::of(device).allocate(size), size) {}

Memory::Memory(const Stream& stream, std::size_t size)
    : Memory(stream.device(),
             size == 0 ? nullptr : Backend::of(stream.device()).allocate_pooled(size, stream),
             size) {}

Memory Memory::pinned(Device device, std::size_t size) {
  return {device, allocate_shared(device, size, MemoryKind::pinned), size, MemoryKind::pinned};
}

Memory Memory::managed(Device device, std::size_t size) {
  return {device, allocate_shared(device, size, MemoryKind::managed), size, MemoryKind::managed};
}

Memory Memory::borrow(Device device, void* address, std::size_t size,
                      const std::shared_ptr<void>& owner) {
  return {device, std::shared_ptr<void>(owner, address), size};
}

Memory Memory::slice(std::size_t offset, std::size_t size) const {
  if (offset > size_ || size > size_ - offset) {
    fail(ErrorKind::invalid_argument, "{} bytes from offset {} do not lie within {} bytes.", size,
         offset, size_);
  }
  return {device_, {data_, static_cast<std::byte*>(data()) + offset}, size, kind_};
}

void Memory::write(std::span<const std::byte> host, const Stream& stream) const {
  queue_copy({data(), size_, device_}, {host.data(), host.size(), Device::cpu()}, device_, stream);
}

void Memory::write(std::span<const std::byte> host) const {
  at_once(device_, [&](const Stream& stream) { write(host, stream); });
}

void Memory::read(std::span<std::byte> host, const Stream& stream) const {
  queue_copy({host.data(), host.size(), Device::cpu()}, {data(), size_, device_}, device_, stream);
}

void Memory::read(std::span<std::byte> host) const {
  at_once(device_, [&](const Stream& stream) { read(host, stream); });
}

void Memory::copy_from(const Memory& source, const Stream& stream) const {
  const bool source_copies = source.device_.is_gpu() && stream.device() == source.device_;
  queue_copy({data(), size_, device_}, {source.data(), source.size_, source.device_},
             source_copies ? source.device_ : copier(*this, source), stream);
}

void Memory::copy_from(const Memory& source) const {
  const Device device = copier(*this, source);
  if (source.device_ != device) {
    Stream::default_on(source.device_).synchronize();
  }
  at_once(device, [&](const Stream& stream) { copy_from(source, stream); });
}

void Memory::fill(std::byte value, const Stream& stream) const {
  detail::check_stream_device(stream, device_, "The memory");
  if (size_ > 0) {
    detail::require_usable(stream);
    Backend::of(device_).fill(data(), value, size_, stream.handle());
  }
}

void Memory::fill(std::byte value) const {
  at_once(device_, [&](const Stream& stream) { fill(value, stream); });
}

}  // namespace kp
