#pragma once

// NumPy's rules for element types, and the types that kernels compute in.

#include <string>

#include "kernelpack/array/array.hpp"

namespace kp::arrays {

/// Each kind can stand for the ones before it.
enum class Kind { boolean, integer, real, complex };

/// Throws for a type that no array has.
Kind kind_of(ScalarType type);

bool is_signed_integer(ScalarType type);

/// The smallest type of `kind`.
ScalarType smallest_of(Kind kind);

/// The type of a complex number's parts; any other type is its own.
ScalarType real_part_of(ScalarType type);

/// Whether `to` holds every value of `from`: NumPy's "safe" casting.
bool holds(ScalarType to, ScalarType from);

/// Whether `type`, which is `bool` or an integer type, holds that value.
bool holds_integer(ScalarType type, const Number& integer);

/// Whether results of type `from` may be stored as `to`: NumPy's "same_kind" casting.
bool may_store(ScalarType to, ScalarType from);

/// What kernels compute in, for values of `type`.
ScalarType working_type(ScalarType type);

/// A type of the same size, in which values can be moved without a change to their bits.
ScalarType bits_type(ScalarType type);

/// For messages.
std::string describe(const Number& number);

/// A number as a general kernel takes it: rounded to `type`, then widened to its working type.
/// An array stays as it is, since the kernel converts while it loads.
Operand as_input(const Operand& operand, ScalarType type);

}  // namespace kp::arrays
