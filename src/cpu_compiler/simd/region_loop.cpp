#include "cpu_compiler/simd/region_loop.hpp"

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simd/linearize.hpp"
#include "cpu_compiler/simd/rows.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr Align cache_line = Align::Constant<64>();

/// The last word of a group's scratch memory holds the lanes that have not exited, if any can.
constexpr unsigned living_mask_bytes = 4;

/// The slots of `Primitive::carried` that a region reads, or those that it writes.
SetVector<unsigned> carried_slots(Function& region, bool outgoing) {
  SetVector<unsigned> slots;
  for (const CallInst* call : all<CallInst>(region)) {
    if (primitive_of(call) == Primitive::carried &&
        cast<ConstantInt>(call->getArgOperand(1))->isOne() == outgoing) {
      slots.insert(cast<ConstantInt>(call->getArgOperand(0))->getZExtValue());
    }
  }
  return slots;
}

class RegionLoop {
 public:
  RegionLoop(Lanes& lanes, Rows& rows, const Handover& handover, const Regions& regions,
             std::size_t region, const Variant& variant)
      : lanes_(lanes),
        rows_(rows),
        handover_(handover),
        regions_(regions),
        region_(region),
        variant_(variant),
        word_(lanes.getInt32Ty()),
        survivors_(lanes.variable(word_)),
        last_tally_(lanes.read(handover.tally)) {}

  void build() {
    const SetVector<unsigned> written =
        carried_slots(*regions_.functions[region_], /*outgoing=*/true);
    for (const unsigned slot : written) {
      const auto [incoming, outgoing] = handover_.carried[slot];
      lanes_.CreateStore(lanes_.read(incoming), outgoing);
    }
    lanes_.CreateStore(lanes_.getInt32(0), handover_.tally);
    lanes_.CreateStore(lanes_.getInt32(0), handover_.next);
    lanes_.CreateStore(lanes_.getInt32(~0U), handover_.common_bits);

    run_all_groups();

    // Once all groups have read the old values, the new ones take their places.
    for (const unsigned slot : written) {
      const auto [incoming, outgoing] = handover_.carried[slot];
      lanes_.CreateStore(lanes_.read(outgoing), incoming);
    }
  }

 private:
  void run_all_groups() {
    const auto jam = regions_.jams.find(region_);
    if (jam == regions_.jams.end()) {
      run_unjammed();
      return;
    }

    const auto run_jam = [&](const Place& place) {
      run_group(*jam->second.body, place, lanes_.all_lanes());
    };
    lanes_.branch(
        rows_.come_in_bands(jam->second.rows), [&] { rows_.each_band(jam->second.rows, run_jam); },
        [&] { run_unjammed(); }, Lanes::Odds::usually);
  }

  [[nodiscard]] bool has_runs() const {
    return regions_.runs.contains(region_) && variant_.layout != abi::Layout::packed;
  }

  void run_unjammed() {
    const Manner manner = regions_.manners[region_];
    const bool has_whole_rows = variant_.layout == abi::Layout::whole_rows;
    if (manner == Manner::once || (manner == Manner::by_first_warp && has_whole_rows)) {
      run_group(*regions_.functions[region_], rows_.first_group(), lanes_.all_lanes());
    } else if (!has_runs()) {
      rows_.each_group([&](const Place& place) { run_any_group(place); });
    } else if (regions_.has_short_rows) {
      run_short_rows(regions_.runs.at(region_));
    } else {
      rows_.each_row([&](const Row& row) { run_row(regions_.runs.at(region_), row); });
    }
  }

  void run_short_rows(const Run& run) {
    const auto visit = [&](const Place& place) { run_as_own_run(run, place); };
    if (regions_.runs_by_column) {
      rows_.each_group_by_column(visit);
    } else {
      rows_.each_group(visit);
    }
  }

  /// A loop over a run takes longer to set up than a group or two take to run.
  void run_as_own_run(const Run& run, const Place& place) {
    Value* mask = may_have_exited() ? lanes_.CreateLoad(word_, living(place)) : place.occupied;
    Value* fills_group = lanes_.CreateExtractValue(measure(*run.extent, place), 1);
    lanes_.branch(
        lanes_.CreateAnd(lanes_.every(mask), fills_group),
        [&] { run_group(*run.body, place, lanes_.all_lanes()); }, [&] { run_any_group(place); },
        Lanes::Odds::usually);
  }

  void run_row(const Run& run, const Row& row) {
    AllocaInst* x = lanes_.variable(lanes_.getInt64Ty());
    lanes_.CreateStore(lanes_.getInt64(0), x);
    lanes_.repeat([&] {
      BasicBlock* lone_group = lanes_.new_block();
      BasicBlock* done = lanes_.new_block();
      take_run(run, row, x, lone_group);
      lanes_.CreateBr(done);

      lanes_.SetInsertPoint(lone_group);
      Value* first = lanes_.read(x);
      run_any_group(rows_.any_group(row, first));
      lanes_.CreateStore(after_group(first), x);
      lanes_.CreateBr(done);

      lanes_.SetInsertPoint(done);
      return lanes_.CreateICmpULT(lanes_.read(x), row.length);
    });
  }

  Value* after_group(Value* x) {
    return lanes_.CreateAdd(x, lanes_.getInt64(lanes_.width), "", true, true);
  }

  /// Moves `x` on by the full groups of the run that starts there. Goes to `lone_group` at a group
  /// that is not one of those.
  void take_run(const Run& run, const Row& row, AllocaInst* x, BasicBlock* lone_group) {
    Value* start = lanes_.read(x);
    Value* extent = measure(*run.extent, rows_.full_group(row, start, start));
    Value* threads = lanes_.CreateBinaryIntrinsic(
        Intrinsic::umin,
        lanes_.CreateNUWAdd(lanes_.CreateExtractValue(extent, 0), lanes_.getInt64(1)),
        lanes_.CreateNUWSub(row.length, start));
    lanes_.leave_unless(lanes_.CreateICmpUGE(threads, lanes_.getInt64(lanes_.width)), lone_group);
    Value* end = lanes_.CreateNUWAdd(start, lanes_.CreateAnd(threads, -std::int64_t{lanes_.width}));

    // Of idle groups at most a row's first has to run, to say where the block goes next.
    Value* is_idle = lanes_.CreateExtractValue(extent, 2);
    Function& region = *regions_.functions[region_];
    const bool steers =
        followers_of(region).size() > 1 || !carried_slots(region, /*outgoing=*/true).empty();
    const auto skip = [&] { lanes_.CreateStore(end, x); };
    const auto work = [&] {
      Value* last = steers ? lanes_.CreateSelect(is_idle, after_group(start), end) : end;
      lanes_.repeat([&] {
        Value* first = lanes_.read(x);
        const Place place = rows_.full_group(row, first, start);
        run_living(*run.body, place);

        Value* following = after_group(first);
        lanes_.CreateStore(following, x);
        return lanes_.CreateICmpNE(following, last);
      });
    };
    lanes_.branch(steers ? lanes_.CreateAnd(is_idle, lanes_.CreateIsNotNull(start)) : is_idle, skip,
                  work);
  }

  /// The result of a `Run::extent`, which is scalar code in one block.
  Value* measure(Function& extent, const Place& place) {
    const Flow flow(extent);
    const Shapes shapes(flow, {variant_.layout, variant_.width});
    Values values = values_for(extent, flow, shapes);
    Group group(lanes_, regions_, variant_, place, handover_.carried);
    for (Instruction& instruction : drop_end(extent.front())) {
      if (auto* call = dyn_cast<CallInst>(&instruction)) {
        group.widen_call(values, *call, lanes_.all_lanes());
      } else {
        values.compute(instruction, lanes_.all_lanes());
      }
    }
    return values.scalar(extent.front().getTerminator()->getOperand(0));
  }

  [[nodiscard]] bool may_have_exited() const { return regions_.exits_apart && region_ != 0; }

  Value* living(const Place& place) {
    return lanes_.CreatePtrAdd(place.scratch,
                               lanes_.getInt64(variant_.scratch_bytes - living_mask_bytes));
  }

  void run_any_group(const Place& place) { run_living(*regions_.functions[region_], place); }

  void run_living(Function& code, const Place& place) {
    if (!may_have_exited()) {
      run_group(code, place, place.occupied);
      return;
    }
    Value* mask = lanes_.CreateLoad(word_, living(place));
    lanes_.when(lanes_.any(mask), [&] { run_group(code, place, mask); });
  }

  Values values_for(Function& code, const Flow& flow, const Shapes& shapes) {
    Values values(lanes_, flow, shapes);
    values.define(code.getArg(0), lanes_.GetInsertBlock()->getParent()->getArg(0));
    values.define(code.getArg(1), handover_.tally);
    values.define(code.getArg(2), last_tally_);
    return values;
  }

  void run_group(Function& code, const Place& place, Value* mask) {
    const Flow flow(code);
    const Shapes shapes(flow, {variant_.layout, variant_.width});
    Values values = values_for(code, flow, shapes);
    values.is_short = regions_.runs.contains(region_) && !regions_.has_short_rows;
    values.is_rare = has_runs() && regions_.has_short_rows && &code == regions_.functions[region_];
    Group group(lanes_, regions_, variant_, place, handover_.carried);

    lanes_.CreateStore(lanes_.getInt32(0), survivors_);
    const auto leave = [&](ConstantInt* next, Value* arriving) {
      if (!next->isZero()) {
        lanes_.CreateStore(lanes_.CreateOr(lanes_.read(survivors_), arriving), survivors_);
        lanes_.CreateStore(lanes_.CreateOr(lanes_.read(handover_.next), next), handover_.next);
        lanes_.CreateStore(lanes_.CreateAnd(lanes_.read(handover_.common_bits), next),
                           handover_.common_bits);
      }
    };
    if (regions_.manners[region_] == Manner::by_thread) {
      run_lone_threads(code, values, group, mask, leave);
    } else {
      linearize(flow, values, group, mask, leave);
    }

    const bool may_exit = followers_of(code).contains(lanes_.getInt32(0));
    if (regions_.exits_apart && (region_ == 0 || may_exit) &&
        regions_.manners[region_] != Manner::once) {
      lanes_.CreateStore(lanes_.read(survivors_), living(place));
    }
  }

  Lanes& lanes_;
  Rows& rows_;
  const Handover& handover_;
  const Regions& regions_;
  std::size_t region_;
  const Variant& variant_;
  Type* word_;
  AllocaInst* survivors_;  ///< The lanes of the current group that reached a barrier.
  Value* last_tally_;
};

}  // namespace

Handover::Handover(Lanes& lanes, const Regions& regions)
    : next(lanes.variable(lanes.getInt32Ty())),
      common_bits(lanes.variable(lanes.getInt32Ty())),
      tally(lanes.variable(lanes.getInt32Ty())) {
  for (Type* type : regions.carried) {
    carried.push_back({lanes.variable(type), lanes.variable(type)});
  }
}

std::vector<AllocaInst*> Handover::used_by(Function& region) const {
  SetVector<unsigned> slots = carried_slots(region, /*outgoing=*/false);
  slots.set_union(carried_slots(region, /*outgoing=*/true));

  std::vector<AllocaInst*> variables = {next, common_bits, tally};
  for (const unsigned slot : slots) {
    variables.push_back(carried[slot].front());
  }
  return variables;
}

SetVector<ConstantInt*> followers_of(Function& region) {
  SetVector<ConstantInt*> followers;
  for (ReturnInst* exit : all<ReturnInst>(region)) {
    followers.insert(cast<ConstantInt>(exit->getReturnValue()));
  }
  return followers;
}

unsigned scratch_for_group(const Regions& regions, unsigned width) {
  unsigned bytes = regions.lane_bytes * width + regions.group_bytes;
  if (regions.exits_apart) {
    bytes += living_mask_bytes;
  }
  return alignTo(bytes, std::max(regions.alignment, cache_line));
}

void build_region_loop(Lanes& lanes, Rows& rows, const Handover& handover, const Regions& regions,
                       std::size_t region, const Variant& variant) {
  RegionLoop(lanes, rows, handover, regions, region, variant).build();
}

}  // namespace kp::cpu_compiler
