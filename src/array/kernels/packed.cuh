#pragma once

// How a thread finds its place under a `PackedPlan`, and the code for its operation.

#include "packed_plan.hpp"
#include "packet.cuh"

namespace kp::arrays {

template <int Value>
struct Constant {
  static constexpr int value = Value;
};

/// Calls `body` with `operation` as a `Constant`. It must be in the set.
template <OperationSet Set, int Next = 0, class Body>
__device__ __forceinline__ void with_constant(int operation, Body body) {
  if constexpr (Set >> Next == 1) {
    body(Constant<Next>());
  } else {
    if constexpr ((Set >> Next & 1) != 0) {
      if (operation == Next) {
        return body(Constant<Next>());
      }
    }
    with_constant<Set, Next + 1>(operation, body);
  }
}

/// A column of a block's segment. With 32 bits, a CPU would check each vector for a wrap.
#ifdef __KERNELPACK_CPU__
using Column = Index;
#else
using Column = int;
#endif

/// The part of a plan that this block takes.
struct PackedBlock {
  unsigned first_row;
  Index first_column;
  Column columns;

  __device__ explicit PackedBlock(const PackedPlan& plan) {
    const unsigned group = plan.rows == 1 ? 0 : blockIdx.x / plan.segments;
    first_row = group * plan.block_rows;
    first_column = Index(blockIdx.x - group * plan.segments) * plan.span;
    const Index left = plan.columns - first_column;
    columns = Column(left < plan.span ? left : plan.span);
  }

  /// Where the block's segment of `row` starts, in elements.
  __device__ Index offset(const PackedPlan& plan, int operand, unsigned row) const {
    const PackedOperand& place = plan.operands[operand];
    return blockIdx.z * place.matrix_stride + row * place.row_stride +
           (place.column_stride != 0 ? first_column : 0);
  }
};

/// A packet as plain words. A GPU's compiler would take narrow elements apart as soon as it could,
/// and so wait for each load before it made the next.
template <class Stored>
struct RawPacket {
#ifdef __KERNELPACK_CPU__
  Stored bits;
#else
  uint4 bits;
#endif

  static __device__ RawPacket load(const Stored* address) {
    return *reinterpret_cast<const RawPacket*>(address);
  }
  static __device__ RawPacket of(Stored value) {
    return bit_cast<RawPacket>(Packet<Stored>::of(value));
  }
  __device__ Packet<Stored> unpack() const { return bit_cast<Packet<Stored>>(bits); }
};

}  // namespace kp::arrays
