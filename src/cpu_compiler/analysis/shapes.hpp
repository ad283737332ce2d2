// Divergence analysis with affine strides: how each value differs between the lanes of a group. Its
// shape is uniform, or affine in the lane's number, or varying.
//
//     b = blockIdx.x * blockDim.x;      uniform: one scalar serves all lanes
//     i = b + threadIdx.x;              stride 1: lane k has the value of lane 0, plus k
//     p = &x[i];                        stride 4: so the load is one vector load
//     v = *p;                           varying: only this needs a vector register
//
// A value also varies if lanes may come to its phi by different edges; flow.hpp finds those.
// `--cpu-dump=shapes` shows the result.
#pragma once

#include "cpu_compiler/analysis/flow.hpp"

namespace kp::cpu_compiler {

/// What is known of the threads that run together.
struct GroupModel {
  abi::Layout layout;
  unsigned width;
  /// Whether lanes that load from one address get one value. Only a data race makes that false.
  bool loads_agree = true;
  bool spans_blocks = false;  ///< Whether they are those of several blocks along x.
  /// Gives the strides that most groups have: nothing wraps, and no bound lies among the lanes. It
  /// is only for estimates of cost.
  bool is_hopeful = false;
  unsigned axis = 0;  ///< Along which the lanes lie.

  /// All the threads of a block, of any shape.
  static constexpr GroupModel whole_block(bool loads_agree = true) {
    return {abi::Layout::packed, 0, loads_agree};
  }
  static constexpr GroupModel whole_strip() {
    return {.layout = abi::Layout::packed, .width = 0, .loads_agree = false, .spans_blocks = true};
  }
  /// One thread from each of several rows, of which the first is a multiple of their number.
  static constexpr GroupModel column(unsigned rows) {
    return {.layout = abi::Layout::rows, .width = rows, .axis = 1};
  }
  static constexpr GroupModel usual_group(unsigned width = abi::warp_size) {
    return {.layout = abi::Layout::whole_rows, .width = width, .is_hopeful = true};
  }
};

/// The step from one lane to the next, in bytes for a pointer. Zero is uniform; none is varying.
/// It holds for the lanes that are active. Only varying values need vector registers.
using Stride = std::optional<std::int64_t>;

class Shapes {
 public:
  Shapes(const Flow& flow, GroupModel model);
  /// Among some of a warp's lanes: those of one aligned `tile` that have the same `agreed` values.
  Shapes(const Shapes& warp, unsigned tile, ArrayRef<const Value*> agreed);

  [[nodiscard]] GroupModel model() const { return model_; }
  [[nodiscard]] Stride stride(const Value* value) const;
  [[nodiscard]] bool is_uniform(const Value* value) const { return stride(value) == 0; }
  /// The stride of `value` once it is widened, if it is sure not to wrap between active lanes.
  [[nodiscard]] Stride extended_stride(const Value* value, bool is_signed,
                                       unsigned depth = 0) const;
  /// Whether a strided value's lanes differ only in bits that are zero in lane 0; if so, how many.
  [[nodiscard]] std::optional<unsigned> aligned_span(const Value* value) const;
  /// How many low bits of lane 0's value are known to be zero.
  [[nodiscard]] unsigned low_zeros(const Value* value, unsigned depth = 0) const;

  /// The blocks that end in a branch on which lanes may disagree.
  [[nodiscard]] const SetVector<BasicBlock*>& divergent_branches() const { return branches_; }
  [[nodiscard]] bool is_join(const BasicBlock* block) const { return joins_.contains(block); }
  [[nodiscard]] bool diverges(const Loop* loop) const { return loops_.contains(loop); }

 private:
  void solve();
  bool update(Instruction& instruction);
  bool update_branch(BranchInst& branch);
  [[nodiscard]] Stride infer(const Instruction& instruction) const;
  [[nodiscard]] Stride infer_arithmetic(const Instruction& instruction) const;
  [[nodiscard]] Stride infer_phi(const PHINode& phi) const;
  [[nodiscard]] Stride infer_primitive(const CallInst& call) const;
  [[nodiscard]] Stride infer_address(const GetElementPtrInst& address) const;
  [[nodiscard]] Stride infer_within_span(const Instruction& instruction) const;
  [[nodiscard]] Stride hope_for(const Instruction& instruction) const;
  [[nodiscard]] std::optional<unsigned> low_zeros_of_position(const Value* value) const;
  [[nodiscard]] std::optional<unsigned> low_zeros_of_arithmetic(const Instruction& operation,
                                                                unsigned depth) const;

  const Flow& flow_;
  const DataLayout& layout_;
  GroupModel model_;
  DenseMap<const Value*, Stride> strides_;
  DenseMap<const Value*, Stride> given_;  ///< Strides that are not inferred.
  SetVector<BasicBlock*> branches_;
  SmallPtrSet<const BasicBlock*, 16> joins_;
  SmallPtrSet<const Loop*, 8> loops_;
};

/// The stride of a sum, difference, product or shift. It wraps as the values do.
Stride linear_stride(const Instruction& operation, Stride left, Stride right);

/// Whether an extension may be taken as signed, which more of LLVM's flags can justify.
inline bool extends_sign(const Instruction& extension) {
  return isa<SExtInst>(extension) || extension.hasNonNeg();
}

}  // namespace kp::cpu_compiler
