// A load or a store of one number for each lane. The stride of its address picks the instruction:
//
//     x[0]            uniform         =>      a scalar load, broadcast
//     x[t], x[-t]     unit stride     =>      a vector load, masked if some lanes are idle
//     x[t * 5]        other stride    =>      a load for each lane, or a gather
//     x[index[t]]     varying         =>      a gather
#pragma once

#include "cpu_compiler/simd/addresses.hpp"

namespace kp::cpu_compiler {

/// In order of preference: one scalar access; one vector access; one instruction for each lane; a
/// gather or a scatter; a loop over lanes. Where the stride is a guess, a scalar test chooses.
class Access {
 public:
  /// At `offset` bytes from `pointer`, with the tags of `origin`.
  Access(Values& values, const Instruction& origin, Value* pointer, std::int64_t offset,
         Type* element, Value* mask);

  Value* load();
  void store(Value* wide);

 private:
  using Path = function_ref<Value*()>;

  Value* choose(Path contiguous, Path strided, Path scattered);
  Value* plain_if_full(Path plain, Path partial);
  Value* each_lane(ArrayRef<Lanes::Operand> operands, Lanes::LaneBody body);
  Value* lane_address(unsigned lane);
  Value* lowest_address();
  /// Between the order of lanes and the order of memory.
  Value* reorder(Value* wide) { return is_reversed_ ? lanes_.CreateVectorReverse(wide) : wide; }
  [[nodiscard]] bool may_be_in_tree() const;
  Value* has_lanes_from(unsigned lane);
  Value* load_contiguous();
  Value* store_contiguous(Value* wide);
  Value* store_by_registers(Value* wide);
  Stride stride_in_registers();
  Value* load_apart();
  Value* store_apart(Value* wide);
  Value* gather();
  Value* gather_unmasked(const Addresses& addresses);
  Value* gather_by_registers(const Addresses& addresses);
  Value* scatter(Value* wide);

  Values& values_;
  Lanes& lanes_;
  Value* pointer_;
  std::int64_t offset_;
  Type* element_;
  Type* wide_type_;
  Value* mask_;
  std::int64_t size_;
  std::optional<Guess> guess_;
  bool is_private_;
  bool is_unmasked_;
  /// As a load in a loop may, if its stride is not a constant. That is worth a load for each lane.
  bool walks_own_row_;
  bool is_reversed_;
  bool can_mask_;  ///< Whether there are masked vector instructions for this element.
};

}  // namespace kp::cpu_compiler
