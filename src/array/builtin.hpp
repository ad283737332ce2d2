#pragma once

// The built-in kernels. Each part is a pack of its own, so that a program carries only those that
// it calls into. `kernelpack::array` defines these functions with the packs embedded, one in each
// object file; the Python package defines them to open files.

#include <string>

#include "kernelpack/pack.hpp"

namespace kp::embedded {

const Pack& kernelpack_array_core();
const Pack& kernelpack_array_elementwise();
const Pack& kernelpack_array_indexing();
const Pack& kernelpack_array_reduce();
const Pack& kernelpack_array_scan();
const Pack& kernelpack_array_random();

}  // namespace kp::embedded

namespace kp::arrays {

inline constexpr auto& core_pack = embedded::kernelpack_array_core;
inline constexpr auto& elementwise_pack = embedded::kernelpack_array_elementwise;
inline constexpr auto& indexing_pack = embedded::kernelpack_array_indexing;
inline constexpr auto& reduce_pack = embedded::kernelpack_array_reduce;
inline constexpr auto& scan_pack = embedded::kernelpack_array_scan;
inline constexpr auto& random_pack = embedded::kernelpack_array_random;

/// The instance of a kernel for a type: `binary_float32`.
inline Kernel builtin_kernel(const Pack& pack, std::string_view module, std::string name,
                             ScalarType type, Device device) {
  name += '_';
  name += name_of(type);
  return pack.module(module).kernel(name, device);
}

}  // namespace kp::arrays
