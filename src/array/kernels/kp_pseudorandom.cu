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

/// `out` has room for `groups` whole groups.
KP_KERNEL philox(void* out, Index groups, int rounds, Position start,
                 const __grid_constant__ Draw draw) {
  for_each_packet<1>(groups, rounds, [&](Index group) {
    // With an offset that is plainly a multiple of 4, all but one block's rounds are dead code.
    const auto block = [&](uint64 index) {
      curandStatePhilox4_32_10_t state;
      curand_init(start.seed, start.subsequence, (start.offset / 4 + index) * 4, &state);
      return curand4(&state);
    };
    PhiloxWords state{block(group)};
    if (start.offset % 4 != 0) {
      uint4 next = block(group + 1);
#pragma unroll 1
      for (unsigned used = 0; used < start.offset % 4; ++used) {
        state.words = {state.words.y, state.words.z, state.words.w, next.x};
        next = {next.y, next.z, next.w, 0};
      }
    }
    next_group(state, draw).store(static_cast<uint32*>(out) + 4 * group);
  });
}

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
