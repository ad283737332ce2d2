// PTX's video instructions: arithmetic on selected bytes or halves, one at a time (`vadd`) or side
// by side (`vadd2`, `vadd4`). Values are extended to 64 bits, where nothing overflows.

#include "cpu_compiler/frontend/ptx/machine.hpp"

namespace kp::cpu_compiler::ptx {
namespace {

using VideoOperation = Value* (*)(Machine&, Value*, Value*);

bool is_video_comparison(const Machine& m) {
  return m.instruction().name.starts_with("vset");
}

/// `vset` names no type for its result.
Type video_source_type(const Machine& m, std::size_t operand) {
  return m.type(is_video_comparison(m) ? operand - 1 : operand);
}

bool video_result_is_signed(const Machine& m) {
  return !is_video_comparison(m) && m.type().is_signed();
}

Value* extend_video(Machine& m, Value* value, bool is_signed) {
  return m.CreateIntCast(value, m.getInt64Ty(), is_signed);
}

/// The part that a selector's digit names, among `count` of them.
unsigned selected_part(const Machine& m, char digit, unsigned count) {
  const unsigned index = digit - '0';
  if (index >= count) {
    m.refuse();
  }
  return index;
}

struct Selection {
  unsigned position = 0;
  unsigned width = 32;
};

/// What `.b2` or `.h1` selects of an operand.
Selection scalar_selection(const Machine& m, std::size_t operand) {
  const std::string& suffix = m.operand(operand).suffix;
  if (suffix.empty()) {
    return {};
  }
  const unsigned width = suffix[0] == 'b' ? 8 : 16;
  return {selected_part(m, suffix.back(), 32 / width) * width, width};
}

Value* scalar_source(Machine& m, std::size_t operand) {
  const auto [position, width] = scalar_selection(m, operand);
  if (m.operand(operand).negated) {
    m.refuse();
  }
  return extend_video(m, m.field(m.read(operand, u32_type), position, width),
                      video_source_type(m, operand).is_signed());
}

Value* saturate_video(Machine& m, Value* value, unsigned width) {
  return m.has("sat") ? m.saturate(value, m.type().with_width(width)) : value;
}

/// `word` with one part replaced.
Value* merge_part(Machine& m, Value* word, Value* part, Selection where) {
  const std::uint64_t mask = llvm::maxUIntN(where.width) << where.position;
  return m.CreateOr(m.CreateAnd(word, ~mask), m.CreateAnd(m.CreateShl(part, where.position), mask));
}

template <VideoOperation Operation>
void lower_scalar_video(Machine& m) {
  const Selection target = scalar_selection(m, 0);
  Value* result =
      saturate_video(m, Operation(m, scalar_source(m, 1), scalar_source(m, 2)), target.width);
  if (m.operand_count() > 3) {
    Value* third = extend_video(m, m.read(3, u32_type), video_result_is_signed(m));
    if (m.has("add")) {
      result = m.CreateAdd(result, third);
    } else if (m.has("min")) {
      result = m.minimum(result, third, true);
    } else if (m.has("max")) {
      result = m.maximum(result, third, true);
    } else {
      result = merge_part(m, third, result, target);
    }
  }
  m.write(m.field(result, 0, 32));
}

template <VideoOperation Operation, unsigned Count>
void lower_packed_video(Machine& m) {
  constexpr unsigned width = 32 / Count;
  // A selector has a digit for each result, the highest first, that names a part of either source.
  Value* sources = m.pack({m.read(1, u32_type), m.read(2, u32_type)});
  const auto source = [&](std::size_t operand, unsigned lane) {
    const std::string& suffix = m.operand(operand).suffix;
    const unsigned part = suffix.size() == Count + 1
                              ? selected_part(m, suffix[Count - lane], 2 * Count)
                              : (operand - 1) * Count + lane;
    return extend_video(m, m.field(sources, part * width, width),
                        video_source_type(m, operand).is_signed());
  };
  const std::string& wanted = m.operand(0).suffix;
  Value* result = extend_video(m, m.read(3, u32_type), false);
  for (unsigned lane = 0; lane < Count; ++lane) {
    if (wanted.empty() || wanted.find(static_cast<char>('0' + lane)) != std::string::npos) {
      Value* part = saturate_video(m, Operation(m, source(1, lane), source(2, lane)), width);
      result = m.has("add") ? m.CreateAdd(result, part)
                            : merge_part(m, result, part, {lane * width, width});
    }
  }
  m.write(m.field(result, 0, 32));
}

Value* video_add(Machine& m, Value* a, Value* b) {
  return m.CreateAdd(a, b);
}

Value* video_subtract(Machine& m, Value* a, Value* b) {
  return m.CreateSub(a, b);
}

Value* video_minimum(Machine& m, Value* a, Value* b) {
  return m.minimum(a, b, true);
}

Value* video_maximum(Machine& m, Value* a, Value* b) {
  return m.maximum(a, b, true);
}

Value* video_distance(Machine& m, Value* a, Value* b) {
  return m.CreateSub(video_maximum(m, a, b), video_minimum(m, a, b));
}

/// Halves go away from zero.
Value* video_average(Machine& m, Value* a, Value* b) {
  Value* sum = m.CreateAdd(a, b);
  return m.CreateAShr(m.CreateAdd(sum, extend_video(m, m.CreateIsNotNeg(sum), false)), 1);
}

Value* video_compare(Machine& m, Value* a, Value* b) {
  return extend_video(m, compare(m, a, b, true), false);
}

template <llvm::Instruction::BinaryOps Direction>
Value* video_shift(Machine& m, Value* a, Value* b) {
  Value* count = m.has("clamp") ? m.minimum(b, m.getInt64(32), false) : m.CreateAnd(b, 31);
  return m.CreateBinOp(Direction, a, count);
}

void lower_vmad(Machine& m) {
  if (!m.first_of({"sat", "shr7", "shr15"}).empty()) {
    m.refuse();
  }
  Value* product = m.field(m.CreateMul(scalar_source(m, 1), scalar_source(m, 2)), 0, 32);
  m.write(m.CreateAdd(m.CreateAdd(product, m.read(3, u32_type)), m.getInt32(m.has("po") ? 1 : 0)));
}

}  // namespace

std::span<const Lowering> video_instructions() {
  static constexpr Lowering table[] = {
      {"vadd", lower_scalar_video<video_add>},
      {"vadd2", lower_packed_video<video_add, 2>},
      {"vadd4", lower_packed_video<video_add, 4>},
      {"vsub", lower_scalar_video<video_subtract>},
      {"vsub2", lower_packed_video<video_subtract, 2>},
      {"vsub4", lower_packed_video<video_subtract, 4>},
      {"vabsdiff", lower_scalar_video<video_distance>},
      {"vabsdiff2", lower_packed_video<video_distance, 2>},
      {"vabsdiff4", lower_packed_video<video_distance, 4>},
      {"vmin", lower_scalar_video<video_minimum>},
      {"vmin2", lower_packed_video<video_minimum, 2>},
      {"vmin4", lower_packed_video<video_minimum, 4>},
      {"vmax", lower_scalar_video<video_maximum>},
      {"vmax2", lower_packed_video<video_maximum, 2>},
      {"vmax4", lower_packed_video<video_maximum, 4>},
      {"vset", lower_scalar_video<video_compare>},
      {"vset2", lower_packed_video<video_compare, 2>},
      {"vset4", lower_packed_video<video_compare, 4>},
      {"vavrg2", lower_packed_video<video_average, 2>},
      {"vavrg4", lower_packed_video<video_average, 4>},
      {"vshl", lower_scalar_video<video_shift<llvm::Instruction::Shl>>},
      {"vshr", lower_scalar_video<video_shift<llvm::Instruction::AShr>>},
      {"vmad", lower_vmad},
  };
  return table;
}

}  // namespace kp::cpu_compiler::ptx
