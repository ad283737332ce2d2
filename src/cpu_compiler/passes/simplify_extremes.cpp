// `fmax` passes over a NaN in either operand, which takes x86 three instructions. One is enough if
// the other operand cannot be NaN, and a running maximum that starts from a number never is.
//
//     most = -1e30f;                                  most = -1e30f;
//     for (...) most = fmaxf(most, x[i]);     =>      for (...) most = x[i] > most ? x[i] : most;
//
// Assumes: nothing.
// Guarantees: the same results, but for which of two zeros is chosen.
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

bool is_extreme(const Value* value) {
  const auto* call = dyn_cast<IntrinsicInst>(value);
  return call != nullptr &&
         is_contained({Intrinsic::maxnum, Intrinsic::minnum}, call->getIntrinsicID());
}

/// Starts from the hope that no phi or extreme is NaN, and drops those that have no grounds for it.
class Numbers {
 public:
  explicit Numbers(Function& function) {
    std::vector<const Instruction*> doubtful;
    for (const Instruction& value : instructions(function)) {
      if (is_extreme(&value) || (isa<PHINode>(value) && value.getType()->isFloatingPointTy())) {
        hopes_.insert(doubtful.emplace_back(&value));
      }
    }

    while (!doubtful.empty()) {
      const Instruction* value = doubtful.back();
      doubtful.pop_back();
      if (!has_grounds(*value) && hopes_.erase(value)) {
        for (const User* user : value->users()) {
          doubtful.push_back(cast<Instruction>(user));
        }
      }
    }
  }

  [[nodiscard]] bool contains(const Value* value) const {
    const auto* constant = dyn_cast<ConstantFP>(value);
    return hopes_.contains(value) || (constant != nullptr && !constant->isNaN());
  }

 private:
  [[nodiscard]] bool has_grounds(const Instruction& value) const {
    const auto is_number = [&](const Value* operand) { return contains(operand); };
    return isa<PHINode>(value) ? all_of(value.operand_values(), is_number)
                               : any_of(value.operand_values(), is_number);
  }

  SmallPtrSet<const Value*, 16> hopes_;
};

}  // namespace

void simplify_extremes(Function& function) {
  const Numbers numbers(function);
  std::vector<std::pair<IntrinsicInst*, unsigned>> found;
  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    // LLVM sees for itself that a constant is a number.
    if (is_extreme(call) && numbers.contains(call) && none_of(call->args(), IsaPred<Constant>)) {
      found.emplace_back(call, numbers.contains(call->getArgOperand(0)) ? 0 : 1);
    }
  }

  for (const auto& [call, side] : found) {
    Builder builder(call);
    Value* number = call->getArgOperand(side);
    Value* other = call->getArgOperand(1 - side);
    const auto wins =
        call->getIntrinsicID() == Intrinsic::maxnum ? CmpInst::FCMP_OGT : CmpInst::FCMP_OLT;
    replace(call, builder.CreateSelect(builder.CreateFCmp(wins, other, number), other, number));
  }
}

}  // namespace kp::cpu_compiler
