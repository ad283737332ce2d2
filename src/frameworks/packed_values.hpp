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

}  // namespace kp::frameworks
