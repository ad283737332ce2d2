#pragma once

// The driver's calls for arrays, textures and surfaces, declared as in driver.hpp. They are looked
// up when the first texture is made.

#include "runtime/cuda/driver.hpp"

namespace kp::cuda {

enum class ArrayFormat : int {
  uint8 = 0x01,
  uint16 = 0x02,
  uint32 = 0x03,
  int8 = 0x08,
  int16 = 0x09,
  int32 = 0x0a,
  float16 = 0x10,
  float32 = 0x20,
};

inline constexpr unsigned array_with_surfaces = 0x02;

struct ArrayDescription {
  std::size_t width = 0;
  std::size_t height = 0;
  std::size_t depth = 0;
  ArrayFormat format{};
  unsigned channels = 0;
  unsigned flags = 0;
};

/// The driver's union of resources, as an array.
struct ArrayResource {
  int type = 0;
  void* array = nullptr;
  std::byte rest_of_union[120]{};
  unsigned flags = 0;
};

inline constexpr unsigned read_as_integer = 0x01;
inline constexpr unsigned normalized_coordinates = 0x02;
inline constexpr unsigned read_as_srgb = 0x10;

struct TextureDescription {
  int address_modes[3]{};
  int filter_mode = 0;
  unsigned flags = 0;
  std::byte anisotropy_and_mipmaps[20]{};
  float border[4]{};
  int reserved[12]{};
};

/// The source or the target of a 3-D copy. Its type says which address counts.
struct CopyEnd {
  std::size_t origin_and_level[4]{};
  MemoryType type{};
  void* host = nullptr;
  void* device = nullptr;
  void* array = nullptr;
  void* reserved = nullptr;
  std::size_t pitch = 0;
  std::size_t rows = 0;
};

struct BoxCopy {
  CopyEnd from;
  CopyEnd to;
  std::size_t row_bytes = 0;
  std::size_t rows = 0;
  std::size_t slices = 0;
};

struct TextureDriver {
  const SharedLibrary& library = driver().library;

  // clang-format off
  Result (*create_array)(void**, const ArrayDescription*) = library["cuArray3DCreate_v2"];
  Result (*destroy_array)(void*) = library["cuArrayDestroy"];
  Result (*copy_box)(const BoxCopy*, void*) = library["cuMemcpy3DAsync_v2"];
  Result (*create_texture)(std::uint64_t*, const ArrayResource*, const TextureDescription*,
                           const void*) = library["cuTexObjectCreate"];
  Result (*destroy_texture)(std::uint64_t) = library["cuTexObjectDestroy"];
  Result (*create_surface)(std::uint64_t*, const ArrayResource*) = library["cuSurfObjectCreate"];
  Result (*destroy_surface)(std::uint64_t) = library["cuSurfObjectDestroy"];
  // clang-format on
};

}  // namespace kp::cuda
