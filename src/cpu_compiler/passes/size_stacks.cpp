// Works out how much stack each variant needs, by adding up the frames of all that it may call.
// Where that has no bound, it inserts a stack check.
//
//     int walk(int n) {             int walk(int n) {
//                           =>        if (stack_left() < margin) fail("k.cu:3: stack overflow");
//       ... walk(n - 1)               ... walk(n - 1)
//
// Assumes: every variant has been made.
// Guarantees: `stack_bytes` covers any chain of calls without recursion, and leaves room for some.
// Recursion or `alloca` that outgrows it ends the launch with an error.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

/// A GPU gives a thread 1 KiB unless asked for more.
constexpr std::uint64_t unbounded_allowance = 256 << 10;
constexpr std::uint64_t max_stack_bytes = 64 << 20;

/// An upper bound: as if every value were spilled.
std::uint64_t frame_bytes(Function& function) {
  const DataLayout& layout = function.getDataLayout();
  std::uint64_t bytes = 256;
  for (Instruction& instruction : instructions(function)) {
    Type* type = instruction.getType();
    if (const auto* local = dyn_cast<AllocaInst>(&instruction)) {
      bytes += local->getAllocationSize(layout).value_or(TypeSize::getFixed(0)) +
               local->getAlign().value();
    } else if (const auto* vector = dyn_cast<FixedVectorType>(type)) {
      bytes += vector->getNumElements() * sizeof(double);
    } else if (type->isSized()) {
      bytes += std::max<std::uint64_t>(layout.getTypeAllocSize(type), sizeof(double));
    }
  }

  for (const Argument& argument : function.args()) {
    bytes += argument.getPassPointeeByValueCopySize(layout);
  }
  return bytes;
}

bool may_recurse(Function& function) {
  return function.hasAddressTaken() || any_of(function.users(), [&](User* user) {
           auto* call = dyn_cast<CallInst>(user);
           return call != nullptr && reachable_functions(function).contains(call->getFunction());
         });
}

void check_stack(Instruction* before, Value* needed) {
  Builder builder(before);
  Value* bottom = load_context(builder, builder.getPtrTy(), offsetof(abi::Context, local_begin));
  Value* left = builder.CreatePtrDiff(builder.getInt8Ty(), builder.CreateStackSave(), bottom);
  builder.SetInsertPoint(
      SplitBlockAndInsertIfThen(builder.CreateICmpULT(left, needed), before, true));
  call_primitive(builder, Primitive::fail, builder.getVoidTy(),
                 {builder.CreateGlobalString(source_line(*before) + ": stack overflow")});
}

/// Returns whether the function's use of the stack has no bound. `margin` must hold whatever may
/// be called before the next check.
bool add_stack_checks(Function& function, std::uint64_t margin) {
  Value* needed = Builder(function.getContext()).getInt64(margin);
  bool unbounded = false;
  for (AllocaInst* local : all<AllocaInst>(function)) {
    // A check splits its block, and the fixed frame must stay in the first one.
    if (local->isStaticAlloca() && local != &function.getEntryBlock().front()) {
      local->moveBefore(&function.getEntryBlock().front());
    }
  }

  for (AllocaInst* local : all<AllocaInst>(function)) {
    if (!local->isStaticAlloca()) {
      Builder builder(local);
      const TypeSize element = function.getDataLayout().getTypeAllocSize(local->getAllocatedType());
      Value* count = builder.CreateZExt(local->getArraySize(), builder.getInt64Ty());
      Value* bytes = builder.CreateMul(count, builder.getInt64(element));
      check_stack(local, builder.CreateBinaryIntrinsic(Intrinsic::uadd_sat, bytes, needed));
      unbounded = true;
    }
  }

  if (may_recurse(function)) {
    check_stack(&*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca(), needed);
    unbounded = true;
  }
  return unbounded;
}

}  // namespace

void size_stacks(Lowering& lowering) {
  // Between two checks, each function that anything calls may have one frame.
  const SetVector<Function*> simd_entries = lowering.simd_entries();
  DenseMap<Function*, std::uint64_t> frames;
  std::uint64_t margin = abi::stack_reserve_bytes;
  for (Function* function : definitions(lowering.module)) {
    frames[function] = frame_bytes(*function);
    if (!function->use_empty() && !function->hasFnAttribute(thread_loop_attribute) &&
        !simd_entries.contains(function)) {
      margin += frames[function];
    }
  }

  SmallPtrSet<Function*, 8> unbounded;
  for (Function* function : definitions(lowering.module)) {
    if (add_stack_checks(*function, margin)) {
      unbounded.insert(function);
    }
  }

  const auto stack_for = [&](Function& entry) {
    std::uint64_t bytes = 0;
    std::uint64_t spare = abi::stack_reserve_bytes;
    for (Function* function : reachable_functions(entry)) {
      bytes += frames[function];
      if (unbounded.contains(function)) {
        spare = margin + unbounded_allowance;
      }
    }
    return bytes + spare;
  };
  for (KernelCode& kernel : lowering.kernels) {
    for (Variant& variant : kernel.variants) {
      const std::uint64_t bytes = stack_for(*variant.entry);
      if (bytes > max_stack_bytes) {
        throw Refusal(kernel.name + " needs more than 64 MiB of local memory for a thread");
      }
      variant.stack_bytes = bytes;
    }
  }
}

}  // namespace kp::cpu_compiler
