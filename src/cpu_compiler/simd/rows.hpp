// The loops that visit the threads of a block, or of a strip of blocks, and where each group is.
//
//     for (z, y : the block's rows)
//       for (block : the strip)                  one round if there is none, or if rows are fused
//         for (x = 0; x < length; x += width)    the caller's, since runs take several at a time
#pragma once

#include "cpu_compiler/simd/group.hpp"

namespace kp::cpu_compiler {

struct Row {
  Place first;    ///< Of its first group.
  Value* length;  ///< In threads, as an `i64`.
};

class Rows {
 public:
  /// Builds at a function's start. `scratch_step` leads from one group's memory to the next's.
  Rows(Lanes& lanes, const Variant& variant, unsigned scratch_step, Value* first_block);

  /// Not for `Layout::packed`.
  void each_row(function_ref<void(const Row&)> visit);
  void each_group(function_ref<void(const Place&)> visit);
  /// The same for a single block of rows, a column of groups at a time. What depends only on
  /// `threadIdx.x` then leaves the innermost loop, and each address in it moves by a fixed step.
  void each_group_by_column(function_ref<void(const Place&)> visit);

  /// Whether a single block is made of bands of this many rows, with only full groups.
  Value* come_in_bands(unsigned rows);
  /// Visits the groups of each band's first row.
  void each_band(unsigned rows, function_ref<void(const Place&)> visit);

  Place first_group() { return place_in_table(lanes_.getInt64(0)); }
  /// The group that starts at `x`, an `i64`. It may be the row's last, and lack some lanes.
  Place any_group(const Row& row, Value* x);
  Place full_group(const Row& row, Value* x, Value* run_start);

 private:
  Value* context_word(std::size_t offset);
  Value* groups_in(Value* threads);
  Value* table_field(Value* number, std::size_t offset);
  Place place_in_table(Value* number);
  void each_block(Row row, AllocaInst* scratch, function_ref<void(const Row&)> visit);

  Lanes& lanes_;
  const Variant& variant_;
  unsigned scratch_step_;
  Value* first_block_;
  Value* row_length_;
  Value* groups_in_row_;  ///< Of one block.
  Value* groups_in_block_;
  Value* block_count_;
};

}  // namespace kp::cpu_compiler
