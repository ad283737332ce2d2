// Lays out each kernel's shared memory. Many blocks run at once, so a shared variable cannot be a
// global: it is an offset into memory that the executor gives each block.
//
//     __shared__ float a[16], b[16];
//     b[i] = 0;                           =>      ((float*)(shared_base() + 64))[i] = 0;
//
// Assumes: every function has the context.
// Guarantees: shared variables are gone, replaced by offsets from `shared_base`, and accesses that
// can only touch shared memory are tagged private. Variables that functions other than kernels use
// come first, at the same offset in every kernel.
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/ReplaceConstant.h>

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "runtime/cpu/executor.hpp"

namespace kp::cpu_compiler {
namespace {

/// Of several `extern __shared__` declarations with one name, Clang keeps only the first one's
/// alignment. This is the most that a GPU's instructions ask for.
constexpr Align least_dynamic_alignment = Align::Constant<1024>();

class SharedLayout {
 public:
  void add_variables_of(Function& function) {
    for (const Use* use : shared_uses(function)) {
      auto* variable = cast<GlobalVariable>(use->get());
      const Align declared = variable->getAlign().valueOrOne();
      if (declared > abi::memory_alignment) {
        throw Refusal("the shared variable '" + demangle(variable->getName()) + "' is aligned to " +
                      std::to_string(declared.value()) + " bytes, and the CPU target allows " +
                      std::to_string(abi::memory_alignment));
      }

      if (variable->isDeclaration()) {
        dynamic_alignment_ = std::max(least_dynamic_alignment, declared);
      } else if (!offsets_.contains(variable)) {
        append(variable, function.getDataLayout());
      }
    }
  }

  /// Dynamic shared memory starts here.
  [[nodiscard]] std::uint64_t size() const { return alignTo(size_, dynamic_alignment_); }

  [[nodiscard]] Align alignment() const { return std::max(alignment_, dynamic_alignment_); }

  void rewrite(Function& function, bool is_kernel) const {
    Builder builder(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
    DenseMap<GlobalVariable*, Value*> addresses;
    for (Use* use : shared_uses(function)) {
      auto* variable = cast<GlobalVariable>(use->get());
      Value*& address = addresses[variable];
      if (address == nullptr) {
        Value* base = call_primitive(builder, Primitive::shared_base, builder.getPtrTy());
        address = builder.CreatePtrAdd(base, offset(builder, variable, is_kernel));
      }
      use->set(address);
    }
  }

 private:
  void append(GlobalVariable* variable, const DataLayout& layout) {
    // Generously aligned: vector accesses then straddle no cache line, and code that reads an
    // array of float as float4 gets the luck that it has on a GPU.
    const std::uint64_t bytes = layout.getTypeAllocSize(variable->getValueType());
    const Align alignment = std::max(variable->getPointerAlignment(layout),
                                     Align(std::clamp<std::uint64_t>(bit_floor(bytes), 1, 64)));
    offsets_[variable] = alignTo(size_, alignment);
    size_ = offsets_[variable] + bytes;
    alignment_ = std::max(alignment_, alignment);
  }

  Value* offset(Builder& builder, GlobalVariable* variable, bool is_kernel) const {
    if (!variable->isDeclaration()) {
      return builder.getInt32(offsets_.at(variable));
    }
    if (is_kernel) {
      return builder.getInt32(size());
    }
    return load_context(builder, builder.getInt32Ty(), offsetof(abi::Context, static_shared_bytes));
  }

  static std::vector<Use*> shared_uses(Function& function) {
    std::vector<Use*> uses;
    for (Instruction& instruction : instructions(function)) {
      for (Use& operand : instruction.operands()) {
        if (is_variable_in(operand, shared_section)) {
          uses.push_back(&operand);
        }
      }
    }
    return uses;
  }

  DenseMap<GlobalVariable*, std::uint64_t> offsets_;
  std::uint64_t size_ = 0;
  Align alignment_;
  Align dynamic_alignment_{16};
};

void tag_accesses(Function& function) {
  const auto is_shared = [](const Value* object) {
    return is_variable_in(object, shared_section) || primitive_of(object) == Primitive::shared_base;
  };
  const auto is_constant = [](const Value* object) {
    return is_variable_in(object, constant_section);
  };

  for (Instruction& instruction : instructions(function)) {
    const Value* address = accessed_address(&instruction);
    if (address != nullptr && points_only_to(address, is_shared)) {
      tag(&instruction, private_tag);
    } else if (isa<LoadInst>(instruction) && points_only_to(address, is_constant)) {
      invariant(cast<LoadInst>(&instruction));
    }
  }
}

}  // namespace

void place_shared(Lowering& lowering) {
  SmallVector<Constant*> variables;
  for (GlobalVariable& variable : lowering.module.globals()) {
    if (is_variable_in(&variable, shared_section)) {
      variables.push_back(&variable);
    }
  }
  convertUsersOfConstantsToInstructions(variables);

  SharedLayout common;
  for (Function* function : definitions(lowering.module)) {
    tag_accesses(*function);
    if (!lowering.is_kernel(function)) {
      common.add_variables_of(*function);
      common.rewrite(*function, false);
    }
  }

  for (KernelCode& kernel : lowering.kernels) {
    SharedLayout layout = common;
    layout.add_variables_of(*kernel.function);
    if (layout.size() > cpu::max_shared_bytes) {
      throw Refusal(kernel.name + " has " + std::to_string(layout.size()) +
                    " bytes of shared memory, and the CPU target allows " +
                    std::to_string(cpu::max_shared_bytes));
    }
    layout.rewrite(*kernel.function, true);
    kernel.static_shared_bytes = layout.size();
    kernel.shared_alignment = layout.alignment();
  }

  for (Constant* variable : variables) {
    variable->removeDeadConstantUsers();
    if (!variable->use_empty()) {
      throw Refusal("the CPU target does not support the address of the shared variable '" +
                    variable->getName().str() + "' in an initializer");
    }
    cast<GlobalVariable>(variable)->eraseFromParent();
  }
}

}  // namespace kp::cpu_compiler
