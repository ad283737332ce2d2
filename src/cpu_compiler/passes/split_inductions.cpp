// Makes indices easy for the shape analysis to see through. After LLVM's own simplifications, it
// splits each induction variable into a part that varies by lane and a part that varies by round.
//
//     for (i = t; i < n; i += step)      =>      for (k = 0; t + k < n; k += step)
//       x[i] = 0;                                  x[t + k] = 0;
//
// Assumes: normalised control flow, and a grid whose threads along x can be numbered in 31 bits.
// Guarantees: `blockIdx * blockDim + threadIdx` is marked as not wrapping. A loop variable that
// starts differently in each thread but steps alike, as in a grid-stride loop, is its start plus a
// uniform counter; so it is never carried round the loop, or across a barrier, as a vector.
#include <llvm/Analysis/Utils/Local.h>

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

void mark_global_indices(Function& function) {
  for (const unsigned axis : {0, 1, 2}) {
    const auto is = [axis](Primitive primitive) {
      return [=](const Value* value) {
        return primitive_of(value) == primitive && axis_of(value) == axis;
      };
    };
    const auto is_block_start = [&](const Value* value) {
      return combines(value, Instruction::Mul, is(Primitive::block_index),
                      is(Primitive::block_size));
    };

    for (BinaryOperator* operation : all<BinaryOperator>(function)) {
      if (is_block_start(operation) ||
          combines(operation, Instruction::Add, is_block_start, is(Primitive::thread_index))) {
        operation->setHasNoSignedWrap();
        operation->setHasNoUnsignedWrap();
      }
    }
  }
}

/// What `next` adds to `variable`, in bytes for a pointer; null if it is not such a sum.
Value* step_of(PHINode& variable, Value* next, const Shapes& shapes) {
  using namespace PatternMatch;
  Value* step = nullptr;
  if (match(next, m_c_Add(m_Specific(&variable), m_Value(step)))) {
    return shapes.is_uniform(step) ? step : nullptr;
  }

  auto* address = dyn_cast<GetElementPtrInst>(next);
  if (address == nullptr || address->getPointerOperand() != &variable ||
      !all_of(address->indices(), [&](const Value* index) { return shapes.is_uniform(index); })) {
    return nullptr;
  }
  Builder builder(address);
  return emitGEPOffset(&builder, address->getDataLayout(), address, /*NoAssumptions=*/true);
}

void split_induction(PHINode& variable, const Loop& loop, const Shapes& shapes) {
  Value* start = variable.getIncomingValueForBlock(loop.getLoopPreheader());
  Value* next = variable.getIncomingValueForBlock(loop.getLoopLatch());
  Value* step = shapes.is_uniform(start) ? nullptr : step_of(variable, next, shapes);
  if (step == nullptr) {
    return;
  }

  // If the variable only grows from zero or above and never overflows, nor does its new form.
  const auto* sum = dyn_cast<OverflowingBinaryOperator>(next);
  const SimplifyQuery query(variable.getDataLayout());
  const bool no_wrap = sum != nullptr && sum->hasNoSignedWrap() &&
                       isKnownNonNegative(start, query) && isKnownNonNegative(step, query);
  Builder builder(&variable);
  const auto offset_by = [&](Value* counter) {
    return start->getType()->isPointerTy() ? builder.CreatePtrAdd(start, counter)
                                           : builder.CreateAdd(start, counter, "", false, no_wrap);
  };

  PHINode* counter = builder.CreatePHI(step->getType(), 2);
  builder.SetInsertPoint(cast<Instruction>(next));
  Value* next_counter = builder.CreateAdd(counter, step);
  counter->addIncoming(Constant::getNullValue(step->getType()), loop.getLoopPreheader());
  counter->addIncoming(next_counter, loop.getLoopLatch());

  next->replaceAllUsesWith(offset_by(next_counter));
  builder.SetInsertPoint(loop.getHeader()->getFirstInsertionPt());
  variable.replaceAllUsesWith(offset_by(counter));
}

void split_loop_variables(Function& function) {
  const Flow flow(function);
  const Shapes shapes(flow, GroupModel::whole_block());

  // Inner loops first, while the values that they start from are still those that were analysed.
  const auto loops = flow.loops.getLoopsInPreorder();
  for (const Loop* loop : reverse(loops)) {
    for (PHINode* variable : to_vector(make_pointer_range(loop->getHeader()->phis()))) {
      split_induction(*variable, *loop, shapes);
    }
  }
}

}  // namespace

void split_inductions(SimdDraft& draft) {
  Function& function = *draft.function;
  run_passes(function, "early-cse,instcombine<no-verify-fixpoint>");
  normalize_control_flow(function);

  mark_global_indices(function);
  split_loop_variables(function);

  run_passes(function, "adce");
  normalize_control_flow(function);
}

}  // namespace kp::cpu_compiler
