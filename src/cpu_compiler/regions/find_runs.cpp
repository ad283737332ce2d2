// Index-set splitting. Most of a row of threads falls into a few runs, within which every bounds
// test has one answer and every clamp does nothing. A region gets a second body for the full groups
// of a run, which needs neither masks nor guesses, and a function that says how long a run is.
//
//     if (i < n)                           extent:  min(n - i0, n - 1 - i0), for the run's first i
//       y[i] = x[min(i + 1, n - 1)];  =>   body:    if (i0 < n) y[i] = x[i + 1];
//
// A run in which threads have nothing to do, as most have in a reduction's tree, is marked idle.
//
// Assumes: the kernel is cut into regions.
// Guarantees: for the threads within its extent, a body does what its region does. The groups that
// straddle the end of a run still need the region itself.
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/block_shape.hpp"
#include "cpu_compiler/regions/crossings.hpp"
#include "cpu_compiler/regions/lines.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

// In instructions. A second body costs compile time, and long code has less to gain from it.
constexpr unsigned max_run_size = 500;
constexpr unsigned max_size_of_all_runs = 1500;
constexpr unsigned max_size_of_warps_loop = 80;

/// The condition under which a run passes through the region without any work.
Value* idleness(const Flow& flow, const Lines& lines, RunStart& start, Builder& builder) {
  DenseMap<const BasicBlock*, Value*> idle_from;
  for (BasicBlock* block : reverse(flow.order())) {
    const auto* branch = dyn_cast<BranchInst>(block->getTerminator());
    const auto idle_on = [&](unsigned side) { return idle_from.at(branch->getSuccessor(side)); };

    Value* idle = builder.getTrue();
    if (flow.loops.getLoopFor(block) != nullptr || is_dead_end(block) || any_of(*block, is_work)) {
      idle = builder.getFalse();
    } else if (branch != nullptr && (branch->isUnconditional() || idle_on(0) == idle_on(1))) {
      idle = idle_on(0);
    } else if (branch != nullptr && lines.stride(branch->getCondition()) == 0) {
      idle = builder.CreateSelect(start.value_of(branch->getCondition()), idle_on(0), idle_on(1));
    } else if (branch != nullptr) {
      idle = builder.CreateLogicalAnd(idle_on(0), idle_on(1));
    }
    idle_from[block] = idle;
  }
  return idle_from.at(flow.order().front());
}

Function* make_extent(Function& region, const Flow& flow, const Lines& lines, bool may_be_idle) {
  Builder builder(region.getContext());
  Type* result = StructType::get(builder.getInt64Ty(), builder.getInt1Ty(), builder.getInt1Ty());
  Function* extent =
      Function::Create(FunctionType::get(result, region.getFunctionType()->params(), false),
                       GlobalValue::InternalLinkage, region.getName(), region.getParent());
  builder.SetInsertPoint(BasicBlock::Create(region.getContext(), "", extent));

  RunStart start(lines, builder);
  for_each(lines.speculated(), [&](Instruction* value) { start.value_of(value); });
  Value* idle = may_be_idle ? idleness(flow, lines, start, builder) : builder.getFalse();

  Value* width = call_primitive(builder, Primitive::width, builder.getInt32Ty());
  Value* other_lanes = builder.CreateSub(width, builder.getInt32(1));
  Value* least = builder.getInt64(UINT32_MAX);
  Value* fills_group = builder.getTrue();
  for (Value* room : start.rooms()) {
    // A value that no thread uses may be undefined, which must not spoil the answers.
    least = builder.CreateBinaryIntrinsic(
        Intrinsic::umin, least, builder.CreateZExt(builder.CreateFreeze(room), least->getType()));
    Value* is_enough =
        builder.CreateICmpUGE(room, builder.CreateZExt(other_lanes, room->getType()));
    fills_group = builder.CreateAnd(fills_group, builder.CreateFreeze(is_enough));
  }

  const std::array answer = {least, fills_group, builder.CreateFreeze(idle)};
  builder.CreateAggregateRet(answer.data(), answer.size());
  return extent;
}

/// `value` as its start plus its stride times the thread's place in the run.
Value* along_line(Instruction& value, std::int64_t stride, Value* start, Builder& builder) {
  if (stride == 0) {
    return start;
  }

  Type* word = builder.getInt32Ty();
  Value* thread = call_primitive(builder, Primitive::thread_index, word, builder.getInt32(0));
  Value* first = call_primitive(builder, Primitive::run_start, word);
  Type* type = value.getType();
  Value* place =
      builder.CreateSub(builder.CreateZExt(thread, type), builder.CreateZExt(first, type), "",
                        /*HasNUW=*/true, /*HasNSW=*/true);

  // What its room has ruled out lets a later sum be widened without a test.
  const auto* extreme = dyn_cast<MinMaxIntrinsic>(&value);
  const bool no_signed_wrap =
      std::abs(stride) == 1 && (value.isIntDivRem() || (extreme != nullptr && extreme->isSigned()));
  Value* offset =
      builder.CreateMul(place, ConstantInt::getSigned(type, stride), "", false, no_signed_wrap);
  return builder.CreateAdd(start, offset, "", false, no_signed_wrap);
}

Function* make_body(Function& region, const Lines& lines) {
  ValueToValueMapTy copies;
  Function* body = CloneFunction(&region, copies);

  Builder builder(&*body->getEntryBlock().begin());
  RunStart start(lines, builder);
  for (Instruction* value : lines.speculated()) {
    copies[value]->replaceAllUsesWith(
        along_line(*value, lines.stride(value).value_or(0), start.value_of(value), builder));
  }

  run_passes(*body, "adce");
  normalize_control_flow(*body);
  return body;
}

bool has_masked_access(Function& region) {
  return any_of(instructions(region), [](Instruction& access) {
    const StringRef exemption = isa<LoadInst>(access) ? private_tag : unmasked_tag;
    return accessed_address(&access) != nullptr && !access.hasMetadata(exemption) &&
           !reads_launch(&access);
  });
}

}  // namespace

void find_runs(SimdDraft& draft) {
  if (draft.options.races) {
    return;
  }

  Regions& regions = draft.regions;
  const Variant& widest = *max_element(
      draft.variants, [](const Variant& a, const Variant& b) { return a.width < b.width; });
  regions.has_short_rows =
      !draft.strip.fuses_rows &&
      any_of(regions.functions, [](Function* region) { return has_rows(*region); });
  regions.runs_by_column = draft.strip.threads == 0 && !draft.options.checked &&
                           is_likely_tall(regions, draft.kernel.static_shared_bytes) &&
                           !shows_order(*draft.kernel.function);

  unsigned total_size = 0;
  for (const auto [number, region] : enumerate(regions.functions)) {
    const unsigned size = region->getInstructionCount();
    if (is_contained({Manner::once, Manner::by_first_warp}, regions.manners[number]) ||
        size > max_run_size || total_size + size > max_size_of_all_runs) {
      continue;
    }

    const Flow flow(*region);
    const Shapes shapes(flow, {widest.layout, widest.width});
    const Lines lines(flow, shapes, regions.has_short_rows);
    // Warps are full anyway, so only a short loop has enough to gain for the time it takes to
    // compile.
    const bool may_lack_lanes = widest.layout == abi::Layout::rows;
    const bool gains = may_lack_lanes ? !lines.speculated().empty() || has_masked_access(*region)
                                      : !lines.speculated().empty() &&
                                            (flow.loops.empty() || size <= max_size_of_warps_loop);
    if (!gains) {
      continue;
    }

    // An idle run leaves it to the row's first group to go on, so that must not have exited.
    regions.runs[number] = {make_extent(*region, flow, lines, !regions.exits_apart),
                            make_body(*region, lines)};
    total_size += size;
  }
}

}  // namespace kp::cpu_compiler
