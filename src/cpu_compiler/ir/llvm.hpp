// The parts of LLVM that most of the back end uses. This header is precompiled.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/MapVector.h>
#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/Sequence.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>

#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "core/cpu_abi.hpp"

namespace kp::cpu_compiler {

using namespace llvm;
namespace abi = cpu::abi;

using Builder = IRBuilder<>;

/// The instructions of one kind, copied out so that the caller may change the function.
template <typename Kind = Instruction>
std::vector<Kind*> all(Function& function) {
  std::vector<Kind*> found;
  for (Instruction& instruction : instructions(function)) {
    if (auto* match = dyn_cast<Kind>(&instruction)) {
      found.push_back(match);
    }
  }
  return found;
}

/// The functions that have a body, copied out so that the caller may change the module.
inline std::vector<Function*> definitions(Module& module) {
  std::vector<Function*> found;
  for (Function& function : module) {
    if (!function.isDeclaration()) {
      found.push_back(&function);
    }
  }
  return found;
}

inline void replace(Instruction* old, Value* replacement) {
  if (!old->use_empty()) {
    old->replaceAllUsesWith(replacement);
  }
  old->eraseFromParent();
}

inline bool takes_remainder(unsigned opcode) {
  return opcode == Instruction::URem || opcode == Instruction::SRem;
}

/// What `value` was before it was sign- or zero-extended, if it was.
template <typename AnyValue>
AnyValue* without_extension(AnyValue* value) {
  return isa<SExtInst, ZExtInst>(value) ? cast<CastInst>(value)->getOperand(0) : value;
}

/// Whether `value` is such an operation, whose operands pass the two tests, in either order.
inline bool combines(const Value* value, unsigned opcode, function_ref<bool(const Value*)> first,
                     function_ref<bool(const Value*)> second) {
  const auto* operation = dyn_cast<BinaryOperator>(value);
  if (operation == nullptr || operation->getOpcode() != opcode) {
    return false;
  }
  const Value* left = operation->getOperand(0);
  const Value* right = operation->getOperand(1);
  return (first(left) && second(right)) || (first(right) && second(left));
}

/// The address that a load, a store or an atomic operation uses; null for anything else.
inline Value* accessed_address(Instruction* instruction) {
  if (isa<AtomicRMWInst, AtomicCmpXchgInst>(instruction)) {
    return instruction->getOperand(0);
  }
  return getLoadStorePointerOperand(instruction);
}

}  // namespace kp::cpu_compiler
