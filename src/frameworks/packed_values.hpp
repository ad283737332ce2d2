#pragma once

// The arguments of a Warp or Numba kernel, with their arrays in that framework's descriptors.

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "kernelpack/signature.hpp"
#include "kernelpack/value.hpp"

namespace kp::frameworks {

class PackedValues {
 public:
  enum class ArrayLayout { warp, numba };
  enum class Role { argument, adjoint };

  /// Throws, naming the parameter, unless `values` suit `parameters` on `device`.
  PackedValues(const std::string& kernel, const Parameter& parameters,
               std::span<const Value> values, Device device, ArrayLayout layout,
               Role role = Role::argument);

  /// The parameters, each at its offset.
  std::byte* bytes() { return bytes_.data(); }

 private:
  std::vector<std::byte> bytes_;
};

/// Warp's backward code finds the adjoint of an array in a struct through that array's `gradient`,
/// and indexes it by that array's strides. This sets those in `values`, and throws unless each such
/// adjoint is laid out like its array.
void link_member_gradients(const std::string& kernel, const Parameter& parameters,
                           PackedValues& values, PackedValues& adjoints);

}  // namespace kp::frameworks
