// The mask of a condition. Where it only cuts the group in two, that takes no vector instruction:
//
//     t < n       =>      the lowest n - t0 bits, where t0 is lane 0's t
//     t == 0      =>      bit -t0, if there is such a lane
//
// Otherwise a guess may say that all lanes agree, and only failing that is a vector compared.
#include "cpu_compiler/simd/values.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned max_logic_depth = 4;

std::optional<Cut> as_cut(Value* condition, const Shapes& shapes) {
  auto* comparison = dyn_cast<ICmpInst>(condition);
  if (comparison == nullptr || !comparison->getOperand(0)->getType()->isIntegerTy(32)) {
    return std::nullopt;
  }

  Cut cut = {comparison->getPredicate(), comparison->getOperand(0), comparison->getOperand(1)};
  if (shapes.is_uniform(cut.line)) {
    cut = {comparison->getSwappedPredicate(), cut.bound, cut.line};
  }
  const Stride stride = comparison->isEquality()
                            ? shapes.stride(cut.line)
                            : shapes.extended_stride(cut.line, comparison->isSigned());
  return stride == 1 && shapes.is_uniform(cut.bound) ? std::optional(cut) : std::nullopt;
}

bool is_made_of_cuts(Value* condition, const Shapes& shapes, unsigned depth = 0) {
  using namespace PatternMatch;
  Value* left = nullptr;
  Value* right = nullptr;
  return shapes.is_uniform(condition) || as_cut(condition, shapes) ||
         (depth < max_logic_depth && match(condition, m_LogicalOp(m_Value(left), m_Value(right))) &&
          is_made_of_cuts(left, shapes, depth + 1) && is_made_of_cuts(right, shapes, depth + 1));
}

Value* lowest_lanes(Lanes& lanes, Value* count) {
  const auto some = [&] {
    Value* one = lanes.getInt64(1);
    Value* bit = lanes.CreateShl(
        one, lanes.CreateSelect(lanes.CreateIsNeg(count), lanes.getInt64(0), count));
    return lanes.CreateTrunc(lanes.CreateSub(bit, one), lanes.getInt32Ty());
  };
  return lanes.either(
      lanes.CreateICmpSGE(count, lanes.getInt64(lanes.width)), [&] { return lanes.all_lanes(); },
      some);
}

Value* lone_lane(Lanes& lanes, Value* number) {
  return lanes.CreateSelect(lanes.CreateICmpULT(number, lanes.getInt32(lanes.width)),
                            lanes.CreateShl(lanes.getInt32(1), number), lanes.getInt32(0));
}

}  // namespace

bool Values::is_scalar_condition(Value* condition) {
  return guess(condition) || is_made_of_cuts(condition, shapes);
}

Value* Values::mask_of(Value* condition) {
  if (is_made_of_cuts(condition, shapes)) {
    return mask_of_cuts(condition);
  }

  const auto by_lane = [&] { return lanes.mask_of(wide(condition)); };
  const std::optional<Guess> guessed = guess(condition);
  if (!guessed) {
    return by_lane();
  }
  return lanes.either(guessed->holds, [&] { return lanes.all_or_none(guessed->base); }, by_lane);
}

Value* Values::signs_of(Value* condition, unsigned depth) {
  using namespace PatternMatch;
  Value* left = nullptr;
  Value* right = nullptr;
  if (depth < max_logic_depth && !shapes.is_uniform(condition) &&
      match(condition, m_LogicalOp(m_Value(left), m_Value(right)))) {
    left = signs_of(left, depth + 1);
    right = signs_of(right, depth + 1);
    return match(condition, m_LogicalAnd()) ? lanes.CreateAnd(left, right)
                                            : lanes.CreateOr(left, right);
  }

  Type* word = lanes.getInt32Ty();
  Value* truth = lanes.CreateFreeze(compact(condition));
  Value* signs = shapes.is_uniform(condition) ? lanes.splat(lanes.CreateSExt(truth, word))
                                              : lanes.CreateSExt(truth, lanes.wide_type(word));

  // The fence keeps LLVM from doing the logic on booleans, which AVX2 would pack and unpack.
  Type* reals = lanes.wide_type(lanes.getFloatTy());
  return lanes.CreateBitCast(lanes.CreateArithmeticFence(lanes.CreateBitCast(signs, reals), reals),
                             signs->getType());
}

Value* Values::mask_of_cuts(Value* condition) {
  using namespace PatternMatch;
  if (shapes.is_uniform(condition)) {
    return lanes.all_or_none(scalar(condition));
  }

  const std::optional<Cut> cut = as_cut(condition, shapes);
  if (!cut) {
    Value* left = nullptr;
    Value* right = nullptr;
    match(condition, m_LogicalOp(m_Value(left), m_Value(right)));
    left = mask_of_cuts(left);
    right = lanes.CreateFreeze(mask_of_cuts(right));
    return match(condition, m_LogicalAnd()) ? lanes.CreateAnd(left, right)
                                            : lanes.CreateOr(left, right);
  }

  if (CmpInst::isEquality(cut->predicate)) {
    Value* equal = lone_lane(lanes, lanes.CreateSub(scalar(cut->bound), scalar(cut->line)));
    return cut->predicate == CmpInst::ICMP_EQ ? equal : lanes.CreateXor(equal, lanes.all_lanes());
  }

  Value* lowest = lowest_lanes(lanes, lanes_below(*cut));
  return cut->chooses_lowest() ? lowest : lanes.CreateXor(lowest, lanes.all_lanes());
}

/// As an `i64`, which may be negative or more than the width.
Value* Values::lanes_below(const Cut& cut) {
  const bool is_signed = CmpInst::isSigned(cut.predicate);
  Value* count = lanes.CreateSub(extended_scalar(cut.bound, lanes.getInt64Ty(), is_signed),
                                 extended_scalar(cut.line, lanes.getInt64Ty(), is_signed));
  const bool includes_bound = CmpInst::isStrictPredicate(cut.predicate) != cut.chooses_lowest();
  return includes_bound ? lanes.CreateAdd(count, lanes.getInt64(1)) : count;
}

Value* Values::all_have(Value* condition, bool outcome) {
  const std::optional<Cut> cut = as_cut(condition, shapes);
  if (cut && !CmpInst::isEquality(cut->predicate)) {
    return outcome == cut->chooses_lowest()
               ? lanes.CreateICmpSGE(lanes_below(*cut), lanes.getInt64(lanes.width))
               : lanes.CreateICmpSLE(lanes_below(*cut), lanes.getInt64(0));
  }

  const std::optional<Guess> guessed = guess(condition);
  return guessed
             ? lanes.both(guessed->holds, outcome ? guessed->base : lanes.CreateNot(guessed->base))
             : nullptr;
}

}  // namespace kp::cpu_compiler
