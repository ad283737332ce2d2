// PTX's logic, shift and bit-field instructions.

#include <array>

#include "cpu_compiler/frontend/ptx/machine.hpp"

namespace kp::cpu_compiler::ptx {
namespace {

using BinaryOp = llvm::Instruction::BinaryOps;

/// A shift by a 32-bit count, which may exceed the width.
Value* shift_by(Machine& m, BinaryOp direction, Value* value, Value* count) {
  Value* last = m.getInt32(value->getType()->getIntegerBitWidth() - 1);
  Value* bounded = m.CreateZExtOrTrunc(m.minimum(count, last, false), value->getType());
  Value* shifted = m.CreateBinOp(direction, value, bounded);
  return direction == BinaryOp::AShr
             ? shifted
             : m.CreateSelect(m.CreateICmpULE(count, last), shifted, m.constant(value, 0));
}

/// `length` ones from `position` on, cut off at the width of `like`.
Value* field_mask(Machine& m, Value* like, Value* position, Value* length) {
  Value* ones = m.CreateNot(shift_by(m, BinaryOp::Shl, m.constant(like, -1), length));
  return shift_by(m, BinaryOp::Shl, ones, position);
}

/// Extends the low `length` bits, by their sign or with zeros.
Value* extend_low_bits(Machine& m, Value* value, Value* length) {
  Value* kept = field_mask(m, value, m.getInt32(0), length);
  if (!m.type().is_signed()) {
    return m.CreateAnd(value, kept);
  }
  Value* sign = m.CreateXor(kept, m.CreateLShr(kept, 1));
  return m.CreateSub(m.CreateXor(m.CreateAnd(value, kept), sign), sign);
}

Value* low_byte(Machine& m, std::size_t operand) {
  return m.CreateAnd(m.read(operand, u32_type), 0xff);
}

/// A count under `.wrap` or `.clamp`.
Value* wrapped_count(Machine& m, std::size_t operand) {
  Value* count = m.read(operand, u32_type);
  return m.has("wrap") ? m.CreateAnd(count, 31) : count;
}

Value* shift_right(Machine& m, Value* count) {
  return shift_by(m, m.type().is_signed() ? BinaryOp::AShr : BinaryOp::LShr, m.read(1), count);
}

void lower_bfi(Machine& m) {
  Value* mask = field_mask(m, m.read(1), low_byte(m, 3), low_byte(m, 4));
  Value* inserted = shift_by(m, BinaryOp::Shl, m.read(1), low_byte(m, 3));
  m.write(m.CreateOr(m.CreateAnd(inserted, mask), m.CreateAnd(m.read(2), m.CreateNot(mask))));
}

Value* leading_zeros(Machine& m, Value* value) {
  return m.field(m.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, value, m.getFalse()), 0, 32);
}

void lower_bfind(Machine& m) {
  const Type type = m.type();
  Value* value = m.read(1);
  if (type.is_signed()) {
    value = m.CreateXor(value, m.CreateAShr(value, type.width - 1));
  }
  Value* zeros = leading_zeros(m, value);
  Value* found = m.has("shiftamt") ? zeros : m.CreateSub(m.getInt32(type.width - 1), zeros);
  m.write(m.CreateSelect(m.CreateIsNull(value), m.getInt32(~0U), found));
}

void lower_lop3(Machine& m) {
  if (m.operand_count() != 5) {
    m.refuse();
  }
  Value* table = m.read(4);
  Value* result = m.getInt32(0);
  for (unsigned row = 0; row < 8; ++row) {
    Value* term = m.CreateSExt(m.field(table, row, 1), m.getInt32Ty());
    for (unsigned input = 1; input <= 3; ++input) {
      const bool is_set = (row >> (3 - input) & 1) != 0;
      term = m.CreateAnd(term, is_set ? m.read(input) : m.CreateNot(m.read(input)));
    }
    result = m.CreateOr(result, term);
  }
  m.write(result);
}

void lower_prmt(Machine& m) {
  // What each mode's four choices amount to in the general form.
  static constexpr std::pair<std::string_view, std::array<std::uint32_t, 4>> modes[] = {
      {"f4e", {0x3210, 0x4321, 0x5432, 0x6543}}, {"b4e", {0x5670, 0x6701, 0x7012, 0x0123}},
      {"rc8", {0x0000, 0x1111, 0x2222, 0x3333}}, {"ecl", {0x3210, 0x3211, 0x3222, 0x3333}},
      {"ecr", {0x0000, 0x1110, 0x2210, 0x3210}}, {"rc16", {0x1010, 0x3232, 0x1010, 0x3232}}};
  Value* selector = m.read(3);
  for (const auto& [mode, choices] : modes) {
    if (m.has(mode)) {
      Value* choice = m.CreateAnd(m.read(3), 3);
      for (const auto& [index, general] : llvm::enumerate(choices)) {
        selector = m.CreateSelect(m.CreateICmpEQ(choice, m.getInt32(index)), m.getInt32(general),
                                  selector);
      }
    }
  }
  m.write(m.call_for_word("__kp_permute_bytes", {m.read(1), m.read(2), selector}));
}

void lower_shf(Machine& m) {
  const std::string mode = std::string(m.has("l") ? "l" : "r") + (m.has("clamp") ? "c" : "");
  m.write(m.call_for_word("__funnelshift_" + mode, {m.read(1), m.read(2), m.read(3)}));
}

template <BinaryOp Operation>
void lower_logic(Machine& m) {
  m.write(m.CreateBinOp(Operation, m.read(1), m.read(2)));
}

template <llvm::Intrinsic::ID Intrinsic>
void lower_bit_intrinsic(Machine& m) {
  m.write(m.CreateUnaryIntrinsic(Intrinsic, m.read(1)));
}

}  // namespace

std::span<const Lowering> bit_instructions() {
  static constexpr Lowering table[] = {
      {"and", lower_logic<BinaryOp::And>},
      {"or", lower_logic<BinaryOp::Or>},
      {"xor", lower_logic<BinaryOp::Xor>},
      {"not", [](Machine& m) { m.write(m.CreateNot(m.read(1))); }},
      {"cnot", [](Machine& m) { m.write(m.CreateIsNull(m.read(1))); }},
      {"lop3", lower_lop3},
      {"shl",
       [](Machine& m) { m.write(shift_by(m, BinaryOp::Shl, m.read(1), m.read(2, u32_type))); }},
      {"shr", [](Machine& m) { m.write(shift_right(m, m.read(2, u32_type))); }},
      {"shf", lower_shf},
      {"popc", lower_bit_intrinsic<llvm::Intrinsic::ctpop>},
      {"brev", lower_bit_intrinsic<llvm::Intrinsic::bitreverse>},
      {"clz", [](Machine& m) { m.write(leading_zeros(m, m.read(1))); }},
      {"bfind", lower_bfind},
      {"fns",
       [](Machine& m) { m.write(m.call_for_word("__fns", {m.read(1), m.read(2), m.read(3)})); }},
      {"bfe",
       [](Machine& m) {
         m.write(extend_low_bits(m, shift_right(m, low_byte(m, 2)), low_byte(m, 3)));
       }},
      {"bfi", lower_bfi},
      {"bmsk",
       [](Machine& m) {
         m.write(field_mask(m, m.getInt32(0), wrapped_count(m, 1), wrapped_count(m, 2)));
       }},
      {"szext", [](Machine& m) { m.write(extend_low_bits(m, m.read(1), wrapped_count(m, 2))); }},
      {"prmt", lower_prmt},
  };
  return table;
}

}  // namespace kp::cpu_compiler::ptx
