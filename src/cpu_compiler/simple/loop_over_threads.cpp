// Makes the simple form run a whole block, in loops over its threads and on one stack. The kernel
// is cut into pieces at the places where a thread may wait, and the dispatcher says which threads
// run which piece next. It finds that out as they run, so they need not agree.
//
//     before();                     while (piece = next_threads(&begin, &end)) {
//     __syncthreads();      =>        if (piece == 1) for (t = begin; t < end; ++t) before(t);
//     after();                        if (piece == 2) for (t = begin; t < end; ++t) after(t);
//                                   }
//
// Assumes: every variant has been made.
// Guarantees: threads keep stacks of their own only for a debugger or the race detector, if they
// wait in a callee, or if their local memory has no modest, fixed size. Threads meet in barriers
// and warp operations by the same rules as with stacks.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simple/pieces.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

/// A GPU's limit.
constexpr std::uint64_t most_local_bytes = 512 << 10;
/// Each stop and each block may start a piece, whose number must fit `dispatcher::PieceNumber`.
constexpr unsigned most_stops_and_blocks = std::numeric_limits<dispatcher::PieceNumber>::max() - 1;

bool gives_way(const Instruction* instruction) {
  return suspends_thread(instruction) || instruction->isVolatile();
}

bool has_modest_locals(Function& kernel) {
  std::uint64_t bytes = 0;
  for (const AllocaInst* local : all<AllocaInst>(kernel)) {
    if (!local->isStaticAlloca() || local->getAlign() > abi::memory_alignment) {
      return false;
    }
    bytes += alignTo(*local->getAllocationSize(kernel.getDataLayout()), local->getAlign());
  }
  return bytes <= most_local_bytes;
}

bool needs_stacks(Function& kernel) {
  const auto waits_in_callee = [&](Instruction* instruction) {
    return instruction->getFunction() != &kernel && gives_way(instruction);
  };
  const auto may_stop = [](const Instruction& instruction) {
    return isa<CallInst>(instruction) || instruction.isVolatile();
  };
  return find_reachable(kernel, waits_in_callee) != nullptr || !has_modest_locals(kernel) ||
         kernel.size() + count_if(instructions(kernel), may_stop) > most_stops_and_blocks;
}

CallInst* call_dispatcher(Builder& builder, StringRef name, Type* result,
                          ArrayRef<Value*> arguments) {
  const auto types = map_to_vector(arguments, [](Value* value) { return value->getType(); });
  FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(
      name, FunctionType::get(result, types, false));
  cast<Function>(callee.getCallee())->setVisibility(GlobalValue::HiddenVisibility);
  return builder.CreateCall(callee, arguments);
}

GlobalVariable* table_of_stops(const Pieces& pieces) {
  std::vector<std::uint8_t> stops = {static_cast<std::uint8_t>(dispatcher::Stop::exit)};
  for (const Piece& piece : pieces.list) {
    stops.push_back(static_cast<std::uint8_t>(piece.stop));
  }
  Module& module = *pieces.function->getParent();
  Constant* table = ConstantDataArray::get(module.getContext(), stops);
  return new GlobalVariable(module, table->getType(), true, GlobalValue::PrivateLinkage, table);
}

void run_all_threads(Builder& builder, const Pieces& pieces, Value* context) {
  Value* count = builder.getInt32(1);
  for (const unsigned axis : {0, 1, 2}) {
    const std::size_t offset = offsetof(abi::Context, block_size) + axis * sizeof(std::uint32_t);
    count = builder.CreateMul(count, load_context(builder, builder.getInt32Ty(), offset));
  }
  builder.CreateCall(build_thread_loop(pieces, {.entered = {&pieces.list.front()}}),
                     {context, builder.getInt32(0), count, builder.getInt32(0)});
  builder.CreateRetVoid();
}

void run_as_dispatched(Builder& builder, const Pieces& pieces, const Variant& variant) {
  using dispatcher::Block;
  Value* context = variant.entry->getArg(0);
  Type* word = builder.getInt32Ty();
  const auto new_block = [&] {
    return BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
  };

  AllocaInst* state = builder.CreateAlloca(ArrayType::get(builder.getInt8Ty(), sizeof(Block)));
  state->setAlignment(Align::Of<Block>());
  call_dispatcher(builder, "kernelpack_start_block", builder.getVoidTy(),
                  {state, context, table_of_stops(pieces), builder.getInt64(pieces.warp_bytes)});
  BasicBlock* ask = new_block();
  builder.CreateBr(ask);

  builder.SetInsertPoint(ask);
  Value* number = call_dispatcher(builder, "kernelpack_next_threads", word, state);
  const auto field = [&](std::size_t offset) {
    return builder.CreateLoad(word, builder.CreatePtrAdd(state, builder.getInt64(offset)));
  };
  Value* begin = field(offsetof(Block, begin));
  Value* end = field(offsetof(Block, end));

  BasicBlock* done = Builder(new_block()).CreateRetVoid()->getParent();
  SwitchInst* choice = builder.CreateSwitch(number, done);
  // The baseline is in every library and seldom runs, so it is made small.
  const bool is_compact = variant.instruction_set == abi::InstructionSet::baseline;
  for (const LoopPlan& plan : is_compact ? plan_one_loop(pieces) : plan_loops(pieces)) {
    builder.SetInsertPoint(new_block());
    builder.CreateCall(build_thread_loop(pieces, plan), {context, begin, end, number});
    builder.CreateBr(ask);
    for (const Piece* piece : plan.entered) {
      choice->addCase(builder.getInt32(piece->number), builder.GetInsertBlock());
    }
  }
}

void give_loops(Variant& variant, const Pieces& pieces, FunctionType* type, const Twine& name) {
  variant.entry =
      Function::Create(type, GlobalValue::ExternalLinkage, name, pieces.function->getParent());
  variant.entry->setDoesNotThrow();
  variant.entry->addFnAttr(thread_loop_attribute);

  Builder builder(BasicBlock::Create(type->getContext(), "", variant.entry));
  if (pieces.has_stops()) {
    run_as_dispatched(builder, pieces, variant);
  } else {
    run_all_threads(builder, pieces, variant.entry->getArg(0));
  }

  variant.layout = abi::Layout::packed;
  variant.width = abi::warp_size;
  variant.is_simple = true;
  variant.scratch_bytes = pieces.warp_bytes;
  variant.suspends =
      pieces.has_stop(dispatcher::Stop::spin) || pieces.has_stop(dispatcher::Stop::grid);
}

void loop_over_threads_of(KernelCode& kernel, bool keeps_lines) {
  if (!keeps_lines) {
    stripDebugInfo(*kernel.function);
  }
  const Function* original = kernel.function;
  FunctionType* type = original->getFunctionType();
  const bool is_only_form = !kernel.simple_form_reason.empty();
  const Pieces pieces = cut_into_pieces(*kernel.function, /*cuts_strided_loops=*/is_only_form);

  for (Variant& variant : kernel.variants) {
    if (variant.layout != abi::Layout::one_thread) {
      continue;
    }
    if (variant.entry != original) {
      variant.entry->eraseFromParent();
    }
    give_loops(variant, pieces, type, kernel.name + "." + name_of(variant.instruction_set));
  }

  kernel.function = kernel.variants.back().entry;
  pieces.function->eraseFromParent();
}

}  // namespace

void loop_over_threads(Lowering& lowering) {
  if (lowering.options.debug || lowering.options.races) {
    return;
  }
  for (KernelCode& kernel : lowering.kernels) {
    if (!needs_stacks(*kernel.function)) {
      loop_over_threads_of(kernel, lowering.options.line_info);
    }
  }
}

}  // namespace kp::cpu_compiler
