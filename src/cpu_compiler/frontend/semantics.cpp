#include "cpu_compiler/frontend/semantics.hpp"

#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>

#include <cmath>

#include "cpu_compiler/frontend/header_files.hpp"

namespace kp::cpu_compiler {
namespace {

/// Replaces each instruction for which `rewrite` builds a value.
void rewrite_instructions(
    llvm::Module& module,
    llvm::function_ref<llvm::Value*(llvm::IRBuilder<>&, llvm::Instruction&)> rewrite) {
  llvm::IRBuilder<> builder(module.getContext());
  for (llvm::Function& function : module) {
    for (llvm::Instruction& old : llvm::make_early_inc_range(llvm::instructions(function))) {
      builder.SetInsertPoint(&old);
      if (llvm::Value* replacement = rewrite(builder, old)) {
        old.replaceAllUsesWith(replacement);
        old.eraseFromParent();
      }
    }
  }
}

llvm::IntrinsicInst* as_saturating_conversion(llvm::Instruction& instruction) {
  auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  const bool matches = call != nullptr && (call->getIntrinsicID() == llvm::Intrinsic::fptosi_sat ||
                                           call->getIntrinsicID() == llvm::Intrinsic::fptoui_sat);
  return matches ? call : nullptr;
}

void define_position_variable(llvm::GlobalVariable& variable, llvm::StringRef primitive) {
  llvm::convertUsersOfConstantsToInstructions(&variable);
  llvm::DenseMap<llvm::Function*, llvm::Value*> copies;
  // Clang casts the variable to a generic pointer before it does anything else with it.
  for (llvm::User* user : llvm::make_early_inc_range(variable.users())) {
    if (auto* cast = llvm::dyn_cast<llvm::AddrSpaceCastInst>(user)) {
      llvm::Value*& copy = copies[cast->getFunction()];
      if (copy == nullptr) {
        copy = local_position(*cast->getFunction(), primitive);
      }
      cast->replaceAllUsesWith(copy);
      cast->eraseFromParent();
    }
  }
  if (variable.use_empty()) {
    variable.eraseFromParent();
  }
}

llvm::Value* clamp_shift(llvm::IRBuilder<>& builder, llvm::Instruction& shift) {
  if (!shift.isShift()) {
    return nullptr;
  }
  llvm::Type* type = shift.getType();
  llvm::Value* last = llvm::ConstantInt::get(type, type->getScalarSizeInBits() - 1);
  llvm::Value* in_range = builder.CreateICmpULE(shift.getOperand(1), last);
  if (in_range == builder.getTrue()) {
    return nullptr;
  }
  if (shift.getOpcode() == llvm::Instruction::AShr) {
    return builder.CreateAShr(shift.getOperand(0),
                              builder.CreateSelect(in_range, shift.getOperand(1), last));
  }
  return builder.CreateSelect(in_range, builder.Insert(shift.clone()),
                              llvm::Constant::getNullValue(type));
}

llvm::Value* define_division(llvm::IRBuilder<>& builder, llvm::Instruction& division) {
  if (!division.isIntDivRem()) {
    return nullptr;
  }
  llvm::Type* type = division.getType();
  llvm::Value* divisor = division.getOperand(1);
  llvm::Value* by_zero = builder.CreateIsNull(divisor);
  if (by_zero == builder.getFalse()) {
    return nullptr;
  }
  division.setOperand(1, builder.CreateSelect(by_zero, llvm::ConstantInt::get(type, 1), divisor));
  return builder.CreateSelect(by_zero, llvm::Constant::getAllOnesValue(type),
                              builder.Insert(division.clone()));
}

llvm::Value* widen_conversion(llvm::IRBuilder<>& builder, llvm::Instruction& old) {
  llvm::IntrinsicInst* call = as_saturating_conversion(old);
  if (call == nullptr || old.getType()->getScalarSizeInBits() >= 32) {
    return nullptr;
  }
  llvm::Value* wide = builder.CreateIntrinsic(old.getType()->getWithNewBitWidth(32),
                                              call->getIntrinsicID(), call->getArgOperand(0));
  return builder.CreateTrunc(wide, old.getType());
}

llvm::Value* expand_conversion(llvm::IRBuilder<>& builder, llvm::Instruction& old) {
  llvm::IntrinsicInst* call = as_saturating_conversion(old);
  if (call == nullptr) {
    return nullptr;
  }
  llvm::Value* x = call->getArgOperand(0);
  llvm::Type* type = old.getType();
  const unsigned bits = type->getScalarSizeInBits();
  const bool is_signed = call->getIntrinsicID() == llvm::Intrinsic::fptosi_sat;
  const auto whole = [&](const llvm::APInt& value) { return llvm::ConstantInt::get(type, value); };
  const auto real = [&](double value) { return llvm::ConstantFP::get(x->getType(), value); };

  const llvm::APInt top_bit = llvm::APInt::getSignMask(bits);
  const llvm::APInt zero = llvm::APInt::getZero(bits);
  const llvm::APInt lowest = is_signed ? top_bit : zero;
  const double limit = std::ldexp(1, static_cast<int>(is_signed ? bits - 1 : bits));
  llvm::Value* result = is_signed ? builder.CreateFPToSI(x, type) : builder.CreateFPToUI(x, type);
  result = builder.CreateSelect(builder.CreateFCmpOGT(x, real(is_signed ? -limit : 0)), result,
                                whole(lowest));
  result = builder.CreateSelect(builder.CreateFCmpOGE(x, real(limit)), whole(~lowest), result);
  const bool wide = bits == 64 || x->getType()->getScalarType()->isDoubleTy();
  return builder.CreateSelect(builder.CreateFCmpUNO(x, x), whole(wide ? top_bit : zero), result);
}

/// Replaces `sinf` with `__sinf`, and so on.
void use_quick_functions(llvm::Module& module) {
  for (const std::string name : {"cosf", "exp10f", "expf", "fdividef", "log10f", "log2f", "logf",
                                 "powf", "sincosf", "sinf", "tanf", "tanhf"}) {
    llvm::Function* function = module.getFunction(name);
    if (function != nullptr && function->isDeclaration()) {
      function->replaceAllUsesWith(
          module.getOrInsertFunction("__" + name, function->getFunctionType()).getCallee());
      function->eraseFromParent();
    }
  }
}

llvm::Value* roughen_division(llvm::IRBuilder<>& /*builder*/, llvm::Instruction& division) {
  if (division.getOpcode() == llvm::Instruction::FDiv && division.getType()->isFloatTy()) {
    division.setHasAllowReciprocal(true);
    division.setHasApproxFunc(true);
  }
  return nullptr;
}

llvm::Value* roughen_root(llvm::IRBuilder<>& builder, llvm::Instruction& old) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&old);
  const llvm::StringRef name = call == nullptr ? "" : call->getCalledOperand()->getName();
  if (name != "sqrtf" && name != "rsqrtf") {
    return nullptr;
  }

  llvm::CallInst* root =
      builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, call->getArgOperand(0));
  root->setHasApproxFunc(true);
  if (name == "sqrtf") {
    return root;
  }

  auto* reciprocal = llvm::cast<llvm::Instruction>(
      builder.CreateFDiv(llvm::ConstantFP::get(root->getType(), 1), root));
  reciprocal->setHasApproxFunc(true);
  return reciprocal;
}

}  // namespace

void hide_builtin_headers(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const llvm::DISubprogram* origin = function.getSubprogram();
    if (origin != nullptr && origin->getFilename().starts_with(builtin_root)) {
      llvm::stripDebugInfo(function);
    }
  }
}

llvm::Value* local_position(llvm::Function& function, llvm::StringRef primitive) {
  llvm::IRBuilder<> builder(&*function.getEntryBlock().getFirstInsertionPt());
  llvm::Type* word = builder.getInt32Ty();
  const llvm::FunctionCallee read =
      function.getParent()->getOrInsertFunction(primitive, word, word);
  auto* declaration = llvm::cast<llvm::Function>(llvm::FunctionCallee(read).getCallee());
  declaration->setDoesNotAccessMemory();
  declaration->setDoesNotThrow();
  declaration->setWillReturn();
  llvm::Value* copy = builder.CreateAlloca(llvm::ArrayType::get(word, 3));
  builder.SetInsertPointPastAllocas(&function);
  builder.SetCurrentDebugLocation({});  // A debugger takes it for the prologue.
  for (unsigned axis = 0; axis < 3; ++axis) {
    builder.CreateStore(builder.CreateCall(read, builder.getInt32(axis)),
                        builder.CreateConstInBoundsGEP1_32(word, copy, axis));
  }
  return copy;
}

void define_position_variables(llvm::Module& module) {
  for (const auto& [name, primitive] : position_variables) {
    if (llvm::GlobalVariable* variable = module.getNamedGlobal(name)) {
      define_position_variable(*variable, primitive);
    }
  }
}

void widen_long_double_arrays(llvm::Module& module) {
  rewrite_instructions(module, [&](llvm::IRBuilder<>& builder, llvm::Instruction& instruction) {
    const auto* fill = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction);
    auto* local = fill != nullptr ? llvm::dyn_cast<llvm::AllocaInst>(fill->getDest()) : nullptr;
    const auto* length =
        local != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(fill->getLength()) : nullptr;
    if (length != nullptr &&
        length->getZExtValue() ==
            2 * module.getDataLayout().getTypeAllocSize(local->getAllocatedType()) &&
        local->getAlign() == 16) {
      local->setAllocatedType(llvm::ArrayType::get(builder.getInt8Ty(), length->getZExtValue()));
    }
    return nullptr;
  });
}

void clamp_shifts(llvm::Module& module) {
  rewrite_instructions(module, clamp_shift);
}

void define_division_by_zero(llvm::Module& module) {
  rewrite_instructions(module, define_division);
}

void widen_narrow_conversions(llvm::Module& module) {
  rewrite_instructions(module, widen_conversion);
}

void apply_arithmetic_options(llvm::Module& module, const Options& options) {
  if (options.use_fast_math) {
    use_quick_functions(module);
  }
  if (!options.prec_div.value_or(!options.use_fast_math)) {
    rewrite_instructions(module, roughen_division);
  }
  if (!options.prec_sqrt.value_or(!options.use_fast_math)) {
    rewrite_instructions(module, roughen_root);
  }
}

void expand_saturating_conversions(llvm::Module& module) {
  rewrite_instructions(module, expand_conversion);
}

}  // namespace kp::cpu_compiler
