// Makes integer division safe for any operands, as it is on a GPU.
//
// Assumes: nothing. It runs on SIMD code too, whose idle lanes hold arbitrary values.
// Guarantees: no division traps. Dividing by zero gives all ones and leaves the dividend, and the
// most negative number divided by -1 wraps. Vectors of up to 32-bit integers, which x86 cannot
// divide, go through double precision, where the truncated quotient is exact.
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

Value* divide_in_double(Builder& builder, Value* dividend, Value* divisor, bool is_signed) {
  Type* type = dividend->getType();
  Type* real = type->getWithNewType(builder.getDoubleTy());
  const auto convert = is_signed ? Instruction::SIToFP : Instruction::UIToFP;
  Value* numerator = builder.CreateCast(convert, dividend, real);
  Value* quotient = builder.CreateFDiv(numerator, builder.CreateCast(convert, divisor, real));
  // Only division by 1 can overflow a signed result, and the caller has taken that case out.
  return builder.CreateTrunc(builder.CreateFPToSI(quotient, type->getWithNewBitWidth(32)), type);
}

void guard(BinaryOperator& division) {
  const auto opcode = division.getOpcode();
  const bool is_signed = opcode == Instruction::SDiv || opcode == Instruction::SRem;
  const bool is_remainder = opcode == Instruction::URem || opcode == Instruction::SRem;
  Type* type = division.getType();
  const bool in_double = type->isVectorTy() && type->getScalarSizeInBits() <= 32;
  const auto number = [&](int value) { return ConstantInt::getSigned(type, value); };

  Builder builder(&division);
  Value* dividend = builder.CreateFreeze(division.getOperand(0));
  Value* divisor = builder.CreateFreeze(division.getOperand(1));
  Value* by_zero = builder.CreateICmpEQ(divisor, number(0));
  Value* by_unit = builder.CreateICmpEQ(divisor, number(is_signed ? -1 : 1));
  Value* safe = builder.CreateSelect(builder.CreateOr(by_zero, by_unit), number(2), divisor);

  Value* result = nullptr;
  if (in_double) {
    result = divide_in_double(builder, dividend, safe, is_signed);
    result = is_remainder ? builder.CreateSub(dividend, builder.CreateMul(result, safe)) : result;
  } else {
    result = builder.CreateBinOp(opcode, dividend, safe);
  }
  Value* unit_quotient = is_signed ? builder.CreateNeg(dividend) : dividend;
  result = builder.CreateSelect(by_unit, is_remainder ? number(0) : unit_quotient, result);
  replace(&division, builder.CreateSelect(by_zero, is_remainder ? dividend : number(-1), result));
}

}  // namespace

void guard_division(Function& function) {
  using namespace PatternMatch;
  for (BinaryOperator* operation : all<BinaryOperator>(function)) {
    const APInt* divisor = nullptr;
    const bool is_safe = match(operation->getOperand(1), m_APInt(divisor)) && !divisor->isZero() &&
                         !divisor->isAllOnes();
    if (operation->isIntDivRem() && !is_safe) {
      guard(*operation);
    }
  }
}

}  // namespace kp::cpu_compiler
