// The part of the shape analysis that knows how lane 0's value is aligned. With 32 lanes:
//
//     t = threadIdx.x;         5 low zeros, as a group starts at a multiple of its width
//     i = 64 * b + t;          5, and the lanes differ only in those bits: an aligned span of 5
//     j = i + 1;               none, so a carry may part the lanes in any bit
//
// shapes.cpp concludes from a span that `i / 32` is uniform, and that `i` cannot wrap among lanes.
#include <llvm/Support/KnownBits.h>

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned max_zeros_depth = 8;

/// The `n` of `x - x % n`, which is how LLVM writes `x / n * n`; null for anything else.
const APInt* rounding_of(const Value* value) {
  using namespace PatternMatch;
  Value* rounded = nullptr;
  const APInt* multiple = nullptr;
  const bool matches =
      match(value, m_Sub(m_Value(rounded), m_IRem(m_Deferred(rounded), m_Power2(multiple))));
  return matches ? multiple : nullptr;
}

}  // namespace

std::optional<unsigned> Shapes::aligned_span(const Value* value) const {
  const std::int64_t step = stride(value).value_or(0);
  if (step <= 0 || step > INT32_MAX || model_.width == 0) {
    return std::nullopt;
  }

  // The bits that it takes to count from the first lane to the last.
  const unsigned span = Log2_64(step * (model_.width - 1)) + 1;
  if (span >= value->getType()->getScalarSizeInBits() || span > low_zeros(value)) {
    return std::nullopt;
  }
  return span;
}

unsigned Shapes::low_zeros(const Value* value, unsigned depth) const {
  if (!value->getType()->isIntegerTy()) {
    return 0;
  }
  if (const std::optional<unsigned> zeros = low_zeros_of_position(value)) {
    return *zeros;
  }

  const auto* operation = dyn_cast<Instruction>(value);
  if (operation != nullptr && depth < max_zeros_depth) {
    if (const std::optional<unsigned> zeros = low_zeros_of_arithmetic(*operation, depth)) {
      return *zeros;
    }
  }
  return is_uniform(value) ? computeKnownBits(value, layout_).countMinTrailingZeros() : 0;
}

/// What the layout promises: a group starts at a multiple of its width, and so does a whole row.
std::optional<unsigned> Shapes::low_zeros_of_position(const Value* value) const {
  const Primitive primitive = primitive_of(value);
  if (primitive == Primitive::lane && model_.width == abi::warp_size) {
    return value->getType()->getScalarSizeInBits();
  }
  if (primitive == Primitive::lane) {
    return Log2_32(std::max(model_.width, 1U));
  }

  const bool is_aligned =
      (primitive == Primitive::thread_index && model_.layout != abi::Layout::packed) ||
      (primitive == Primitive::block_size && model_.layout == abi::Layout::whole_rows);
  if (is_aligned && axis_of(value) == model_.axis) {
    return Log2_32(model_.width);
  }
  return std::nullopt;
}

std::optional<unsigned> Shapes::low_zeros_of_arithmetic(const Instruction& operation,
                                                        unsigned depth) const {
  if (const APInt* multiple = rounding_of(&operation)) {
    return multiple->countr_zero();
  }

  const unsigned bits = operation.getType()->getScalarSizeInBits();
  const auto of = [&](unsigned index) { return low_zeros(operation.getOperand(index), depth + 1); };
  switch (operation.getOpcode()) {
    case Instruction::PHI: {
      // A loop's counter keeps the zeros that its start and its step have in common.
      BinaryOperator* next = nullptr;
      Value* start = nullptr;
      Value* step = nullptr;
      if (matchSimpleRecurrence(cast<PHINode>(&operation), next, start, step) &&
          next->getOpcode() == Instruction::Add) {
        return std::min(low_zeros(start, depth + 1), low_zeros(step, depth + 1));
      }
      return std::nullopt;
    }
    case Instruction::Add:
    case Instruction::Sub:
    case Instruction::Or:
    case Instruction::Xor:
      return std::min(of(0), of(1));
    case Instruction::And:
      return std::max(of(0), of(1));
    case Instruction::Mul:
      return std::min(of(0) + of(1), bits);
    case Instruction::Shl: {
      const auto* count = dyn_cast<ConstantInt>(operation.getOperand(1));
      const unsigned shifted_in = count == nullptr ? 0 : count->getLimitedValue(64);
      return std::min(of(0) + shifted_in, bits);
    }
    case Instruction::Trunc:
    case Instruction::SExt:
    case Instruction::ZExt:
      return std::min(of(0), bits);
    default:
      return std::nullopt;
  }
}

}  // namespace kp::cpu_compiler
