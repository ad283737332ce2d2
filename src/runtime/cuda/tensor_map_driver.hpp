#pragma once

// The driver's call for tensor maps, declared as in driver.hpp.

#include "runtime/cuda/driver.hpp"

namespace kp::cuda {

enum class MapElement : int {
  uint8,
  uint16,
  uint32,
  int32,
  uint64,
  int64,
  float16,
  float32,
  float64,
  bfloat16,
  tfloat32 = 11,
};

enum class MapInterleave : int { none };

/// These two count their choices from 1, in the order of their sizes.
enum class MapSwizzle : int { none };
enum class MapPromotion : int { none };

enum class MapFill : int { zero, nan };

struct alignas(128) OpaqueMap {
  std::byte bytes[128];
};

/// `cuTensorMapEncodeTiled`. Its arrays begin with the contiguous dimension, which has no stride.
using EncodeTiledMap = Result (*)(OpaqueMap*, MapElement, std::uint32_t rank, void* address,
                                  const std::uint64_t* shape, const std::uint64_t* strides,
                                  const std::uint32_t* box, const std::uint32_t* element_strides,
                                  MapInterleave, MapSwizzle, MapPromotion, MapFill);

}  // namespace kp::cuda
