// What every case shares. A case is a list of rows: expressions that each thread evaluates on
// inputs of its own. The first threads pair every edge value with every other, and the rest draw
// theirs from a hash. rows.py compares each source line's rows with what an H100 computed.
#pragma once

using u16 = unsigned short;
using u32 = unsigned;
using u64 = unsigned long long;
using i64 = long long;

constexpr u32 thread_count = 4096;  // In blocks of 128.
constexpr u32 edge_count = 40;

// clang-format off
__device__ const u32 word_edges[edge_count] = {
    0, 1, 2, 3, 7, 8, 15, 16, 24, 31, 32, 33, 63, 64, 65, 127, 128, 255, 256, 0x7fff, 0x8000, 0xffff,
    0x10000, 0x7fffff, 0x800000, 0xffffff, 0x1000001, 0x7f7f7f7f, 0x7fff7fff, 0x7fffffff,
    0x80000000, 0x80000001, 0x80008000, 0x80808080, 0x00ff00ff, 0xff00ff00, 0xffff0000, 0xffffffe0,
    0xfffffffe, 0xffffffff};

// Zero, infinity, NaN, the ends of each format, halves, and the limits of the integer types.
__device__ const u32 float_edges[edge_count / 2] = {
    0, 0x7f800000, 0x7fc00000, 1, 0x7fffff, 0x800000, 0x7f7fffff, 0x3f000000, 0x3f800000,
    0x3f800001, 0x3fc00000, 0x40000000, 0x40200000, 0x40400000, 0x43960000, 0x477ff000, 0x4f000000,
    0x4f800000, 0x5f000000, 0x33000000};
__device__ const u64 double_edges[edge_count / 2] = {
    0, 0x7ff0000000000000, 0x7ff8000000000000, 1, 0xfffffffffffff, 0x10000000000000,
    0x7fefffffffffffff, 0x3fe0000000000000, 0x3ff0000000000000, 0x3ff0000000000001,
    0x3ff8000000000000, 0x4000000000000000, 0x4004000000000000, 0x4008000000000000,
    0x4072c00000000000, 0x47effffff0000000, 0x41dfffffffe00000, 0x41f0000000000000,
    0x43e0000000000000, 0x3690000000000000};
// clang-format on

__device__ inline u32 thread_number() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

__device__ inline bool has_edge_inputs() {
  return thread_number() < edge_count * edge_count;
}

/// SplitMix64.
__device__ inline u64 noise(u32 stream) {
  u64 z = (u64(stream) * thread_count + thread_number() + 1) * 0x9e3779b97f4a7c15;
  z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
  z = (z ^ z >> 27) * 0x94d049bb133111eb;
  return z ^ z >> 31;
}

__device__ inline u32 edge_for(u32 operand) {
  u32 thread = thread_number();
  return (operand == 0   ? thread
          : operand == 1 ? thread / edge_count
                         : u32(noise(operand))) %
         edge_count;
}

__device__ inline u32 word(u32 operand) {
  return has_edge_inputs() ? word_edges[edge_for(operand)] : u32(noise(operand));
}

__device__ inline u64 long_word(u32 operand) {
  u64 edge = word_edges[edge_for(operand)];
  u64 spread = edge < 0x100000 ? edge : (edge & ~1ull) << 32 | -(edge & 1) >> 32;
  return has_edge_inputs() ? spread : noise(operand) >> noise(9) % 4 * 11;
}

/// Every other thread stays within 2^-31 and 2^32, and some have short fractions, to make ties.
template <class Bits>
__device__ Bits random_real(u32 operand, int fraction_bits, Bits bias) {
  Bits bits = Bits(noise(operand));
  if (thread_number() % 2 == 0) {
    Bits exponents = (2 * bias + 1) << fraction_bits;
    bits = (bits & ~exponents) | (bias - 31 + Bits(noise(operand + 10)) % 64) << fraction_bits;
  }
  return thread_number() % 3 == 0 ? bits & ~Bits(0) << noise(operand + 20) % fraction_bits : bits;
}

__device__ inline float single(u32 operand) {
  u32 edge = float_edges[edge_for(operand) / 2] | edge_for(operand) << 31;
  return __uint_as_float(has_edge_inputs() ? edge : random_real<u32>(operand, 23, 127));
}

__device__ inline double real(u32 operand) {
  u64 edge = double_edges[edge_for(operand) / 2] | u64(edge_for(operand)) << 63;
  return __longlong_as_double(has_edge_inputs() ? edge : random_real<u64>(operand, 52, 1023));
}

template <class Whole>
__device__ u64 bits_of(Whole x) {
  return u64(x);
}

// All NaNs count as one.
__device__ inline u64 bits_of(float x) {
  return x == x ? __float_as_uint(x) : ~0ull;
}

__device__ inline u64 bits_of(double x) {
  return x == x ? __double_as_longlong(x) : ~0ull;
}

struct Rows {
  u64* values;
  int* lines;
  u64* scratch;  ///< 4 zeros for each thread.
  int count;

  __device__ void add(int line, u64 bits) {
    values[count * thread_count + thread_number()] = bits;
    lines[count++] = line;
  }
};

/// Must be the same, bit for bit.
#define ROW(...) rows.add(__LINE__, bits_of(__VA_ARGS__))
/// Must be within `tolerance` times the larger of 1 and the H100's value, which rows.py reads here.
#define NEAR(tolerance, ...) rows.add(__LINE__, __double_as_longlong(double(__VA_ARGS__)))

#define ALL_MODES(name, ...)   \
  ROW(name##_rn(__VA_ARGS__)); \
  ROW(name##_rz(__VA_ARGS__)); \
  ROW(name##_ru(__VA_ARGS__)); \
  ROW(name##_rd(__VA_ARGS__))

__device__ void add_rows(Rows& rows);

extern "C" __global__ void check(u64* values, int* lines, u64* scratch) {
  Rows rows = {values, lines, scratch, 0};
  add_rows(rows);
}
