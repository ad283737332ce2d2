// The group that the code being built runs: where its threads are, and how they make calls.
//
//     threadIdx.x      =>      lane 0's index, with stride 1; across rows, a vector from a table
//     sqrtf(v)         =>      a vector instruction
//     walk(v)          =>      for each active lane: context->thread_index = ...; walk(v[lane]);
#pragma once

#include "cpu_compiler/ir/lowering.hpp"
#include "cpu_compiler/simd/values.hpp"

namespace kp::cpu_compiler {

class Group {
 public:
  /// `number` indexes `abi::Context::groups`; `scratch` is this group's part of scratch memory.
  Group(Lanes& lanes, abi::Layout layout, Value* number, Value* scratch);

  /// A bit for each lane that has a thread.
  Value* occupied_lanes();
  /// Widens a call of any kind.
  void widen_call(Values& values, CallInst& call, Value* mask);

 private:
  Value* field(std::size_t offset);
  Value* first_index(unsigned axis);
  Value* lane_indices(unsigned axis);
  Value* index_of_lane(unsigned axis, Value* lane);
  void define_thread_index(Values& values, CallInst& call);
  void announce_thread(Value* lane);

  Lanes& lanes_;
  abi::Layout layout_;
  Value* number_;
  Value* scratch_;
};

/// The group must be a warp. Returns the form of the result, if there is one.
Value* widen_warp_operation(Values& values, CallInst& call, Value* mask);

/// `announce(lane)` tells the executor which thread calls it.
void widen_guard(Values& values, CallInst& call, Value* mask, function_ref<void(Value*)> announce);

/// `group` indexes `abi::Context::groups`. False if the lanes must make the call one by one.
bool widen_watch(Values& values, CallInst& call, Value* group, Value* mask);

}  // namespace kp::cpu_compiler
