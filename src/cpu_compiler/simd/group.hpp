// The group that the code being built runs: where its threads are, and how they make calls.
//
//     threadIdx.x      =>      lane 0's index, with stride 1; across rows, a vector from a table
//     sqrtf(v)         =>      a vector instruction
//     walk(v)          =>      for each active lane: context->thread_index = ...; walk(v[lane]);
#pragma once

#include "cpu_compiler/ir/lowering.hpp"
#include "cpu_compiler/simd/values.hpp"

namespace kp::cpu_compiler {

struct Place {
  Value* number = nullptr;           ///< Its index in `abi::Context::groups`, unless in a strip.
  std::array<Value*, 3> first = {};  ///< The `threadIdx` of lane 0.
  Value* block_x = nullptr;
  Value* run_start = nullptr;
  Value* occupied = nullptr;  ///< A bit for each lane that has a thread.
  Value* shared = nullptr;    ///< Its block's memory.
  Value* scratch = nullptr;   ///< Its own.
  Value* row_scratch = nullptr;
};

/// The incoming and the outgoing variable of a slot of `Primitive::carried`.
using Carried = std::array<AllocaInst*, 2>;

class Group {
 public:
  Group(Lanes& lanes, const Regions& regions, const Variant& variant, const Place& place,
        ArrayRef<Carried> carried)
      : lanes_(lanes), regions_(regions), variant_(variant), place_(place), carried_(carried) {}

  /// Widens a call of any kind.
  void widen_call(Values& values, CallInst& call, Value* mask);
  /// The result, for one lane, of a primitive that asks where a thread is; null for other calls.
  Value* answer_for_lane(const CallInst& call, Value* lane);

 private:
  Value* lane_indices(unsigned axis);
  Value* index_of_lane(unsigned axis, Value* lane);
  void define_thread_index(Values& values, CallInst& call);
  Value* scratch_at(std::uint64_t offset, std::uint64_t stride);
  Value* answer(const CallInst& call);
  void announce_thread(Value* lane);

  Lanes& lanes_;
  const Regions& regions_;
  const Variant& variant_;
  Place place_;
  ArrayRef<Carried> carried_;
};

/// The group must be a warp. Returns the form of the result, if there is one.
Value* widen_warp_operation(Values& values, CallInst& call, Value* mask);

/// `announce(lane)` tells the executor which thread calls it.
void widen_guard(Values& values, CallInst& call, Value* mask, function_ref<void(Value*)> announce);

/// `group` indexes `abi::Context::groups`. False if the lanes must make the call one by one.
bool widen_watch(Values& values, CallInst& call, Value* group, Value* mask);

}  // namespace kp::cpu_compiler
