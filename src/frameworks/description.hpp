#pragma once

// What a pack says of a kernel that was written in Python. It is JSON, in the kernel's attribute
// "warp" or "numba"; python/kernelpack/_description.py writes it, and docs/warp.md has the format.

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernelpack/signature.hpp"

namespace kp::frameworks {

inline constexpr const char* warp_attribute = "warp";
inline constexpr const char* numba_attribute = "numba";

/// One direction of a Warp kernel.
struct WarpEntry {
  std::string symbol;
  /// On the CPU, a quicker form that gives each block a part of one row of the launch. It takes
  /// only arrays whose last dimension is contiguous. Empty if there is none.
  std::string rows_symbol;
  /// Likewise, a form in which each block takes many such parts, and has its own copy of the arrays
  /// that are only added to.
  std::string sums_symbol;
  std::uint32_t shared_bytes = 0;
};

struct WarpDescription {
  /// How the launch's bounds are laid out.
  enum class Abi { before_1_14, from_1_14 };

  /// How the threads of a block work together.
  enum class Tiles {
    none,     ///< They do not.
    threads,  ///< Each has its own index, and they pool their values: `wp.tile`, `wp.untile`.
    blocks,   ///< They share an index, and work on whole tiles.
  };

  std::string name;
  Abi abi = Abi::from_1_14;
  Parameter parameters;          ///< Laid out like the members of a struct.
  std::uint32_t dimensions = 1;  ///< How many indices `wp.tid()` gives.
  std::uint32_t block = 1;       ///< The block size that the code was generated for.
  Tiles tiles = Tiles::none;
  bool grid_stride = true;           ///< It loops over a grid of one dimension.
  bool native = false;               ///< The image is Warp's own CPU code.
  std::vector<std::string> objects;  ///< "mesh", "volume".
  std::vector<std::string> sums;     ///< The parameters that are only added to.
  WarpEntry forward;
  std::optional<WarpEntry> backward;
  /// A backward kernel that only Warp can launch, as its adjoints are not of the parameters' types.
  std::optional<WarpEntry> indirect_backward;
  std::uint32_t cluster = 1;  ///< The blocks in a cluster, on a GPU that has those.
};

struct NumbaDescription {
  std::string name;
  Parameter parameters;      ///< Laid out like the members of a struct.
  bool cooperative = false;  ///< Its blocks wait for each other, so they must all run at once.
  int overload = 0;          ///< Its place among the signatures that share the name.
};

/// These throw if the attribute is malformed, or of a format or ABI that this release lacks.
WarpDescription describe_warp_kernel(const KernelInfo& kernel);
NumbaDescription describe_numba_kernel(const KernelInfo& kernel);

/// For a listing: a Warp or Numba kernel's Python signature, and any other kernel's C++ one.
std::string declaration_as_written(const KernelInfo& kernel);

}  // namespace kp::frameworks
