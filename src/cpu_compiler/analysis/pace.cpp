#include "cpu_compiler/analysis/pace.hpp"

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simd/guess.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr std::uint64_t long_stride_bytes = 2048;
// What a size that is not known until run time is taken to be.
constexpr std::uint64_t usual_block_size = 256;
constexpr std::uint64_t usual_size = 1024;
constexpr unsigned max_estimate_depth = 12;

std::uint64_t usual_magnitude(const Value* value) {
  value = without_extension(value);
  if (const auto* constant = dyn_cast<ConstantInt>(value)) {
    return constant->getValue().abs().getLimitedValue(INT32_MAX);
  }
  if (const auto* product = dyn_cast<MulOperator>(value)) {
    return SaturatingMultiply(usual_magnitude(product->getOperand(0)), usual_size);
  }
  return primitive_of(value) == Primitive::block_size ? usual_block_size : usual_size;
}

/// An estimate of how much `value` changes from round to round.
std::uint64_t pace_of(const Value* value, const Loop& loop, unsigned depth = 0) {
  const auto* operation = dyn_cast<Instruction>(value);
  if (loop.isLoopInvariant(value) || depth == max_estimate_depth) {
    return 0;
  }
  if (const auto* variable = dyn_cast<PHINode>(operation)) {
    const Value* step =
        variable->getParent() == loop.getHeader() ? increment_of(*variable, loop) : nullptr;
    return step == nullptr ? 0 : usual_magnitude(step);
  }
  if (!is_index_arithmetic(*operation)) {
    return 0;
  }

  std::uint64_t pace = 0;
  for (const Use& operand : operation->operands()) {
    std::uint64_t scale = 1;
    const auto* address = dyn_cast<GetElementPtrInst>(operation);
    if (address != nullptr && operand.getOperandNo() != 0) {
      scale = address->getDataLayout().getTypeAllocSize(address->getSourceElementType());
    } else if (operation->getOpcode() == Instruction::Mul) {
      scale = usual_magnitude(operation->getOperand(1 - operand.getOperandNo()));
    } else if (operation->getOpcode() == Instruction::Shl) {
      scale = 1ULL << std::min<std::uint64_t>(usual_magnitude(operation->getOperand(1)), 31);
    }
    pace = std::max(pace, SaturatingMultiply(pace_of(operand, loop, depth + 1), scale));
  }
  return pace;
}

}  // namespace

bool takes_long_strides(const Value* address, const Loop& loop) {
  return pace_of(address, loop) >= long_stride_bytes;
}

}  // namespace kp::cpu_compiler
