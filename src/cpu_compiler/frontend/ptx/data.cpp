// PTX's moves, comparisons, selections and conversions.

#include "cpu_compiler/frontend/ptx/machine.hpp"

namespace kp::cpu_compiler::ptx {
namespace {

using Predicate = llvm::CmpInst::Predicate;

struct Comparison {
  std::string_view name;
  Predicate real;
  Predicate when_signed = Predicate::BAD_ICMP_PREDICATE;
  Predicate when_unsigned = Predicate::BAD_ICMP_PREDICATE;
};

constexpr Comparison comparisons[] = {
    {"eq", Predicate::FCMP_OEQ, Predicate::ICMP_EQ, Predicate::ICMP_EQ},
    {"ne", Predicate::FCMP_ONE, Predicate::ICMP_NE, Predicate::ICMP_NE},
    {"lt", Predicate::FCMP_OLT, Predicate::ICMP_SLT, Predicate::ICMP_ULT},
    {"le", Predicate::FCMP_OLE, Predicate::ICMP_SLE, Predicate::ICMP_ULE},
    {"gt", Predicate::FCMP_OGT, Predicate::ICMP_SGT, Predicate::ICMP_UGT},
    {"ge", Predicate::FCMP_OGE, Predicate::ICMP_SGE, Predicate::ICMP_UGE},
    {"lo", Predicate::FCMP_OLT, Predicate::ICMP_ULT, Predicate::ICMP_ULT},
    {"ls", Predicate::FCMP_OLE, Predicate::ICMP_ULE, Predicate::ICMP_ULE},
    {"hi", Predicate::FCMP_OGT, Predicate::ICMP_UGT, Predicate::ICMP_UGT},
    {"hs", Predicate::FCMP_OGE, Predicate::ICMP_UGE, Predicate::ICMP_UGE},
    {"equ", Predicate::FCMP_UEQ},
    {"neu", Predicate::FCMP_UNE},
    {"ltu", Predicate::FCMP_ULT},
    {"leu", Predicate::FCMP_ULE},
    {"gtu", Predicate::FCMP_UGT},
    {"geu", Predicate::FCMP_UGE},
    {"num", Predicate::FCMP_ORD},
    {"nan", Predicate::FCMP_UNO},
};

Value* compare_element(Machine& m, Type type, unsigned element) {
  return type.is_integer()
             ? compare(m, m.read(1, type), m.read(2, type), type.is_signed())
             : compare(m, read_real(m, 1, type, element), read_real(m, 2, type, element), true);
}

/// Applies the `.and`, `.or` or `.xor` with a further predicate, if there is one.
Value* combine(Machine& m, Value* outcome) {
  const std::string_view operation = m.first_of({"and", "or", "xor"});
  if (operation.empty()) {
    return outcome;
  }
  Value* other = m.read(3, predicate_type);
  if (operation == "and") {
    return m.CreateAnd(outcome, other);
  }
  return operation == "or" ? m.CreateOr(outcome, other) : m.CreateXor(outcome, other);
}

void lower_setp(Machine& m) {
  const Type type = m.type();
  Value* first = compare_element(m, type, 0);
  Value* second = type.count == 2 ? compare_element(m, type, 1) : m.CreateNot(first);
  m.write_pair(combine(m, first), combine(m, second));
}

void lower_set(Machine& m) {
  const Type to = m.type(0);
  const Type from = m.type(1);
  llvm::SmallVector<Value*> results;
  for (unsigned element = 0; element < from.count; ++element) {
    Value* outcome = combine(m, compare_element(m, from, element));
    results.push_back(to.is_integer()
                          ? m.CreateSExt(outcome, m.getIntNTy(to.width / from.count))
                          : encode_real(m, m.CreateUIToFP(outcome, m.getFloatTy()), to));
  }
  m.write(m.pack(results));
}

void lower_slct(Machine& m) {
  Value* first = m.type(1).is_integer() ? m.CreateIsNotNeg(m.read(3, m.type(1)))
                                        : m.CreateFCmpOGE(read_real(m, 3, f32_type),
                                                          llvm::ConstantFP::get(m.getFloatTy(), 0));
  m.write(m.CreateSelect(first, m.read(1), m.read(2)));
}

Value* convert_integer(Machine& m, Type to, Type from) {
  Value* value = m.read(1, from);
  if (m.has("sat")) {
    const auto magnitude_bits = [](Type type) {
      return type.is_signed() ? type.width - 1 : type.width;
    };
    const std::uint64_t highest =
        llvm::maxUIntN(std::min(magnitude_bits(to), magnitude_bits(from)));
    value = m.minimum(value, m.constant(value, highest), from.is_signed());
    if (from.is_signed()) {
      value = m.maximum(value, m.constant(value, to.is_signed() ? ~highest : 0), true);
    }
  }
  return m.CreateIntCast(value, m.ir_type(to), from.is_signed());
}

/// A float or double from which `encode_real` gets the correctly rounded result.
Value* integer_to_real(Machine& m, Type to, Type from) {
  Value* value = m.read(1, from);
  llvm::Type* real = to.width == 64 ? m.getDoubleTy() : m.getFloatTy();
  if (to.kind == Type::Kind::real && rounding_suffix(m) == "_rn") {
    return from.is_signed() ? m.CreateSIToFP(value, real) : m.CreateUIToFP(value, real);
  }
  value = m.CreateIntCast(value, m.getInt64Ty(), from.is_signed());
  if (to.kind != Type::Kind::real) {
    return m.call(from.is_signed() ? "__kp_signed_to_odd" : "__kp_unsigned_to_odd", real, value);
  }
  const std::string source = from.is_signed() ? "__ll2" : "__ull2";
  return m.call(source + (to.width == 64 ? "double" : "float") + rounding_suffix(m), real, value);
}

Value* round_to_whole(Machine& m, Value* value) {
  static constexpr std::pair<std::string_view, llvm::Intrinsic::ID> modes[] = {
      {"rni", llvm::Intrinsic::rint},
      {"rzi", llvm::Intrinsic::trunc},
      {"rmi", llvm::Intrinsic::floor},
      {"rpi", llvm::Intrinsic::ceil}};
  for (const auto& [mode, intrinsic] : modes) {
    if (m.has(mode)) {
      return m.CreateUnaryIntrinsic(intrinsic, value);
    }
  }
  return value;
}

/// Like `integer_to_real`.
Value* real_to_real(Machine& m, Value* value, Type to) {
  if (to.width == 64) {
    return m.CreateFPExt(value, m.getDoubleTy());
  }
  if (value->getType()->isFloatTy()) {
    return value;
  }
  const bool is_final = to.kind == Type::Kind::real;
  return m.call(is_final ? "__double2float" + rounding_suffix(m) : "__kp_double_to_odd",
                m.getFloatTy(), value);
}

void lower_cvt_pack(Machine& m) {
  const Type to = m.type(0);
  const auto part = [&](std::size_t operand) {
    return m.field(m.saturate(m.read(operand, u32_type), to), 0, to.width);
  };
  Value* packed = m.field(m.pack({part(2), part(1)}), 0, 32);
  m.write(to.width == 16 ? packed
                         : m.CreateOr(packed, m.CreateShl(m.read(3, u32_type), 2 * to.width)));
}

void lower_cvt(Machine& m) {
  const Type to = m.type(0);
  const Type from = m.type(1);
  if (m.has("pack")) {
    lower_cvt_pack(m);
  } else if (to.is_integer() && from.is_integer()) {
    m.write(convert_integer(m, to, from), to.is_signed());
  } else if (to.is_integer()) {
    const auto conversion =
        to.is_signed() ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat;
    m.write(m.CreateIntrinsic(m.ir_type(to), conversion, round_to_whole(m, read_real(m, 1, from))),
            to.is_signed());
  } else if (from.is_integer()) {
    m.write(encode_real(m, finish_real(m, integer_to_real(m, to, from)), to));
  } else {
    llvm::SmallVector<Value*> results;
    for (unsigned element = 0; element < to.count; ++element) {
      // A pair is made from a pair, or from two operands of which the first becomes the high half.
      Value* value = from.count == to.count ? read_real(m, 1, from, element)
                                            : read_real(m, to.count - element, from);
      value = real_to_real(m, round_to_whole(m, value), to);
      results.push_back(encode_real(m, finish_real(m, value), to));
    }
    m.write(m.pack(results));
  }
}

}  // namespace

Value* compare(Machine& machine, Value* a, Value* b, bool is_signed) {
  for (const Comparison& row : comparisons) {
    const Predicate for_integers = is_signed ? row.when_signed : row.when_unsigned;
    const Predicate predicate = a->getType()->isIntegerTy() ? for_integers : row.real;
    if (machine.has(row.name) && predicate != Predicate::BAD_ICMP_PREDICATE) {
      return machine.CreateCmp(predicate, a, b);
    }
  }
  machine.refuse();
}

std::span<const Lowering> data_instructions() {
  static constexpr Lowering table[] = {
      {"mov", [](Machine& m) { m.write(m.read(1)); }},
      {"selp",
       [](Machine& m) {
         m.write(m.CreateSelect(m.read(3, predicate_type), m.read(1), m.read(2)));
       }},
      {"slct", lower_slct},
      {"setp", lower_setp},
      {"set", lower_set},
      {"cvt", lower_cvt},
  };
  return table;
}

}  // namespace kp::cpu_compiler::ptx
