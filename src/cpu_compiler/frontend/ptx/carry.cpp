#include "cpu_compiler/frontend/ptx/carry.hpp"

#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "cpu_compiler/frontend/ptx/machine.hpp"

namespace kp::cpu_compiler::ptx {
namespace {

class CarryInliner {
 public:
  explicit CarryInliner(llvm::GlobalVariable& flag) : flag_(flag) {}

  /// Inlines the callees that share the flag with `function`, their own callees first.
  void visit(llvm::Function& function) {
    if (!visited_.insert(&function).second) {
      return;
    }
    llvm::SmallVector<llvm::CallBase*> calls;
    for (llvm::Instruction& instruction : llvm::instructions(function)) {
      auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
      if (call != nullptr && call->getCalledFunction() != nullptr) {
        calls.push_back(call);
      }
    }
    for (llvm::CallBase* call : calls) {
      visit(*call->getCalledFunction());
      if (open_.contains(call->getCalledFunction())) {
        llvm::InlineFunctionInfo info;
        llvm::InlineFunction(*call, info);
      }
    }
    if (shares_flag(function)) {
      open_.insert(&function);
    }
  }

 private:
  /// A chain is complete if it begins by setting the flag and ends by reading it.
  bool shares_flag(llvm::Function& function) const {
    const llvm::Instruction* first = nullptr;
    const llvm::Instruction* last = nullptr;
    for (const llvm::Instruction& instruction : llvm::instructions(function)) {
      if (llvm::getLoadStorePointerOperand(&instruction) == &flag_) {
        first = first != nullptr ? first : &instruction;
        last = &instruction;
      }
    }
    return first != nullptr &&
           (llvm::isa<llvm::LoadInst>(first) || llvm::isa<llvm::StoreInst>(last));
  }

  llvm::GlobalVariable& flag_;
  llvm::SmallPtrSet<llvm::Function*, 16> visited_;
  llvm::SmallPtrSet<llvm::Function*, 16> open_;
};

}  // namespace

void localise_carry(llvm::Module& module) {
  llvm::GlobalVariable* flag = module.getNamedGlobal(carry_symbol);
  if (flag == nullptr) {
    return;
  }
  CarryInliner inliner(*flag);
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    inliner.visit(function);
  }
  llvm::DenseMap<llvm::Function*, Value*> locals;
  for (llvm::Use& use : llvm::make_early_inc_range(flag->uses())) {
    llvm::Function* function = llvm::cast<llvm::Instruction>(use.getUser())->getFunction();
    Value*& local = locals[function];
    if (local == nullptr) {
      llvm::IRBuilder<> builder(&function->front().front());
      local = builder.CreateAlloca(builder.getInt32Ty());
      builder.SetInsertPointPastAllocas(function);
      builder.CreateStore(builder.getInt32(0), local);
    }
    use.set(local);
  }
  flag->eraseFromParent();
}

}  // namespace kp::cpu_compiler::ptx
