// Under `--use_fast_math`, takes a reciprocal square root from the processor's estimate, refined.
// A square root and a division would both wait for the one divider.
//
//     r = 1 / sqrtf(x);      =>      y = estimate(x);  e = 1 - x * y * y;  r = y + y * e * (...);
//
// Assumes: the quotient and the root still have their fast-math flags, and denormals count as zero.
// Guarantees: the result is within 2 units in the last place, as a GPU's is. It is the same in
// every form and instruction set, but processors of different makers have different estimates.
// Arm's has only 8 bits, so there the root and the division stay.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

/// The estimate has 11 bits. With `e` as above, the answer is `y * (1 + e/2 + 3e²/8 + ...)`.
Value* reciprocal_root(Builder& builder, Value* x) {
  Type* type = x->getType();
  const auto number = [&](double value) { return ConstantFP::get(type, value); };
  const auto fma = [&](Value* a, Value* b, Value* c) {
    return builder.CreateIntrinsic(type, Intrinsic::fma, {a, b, c});
  };

  Value* y = call_primitive(builder, Primitive::estimate_rsqrt, type, x);
  Value* error = fma(builder.CreateFNeg(builder.CreateFMul(x, y)), y, number(1));

  // The estimates for zero and infinity are exact, and any error but their NaN leaves them so.
  error = builder.CreateSelect(builder.CreateFCmpOLT(error, number(1)), error, number(1));
  return fma(builder.CreateFMul(y, error), fma(error, number(0.375), number(0.5)), y);
}

void estimate_roots_in(Function& function) {
  using namespace PatternMatch;
  for (BinaryOperator* quotient : all<BinaryOperator>(function)) {
    Value* dividend = nullptr;
    Value* x = nullptr;
    if (!quotient->getType()->isFloatTy() ||
        !match(quotient, m_FDiv(m_Value(dividend), m_Sqrt(m_Value(x))))) {
      continue;
    }

    auto* root = cast<Instruction>(quotient->getOperand(1));
    if (quotient->hasApproxFunc() && root->hasApproxFunc()) {
      Builder builder(quotient);
      Value* reciprocal = reciprocal_root(builder, x);
      replace(quotient,
              match(dividend, m_FPOne()) ? reciprocal : builder.CreateFMul(dividend, reciprocal));
      RecursivelyDeleteTriviallyDeadInstructions(root);
    }
  }
}

}  // namespace

void estimate_roots(Lowering& lowering) {
  if (lowering.processor().estimate_rsqrt == nullptr) {
    return;
  }
  for (Function* function : definitions(lowering.module)) {
    estimate_roots_in(*function);
  }
}

}  // namespace kp::cpu_compiler
