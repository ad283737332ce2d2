// Software prefetching, for a kernel that loads a tile, waits at a barrier and computes. A GPU
// hides the wait for memory behind other blocks. Here a core has just one, so each access to a tile
// also asks for its place in the next: that of the loop's next round, or else that of the next
// block.
//
//     for (k = 0; k < n; k += 16) {
//       tile[y][x] = b[(k + y) * n + x];      =>      prefetch(&b[(k + y) * n + x] + 16 * n);
//       __syncthreads();
//
// Of several loops over one row, as a normalisation has, the one with the most arithmetic asks for
// the next row, and so hides the wait. That also serves a kernel that has a warp for each row.
//
// Assumes: normalised control flow, with the barriers still in it.
// Guarantees: nothing but the time changes. The distance is only an estimate, which does no harm.
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"
#include "cpu_compiler/simd/guess.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned max_prefetches = 16;
constexpr unsigned max_derivative_depth = 16;
/// That of a `float4`. A longer stride would fetch more than the threads use.
constexpr std::int64_t max_lane_stride = 16;

/// How an index changes from these threads to those that run next.
struct Step {
  Primitive index;
  unsigned axis;
  unsigned amount;
};

/// What an operation divides by, if that is a positive constant; otherwise 0.
std::uint64_t divisor_of(const Instruction& operation) {
  using namespace PatternMatch;
  const APInt* constant = nullptr;
  if (match(&operation, m_Shr(m_Value(), m_APInt(constant)))) {
    return 1ULL << constant->getLimitedValue(62);
  }
  const bool divides =
      match(&operation, m_IDiv(m_Value(), m_APInt(constant))) && constant->isNonNegative();
  return divides ? constant->getLimitedValue(INT64_MAX) : 0;
}

/// Differentiates an address by the round of a loop, or by the `next` step if there is no loop.
class Derivative {
 public:
  Derivative(const Loop* loop, Step next, const Shapes& shapes, Instruction* place)
      : loop_(loop), next_(next), shapes_(shapes), builder_(place) {}

  /// An `i64`. What cannot be followed counts as constant.
  Value* of(Value* value, unsigned depth = 0) {
    auto* operation = dyn_cast<Instruction>(value);
    if (operation == nullptr || depth == max_derivative_depth) {
      return zero();
    }
    if (loop_ == nullptr && primitive_of(value) == next_.index && axis_of(value) == next_.axis) {
      return builder_.getInt64(next_.amount);
    }
    if (const auto* variable = dyn_cast<PHINode>(value)) {
      const bool is_own = loop_ != nullptr && variable->getParent() == loop_->getHeader();
      return is_own ? widened(increment_of(*variable, *loop_)) : zero();
    }
    if (!is_index_arithmetic(*operation)) {
      return zero();
    }
    if (const std::uint64_t divisor = divisor_of(*operation)) {
      return builder_.CreateSDiv(of(operation->getOperand(0), depth + 1),
                                 builder_.getInt64(divisor));
    }

    Value* total = zero();
    for (Use& operand : operation->operands()) {
      if (Value* own = of(operand, depth + 1); own != zero()) {
        total = sum(total, product(own, factor_of(operand)));
      }
    }
    return total;
  }

 private:
  Value* zero() { return builder_.getInt64(0); }

  Value* sum(Value* a, Value* b) { return a == zero() ? b : builder_.CreateAdd(a, b); }
  Value* product(Value* a, Value* b) { return b == zero() ? b : builder_.CreateMul(a, b); }

  Value* widened(Value* number) {
    return number != nullptr && shapes_.is_uniform(number)
               ? builder_.CreateSExtOrTrunc(number, builder_.getInt64Ty())
               : zero();
  }

  /// How much of a change in `operand` comes through to its user.
  Value* factor_of(const Use& operand) {
    auto* user = cast<Instruction>(operand.getUser());
    const unsigned position = operand.getOperandNo();
    const auto* count = dyn_cast<ConstantInt>(user->getOperand(user->getNumOperands() - 1));
    switch (user->getOpcode()) {
      case Instruction::GetElementPtr: {
        const auto index = std::next(gep_type_begin(user), position == 0 ? 0 : position - 1);
        return builder_.getInt64(
            position == 0
                ? 1
                : index.getSequentialElementStride(user->getDataLayout()).getFixedValue());
      }
      case Instruction::Mul:
        return widened(user->getOperand(1 - position));
      case Instruction::Shl:
        return count == nullptr ? zero() : builder_.getInt64(1ULL << count->getLimitedValue(63));
      case Instruction::Sub:
        return builder_.getInt64(position == 0 ? 1 : -1);
      case Instruction::Add:
      case Instruction::Or:
        return builder_.getInt64(1);
      default:
        return isa<CastInst, MinMaxIntrinsic>(user) ? builder_.getInt64(1) : zero();
    }
  }

  const Loop* loop_;
  Step next_;
  const Shapes& shapes_;
  Builder builder_;
};

/// The stride of a load or store that walks along global memory; 0 for any other instruction.
std::int64_t streaming_stride(const Instruction& access, const Shapes& shapes) {
  const Value* address = getLoadStorePointerOperand(&access);
  const std::int64_t stride = address == nullptr ? 0 : shapes.stride(address).value_or(0);
  return stride > 0 && stride <= max_lane_stride && !access.hasMetadata(private_tag) ? stride : 0;
}

/// Vector instructions for each streaming access, of which the loop has some.
double intensity_of(const Loop& loop, const Shapes& shapes) {
  double work = 0;
  double streams = 0;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : *block) {
      work += shapes.stride(&instruction) ? 0 : 1;
      streams += streaming_stride(instruction, shapes) == 0 ? 0 : 1;
    }
  }
  return work / streams;
}

class Prefetcher {
 public:
  Prefetcher(Function& function, bool has_barriers)
      : flow_(function),
        shapes_(flow_, GroupModel::usual_group()),
        tile_loops_(flow_.loops_around(has_barriers ? is_barrier : is_warp_operation)),
        has_barriers_(has_barriers) {
    if (!has_barriers) {
      next_ = has_rows(function) ? Step{Primitive::thread_index, 1, 1}
                                 : Step{Primitive::thread_index, 0, abi::warp_size};
    }
  }

  void run() {
    std::vector<Instruction*> streams;
    for (BasicBlock* block : flow_.order()) {
      for (Instruction& access : *block) {
        if (streaming_stride(access, shapes_) != 0) {
          streams.push_back(&access);
          note(access);
        }
      }
    }

    for (Instruction* access : streams) {
      // Without barriers, memory is walked in long lines, which the processor prefetches as it
      // reads.
      const Visit& visit = visits_.at(array_of(*access));
      if (visit.loop == loop_of(*access) && (has_barriers_ || !visit.is_first)) {
        prefetch(*access);
      }
    }
  }

 private:
  /// The loop, or the code outside all loops, that prefetches an array.
  struct Visit {
    const Loop* loop;
    bool is_first;
  };

  static const Value* array_of(const Instruction& access) {
    return getUnderlyingObject(getLoadStorePointerOperand(&access));
  }

  [[nodiscard]] const Loop* loop_of(const Instruction& access) const {
    return flow_.loops.getLoopFor(access.getParent());
  }

  [[nodiscard]] bool walks_row(const Loop* loop) const {
    return loop != nullptr && loop->isInnermost() && !tile_loops_.contains(loop);
  }

  /// An array is still in the cache when a later loop comes back to it, so only one prefetches it.
  void note(const Instruction& access) {
    const Loop* loop = loop_of(access);
    Visit& visit = visits_.try_emplace(array_of(access), Visit{loop, true}).first->second;
    if (loop != visit.loop && isa<LoadInst>(access) && walks_row(loop) && walks_row(visit.loop) &&
        loop->getParentLoop() == visit.loop->getParentLoop() &&
        intensity_of(*loop, shapes_) > intensity_of(*visit.loop, shapes_)) {
      visit = {loop, false};
    }
  }

  void prefetch(Instruction& access) {
    // The members of a struct, and neighbours in a row, share their lines.
    Value* address = getLoadStorePointerOperand(&access);
    APInt offset(64, 0);
    const Value* base =
        address->stripAndAccumulateConstantOffsets(access.getDataLayout(), offset, true);
    if (fetched_.size() == max_prefetches ||
        !fetched_.insert(offset.abs().ult(64) ? base : address).second) {
      return;
    }

    const Loop* loop = loop_of(access);
    while (loop != nullptr && !tile_loops_.contains(loop)) {
      loop = loop->getParentLoop();
    }

    Builder builder(&access);
    Value* distance = Derivative(loop, next_, shapes_, &access).of(address);
    if (distance != builder.getInt64(0)) {
      call_primitive(builder, Primitive::prefetch, builder.getVoidTy(),
                     {address, distance, builder.getInt32(streaming_stride(access, shapes_))});
    }
  }

  const Flow flow_;
  const Shapes shapes_;
  const SmallPtrSet<const Loop*, 8> tile_loops_;
  bool has_barriers_;
  Step next_ = {Primitive::block_index, 0, 1};
  DenseMap<const Value*, Visit> visits_;
  SmallPtrSet<const Value*, 16> fetched_;
};

}  // namespace

void prefetch_tiles(SimdDraft& draft) {
  Function& function = *draft.function;
  const auto code = make_pointer_range(instructions(function));
  const bool has_barriers = any_of(code, is_barrier);

  // A strip with barriers has an interchanged loop, and no tiles.
  const bool has_tiles = has_barriers ? draft.strip.threads == 0 : any_of(code, is_warp_operation);
  if (has_tiles && !draft.options.races) {
    Prefetcher(function, has_barriers).run();
  }
}

}  // namespace kp::cpu_compiler
