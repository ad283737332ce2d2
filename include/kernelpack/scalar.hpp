#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string_view>
#include <type_traits>

// CUDA's, from <cuda_fp16.h> and <cuda_bf16.h>.
struct __half;         // NOLINT(bugprone-reserved-identifier)
struct __nv_bfloat16;  // NOLINT(bugprone-reserved-identifier)

namespace kp {

/// The type of a number. These values are stored in packs, so they never change.
enum class ScalarType : std::uint8_t {
  none,  ///< Not a number, or not known.
  boolean,
  int8,
  int16,
  int32,
  int64,
  uint8,
  uint16,
  uint32,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
};

/// NumPy's name for the type: "float32", "bool".
std::string_view name_of(ScalarType type);

/// The size of one value in bytes; 0 for `none`.
std::size_t size_of(ScalarType type);

/// The inverse of `name_of`.
std::optional<ScalarType> find_scalar_type(std::string_view name);

namespace detail {

/// A kernel's `char` and `wchar_t` are signed, even where the host's are not.
template <class T>
inline constexpr bool is_signed_in_kernels =
    std::is_signed_v<T> || std::is_same_v<T, char> || std::is_same_v<T, wchar_t>;

template <class T>
constexpr ScalarType deduce_scalar_type() {
  using enum ScalarType;
  if constexpr (std::is_enum_v<T> && !std::is_same_v<T, std::byte>) {
    return deduce_scalar_type<std::underlying_type_t<T>>();
  } else if constexpr (std::is_same_v<T, bool>) {
    return boolean;
  } else if constexpr (std::is_integral_v<T>) {
    constexpr bool is_signed = is_signed_in_kernels<T>;
    switch (sizeof(T)) {
      case 1:
        return is_signed ? int8 : uint8;
      case 2:
        return is_signed ? int16 : uint16;
      case 4:
        return is_signed ? int32 : uint32;
      case 8:
        return is_signed ? int64 : uint64;
      default:
        return none;
    }
  } else if constexpr (std::is_same_v<T, float>) {
    return float32;
  } else if constexpr (std::is_same_v<T, double>) {
    return float64;
  } else if constexpr (std::is_same_v<T, ::__half>) {
    return float16;
  } else if constexpr (std::is_same_v<T, ::__nv_bfloat16>) {
    return bfloat16;
  } else {
    return none;
  }
}

}  // namespace detail

/// The scalar type of a C++ type, or `none`. Specialise it for number types of your own.
template <class T>
inline constexpr ScalarType scalar_type_of = detail::deduce_scalar_type<T>();

}  // namespace kp
