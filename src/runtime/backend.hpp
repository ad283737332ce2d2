#pragma once

// What a kind of device provides. cuda/ and cpu/ each implement this, and the public classes are
// written once against it.

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernelpack/image.hpp"
#include "kernelpack/kernel.hpp"

namespace kp::detail {

/// Something of the device's, freed with its last reference.
using Handle = std::shared_ptr<void>;

/// A launch whose arguments have been checked and converted.
struct Launch {
  const LaunchConfig& config;
  void** values;  ///< As for `cuLaunchKernel`.
  std::span<const Argument> arguments;
};

/// A kernel's entry point. It is valid for as long as its `DeviceCode`.
class DeviceFunction {
 public:
  struct Limits {
    std::int64_t block_threads = 0;
    std::size_t dynamic_shared_bytes = 0;
    std::optional<Dim3> block;  ///< The only shape allowed, where the device does not check that.
  };

  virtual ~DeviceFunction() = default;
  virtual Limits limits() const = 0;
  virtual void* handle() const = 0;
  virtual void launch(const Launch& launch) const = 0;
};

/// An image that is loaded on a device.
class DeviceCode {
 public:
  virtual ~DeviceCode() = default;
  virtual std::unique_ptr<DeviceFunction> function(const KernelInfo& kernel) const = 0;
  virtual std::span<std::byte> variable(const VariableInfo& variable) const = 0;
};

/// One device. Backends are never destroyed. A `stream` is a handle, and null for the default one.
class Backend {
 public:
  static Backend& of(Device device) { return *device.backend_; }
  Device device() { return Device(this); }

  virtual int index() const = 0;
  virtual std::string name() const = 0;
  virtual Target target() const = 0;
  virtual void synchronize() = 0;

  virtual Handle allocate(std::size_t size) = 0;
  virtual Handle allocate_pooled(std::size_t size, const Stream& stream) = 0;
  /// Either side may be host memory.
  virtual void copy(void* to, const void* from, std::size_t size, void* stream) = 0;
  virtual void fill(void* to, std::byte value, std::size_t size, void* stream) = 0;

  virtual Handle create_stream() = 0;
  virtual void synchronize_stream(void* stream) = 0;
  virtual Handle record_event(void* stream) = 0;
  virtual void wait_event(void* stream, void* event) = 0;
  virtual bool event_done(void* event) = 0;
  virtual void synchronize_event(void* event) = 0;
  virtual double elapsed_milliseconds(void* start, void* end) = 0;

  /// Throws `ErrorKind::unsupported` if another image of the module might still do.
  virtual std::unique_ptr<DeviceCode> load(const Image& image) = 0;

 protected:
  ~Backend() = default;
};

Backend& cpu_backend();

/// Throws, with the reason, if the driver is missing or does not start.
const std::vector<Backend*>& cuda_backends();

/// Throws unless `stream` is of `device`. `user` says what it was given for.
void check_stream_device(const Stream& stream, Device device, std::string_view user);

}  // namespace kp::detail
