#include <algorithm>

#include "core/scalar_table.hpp"

namespace kp {

std::span<const ScalarTraits> scalar_table() {
  using Type = ScalarType;
  using Class = ScalarClass;
  static constexpr ScalarTraits table[] = {
      {Type::none, Class::none, 0, "none", "void", ""},
      {Type::boolean, Class::boolean, 1, "bool", "bool", "b1"},
      {Type::int8, Class::signed_integer, 1, "int8", "signed char", "i1"},
      {Type::int16, Class::signed_integer, 2, "int16", "short", "i2"},
      {Type::int32, Class::signed_integer, 4, "int32", "int", "i4"},
      {Type::int64, Class::signed_integer, 8, "int64", "long long", "i8"},
      {Type::uint8, Class::unsigned_integer, 1, "uint8", "unsigned char", "u1"},
      {Type::uint16, Class::unsigned_integer, 2, "uint16", "unsigned short", "u2"},
      {Type::uint32, Class::unsigned_integer, 4, "uint32", "unsigned int", "u4"},
      {Type::uint64, Class::unsigned_integer, 8, "uint64", "unsigned long long", "u8"},
      {Type::float16, Class::real, 2, "float16", "__half", "f2"},
      {Type::bfloat16, Class::real, 2, "bfloat16", "__nv_bfloat16", ""},
      {Type::float32, Class::real, 4, "float32", "float", "f4"},
      {Type::float64, Class::real, 8, "float64", "double", "f8"},
      {Type::complex64, Class::complex, 8, "complex64", "float2", "c8"},
      {Type::complex128, Class::complex, 16, "complex128", "double2", "c16"},
  };
  return table;
}

const ScalarTraits& traits_of(ScalarType type) {
  const auto index = static_cast<std::size_t>(type);
  return scalar_table()[index < scalar_table().size() ? index : 0];
}

std::string_view name_of(ScalarType type) {
  return traits_of(type).name;
}

std::size_t size_of(ScalarType type) {
  return traits_of(type).size;
}

std::optional<ScalarType> find_scalar_type(std::string_view name) {
  const auto types = scalar_table().subspan(1);
  const auto found = std::ranges::find(types, name, &ScalarTraits::name);
  return found == types.end() ? std::nullopt : std::optional(found->type);
}

}  // namespace kp
