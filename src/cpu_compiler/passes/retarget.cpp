// Turns an NVPTX module into a CPU's: x86-64's, until `choose_processor`.
//
//     @tile = addrspace(3) global ...   =>   @tile = global ..., section "kernelpack_shared"
//     call i32 @__kp_thread_index(0)    =>   call range(i32 0, 1024) i32 @__kp_thread_index(0)
//
// Assumes: Clang's output, where variables alone have address spaces.
// Guarantees: one address space, with shared and constant variables told apart by section; a single
// `extern __shared__` array; only kernels and the host's variables visible, and nothing that they
// cannot reach; no attribute that is untrue once threads share a processor.
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned shared_space = 3;
constexpr unsigned constant_space = 4;

KernelCode kernel_code_of(Function& function) {
  KernelCode kernel = {.name = function.getName().str(), .function = &function};
  for (const Argument& parameter : function.args()) {
    Type* type = parameter.hasByValAttr() ? parameter.getParamByValType() : parameter.getType();
    kernel.parameter_sizes.push_back(function.getDataLayout().getTypeStoreSize(type));
  }
  kernel.most_threads = std::min<std::uint64_t>(
      kernel.most_threads,
      function.getFnAttributeAsParsedInteger(most_threads_attribute, kernel.most_threads));
  return kernel;
}

std::vector<KernelCode> annotated_kernels(Module& module) {
  std::vector<KernelCode> kernels;
  NamedMDNode* annotations = module.getOrInsertNamedMetadata("nvvm.annotations");
  for (const MDNode* annotation : annotations->operands()) {
    auto* function = mdconst::dyn_extract_or_null<Function>(annotation->getOperand(0));
    // A template's instance that several sources have is annotated by each.
    if (function == nullptr ||
        any_of(kernels, [&](const KernelCode& known) { return known.function == function; })) {
      continue;
    }

    const bool is_kernel = any_of(annotation->operands(), [](const MDOperand& operand) {
      return operand.equalsStr("kernel");
    });
    if (!function->isDeclaration() && is_kernel) {
      kernels.push_back(kernel_code_of(*function));
    }
  }
  annotations->eraseFromParent();
  return kernels;
}

void replace_variable(GlobalVariable& old, GlobalVariable& replacement) {
  old.replaceAllUsesWith(ConstantExpr::getPointerCast(&replacement, old.getType()));
  old.eraseFromParent();
}

StringRef section_for(unsigned address_space) {
  switch (address_space) {
    case shared_space:
      return shared_section;
    case constant_space:
      return constant_section;
    default:
      return "";
  }
}

GlobalVariable* move_to_generic_space(GlobalVariable& old) {
  auto* variable =
      new GlobalVariable(*old.getParent(), old.getValueType(), old.isConstant(), old.getLinkage(),
                         old.hasInitializer() ? old.getInitializer() : nullptr);
  variable->copyAttributesFrom(&old);
  variable->copyMetadata(&old, 0);
  variable->takeName(&old);
  variable->setSection(section_for(old.getAddressSpace()));
  replace_variable(old, *variable);
  return variable;
}

void retarget_variables(Lowering& lowering) {
  GlobalVariable* dynamic_shared = nullptr;
  for (GlobalVariable* variable : to_vector(make_pointer_range(lowering.module.globals()))) {
    if (variable->getName().starts_with("llvm.")) {
      variable->eraseFromParent();
      continue;
    }

    const bool for_host = variable->getAddressSpace() != shared_space &&
                          variable->isExternallyInitialized() && variable->hasInitializer();
    variable = move_to_generic_space(*variable);
    if (for_host) {
      variable->setLinkage(GlobalValue::ExternalLinkage);
      lowering.variables.push_back(variable);
    } else if (variable->hasInitializer()) {
      variable->setLinkage(GlobalValue::InternalLinkage);
    } else if (is_variable_in(variable, shared_section) && dynamic_shared != nullptr) {
      // All `extern __shared__` arrays start at one address.
      dynamic_shared->setAlignment(
          std::max(dynamic_shared->getAlign().valueOrOne(), variable->getAlign().valueOrOne()));
      replace_variable(*variable, *dynamic_shared);
    } else if (is_variable_in(variable, shared_section)) {
      dynamic_shared = variable;
    }
  }
}

void retarget_function(Function& function, bool is_kernel) {
  // Clang calls everything convergent and names a GPU in every function.
  AttrBuilder kept(function.getContext());
  for (const auto kind :
       {Attribute::Cold, Attribute::NoDuplicate, Attribute::NoReturn, Attribute::Memory}) {
    if (function.hasFnAttribute(kind)) {
      kept.addAttribute(function.getFnAttribute(kind));
    }
  }
  function.setAttributes(function.getAttributes().removeFnAttributes(function.getContext()));
  function.addFnAttrs(kept);
  function.setDoesNotThrow();
  function.setComdat(nullptr);
  function.setCallingConv(CallingConv::C);

  if (!function.isDeclaration()) {
    function.setLinkage(is_kernel ? GlobalValue::ExternalLinkage : GlobalValue::InternalLinkage);
    // Tunes the optimizer for the usual processor. The variants make the real choice.
    set_instruction_set(function, abi::InstructionSet::avx2);
  } else if (primitive_named(function.getName()) != Primitive::none) {
    describe_primitive(function);
  } else if (is_c_library_function(function.getName()) &&
             none_of(function.args(), [](auto& arg) { return arg.getType()->isPointerTy(); })) {
    function.setDoesNotAccessMemory();
    function.setWillReturn();
  }
}

/// The bounds that the executor enforces. They let LLVM prove that indices do not wrap.
void bound_position(CallInst& call) {
  const auto bound = [&](std::uint64_t low, std::uint64_t high) {
    call.addRangeRetAttr(ConstantRange(APInt(32, low), APInt(32, high + 1)));
  };
  const auto largest_grid = [&] { return axis_of(&call) == 0 ? INT32_MAX : UINT16_MAX; };
  switch (primitive_of(&call)) {
    case Primitive::thread_index:
      return bound(0, abi::max_block_threads - 1);
    case Primitive::block_size:
      return bound(1, abi::max_block_threads);
    case Primitive::block_index:
      return bound(0, largest_grid() - 1);
    case Primitive::grid_size:
      return bound(1, largest_grid());
    case Primitive::lane:
      return bound(0, abi::warp_size - 1);
    default:
      return;
  }
}

void retarget_calls(Function& function) {
  for (CallInst* call : all<CallInst>(function)) {
    call->setAttributes(call->getAttributes().removeFnAttributes(call->getContext()));
    call->setCallingConv(CallingConv::C);
    bound_position(*call);
  }
}

/// `__restrict__` says nothing about what other threads write while this one waits.
void drop_restrict_around_waits(Function& function) {
  const auto meets_others = [](Instruction* instruction) {
    return is_barrier(instruction) || is_warp_operation(instruction) || instruction->isAtomic();
  };
  for (Argument& argument : function.args()) {
    if (argument.hasNoAliasAttr() && !argument.hasStructRetAttr() &&
        find_reachable(function, meets_others) != nullptr) {
      argument.removeAttr(Attribute::NoAlias);
    }
  }
}

}  // namespace

void retarget(Lowering& lowering) {
  Module& module = lowering.module;
  aim_at(module, x86_64_processor());
  module.setSourceFileName("");
  module.setModuleIdentifier("");
  module.getOrInsertNamedMetadata("llvm.ident")->eraseFromParent();

  lowering.kernels = annotated_kernels(module);
  retarget_variables(lowering);
  for (Function& function : module) {
    if (!function.isIntrinsic()) {
      retarget_function(function, lowering.is_kernel(&function));
    }
  }
  for (GlobalAlias& alias : make_early_inc_range(module.aliases())) {
    alias.replaceAllUsesWith(alias.getAliasee());
    alias.eraseFromParent();
  }

  run_passes(module, "globaldce");
  for (Function* function : definitions(module)) {
    retarget_calls(*function);
    drop_restrict_around_waits(*function);
  }
}

}  // namespace kp::cpu_compiler
