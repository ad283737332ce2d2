// Decides whether one call runs a strip: several blocks that lie side by side along x, as if they
// were one. Memory is then walked in long rows, which a processor prefetches, and not in tiles.
//
//     for (block : blocks)                 for (y : rows)
//       for (y : rows)           =>          for (block : strip)
//         for (x : row) ...                    for (x : row) ...
//
// A kernel that knows its place along x only as `blockIdx.x * blockDim.x + threadIdx.x` cannot tell
// where one block ends. Its rows are fused, so even narrow blocks fill all lanes.
//
// Assumes: normalised control flow, with the barriers still in it.
// Guarantees: if there is a strip, all its threads reach each barrier together. In fused rows,
// `threadIdx.x` counts on through the strip, and `blockIdx.x` is that of the first block.
#include "cpu_compiler/analysis/convergence.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

// Lengths of rows, in threads.
constexpr unsigned streaming_row = abi::max_strip_threads;
/// A launch cannot be interrupted within a strip, so this is for threads that may take long.
constexpr unsigned working_row = 1024;
constexpr unsigned looping_row = 256;
/// Only enough to fill the lanes.
constexpr unsigned tile_row = 16;

/// Whether the strip's blocks would get in each other's way.
bool needs_own_block(const SimdDraft& draft) {
  Function& kernel = *draft.function;
  const auto is_obstacle = [&](Instruction* instruction) {
    const Primitive primitive = primitive_of(instruction);
    const bool counts_own_threads =
        primitive == Primitive::barrier_count && !instruction->hasMetadata(added_barrier_tag);
    const bool finds_shared_itself =
        primitive == Primitive::address_space ||
        (primitive == Primitive::shared_base && instruction->getFunction() != &kernel);
    return counts_own_threads || finds_shared_itself;
  };
  return draft.kernel.shared_alignment > abi::strip_shared_alignment ||
         find_reachable(kernel, is_obstacle) != nullptr;
}

bool uses_shared_memory_or_barriers(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    return is_barrier(&instruction) || primitive_of(&instruction) == Primitive::shared_base;
  });
}

bool has_interchanged_loop(Function& kernel) {
  return any_of(instructions(kernel), [](const Instruction& instruction) {
    return instruction.hasMetadata(added_barrier_tag);
  });
}

/// Whether `value` is only used, perhaps widened, in ways that pass `test`.
bool is_only_used(const Value* value, function_ref<bool(const User*)> test) {
  return all_of(value->users(), [&](const User* user) {
    return isa<ZExtInst, SExtInst>(user) ? is_only_used(user, test) : test(user);
  });
}

bool reads_only_global_x(Function& kernel) {
  const auto is = [](Primitive primitive) {
    return [=](const Value* value) { return is_along_x(without_extension(value), primitive); };
  };
  const auto is_block_start = [&](const Value* value) {
    return combines(without_extension(value), Instruction::Mul, is(Primitive::block_index),
                    is(Primitive::block_size));
  };
  const auto is_global_x = [&](const User* user) {
    return combines(user, Instruction::Add, is_block_start, is(Primitive::thread_index));
  };
  const auto leads_to_global_x = [&](const User* user) {
    return is_block_start(user) && is_only_used(user, is_global_x);
  };

  return all_of(all<CallInst>(kernel), [&](const CallInst* call) {
    if (is_along_x(call, Primitive::thread_index)) {
      return is_only_used(call, is_global_x);
    }
    if (is_along_x(call, Primitive::block_index)) {
      return is_only_used(call, leads_to_global_x);
    }
    return primitive_of(call) != Primitive::shared_base;
  });
}

/// A kernel that gathers, or loops over memory, may count on its block's tile staying in the cache.
unsigned best_row(Function& kernel, const Flow& flow) {
  const Shapes shapes(flow, GroupModel::usual_group());
  bool gathers = false;
  for (Instruction& access : instructions(kernel)) {
    const Value* address = accessed_address(&access);
    gathers |= address != nullptr && !access.hasMetadata(private_tag) && !shapes.stride(address);
  }

  if (!gathers && flow.loops.empty()) {
    return streaming_row;
  }
  if (!has_rows(kernel)) {
    return working_row;
  }
  return gathers ? tile_row : looping_row;
}

void fuse_rows(SimdDraft& draft) {
  draft.strip.fuses_rows = true;
  for (CallInst* call : all<CallInst>(*draft.function)) {
    if (is_along_x(call, Primitive::thread_index)) {
      call->removeRetAttr(Attribute::Range);
      call->addRangeRetAttr(ConstantRange(APInt(32, 0), APInt(32, abi::max_strip_threads)));
    }
  }
}

}  // namespace

bool shows_order(Function& kernel) {
  const auto depends_on_order = [](Instruction* instruction) {
    return is_contained({Primitive::poll, Primitive::grid_sync, Primitive::print, Primitive::launch,
                         Primitive::transfer},
                        primitive_of(instruction));
  };
  return find_reachable(kernel, depends_on_order) != nullptr;
}

bool keeps_order(const SimdDraft& draft) {
  return draft.options.races || draft.options.checked || shows_order(*draft.function);
}

void plan_strips(SimdDraft& draft) {
  Function& kernel = *draft.function;
  if (keeps_order(draft) || needs_own_block(draft)) {
    return;
  }

  // Blocks that work together are best left to finish, unless they have to take turns anyway.
  const Flow flow(kernel);
  const bool is_interchanged = has_interchanged_loop(kernel);
  if (uses_shared_memory_or_barriers(kernel) &&
      (!is_interchanged ||
       barrier_out_of_step(flow, Shapes(flow, GroupModel::whole_strip())) != nullptr)) {
    return;
  }

  // A very long kernel has only its lanes to gain.
  const bool fuses_rows = reads_only_global_x(kernel);
  if (!fuses_rows && !is_interchanged && kernel.getInstructionCount() > longest_function) {
    return;
  }

  draft.strip.threads = is_interchanged ? streaming_row : best_row(kernel, flow);
  if (fuses_rows) {
    fuse_rows(draft);
  }
  for (Variant& variant : draft.variants) {
    if (variant.layout != abi::Layout::packed) {
      variant.strip = draft.strip;
    }
  }
}

}  // namespace kp::cpu_compiler
