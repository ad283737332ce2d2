#pragma once

#include <cstddef>
#include <ranges>
#include <span>
#include <type_traits>
#include <vector>

#include "kernelpack/memory.hpp"

namespace kp {

/// Values of type `T` on a device. Copies refer to the same values.
/// A const Buffer is accepted only for a parameter that points to const.
template <class T>
class Buffer {
  static_assert(std::is_trivially_copyable_v<T>, "A Buffer's values are copied as bytes.");

 public:
  /// `count` values with all bytes zero.
  Buffer(Device device, std::size_t count)
      : memory_(device, detail::array_bytes(count, sizeof(T))) {
    memory_.fill(std::byte{0});
  }

  /// A copy of `values`.
  Buffer(Device device, std::span<const T> values) : memory_(device, values.size_bytes()) {
    write(values);
  }

  /// Gives a type to existing memory.
  explicit Buffer(Memory memory) : memory_(std::move(memory)) {}

  /// `count` values with all bytes zero, which the host can reach too: see `Memory::pinned`.
  static Buffer pinned(Device device, std::size_t count) {
    return zeroed(Memory::pinned(device, detail::array_bytes(count, sizeof(T))));
  }
  static Buffer managed(Device device, std::size_t count) {
    return zeroed(Memory::managed(device, detail::array_bytes(count, sizeof(T))));
  }

  Device device() const { return memory_.device(); }
  std::size_t size() const { return memory_.size() / sizeof(T); }
  /// The address on the device.
  T* data() { return static_cast<T*>(memory_.data()); }
  const T* data() const { return static_cast<const T*>(memory_.data()); }
  /// The same bytes, for copies on a stream.
  const Memory& memory() const { return memory_; }

  /// `count` values from `first` on, which keep the whole buffer alive.
  Buffer slice(std::size_t first, std::size_t count) const {
    return Buffer(memory_.slice(detail::array_bytes(first, sizeof(T)),
                                detail::array_bytes(count, sizeof(T))));
  }

  /// These wait for earlier work, as `Memory` describes. The sizes must be equal.
  void write(std::span<const T> values) { memory_.write(std::as_bytes(values)); }
  void read(std::span<T> values) const { memory_.read(std::as_writable_bytes(values)); }

  std::vector<T> to_vector() const {
    std::vector<T> values(size());
    read(values);
    return values;
  }

  Argument kernel_argument() { return describe(data()); }
  Argument kernel_argument() const { return describe(data()); }

 private:
  static Buffer zeroed(Memory memory) {
    memory.fill(std::byte{0});
    return Buffer(std::move(memory));
  }

  template <class Element>
  Argument describe(Element* address) const {
    Argument::Pointer pointer = describe_pointer(address);
    pointer.device = device();
    pointer.size = memory_.size();
    return Argument::pointer(pointer);
  }

  Memory memory_;
};

template <std::ranges::contiguous_range Range>
Buffer(Device, const Range&) -> Buffer<std::ranges::range_value_t<Range>>;

}  // namespace kp
