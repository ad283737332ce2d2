#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>

#include "kernelpack/argument.hpp"
#include "kernelpack/device.hpp"
#include "kernelpack/stream.hpp"

namespace kp {

enum class MemoryKind : std::uint8_t {
  device,   ///< The device's own, or borrowed.
  pinned,   ///< The host's, locked in place so that a GPU can reach it.
  managed,  ///< Moved by the driver to whichever of the host and a GPU touches it.
};

/// Bytes on a device. Copies refer to the same bytes, which are freed with the last of them.
///
/// Without a stream, an operation comes after all work on the default stream and on ordinary
/// streams, and is done on return. With one it is queued there, and host memory must stay valid
/// until the stream has got that far.
class Memory {
 public:
  /// Allocates `size` bytes, aligned to 256 and not initialised.
  Memory(Device device, std::size_t size);

  /// Allocates from the device's pool in the order of `stream`, and frees in that order too.
  Memory(const Stream& stream, std::size_t size);

  /// These allocate memory that kernels on `device` and on the CPU can take. The host may use
  /// `data()` too, once it has waited for them. For the CPU, both are ordinary memory.
  static Memory pinned(Device device, std::size_t size);
  static Memory managed(Device device, std::size_t size);

  /// Refers to memory from elsewhere. `owner`, if any, is kept for as long as this is.
  static Memory borrow(Device device, void* address, std::size_t size,
                       const std::shared_ptr<void>& owner = nullptr);

  Device device() const { return device_; }
  MemoryKind kind() const { return kind_; }
  /// The address on the device.
  void* data() const { return data_.get(); }
  std::size_t size() const { return size_; }

  /// A part of these bytes, which keeps all of them alive.
  Memory slice(std::size_t offset, std::size_t size) const;

  /// The other side of each copy must be of exactly this size; use `slice` for less.
  void write(std::span<const std::byte> host) const;
  void write(std::span<const std::byte> host, const Stream& stream) const;
  void read(std::span<std::byte> host) const;
  void read(std::span<std::byte> host, const Stream& stream) const;

  /// Copies from memory of any device.
  void copy_from(const Memory& source) const;
  void copy_from(const Memory& source, const Stream& stream) const;

  void fill(std::byte value) const;
  void fill(std::byte value, const Stream& stream) const;

  Argument kernel_argument() const {
    return Argument::pointer({.address = data(), .device = device_, .size = size_});
  }

 private:
  Memory(Device device, std::shared_ptr<void> data, std::size_t size,
         MemoryKind kind = MemoryKind::device);

  Device device_;
  std::shared_ptr<void> data_;
  std::size_t size_;
  MemoryKind kind_;
};

namespace detail {

/// `count * element_size`; throws if that overflows.
std::size_t array_bytes(std::size_t count, std::size_t element_size);

}  // namespace detail

}  // namespace kp
