// `fmax` and `fmin` pass over any NaN, on a GPU and on x86-64. Arm's instructions pass over only a
// quiet one, and bits that come from memory may be a signalling one.
//
//     fmaxf(x[i], a * b)      =>      fmaxf(isnan(x[i]) ? NAN : x[i], a * b)
//
// Assumes: LLVM's own passes have run, which take one NaN to be as good as another.
// Guarantees: no operand of an extreme is a signalling NaN, on a processor where that matters.
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

/// Arithmetic makes only quiet NaNs.
bool may_signal(const Value* value) {
  using namespace PatternMatch;
  if (const auto* call = dyn_cast<IntrinsicInst>(value)) {
    return !is_contained({Intrinsic::fma, Intrinsic::maxnum, Intrinsic::minnum, Intrinsic::sqrt},
                         call->getIntrinsicID());
  }
  return !isa<BinaryOperator, SIToFPInst, UIToFPInst>(value) && !match(value, m_NonNaN());
}

}  // namespace

void quiet_extremes(Function& function) {
  if (processor_of(function).passes_over_signalling_nans) {
    return;
  }

  for (IntrinsicInst* call : all<IntrinsicInst>(function)) {
    if (!is_contained({Intrinsic::maxnum, Intrinsic::minnum}, call->getIntrinsicID())) {
      continue;
    }

    Builder builder(call);
    for (Use& operand : call->args()) {
      if (may_signal(operand)) {
        operand = builder.CreateSelect(builder.CreateFCmpUNO(operand, operand),
                                       ConstantFP::getQNaN(operand->getType()), operand);
      }
    }
  }
}

}  // namespace kp::cpu_compiler
