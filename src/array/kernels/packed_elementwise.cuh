#pragma once

// The packed kernels of unary and binary operations. They call the same `unary` and `binary` as the
// general kernels, and so give the same bits, but with an operation that is known when compiling.

#include "packed.cuh"

namespace kp::arrays {

/// One input's segment of a row.
template <class Stored>
struct PackedInput {
  const Stored* first;
  bool varies;
  RawPacket<Stored> repeated = {};

  __device__ PackedInput(const PackedOperand& operand, Index offset)
      : first(static_cast<const Stored*>(operand.data) + offset),
        varies(operand.column_stride != 0) {
    if (!varies) {
      const Stored value = operand.data != nullptr ? *first : bit_cast<Stored>(operand.number);
      repeated = RawPacket<Stored>::of(value);
    }
  }

  __device__ RawPacket<Stored> at(Column column) const {
    return varies ? RawPacket<Stored>::load(first + column) : repeated;
  }
};

/// Calls `body` with the output's offset and the inputs' values for each of this thread's packets.
/// With one input, the second packet means nothing.
template <class Stored, int Inputs, int Packets, class Body>
__device__ void for_each_input_packet(const PackedPlan& plan, Body body) {
  const PackedBlock block(plan);
  const auto input = [&](int operand, unsigned row) {
    return PackedInput<Stored>(plan.operands[operand], block.offset(plan, operand, row));
  };

#ifdef __KERNELPACK_CPU__
  // A block is one warp, which takes its rows in turn.
  const unsigned end_row = min(block.first_row + plan.block_rows, plan.rows);
#pragma unroll 1
  for (unsigned row = block.first_row; row < end_row; ++row) {
    const Index out = block.offset(plan, 0, row);
    const PackedInput<Stored> a = input(1, row);
    const PackedInput<Stored> b = input(Inputs, row);
#pragma unroll 1
    for (Column base = 0; base < block.columns; base += blockDim.x) {
      const Column column = base + threadIdx.x;
      if (column < block.columns) {
        body(out + column, a.at(column).unpack(), b.at(column).unpack());
      }
    }
  }
#else
  const unsigned row = block.first_row + threadIdx.y;
  const int step = blockDim.x * packet_size<Stored>;
  const int first = threadIdx.x * packet_size<Stored>;
  if (row >= plan.rows || first >= block.columns) {
    return;
  }

  // Every load is under way before any is waited for. One past the end repeats the first.
  RawPacket<Stored> packets[Inputs][Packets];
#pragma unroll
  for (int k = 0; k < Inputs; ++k) {
    const PackedInput<Stored> source = input(k + 1, row);
#pragma unroll
    for (int p = 0; p < Packets; ++p) {
      packets[k][p] = source.at(first + p * step < block.columns ? first + p * step : first);
    }
  }

  // The packets move up in turn, so that `body` is compiled once.
  const Index out = block.offset(plan, 0, row);
#pragma unroll 1
  for (int column = first; column < block.columns; column += step) {
    body(out + column, packets[0][0].unpack(), packets[Inputs - 1][0].unpack());
#pragma unroll
    for (auto& queue : packets) {
#pragma unroll
      for (int p = 1; p < Packets; ++p) {
        queue[p - 1] = queue[p];
      }
    }
  }
#endif
}

/// `function` of each pair of elements, computed as `T`.
template <class Result, class T, class Stored, int Size, class Function>
__device__ __forceinline__ Packet<Result, Size> map_packet(Function function,
                                                           Packet<Stored, Size> a,
                                                           Packet<Stored, Size> b) {
  Packet<Result, Size> result;
#pragma unroll
  for (int k = 0; k < Size; ++k) {
    result.values[k] = cast<Result>(function(cast<T>(a.values[k]), cast<T>(b.values[k])));
  }
  return result;
}

/// Stores `function` of each pair of elements: as truth values, or else as the inputs are stored.
template <bool IsTruth, class T, class Stored, class Function>
__device__ __forceinline__ void store_mapped(void* out, Index offset, Function function,
                                             Packet<Stored> a, Packet<Stored> b) {
  if constexpr (IsTruth) {
    map_packet<bool, T>(function, a, b).store(static_cast<bool*>(out) + offset);
  } else {
    map_packet<Stored, T>(function, a, b).store(static_cast<Stored*>(out) + offset);
  }
}

/// `function` takes the operation, which is in `Set`, and two values.
template <OperationSet Set, OperationSet Truths, int Inputs, class Stored, class T, class Function>
__device__ void run_packed(const PackedPlan& plan, int operation, Function function) {
  const auto body = [&](Index offset, Packet<Stored> a, Packet<Stored> b) {
    with_constant<Set>(operation, [&](auto constant) {
      constexpr int known = decltype(constant)::value;
      const auto apply = [&](T x, T y) { return function(known, x, y); };
      store_mapped<(Truths >> known & 1) != 0, T>(plan.operands[0].data, offset, apply, a, b);
    });
  };
  for_each_input_packet<Stored, Inputs, packets_per_thread>(plan, body);
}

/// Likewise for one input and functions that are long. Each is compiled for one word of a packet.
template <OperationSet Set, class Stored, class T, class Function>
__device__ void run_packed_maths(const PackedPlan& plan, int operation, Function function) {
  using Word = Packet<Stored, sizeof(Stored) == 2 ? 2 : 1>;
  constexpr int count = packet_bytes / sizeof(Word);
  const auto body = [&](Index offset, Packet<Stored> packet, Packet<Stored>) {
    auto words = bit_cast<Packet<Word, count>>(packet);
    with_constant<Set>(operation, [&](auto constant) {
      const auto apply = [&](T x, T) { return function(decltype(constant)::value, x); };
#pragma unroll 1
      for (int done = 0; done < count; ++done) {
        const Word result = map_packet<Stored, T>(apply, words.values[0], words.values[0]);
#pragma unroll
        for (int k = 1; k < count; ++k) {
          words.values[k - 1] = words.values[k];
        }
        words.values[count - 1] = result;
      }
    });
    words.store(reinterpret_cast<Word*>(static_cast<Stored*>(plan.operands[0].data) + offset));
  };
  for_each_input_packet<Stored, 1, maths_packets_per_thread>(plan, body);
}

}  // namespace kp::arrays

#define KP_PACKED_UNARY(Stored, T)                                                               \
  KP_KERNEL packed_unary_##Stored(const __grid_constant__ PackedPlan plan, int operation) {      \
    run_packed<packed::of_one_real, packed::unary_truths, 1, Stored, T>(                         \
        plan, operation, [](int known, T x, T) { return unary(kp::UnaryOperation(known), x); }); \
  }

#define KP_PACKED_MATHS(Stored, T, operations)                                                \
  KP_KERNEL packed_maths_##Stored(const __grid_constant__ PackedPlan plan, int operation) {   \
    run_packed_maths<packed::operations, Stored, T>(                                          \
        plan, operation, [](int known, T x) { return unary(kp::UnaryOperation(known), x); }); \
  }

#define KP_PACKED_BINARY(Stored, T, operations)                                              \
  KP_KERNEL packed_binary_##Stored(const __grid_constant__ PackedPlan plan, int operation) { \
    run_packed<packed::operations, packed::binary_truths, 2, Stored, T>(                     \
        plan, operation,                                                                     \
        [](int known, T a, T b) { return binary(kp::BinaryOperation(known), a, b); });       \
  }
