// Software prefetching, for a kernel that loads a tile, waits at a barrier and computes. A GPU
// hides the wait for memory behind other blocks. Here a core has just one, so each access to a tile
// also asks for its place in the next: that of the loop's next round, or else that of the next
// block.
//
//     for (k = 0; k < n; k += 16) {
//       tile[y][x] = b[(k + y) * n + x];      =>      prefetch(&b[(k + y) * n + x] + 16 * n);
//       __syncthreads();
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

/// Differentiates an address by the round of a loop, or by `blockIdx.x` if there is no loop.
class Derivative {
 public:
  Derivative(const Loop* loop, const Shapes& shapes, Instruction* place)
      : loop_(loop), shapes_(shapes), builder_(place) {}

  /// An `i64`. What cannot be followed counts as constant.
  Value* of(Value* value, unsigned depth = 0) {
    auto* operation = dyn_cast<Instruction>(value);
    if (operation == nullptr || depth == max_derivative_depth) {
      return zero();
    }
    if (loop_ == nullptr && is_along_x(value, Primitive::block_index)) {
      return builder_.getInt64(1);
    }
    if (const auto* variable = dyn_cast<PHINode>(value)) {
      const bool is_own = loop_ != nullptr && variable->getParent() == loop_->getHeader();
      return is_own ? widened(increment_of(*variable, *loop_)) : zero();
    }
    if (!is_index_arithmetic(*operation)) {
      return zero();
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
  const Shapes& shapes_;
  Builder builder_;
};

}  // namespace

void prefetch_tiles(SimdDraft& draft) {
  Function& function = *draft.function;
  if (draft.options.races || draft.strip.threads != 0 ||
      none_of(make_pointer_range(instructions(function)), is_barrier)) {
    return;
  }

  const Flow flow(function);
  const Shapes shapes(flow, GroupModel::usual_group());
  const auto tile_loops = flow.loops_around(is_barrier);

  // An array is still in the cache when a later loop comes back to it.
  DenseMap<const Value*, const Loop*> first_loops;
  SmallPtrSet<const Value*, 16> fetched;
  for (BasicBlock* block : flow.order()) {
    const Loop* innermost = flow.loops.getLoopFor(block);
    const Loop* loop = innermost;
    while (loop != nullptr && !tile_loops.contains(loop)) {
      loop = loop->getParentLoop();
    }

    for (Instruction& access : *block) {
      Value* address = getLoadStorePointerOperand(&access);
      const std::int64_t stride = address == nullptr ? 0 : shapes.stride(address).value_or(0);
      if (stride <= 0 || stride > max_lane_stride || access.hasMetadata(private_tag) ||
          first_loops.try_emplace(getUnderlyingObject(address), innermost).first->second !=
              innermost) {
        continue;
      }

      // The members of a struct, and neighbours in a row, share their lines.
      APInt offset(64, 0);
      const Value* base =
          address->stripAndAccumulateConstantOffsets(function.getDataLayout(), offset, true);
      if (fetched.size() == max_prefetches ||
          !fetched.insert(offset.abs().ult(64) ? base : address).second) {
        continue;
      }

      Builder builder(&access);
      Value* distance = Derivative(loop, shapes, &access).of(address);
      if (distance != builder.getInt64(0)) {
        call_primitive(builder, Primitive::prefetch, builder.getVoidTy(),
                       {address, distance, builder.getInt32(stride)});
      }
    }
  }
}

}  // namespace kp::cpu_compiler
