#pragma once

// Dense kernels take contiguous, aligned arrays of one type, and move whole packets.

#include "tile.cuh"

namespace kp::arrays {

/// On a CPU the lanes of a warp make the vector, so a packet is one element.
template <class T>
constexpr int packet_size = on_cpu ? 1 : packet_bytes / sizeof(T);

template <class T, int Size = packet_size<T>>
struct alignas(Size * sizeof(T) < packet_bytes ? Size * sizeof(T) : packet_bytes) Packet {
  T values[Size];

  static __device__ Packet of(T value) {
    Packet packet;
#pragma unroll
    for (T& element : packet.values) {
      element = value;
    }
    return packet;
  }

  static __device__ Packet load(const T* address) {
    return *reinterpret_cast<const Packet*>(address);
  }

  /// The packet at `first`, with `padding` for whatever is past `size`.
  static __device__ Packet load(const T* array, Index first, Index size, T padding = T()) {
    if (first + Size <= size) {
      return load(array + first);
    }
    Packet packet;
#pragma unroll
    for (int k = 0; k < Size; ++k) {
      packet.values[k] = first + k < size ? array[first + k] : padding;
    }
    return packet;
  }

  /// To global memory.
  __device__ void store(T* address) const {
#ifdef __KERNELPACK_CPU__
    *reinterpret_cast<Packet*>(address) = *this;
#else
    // NVRTC splits a plain store into its elements, to share them with the code for the tail.
    if constexpr (sizeof(Packet) == 16) {
      __stwb(reinterpret_cast<uint4*>(address), bit_cast<uint4>(*this));
    } else if constexpr (sizeof(Packet) == 8) {
      __stwb(reinterpret_cast<uint64*>(address), bit_cast<uint64>(*this));
    } else if constexpr (sizeof(Packet) == 4) {
      __stwb(reinterpret_cast<uint32*>(address), bit_cast<uint32>(*this));
    } else {
      static_assert(sizeof(Packet) == 2, "No one instruction stores this packet.");
      __stwb(reinterpret_cast<uint16*>(address), bit_cast<uint16>(*this));
    }
#endif
  }

  /// Stores the packet at `first`, except for whatever is past `size`.
  __device__ void store(T* array, Index first, Index size) const {
    if (first + Size <= size) {
      return store(array + first);
    }
#pragma unroll
    for (int k = 0; k < Size - 1; ++k) {
      if (first + k < size) {
        array[first + k] = values[k];
      }
    }
  }
};

/// Calls `body` with the first element of each of this thread's `rounds` packets that exists.
template <int Size, class Body>
__device__ void for_each_packet(Index size, int rounds, Body body) {
  const Index step = Index(blockDim.x) * Size;
  const Index begin = blockIdx.x * step * rounds;
  const Index end = begin + step * rounds < size ? begin + step * rounds : size;
#pragma unroll 1
  for (Index base = begin; base < end; base += step) {
    const Index first = base + Index(threadIdx.x) * Size;
    if (first < size) {
      body(first);
    }
  }
}

}  // namespace kp::arrays
