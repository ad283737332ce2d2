// The values of a region that lie on a line along a row of threads, at least for a while.
//
//     i = start + threadIdx.x      stride 1, to the end of the row
//     inside = i < n               the same for all, until i reaches n
//     j = min(i + 1, n - 1)        stride 1, until it is clamped
//     column = i % w               stride 1, until the next multiple of w
//
// Each depends only on what is known when the region starts. So it can be computed for the first
// thread of a run, together with the number of threads for which its line lasts.
#pragma once

#include <set>

#include "cpu_compiler/analysis/shapes.hpp"

namespace kp::cpu_compiler {

class Lines {
 public:
  /// With `has_short_rows`, a bound on `threadIdx.x` itself is taken to lie in most groups.
  Lines(const Flow& flow, const Shapes& shapes, bool has_short_rows);

  /// Zero if the value is the same for a whole run; none if it is on no line.
  [[nodiscard]] Stride stride(const Value* value) const;
  /// The values whose lines end somewhere, and that `shapes` could not see or a branch may use.
  [[nodiscard]] ArrayRef<Instruction*> speculated() const { return speculated_; }

 private:
  [[nodiscard]] Stride find_stride(Instruction& instruction) const;
  [[nodiscard]] Stride stride_for_a_while(Instruction& instruction) const;
  [[nodiscard]] Stride stride_of_division(Instruction& instruction) const;

  const Shapes& shapes_;
  bool has_short_rows_;
  SmallPtrSet<const Value*, 32> steering_;
  SmallPtrSet<const Value*, 32> across_blocks_;  ///< Those that depend on `blockIdx`.
  DenseMap<const Value*, std::int64_t> strides_;
  std::vector<Instruction*> speculated_;
};

/// Computes values of a region for the first thread of a run.
class RunStart {
 public:
  /// `builder` is in a function with a region's parameters.
  RunStart(const Lines& lines, Builder& builder) : lines_(lines), builder_(builder) {}

  Value* value_of(Value* value);
  /// For how many more threads each of the values so far stays on its line, as unsigned numbers.
  std::vector<Value*> rooms();

 private:
  void add_rooms_of(Instruction& instruction);
  void limit_at_wrap(Value* line, bool is_signed);
  void limit_at_bound(CmpInst::Predicate predicate, Value* left, Value* right);
  void limit_at_multiple(Instruction& division);
  void require(Value* condition);
  void limit(Value* distance, const Value* line);

  const Lines& lines_;
  Builder& builder_;
  MapVector<Value*, Value*> values_;
  std::set<std::pair<Value*, bool>> wraps_;
  std::vector<Value*> rooms_;
};

}  // namespace kp::cpu_compiler
