#include "cpu_compiler/ir/halves.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "cpu_compiler/processors/processor.hpp"

namespace kp::cpu_compiler {
namespace {

// In the bits of a float.
constexpr unsigned dropped_bits = 13;
constexpr std::uint32_t sign_bit = 0x80000000;
constexpr std::uint32_t infinity = 0x7f800000;
constexpr std::uint32_t quiet_bit = 0x00400000;
constexpr std::uint32_t exponent_unit = 1 << 23;
constexpr std::uint32_t rebias = (127 - 15) * exponent_unit;
constexpr std::uint32_t smallest_normal_half = rebias + exponent_unit;

constexpr std::uint32_t half_infinity = 0x7c00;
constexpr std::uint32_t half_magnitude = 0x7fff;

/// The bits of the sum of two floats, which are given by theirs.
Value* add_as_floats(Builder& builder, Value* bits, std::uint32_t other) {
  Type* real = builder.getFloatTy();
  Value* sum = builder.CreateFAdd(builder.CreateBitCast(bits, real),
                                  builder.CreateBitCast(builder.getInt32(other), real));
  return builder.CreateBitCast(sum, bits->getType());
}

Value* widen_on_bits(Builder& builder, Value* code) {
  code = builder.CreateZExt(code, builder.getInt32Ty());
  Value* magnitude = builder.CreateAnd(code, half_magnitude);
  Value* bits =
      builder.CreateAdd(builder.CreateShl(magnitude, dropped_bits), builder.getInt32(rebias));
  const auto where = [&](CmpInst::Predicate test, std::uint32_t bound, Value* instead) {
    bits = builder.CreateSelect(builder.CreateICmp(test, magnitude, builder.getInt32(bound)),
                                instead, bits);
  };

  // A subnormal is what is left of a small normal number without its leading one.
  Value* with_one = builder.CreateAdd(bits, builder.getInt32(exponent_unit));
  where(CmpInst::ICMP_ULT, exponent_unit >> dropped_bits,
        add_as_floats(builder, with_one, smallest_normal_half | sign_bit));
  where(CmpInst::ICMP_UGE, half_infinity, builder.CreateOr(bits, infinity));
  where(CmpInst::ICMP_UGT, half_infinity, builder.CreateOr(bits, quiet_bit));

  Value* sign = builder.CreateAnd(builder.CreateShl(code, 16), sign_bit);
  return builder.CreateBitCast(builder.CreateOr(bits, sign), builder.getFloatTy());
}

Value* narrow_on_bits(Builder& builder, Value* real) {
  Value* bits = builder.CreateBitCast(real, builder.getInt32Ty());
  Value* magnitude = builder.CreateAnd(bits, ~sign_bit);
  Value* kept = builder.CreateLShr(magnitude, dropped_bits);

  // Just under half of the last place, and the rest of it if that place is odd.
  Value* code =
      builder.CreateAdd(magnitude, builder.getInt32((1 << (dropped_bits - 1)) - 1 - rebias));
  code = builder.CreateLShr(builder.CreateAdd(code, builder.CreateAnd(kept, 1)), dropped_bits);
  code = builder.CreateBinaryIntrinsic(Intrinsic::umin, code, builder.getInt32(half_infinity));

  // Adding a number whose last place is the smallest subnormal rounds to a multiple of that.
  constexpr std::uint32_t shift = smallest_normal_half + dropped_bits * exponent_unit;
  Value* subnormal =
      builder.CreateSub(add_as_floats(builder, magnitude, shift), builder.getInt32(shift));
  code = builder.CreateSelect(
      builder.CreateICmpULT(magnitude, builder.getInt32(smallest_normal_half)), subnormal, code);
  code = builder.CreateSelect(builder.CreateICmpUGT(magnitude, builder.getInt32(infinity)),
                              builder.CreateAnd(kept, half_magnitude), code);

  Value* sign = builder.CreateLShr(builder.CreateAnd(bits, sign_bit), 16);
  return builder.CreateTrunc(builder.CreateOr(code, sign), builder.getInt16Ty());
}

}  // namespace

Value* widen_half(Builder& builder, Value* code) {
  if (!converts_halves(*builder.GetInsertBlock()->getParent())) {
    return widen_on_bits(builder, code);
  }
  Type* type = code->getType();
  return builder.CreateFPExt(builder.CreateBitCast(code, type->getWithNewType(builder.getHalfTy())),
                             type->getWithNewType(builder.getFloatTy()));
}

Value* narrow_half(Builder& builder, Value* real) {
  const Function& function = *builder.GetInsertBlock()->getParent();
  if (!converts_halves(function)) {
    return narrow_on_bits(builder, real);
  }

  // Not `fptrunc`, with which LLVM would move the arithmetic before it into half precision.
  const Processor& processor = processor_of(function);
  const unsigned length = processor.narrowed_at_once;
  const auto* vector = dyn_cast<FixedVectorType>(real->getType());
  if (vector == nullptr) {
    Value* halves = processor.narrow_halves(builder, builder.CreateVectorSplat(length, real));
    return builder.CreateExtractElement(halves, std::uint64_t{0});
  }

  SmallVector<Value*> parts;
  for (unsigned first = 0; first < vector->getNumElements(); first += length) {
    Value* part = builder.CreateShuffleVector(real, createSequentialMask(first, length, 0));
    parts.push_back(processor.narrow_halves(builder, part));
  }
  return parts.size() == 1 ? parts.front() : concatenateVectors(builder, parts);
}

}  // namespace kp::cpu_compiler
