// The addresses that the lanes of a group access, when they follow no pattern. They are brought
// into the form that x86's gathers and scatters take: base + index * scale.
//
//     &x[row + (long)column]      =>      base: x + row, a scalar
//                                         index: column, a vector of 32-bit numbers
#pragma once

#include "cpu_compiler/simd/values.hpp"

namespace kp::cpu_compiler {

/// One scalar base and a vector of indices where that is possible: 32-bit indices take half the
/// registers and half the gather instructions that pointers do.
class Addresses {
 public:
  /// `is_near` promises that each address is within 2 GiB of the object's start.
  Addresses(Values& values, Value* pointer, std::int64_t offset, bool is_near);

  /// A wide pointer.
  [[nodiscard]] Value* all() const { return at(index_); }
  /// For `Lanes::each_lane`; `at` turns one lane's value into its address.
  [[nodiscard]] Lanes::Operand operand() const {
    return {index_, index_->getType()->getScalarType()};
  }
  Value* at(Value* index) const;
  [[nodiscard]] Value* of_lane(unsigned lane) const {
    return at(lanes_.CreateExtractElement(index_, lane));
  }

 private:
  void use_one_index(Values& values, Value* index);

  Lanes& lanes_;
  Value* base_ = nullptr;  ///< Null if the indices are whole pointers.
  Value* index_ = nullptr;
  std::uint64_t scale_ = 1;
};

}  // namespace kp::cpu_compiler
