// Philox4x32-10, XORWOW and MRG32k3a, through cuRAND's device API.
//
// An array is one stretch of one stream. Each thread skips to its own part, so the launch shape
// changes nothing. Values are made 16 bytes at a time.

#include <curand_kernel.h>

#include "distributions.cuh"
#include "packet.cuh"

using namespace kp::arrays;

/// Four narrow values or two wide ones.
using Group = Packet<uint32, 4>;

template <class State>
__device__ Group next_bits(State& state) {
  Group group;
#pragma unroll
  for (uint32& word : group.values) {
    word = curand(&state);
  }
  return group;
}

template <class State>
__device__ void next_uniform(State& state, Packet<float, 4>& packet) {
#pragma unroll
  for (float& value : packet.values) {
    value = curand_uniform(&state);
  }
}

template <class State>
__device__ void next_uniform(State& state, Packet<double, 2>& packet) {
#pragma unroll
  for (double& value : packet.values) {
    value = curand_uniform_double(&state);
  }
}

/// Philox's next four words. Making them first keeps one copy of the rounds for all distributions.
struct PhiloxWords {
  uint4 words;
};

__device__ Group next_bits(PhiloxWords& state) {
  return {{state.words.x, state.words.y, state.words.z, state.words.w}};
}

/// As `curand_uniform4` does it.
__device__ void next_uniform(PhiloxWords& state, Packet<float, 4>& packet) {
  const Group bits = next_bits(state);
#pragma unroll
  for (int k = 0; k < 4; ++k) {
    packet.values[k] = fmaf(float(bits.values[k]), 0x1p-32f, 0x1p-33f);
  }
}

/// As `curand_uniform2_double` does it.
__device__ void next_uniform(PhiloxWords& state, Packet<double, 2>& packet) {
  const Group bits = next_bits(state);
#pragma unroll
  for (int k = 0; k < 2; ++k) {
    const uint64 mixed = bits.values[2 * k] ^ uint64(bits.values[2 * k + 1]) << 21;
    packet.values[k] = fma(double(int64(mixed)), 0x1p-53, 0x1p-54);
  }
}

template <class Real, class State>
__device__ Group next_reals(State& state, const Draw& draw) {
  constexpr int count = sizeof(Group) / sizeof(Real);
  Packet<Real, count> packet;
  next_uniform(state, packet);
  if constexpr (count == 2) {
    if (draw.distribution == Distribution::poisson) {
      return bit_cast<Group>(
          Packet<int64, 2>{{reproducible::poisson_quantile(draw, packet.values[0]),
                            reproducible::poisson_quantile(draw, packet.values[1])}});
    }
  }
  if (draw.distribution != Distribution::uniform) {
#pragma unroll
    for (int k = 0; k < count; k += 2) {
      reproducible::box_muller(packet.values[k], packet.values[k + 1]);
    }
  }
  reproducible::shape(draw, packet.values);
  return bit_cast<Group>(packet);
}

template <class State>
__device__ Group next_group(State& state, const Draw& draw) {
  if (draw.distribution == Distribution::bits) {
    return next_bits(state);
  }
  return draw.wide ? next_reals<double>(state, draw) : next_reals<float>(state, draw);
}

/// The four words at `index` blocks past the one that `start` is in.
__device__ uint4 philox_block(const Position& start, uint64 index) {
  // With an offset that is plainly a multiple of 4, all but one block's rounds are dead code.
  curandStatePhilox4_32_10_t state;
  curand_init(start.seed, start.subsequence, (start.offset / 4 + index) * 4, &state);
  return curand4(&state);
}

/// `out` has room for `groups` whole groups.
KP_KERNEL philox(void* out, Index groups, int rounds, Position start,
                 const __grid_constant__ Draw draw) {
  for_each_packet<1>(groups, rounds, [&](Index group) {
    PhiloxWords state{philox_block(start, group)};
    if (start.offset % 4 != 0) {
      uint4 next = philox_block(start, group + 1);
#pragma unroll 1
      for (unsigned used = 0; used < start.offset % 4; ++used) {
        state.words = {state.words.y, state.words.z, state.words.w, next.x};
        next = {next.y, next.z, next.w, 0};
      }
    }
    next_group(state, draw).store(static_cast<uint32*>(out) + 4 * group);
  });
}

#ifndef __KERNELPACK_CPU__

/// As `philox`, for one distribution and type, where the offset is a multiple of 4 and the
/// counter's lowest word does not wrap. A GPU makes values more slowly than it can store them, and
/// each instruction that these conditions take out of the loop counts.
template <Distribution Known, class Real>
__device__ void philox_reals(void* out, Index groups, int rounds, Position start, Draw draw) {
  draw.distribution = Known;
  const Index first = Index(blockIdx.x) * blockDim.x * rounds;
  const unsigned count = unsigned(min(groups - first, Index(blockDim.x) * rounds));
  const uint64 block = start.offset / 4;
  const uint2 key = {unsigned(start.seed), unsigned(start.seed >> 32)};
  uint32* const words = static_cast<uint32*>(out) + 4 * first;

  // Narrow values gain from sharing the loop's own instructions, and wide ones measured slower.
  constexpr int at_once = sizeof(Real) == 4 ? 4 : 1;
#pragma unroll 1
  for (unsigned base = threadIdx.x; base < count; base += at_once * blockDim.x) {
#pragma unroll
    for (int k = 0; k < at_once; ++k) {
      const unsigned group = base + k * blockDim.x;
      const uint4 counter = {unsigned(block + first) + group, unsigned(block >> 32),
                             unsigned(start.subsequence), unsigned(start.subsequence >> 32)};
      PhiloxWords state{curand_Philox4x32_10(counter, key)};
      const Group values = next_reals<Real>(state, draw);
      if (k == 0 || group < count) {
        values.store(words + 4 * Index(group));
      }
    }
  }
}

#define KP_PHILOX(distribution, Real)                                                           \
  KP_KERNEL philox_##distribution##_##Real(void* out, Index groups, int rounds, Position start, \
                                           Draw draw) {                                         \
    philox_reals<Distribution::distribution, Real>(out, groups, rounds, start, draw);           \
  }

KP_PHILOX(uniform, float32)
KP_PHILOX(uniform, float64)
KP_PHILOX(normal, float32)
KP_PHILOX(normal, float64)

#endif

/// Each thread makes `run` consecutive groups, each of which takes `outputs` from the generator.
template <class State>
__device__ void generate_runs(void* out, Index groups, Index run, int outputs, Position start,
                              const Draw& draw) {
  const Index first = (Index(blockIdx.x) * blockDim.x + threadIdx.x) * run;
  if (first >= groups) {
    return;
  }
  State state;
  curand_init(start.seed, start.subsequence, start.offset + first * outputs, &state);
#pragma unroll 1
  for (Index made = 0; made < run; ++made) {
    const Group group = next_group(state, draw);
    if (first + made < groups) {
      group.store(static_cast<uint32*>(out) + 4 * (first + made));
    }
  }
}

#define KP_SEQUENTIAL(name, State)                                                \
  KP_KERNEL name(void* out, Index groups, Index run, int outputs, Position start, \
                 const __grid_constant__ Draw draw) {                             \
    generate_runs<State>(out, groups, run, outputs, start, draw);                 \
  }

KP_SEQUENTIAL(xorwow, curandStateXORWOW_t)
KP_SEQUENTIAL(mrg32k3a, curandStateMRG32k3a_t)
