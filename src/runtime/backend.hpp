#pragma once

// What a kind of device provides. cuda/ and cpu/ each implement this, and the public classes are
// written once against it.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernelpack/image.hpp"
#include "kernelpack/kernel.hpp"
#include "kernelpack/memory.hpp"

namespace kp::detail {

/// Something of the device's, freed with its last reference.
using Handle = std::shared_ptr<void>;

/// How the capture of a CUDA graph bears on a stream.
enum class Capture : std::uint8_t {
  none,
  active,  ///< Its work goes into a graph, and does not run.
  barred,  ///< It is the default stream, and a stream that it takes turns with is being captured.
};

/// An event that takes no time stamp is cheaper.
enum class Timed : bool { no, yes };

/// Null, or CUDA's other name for the same stream.
inline bool is_default_stream(const void* stream) {
  constexpr std::uintptr_t legacy_handle = 1;
  return reinterpret_cast<std::uintptr_t>(stream) <= legacy_handle;
}

/// A launch whose arguments have been checked and converted.
struct Launch {
  const LaunchConfig& config;
  void** values;  ///< As for `cuLaunchKernel`.
  std::span<const Argument> arguments;
};

struct CopySide {
  const void* address;
  std::size_t size;
  Device device;
};

/// A kernel's entry point. It is valid for as long as its `DeviceCode`.
class DeviceFunction {
 public:
  struct Limits {
    std::int64_t block_threads = 0;
    std::size_t dynamic_shared_bytes = 0;
    std::optional<Dim3> block;  ///< The only shape allowed, where the device does not check that.
    bool has_clusters = false;
    bool needs_cluster = false;   ///< Its `__cluster_dims__` leaves the shape to the launch.
    std::optional<Dim3> cluster;  ///< The only shape allowed.
  };

  virtual ~DeviceFunction() = default;
  virtual Limits limits() const = 0;
  virtual void* handle() const = 0;
  virtual void launch(const Launch& launch) const = 0;
  /// What these are given has been checked against the limits.
  virtual Occupancy occupancy(const LaunchConfig& config) const = 0;
  virtual BlockSuggestion suggest_block(const BlockNeeds& needs) const = 0;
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
  /// Memory that the host can reach too.
  virtual Handle allocate_shared(std::size_t size, MemoryKind /*kind*/) { return allocate(size); }
  /// Either side may be the host's memory, and one may be another GPU's.
  virtual void copy(CopySide to, CopySide from, void* stream) = 0;
  virtual void fill(void* to, std::byte value, std::size_t size, void* stream) = 0;

  virtual Handle create_stream() = 0;
  virtual void synchronize_stream(void* stream) = 0;
  virtual Capture capture_of(void* stream) = 0;
  /// What tells the stream's capture from all others; 0 if there is none.
  virtual std::uint64_t capture_id(void* /*stream*/) { return 0; }
  /// See `hold_until_done`.
  virtual void hold(void* stream, Handle object) = 0;
  virtual Handle record_event(void* stream, Timed timed) = 0;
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
