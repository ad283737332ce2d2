#pragma once

// A GPU's prefix sum in one pass, after Merrill and Garland, "Single-pass Parallel Prefix Scan with
// Decoupled Look-back" (2016). Each block publishes its own total, then finds the sum of all
// before.
//
// The block looks back to the nearest finished sum, but adds the totals from there forwards. That
// is the order of a serial loop over blocks, so rounding does not depend on which finished first.

#include "fold.cuh"
#include "packet.cuh"

namespace kp::arrays {

enum class Progress : unsigned { nothing, own_total, running_total };

/// What a block has published. Each word holds 32 bits of the value beside the progress, so that a
/// reader needs no fence to know that the two belong together. It starts as zeros.
template <class T>
class Bulletin {
 public:
  __device__ void publish(Progress progress, T value) {
    const auto parts = bit_cast<Packet<unsigned, word_count>>(value);
#pragma unroll
    for (int k = 0; k < word_count; ++k) {
      const uint64 word = uint64(progress) << 32 | parts.values[k];
      asm volatile("st.relaxed.gpu.u64 [%0], %1;" : : "l"(&words_[k]), "l"(word) : "memory");
    }
  }

  __device__ Progress read(T& value) const {
    uint64 words[word_count];
    Packet<unsigned, word_count> parts;
#pragma unroll
    for (int k = 0; k < word_count; ++k) {
      asm volatile("ld.relaxed.gpu.u64 %0, [%1];" : "=l"(words[k]) : "l"(&words_[k]) : "memory");
      parts.values[k] = unsigned(words[k]);
    }
    value = bit_cast<T>(parts);
    const bool torn = words[0] >> 32 != words[word_count - 1] >> 32;
    return torn ? Progress::nothing : Progress(words[0] >> 32);
  }

 private:
  static constexpr int word_count = sizeof(T) / 4;

  uint64 words_[word_count];
};

/// The sum of all blocks before this one. A whole warp calls it, and each lane watches one block.
/// Watching more than 32 measured slower.
template <class T>
__device__ T look_back(const Bulletin<T>* bulletins) {
  __shared__ alignas(packet_bytes) T totals[32];
  const int lane = threadIdx.x % 32;
  const Index block = Index(blockIdx.x) - 32 + lane;
  T total = 0;
  unsigned finished = 0;
  unsigned missing = 0;
  // As numbers, the masks say which of the two has the nearer block.
  while (finished <= missing) {
    const Progress progress = block < 0 ? Progress::running_total : bulletins[block].read(total);
    finished = __ballot_sync(whole_warp, progress == Progress::running_total);
    missing = __ballot_sync(whole_warp, progress == Progress::nothing);
  }
  totals[lane] = lane >= 31 - __clz(finished) ? total : 0;
  __syncwarp();
  T sum = 0;
#pragma unroll 1
  for (int first = (31 - __clz(finished)) / 16 * 16; first < 32; first += 16) {
    const auto packet = Packet<T, 16>::load(totals + first);
#pragma unroll
    for (const T earlier : packet.values) {
      sum += earlier;
    }
  }
  return sum;
}

/// The sum of the values of a warp's lanes up to this one.
template <class T>
__device__ T sum_up_to_lane(T value, int lane) {
#pragma unroll
  for (int distance = 1; distance < 32; distance *= 2) {
    if constexpr (is_same<T, float>) {
      // The shuffle itself says whether there is such a lane, which saves a tenth of the time.
      asm volatile(
          "{ .reg .f32 earlier; .reg .pred exists;"
          "  shfl.sync.up.b32 earlier|exists, %0, %1, 0, -1;"
          "  @exists add.rn.f32 %0, earlier, %0; }"
          : "+f"(value)
          : "r"(distance));
    } else {
      const T earlier = __shfl_up_sync(whole_warp, value, distance);
      if (lane >= distance) {
        value += earlier;
      }
    }
  }
  return value;
}

/// Blocks must start in the order of their indices, as they do on every GPU so far.
template <class Stored, class T>
__device__ void scan_dense(T* out, const Stored* in, Index size, Bulletin<T>* bulletins,
                           const FoldPass& pass) {
  constexpr int width = packet_size<T>;
  constexpr int packets = dense_scan_bytes_per_thread / packet_bytes;
  constexpr int warps = dense_scan_threads / 32;
  constexpr int row = 32 * width;
  __shared__ T warp_totals[warps];
  __shared__ T block_carry;

  // Each warp takes `packets` consecutive rows of one packet for each lane.
  const int warp = threadIdx.x / 32;
  const int lane = threadIdx.x % 32;
  const Index first = (Index(blockIdx.x) * warps + warp) * packets * row + lane * width;
  const bool whole = blockIdx.x + 1 < gridDim.x;
  Packet<Stored, width> loaded[packets];
  if (whole) {
#pragma unroll
    for (int p = 0; p < packets; ++p) {
      loaded[p] = Packet<Stored, width>::load(in + first + p * row);
    }
  } else {
#pragma unroll
    for (int p = 0; p < packets; ++p) {
      loaded[p] = Packet<Stored, width>::load(in, first + p * row, size);
    }
  }

  Packet<T> sums[packets];
  T warp_total = 0;
#pragma unroll
  for (int p = 0; p < packets; ++p) {
    T own = 0;
#pragma unroll
    for (int k = 0; k < width; ++k) {
      const T before = own;
      own += T(loaded[p].values[k]);
      sums[p].values[k] = pass.exclusive ? before : own;
    }
    const T up_to_lane = sum_up_to_lane(own, lane);
    const T up_to_neighbour = __shfl_up_sync(whole_warp, up_to_lane, 1);
    const T earlier_lanes = lane == 0 ? 0 : up_to_neighbour;
    const T row_total = __shfl_sync(whole_warp, up_to_lane, 31);
#pragma unroll
    for (T& sum : sums[p].values) {
      sum += warp_total + earlier_lanes;
    }
    warp_total += row_total;
  }
  if (lane == 0) {
    warp_totals[warp] = warp_total;
  }
  __syncthreads();

  T earlier_warps = 0;
  T block_total = 0;
#pragma unroll
  for (int other = 0; other < warps; ++other) {
    earlier_warps = other == warp ? block_total : earlier_warps;
    block_total += warp_totals[other];
  }
  if (warp == 0) {
    if (lane == 0) {
      bulletins[blockIdx.x].publish(Progress::own_total, block_total);
    }
    const T carry = look_back(bulletins);
    if (lane == 0) {
      bulletins[blockIdx.x].publish(Progress::running_total, carry + block_total);
      block_carry = carry;
      if (pass.with_total && !whole) {
        out[size] = carry + block_total;
      }
    }
  }
  __syncthreads();

  const T carry = block_carry + earlier_warps;
#pragma unroll
  for (int p = 0; p < packets; ++p) {
#pragma unroll
    for (T& sum : sums[p].values) {
      sum += carry;
    }
    if (whole) {
      sums[p].store(out + first + p * row);
    } else {
      sums[p].store(out, first + p * row, size);
    }
  }
}

}  // namespace kp::arrays
