// Replaces primitives by reads of the context and calls to the executor's services.
//
//     __kp_block_index(1)      =>      context->block_index[1]
//     __kp_barrier()           =>      context->services->barrier(context, 0)
//
// Assumes: the function has the context, and runs one thread or has been widened already.
// Guarantees: no primitive is left. Code for one thread gives way to others in waiting loops and at
// volatile accesses; the latter keeps a warp in step, which older code relies on. Atomics on
// private memory are plain operations, since one processor runs the whole block.
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "cpu_compiler/ir/halves.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/ir/watch.hpp"
#include "cpu_compiler/passes/passes.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

using abi::Context;
using abi::Services;

/// The access, or its watch: no other thread may run between the two.
Instruction* start_of_access(Instruction* access) {
  Instruction* start = access;
  for (Instruction* earlier = access->getPrevNode(); earlier != nullptr;
       earlier = earlier->getPrevNode()) {
    if (primitive_of(earlier) == Primitive::watch) {
      start = earlier;
      if (Watch(cast<CallInst>(earlier)).is_access()) {
        break;
      }
    } else if (earlier->mayHaveSideEffects() && !isa<FenceInst>(earlier)) {
      break;
    }
  }
  return start;
}

unsigned version_of_service(std::size_t offset) {
  if (offset >= offsetof(Services, check_guarded)) {
    return 3;
  }
  return offset >= offsetof(Services, launch) ? 2 : abi::first_version;
}

class PrimitiveLowering {
 public:
  PrimitiveLowering(Function& function, bool is_one_thread, unsigned& abi_version)
      : function_(function),
        is_one_thread_(is_one_thread),
        abi_version_(abi_version),
        builder_(function.getContext()) {}

  void run() {
    std::vector<Instruction*> in_program_order;
    for (BasicBlock* block : ReversePostOrderTraversal(&function_)) {
      append_range(in_program_order, make_pointer_range(*block));
    }

    for (Instruction* access : accesses_that_give_way(function_)) {
      builder_.SetInsertPoint(start_of_access(access));
      yield();
    }

    for (Instruction* instruction : in_program_order) {
      builder_.SetInsertPoint(instruction);
      if (primitive_of(instruction) != Primitive::none) {
        replace(instruction, lower(*cast<CallInst>(instruction)));
      } else if (auto* call = dyn_cast<IntrinsicInst>(instruction)) {
        lower_intrinsic(*call);
      } else if (instruction->hasMetadata(private_tag)) {
        lower_private_atomic(*instruction);
      }
    }
  }

 private:
  Value* lower(CallInst& call) {
    const SmallVector<Value*> operands(call.args());
    Type* type = call.getType();
    Value* zero = builder_.getInt32(0);
    switch (primitive_of(&call)) {
      case Primitive::thread_index:
        return component(offsetof(Context, thread_index), axis_of(&call));
      case Primitive::block_index:
        return component(offsetof(Context, block_index), axis_of(&call));
      case Primitive::block_size:
        return component(offsetof(Context, block_size), axis_of(&call));
      case Primitive::grid_size:
        return component(offsetof(Context, grid_size), axis_of(&call));
      case Primitive::lane:
        return lane();
      case Primitive::shared_base:
        return load_context(builder_, type, offsetof(Context, shared));
      case Primitive::dynamic_shared_bytes:
        return load_context(builder_, type, offsetof(Context, dynamic_shared_bytes));
      case Primitive::address_space:
        return address_space(operands[0]);
      case Primitive::barrier:
        return service(offsetof(Services, barrier), zero->getType(), zero);
      case Primitive::barrier_count:
        return service(offsetof(Services, barrier), type, operands);
      case Primitive::grid_sync:
        return service(offsetof(Services, grid_sync), type, {});
      case Primitive::sync_warp:
        return warp(abi::WarpOperation::sync, operands[0], zero, zero);
      case Primitive::shuffle:
        return warp(abi::WarpOperation::shuffle, operands[0], operands[1], operands[2]);
      case Primitive::ballot:
        return warp(abi::WarpOperation::ballot, operands[0], operands[1], zero);
      case Primitive::match_any:
        return warp(abi::WarpOperation::match_any, operands[0], operands[1], zero);
      case Primitive::active_mask:
        return warp(abi::WarpOperation::active_mask, zero, zero, zero);
      case Primitive::wait:
      case Primitive::yield:
        return yield();
      case Primitive::poll:
        return service(offsetof(Services, yield), type, {});
      case Primitive::exit:
        return service(offsetof(Services, exit), type, {});
      case Primitive::allocate:
        return service(offsetof(Services, allocate), type, operands);
      case Primitive::release:
        return service(offsetof(Services, release), type, operands);
      case Primitive::print:
        return service(offsetof(Services, print), type, operands);
      case Primitive::clock:
        return service(offsetof(Services, clock), type, {});
      case Primitive::launch:
        return service(offsetof(Services, launch), type, operands);
      case Primitive::transfer:
        return service(offsetof(Services, transfer), type, operands);
      case Primitive::check:
        return service(offsetof(Services, check), type, operands);
      case Primitive::check_guarded:
        return service(offsetof(Services, check_guarded), type, operands);
      case Primitive::estimate_rsqrt:
        return estimate_rsqrt(operands[0]);
      case Primitive::widen_half:
        return widen_half(builder_, operands[0]);
      case Primitive::narrow_half:
        return narrow_half(builder_, operands[0]);
      case Primitive::keep:
        return nullptr;
      case Primitive::watch:
        return watch(Watch(&call));
      case Primitive::watch_strided:
        return service(offsetof(Services, watch_strided), type, operands);
      case Primitive::watch_scattered:
        return service(offsetof(Services, watch_scattered), type, operands);
      case Primitive::watch_barrier:
        return service(offsetof(Services, watch_barrier), type, {});
      case Primitive::assert_fail:
        return service(offsetof(Services, assert_fail), type, operands);
      case Primitive::fail:
        return service(offsetof(Services, fail), type, operands);
      default:
        throw std::logic_error("cannot lower " + call.getCalledFunction()->getName().str());
    }
  }

  /// LLVM would make a call to compiler-rt of this.
  void lower_intrinsic(IntrinsicInst& call) {
    if (call.getIntrinsicID() == Intrinsic::powi) {
      Value* exponent = builder_.CreateSIToFP(call.getArgOperand(1), call.getType());
      replace(&call,
              builder_.CreateBinaryIntrinsic(Intrinsic::pow, call.getArgOperand(0), exponent));
    }
  }

  static void lower_private_atomic(Instruction& instruction) {
    if (auto* update = dyn_cast<AtomicRMWInst>(&instruction)) {
      lowerAtomicRMWInst(update);
    } else if (auto* swap = dyn_cast<AtomicCmpXchgInst>(&instruction)) {
      lowerAtomicCmpXchgInst(swap);
    }
  }

  Value* estimate_rsqrt(Value* x) {
    Value* vector = builder_.CreateVectorSplat(4, x);
    vector = processor_of(function_).estimate_rsqrt(builder_, vector);
    return builder_.CreateExtractElement(vector, std::uint64_t{0});
  }

  Value* component(std::size_t field, unsigned axis) {
    return load_context(builder_, builder_.getInt32Ty(), field + axis * sizeof(std::uint32_t));
  }

  Value* lane() {
    Value* linear = component(offsetof(Context, thread_index), 2);
    for (const unsigned axis : {1, 0}) {
      linear = builder_.CreateMul(linear, component(offsetof(Context, block_size), axis));
      linear = builder_.CreateAdd(linear, component(offsetof(Context, thread_index), axis));
    }
    return builder_.CreateAnd(linear, abi::warp_size - 1);
  }

  /// Tests the pointer against each range of memory. The numbers are those of `__kp_address_space`.
  Value* address_space(Value* pointer) {
    enum Space : std::uint8_t { global_memory, shared_memory, constant_memory, local_memory };
    Type* type = builder_.getPtrTy();
    Value* space = builder_.getInt32(global_memory);
    const auto test = [&](Space number, Value* begin, Value* end) {
      Value* above = builder_.CreateICmpUGE(pointer, begin);
      Value* inside = builder_.CreateAnd(above, builder_.CreateICmpULT(pointer, end));
      space = builder_.CreateSelect(inside, builder_.getInt32(number), space);
    };

    Value* shared = load_context(builder_, type, offsetof(Context, shared));
    Value* fixed = component(offsetof(Context, static_shared_bytes), 0);
    Value* bytes = builder_.CreateAdd(fixed, component(offsetof(Context, dynamic_shared_bytes), 0));
    test(shared_memory, shared, builder_.CreatePtrAdd(shared, bytes));

    for (GlobalVariable& variable : function_.getParent()->globals()) {
      if (is_variable_in(&variable, constant_section)) {
        test(constant_memory, &variable,
             builder_.CreateConstGEP1_64(variable.getValueType(), &variable, 1));
      }
    }

    Value* local = load_context(builder_, type, offsetof(Context, local_begin));
    test(local_memory, local, load_context(builder_, type, offsetof(Context, local_end)));
    return space;
  }

  Value* warp(abi::WarpOperation operation, Value* mask, Value* value, Value* source) {
    return service(offsetof(Services, warp), builder_.getInt32Ty(),
                   {builder_.getInt32(static_cast<unsigned>(operation)), builder_.getInt32(site_++),
                    mask, builder_.CreateZExt(value, builder_.getInt64Ty()), source});
  }

  /// The scheduler, which brings threads together, tells the detector of their meetings.
  Value* watch(Watch event) {
    if (event.event() == abi::Event::meeting) {
      return nullptr;
    }
    return service(offsetof(Services, watch_thread), builder_.getInt32Ty(),
                   {event.site(), event.address(), event.base(), event.bytes(), event.value()});
  }

  Value* yield() {
    return is_one_thread_ ? service(offsetof(Services, yield), builder_.getVoidTy(), {}) : nullptr;
  }

  Value* service(std::size_t offset, Type* result, ArrayRef<Value*> operands) {
    abi_version_ = std::max(abi_version_, version_of_service(offset));

    Type* pointer = builder_.getPtrTy();
    Value* table = load_context(builder_, pointer, offsetof(Context, services));
    Value* slot = builder_.CreateConstInBoundsGEP1_64(builder_.getInt8Ty(), table, offset);

    SmallVector<Value*> arguments = {function_.getArg(0)};
    append_range(arguments, operands);
    const auto types = map_to_vector(arguments, [](Value* value) { return value->getType(); });
    return builder_.CreateCall(FunctionType::get(result, types, false),
                               invariant(builder_.CreateLoad(pointer, slot)), arguments);
  }

  Function& function_;
  bool is_one_thread_;
  unsigned& abi_version_;
  Builder builder_;
  unsigned site_ = 0;
};

}  // namespace

void lower_primitives(Lowering& lowering) {
  const SetVector<Function*> simd_entries = lowering.simd_entries();
  for (Function* function : definitions(lowering.module)) {
    removeUnreachableBlocks(*function);
    const bool runs_block =
        simd_entries.contains(function) || function->hasFnAttribute(thread_loop_attribute);
    PrimitiveLowering(*function, /*is_one_thread=*/!runs_block, lowering.abi_version).run();
  }
}

}  // namespace kp::cpu_compiler
