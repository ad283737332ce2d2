// PTX's floating-point arithmetic. The 16-bit formats are computed in floats.

#include <limits>

#include "cpu_compiler/frontend/ptx/machine.hpp"

namespace kp::cpu_compiler::ptx {
namespace {

using Reals = llvm::ArrayRef<Value*>;

Value* real_constant(Value* like, double value) {
  return llvm::ConstantFP::get(like->getType(), value);
}

Value* absolute(Machine& m, Value* x) {
  return m.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, x);
}

Value* flush_if_asked(Machine& m, Value* x, double smallest = std::numeric_limits<float>::min()) {
  if (!m.has("ftz") || !x->getType()->isFloatTy()) {
    return x;
  }
  Value* is_subnormal = m.CreateFCmpOLT(absolute(m, x), real_constant(x, smallest));
  return m.CreateSelect(is_subnormal, m.CreateCopySign(real_constant(x, 0), x), x);
}

std::string small_format(Type type) {
  return type.kind == Type::Kind::half ? "half" : "bfloat";
}

/// Lowers an instruction that computes each element from those of `Inputs` operands.
template <std::size_t Inputs, Value* (*Operation)(Machine&, Reals)>
void lower_real(Machine& m) {
  const Type type = m.type();
  if (m.operand_count() > Inputs + 1) {
    m.refuse();
  }
  llvm::SmallVector<Value*> results;
  for (unsigned element = 0; element < type.count; ++element) {
    llvm::SmallVector<Value*> inputs;
    for (std::size_t operand = 1; operand <= Inputs; ++operand) {
      inputs.push_back(read_real(m, operand, type, element));
    }
    results.push_back(encode_real(m, finish_real(m, Operation(m, inputs)), type));
  }
  m.write(m.pack(results));
}

/// `add` is `__fadd_rn` or one of its relatives, and so on.
Value* rounded_operation(Machine& m, Reals x) {
  const char* prefix = x[0]->getType()->isFloatTy() ? "__f" : "__d";
  return m.call(prefix + m.instruction().name + rounding_suffix(m), x[0]->getType(), x);
}

Value* real_division(Machine& m, Reals x) {
  return m.has("approx") ? m.call("__fdividef", m.getFloatTy(), x) : rounded_operation(m, x);
}

Value* real_fma(Machine& m, Reals x) {
  const Type type = m.type();
  if (type.kind != Type::Kind::real) {
    return m.call("__kp_" + small_format(type) + "_fma", m.getFloatTy(), x);
  }
  return m.call((type.width == 32 ? "__fmaf" : "__fma") + rounding_suffix(m), x[0]->getType(), x);
}

Value* approximation(Machine& m, Reals x) {
  static const llvm::StringMap<const char*> functions = {{"sin", "__sinf"},
                                                         {"cos", "__cosf"},
                                                         {"lg2", "__log2f"},
                                                         {"ex2", "exp2f"},
                                                         {"tanh", "__tanhf"}};
  if (!x[0]->getType()->isFloatTy()) {
    m.refuse();
  }
  return m.call(functions.lookup(m.instruction().name), m.getFloatTy(), x);
}

Value* reciprocal_root(Machine& m, Reals x) {
  return m.CreateFDiv(real_constant(x[0], 1), m.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x[0]));
}

template <bool Largest>
Value* real_extreme(Machine& m, Reals x) {
  Value* a = m.has("abs") ? absolute(m, x[0]) : x[0];
  Value* b = m.has("abs") ? absolute(m, x[1]) : x[1];
  // Of two zeros, the negative one is the smaller.
  Value* tie = m.CreateBinOp(Largest ? llvm::Instruction::And : llvm::Instruction::Or, m.bits_of(a),
                             m.bits_of(b));
  Value* result = m.CreateSelect(m.CreateFCmpOEQ(a, b), m.CreateBitCast(tie, a->getType()),
                                 Largest ? m.CreateMaxNum(a, b) : m.CreateMinNum(a, b));
  if (m.has("xorsign")) {
    Value* signs = m.CreateXor(m.bits_of(x[0]), m.bits_of(x[1]));
    result = m.CreateCopySign(result, m.CreateBitCast(signs, a->getType()));
  }
  return m.has("NaN") ? m.CreateSelect(m.CreateFCmpUNO(a, b), m.CreateFAdd(a, b), result) : result;
}

Value* real_abs(Machine& m, Reals x) {
  return absolute(m, x[0]);
}

Value* real_neg(Machine& m, Reals x) {
  return m.CreateFNeg(x[0]);
}

Value* real_copysign(Machine& m, Reals x) {
  return m.CreateCopySign(x[1], x[0]);
}

void lower_testp(Machine& m) {
  static constexpr std::pair<std::string_view, unsigned> classes[] = {
      {"finite", llvm::fcFinite},
      {"infinite", llvm::fcInf},
      {"number", llvm::fcAllFlags ^ llvm::fcNan},
      {"notanumber", llvm::fcNan},
      {"subnormal", llvm::fcSubnormal},
      {"normal", llvm::fcNormal | llvm::fcZero}};
  for (const auto& [name, flags] : classes) {
    if (m.has(name)) {
      m.write(m.createIsFPClass(m.read(1), flags));
      return;
    }
  }
  m.refuse();
}

}  // namespace

std::string rounding_suffix(const Machine& machine) {
  const std::string_view mode = machine.first_of({"rz", "rm", "rp"});
  if (mode.empty()) {
    return "_rn";
  }
  return mode == "rz" ? "_rz" : mode == "rm" ? "_rd" : "_ru";
}

Value* read_real(Machine& machine, std::size_t operand, Type type, unsigned index) {
  Value* value = machine.read(operand, type);
  if (type.kind == Type::Kind::real) {
    return flush_if_asked(machine, value);
  }
  Value* code = machine.field(value, index * type.width, type.width);
  if (type.width == 8) {
    return machine.call("__kp_fp8_to_float", machine.getFloatTy(),
                        {code, machine.getInt1(type.kind == Type::Kind::e5m2)});
  }
  if (type.width != 16 || type.is_integer()) {
    machine.refuse();
  }
  value = machine.call("__kp_" + small_format(type) + "_to_float", machine.getFloatTy(), code);
  const bool own_format = machine.instruction().name != "cvt" && type.kind == Type::Kind::half;
  return own_format ? flush_if_asked(machine, value, 0x1p-14) : value;
}

Value* encode_real(Machine& machine, Value* value, Type type) {
  Machine& m = machine;
  if (type.kind == Type::Kind::real) {
    return value;
  }
  if (type.kind == Type::Kind::tf32) {
    Value* bits = m.bits_of(value);
    Value* half_place = m.has("rn")
                            ? m.CreateAdd(m.CreateAnd(m.CreateLShr(bits, 13), 1), m.getInt32(0xfff))
                            : m.getInt32(m.has("rz") ? 0 : 0x1000);
    Value* rounded =
        m.CreateSelect(m.CreateFCmpUNO(value, value), bits, m.CreateAdd(bits, half_place));
    return m.CreateAnd(rounded, 0xffffe000);
  }
  if (type.width == 8) {
    return m.call("__kp_float_to_fp8", m.getInt8Ty(),
                  {value, m.getInt1(type.kind == Type::Kind::e5m2), m.getTrue()});
  }
  const bool is_half = type.kind == Type::Kind::half;
  if (m.has("satfinite")) {
    Value* largest = real_constant(value, is_half ? 65504 : 0x1.fep127);
    value = m.CreateSelect(m.CreateFCmpOGT(absolute(m, value), largest),
                           m.CreateCopySign(largest, value), value);
  }
  // The order of `cudaRoundMode`.
  const std::size_t mode = std::string_view("nzud").find(rounding_suffix(m).back());
  Value* code =
      m.call("__kp_float_to_" + small_format(type), m.getInt16Ty(), {value, m.getInt32(mode)});
  if (is_half && m.has("ftz") && m.instruction().name != "cvt") {
    code =
        m.CreateSelect(m.CreateIsNull(m.CreateAnd(code, 0x7c00)), m.CreateAnd(code, 0x8000), code);
  }
  return code;
}

Value* finish_real(Machine& machine, Value* value) {
  Value* zero = real_constant(value, 0);
  if (machine.has("sat")) {
    Value* at_most_one = machine.CreateMinNum(value, real_constant(value, 1));
    value = machine.CreateSelect(machine.CreateFCmpOGT(value, zero), at_most_one, zero);
  }
  if (machine.has("relu")) {
    value = machine.CreateSelect(machine.CreateFCmpOLE(value, zero), zero, value);
  }
  return flush_if_asked(machine, value);
}

std::span<const Lowering> real_instructions() {
  static constexpr Lowering table[] = {
      {"add", lower_real<2, rounded_operation>},
      {"sub", lower_real<2, rounded_operation>},
      {"mul", lower_real<2, rounded_operation>},
      {"rcp", lower_real<1, rounded_operation>},
      {"sqrt", lower_real<1, rounded_operation>},
      {"div", lower_real<2, real_division>},
      {"fma", lower_real<3, real_fma>},
      {"mad", lower_real<3, real_fma>},
      {"rsqrt", lower_real<1, reciprocal_root>},
      {"sin", lower_real<1, approximation>},
      {"cos", lower_real<1, approximation>},
      {"lg2", lower_real<1, approximation>},
      {"ex2", lower_real<1, approximation>},
      {"tanh", lower_real<1, approximation>},
      {"min", lower_real<2, real_extreme<false>>},
      {"max", lower_real<2, real_extreme<true>>},
      {"abs", lower_real<1, real_abs>},
      {"neg", lower_real<1, real_neg>},
      {"copysign", lower_real<2, real_copysign>},
      {"testp", lower_testp},
  };
  return table;
}

}  // namespace kp::cpu_compiler::ptx
