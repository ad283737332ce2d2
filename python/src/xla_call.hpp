#pragma once

#include <forward_list>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernelpack/kernel.hpp"
#include "kernelpack/tensor_map.hpp"
#include "kernelpack/value.hpp"
#include "kernelpack/warp.hpp"
#include "xla_ffi.hpp"

namespace kp::python {

/// Reads one call from XLA, as kernelpack/jax/_foreign_call.py wrote it. Needs no GIL.
class XlaCall {
 public:
  XlaCall(const xla::CallFrame& frame, Stream stream) : frame_(frame), stream_(std::move(stream)) {}

  const Stream& stream() const { return stream_; }
  std::string_view kernel_name() const;

  /// The kernel's arguments. They are valid for as long as this is.
  std::vector<Value> arguments();

  LaunchConfig launch_config() const;
  WarpLaunch warp_launch() const;
  /// An attribute of one to three extents.
  Dim3 extents(std::string_view name) const;

 private:
  using Integers = std::span<const std::int64_t>;

  const void* attribute(std::string_view name, xla::AttributeKind kind) const;
  /// Empty if there is no such attribute.
  Integers integers(std::string_view name) const;
  std::optional<std::int64_t> integer(std::string_view name) const;
  std::optional<int> small_integer(std::string_view name) const;

  /// Takes one value off the front of `tokens`.
  Value read_value(Integers& tokens, int depth);
  StridedView view_of(const xla::Buffers& buffers, std::int64_t index) const;
  TensorMap& map_of(const Value& array, std::int64_t leaf);
  StridedView on_host(StridedView view);

  const xla::CallFrame& frame_;
  Stream stream_;
  std::forward_list<std::vector<std::byte>> host_copies_;
  std::forward_list<TensorMap> tensor_maps_;
};

}  // namespace kp::python
