// PTX's integer arithmetic, with the carry flag.

#include "cpu_compiler/frontend/ptx/machine.hpp"

namespace kp::cpu_compiler::ptx {
namespace {

/// Applies `operation` to two operands, or to each half of two packed ones.
void for_integers(Machine& m, llvm::function_ref<Value*(Value*, Value*)> operation) {
  const Type type = m.type();
  llvm::SmallVector<Value*> results;
  for (unsigned i = 0; i < type.count; ++i) {
    Value* result = operation(m.field(m.read(1), i * type.width, type.width),
                              m.field(m.read(2), i * type.width, type.width));
    results.push_back(m.has("relu") ? m.maximum(result, m.constant(result, 0), true) : result);
  }
  m.write(m.pack(results));
}

/// a + b or a - b, with `.sat`, and with the carry flag as the name and `.cc` ask.
Value* sum_with_carry(Machine& m, Value* a, Value* b, bool subtract) {
  if (m.has("sat")) {
    return m.CreateBinaryIntrinsic(subtract ? llvm::Intrinsic::ssub_sat : llvm::Intrinsic::sadd_sat,
                                   a, b);
  }
  // As in the hardware, a subtraction adds the complement and sets the flag if it does not borrow.
  const bool carry_in = m.instruction().name.ends_with('c');
  if (!carry_in && !m.has("cc")) {
    return subtract ? m.CreateSub(a, b) : m.CreateAdd(a, b);
  }
  Value* carry = m.getInt32(subtract ? 1 : 0);
  if (carry_in) {
    carry = m.CreateLoad(m.getInt32Ty(), m.carry());
  }
  Value* partial = m.CreateAdd(a, subtract ? m.CreateNot(b) : b);
  Value* sum = m.CreateAdd(partial, m.CreateZExtOrTrunc(carry, a->getType()));
  if (m.has("cc")) {
    Value* wrapped = m.CreateOr(m.CreateICmpULT(partial, a), m.CreateICmpULT(sum, partial));
    m.CreateStore(m.CreateZExt(wrapped, m.getInt32Ty()), m.carry());
  }
  return sum;
}

template <bool Subtract>
void lower_integer_sum(Machine& m) {
  for_integers(m, [&](Value* a, Value* b) { return sum_with_carry(m, a, b, Subtract); });
}

Value* integer_product(Machine& m) {
  const Type type = m.type();
  const bool only_24_bits = m.instruction().name.ends_with("24");
  Value* a = m.read(1);
  Value* b = m.read(2);
  if (m.has("hi") && type.width == 64) {
    return m.call(type.is_signed() ? "__mul64hi" : "__umul64hi", m.getInt64Ty(), {a, b});
  }
  if (!only_24_bits && m.first_of({"hi", "wide"}).empty()) {
    return m.CreateMul(a, b);
  }
  const auto widen = [&](Value* x) {
    return m.CreateIntCast(only_24_bits ? m.field(x, 0, 24) : x, m.getIntNTy(2 * type.width),
                           type.is_signed());
  };
  Value* product = m.CreateMul(widen(a), widen(b));
  const unsigned high_part = only_24_bits ? 16 : type.width;
  return m.has("wide") ? product : m.field(product, m.has("hi") ? high_part : 0, type.width);
}

void lower_integer_mad(Machine& m) {
  Value* product = integer_product(m);
  Value* addend = m.read(3, m.type().with_width(product->getType()->getIntegerBitWidth()));
  m.write(sum_with_carry(m, product, addend, false));
}

void lower_sad(Machine& m) {
  const bool is_signed = m.type().is_signed();
  Value* distance = m.CreateSub(m.maximum(m.read(1), m.read(2), is_signed),
                                m.minimum(m.read(1), m.read(2), is_signed));
  m.write(m.CreateAdd(distance, m.read(3)));
}

template <unsigned Count>
void lower_dot_product(Machine& m) {
  const auto part = [&](std::size_t operand, unsigned index, unsigned width) {
    return m.CreateIntCast(m.field(m.read(operand, u32_type), index * width, width), m.getInt32Ty(),
                           m.type(operand - 1).is_signed());
  };
  Value* sum = m.read(3, u32_type);
  for (unsigned i = 0; i < Count; ++i) {
    sum =
        m.CreateAdd(sum, m.CreateMul(part(1, i, 32 / Count), part(2, m.has("hi") ? i + 2 : i, 8)));
  }
  m.write(sum);
}

template <llvm::Instruction::BinaryOps Signed, llvm::Instruction::BinaryOps Unsigned>
void lower_integer_division(Machine& m) {
  m.write(m.CreateBinOp(m.type().is_signed() ? Signed : Unsigned, m.read(1), m.read(2)));
}

template <Value* (Machine::*Choose)(Value*, Value*, bool)>
void lower_integer_extreme(Machine& m) {
  for_integers(m, [&](Value* a, Value* b) { return (m.*Choose)(a, b, m.type().is_signed()); });
}

}  // namespace

std::span<const Lowering> integer_instructions() {
  using llvm::Instruction;
  static constexpr Lowering table[] = {
      {"add", lower_integer_sum<false>},
      {"addc", lower_integer_sum<false>},
      {"sub", lower_integer_sum<true>},
      {"subc", lower_integer_sum<true>},
      {"mul", [](Machine& m) { m.write(integer_product(m)); }},
      {"mul24", [](Machine& m) { m.write(integer_product(m)); }},
      {"mad", lower_integer_mad},
      {"mad24", lower_integer_mad},
      {"madc", lower_integer_mad},
      {"sad", lower_sad},
      {"div", lower_integer_division<Instruction::SDiv, Instruction::UDiv>},
      {"rem", lower_integer_division<Instruction::SRem, Instruction::URem>},
      {"abs", [](Machine& m) { m.write(m.maximum(m.read(1), m.CreateNeg(m.read(1)), true)); }},
      {"neg", [](Machine& m) { m.write(m.CreateNeg(m.read(1))); }},
      {"min", lower_integer_extreme<&Machine::minimum>},
      {"max", lower_integer_extreme<&Machine::maximum>},
      {"dp4a", lower_dot_product<4>},
      {"dp2a", lower_dot_product<2>},
  };
  return table;
}

}  // namespace kp::cpu_compiler::ptx
