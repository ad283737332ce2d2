// Defines the integer and bit functions that <kernelpack/integer.h> declares.
#pragma once

#include "numbers.cuh"

namespace kp {

inline u64 join(u32 high, u32 low) {
  return u64(high) << 32 | low;
}

/// The high half of a product, from 32-bit pieces so that it vectorises.
inline u64 high_product(u64 a, u64 b) {
  u64 low = u64(u32(a)) * u32(b);
  u64 first = (a >> 32) * u32(b) + (low >> 32);
  u64 second = u64(u32(a)) * (b >> 32) + u32(first);
  return (a >> 32) * (b >> 32) + (first >> 32) + (second >> 32);
}

inline i64 high_product(i64 a, i64 b) {
  return i64(high_product(u64(a), u64(b)) - (u64(a >> 63) & u64(b)) - (u64(b >> 63) & u64(a)));
}

inline int low_24_bits(int x) {
  return int(u32(x) << 8) >> 8;
}

template <class Whole>
u32 distance(Whole a, Whole b) {
  return pick(a > b, u32(a) - u32(b), u32(b) - u32(a));
}

/// Each hexadecimal digit of `selector` names a byte, and its top bit asks for the byte's sign.
inline u32 permute_bytes(u32 low, u32 high, u32 selector) {
  u32 result = 0;
#pragma unroll
  for (int i = 0; i < 4; ++i) {
    u32 digit = selector >> 4 * i;
    u32 byte = pick((digit & 4) != 0, high, low) >> 8 * (digit & 3) & 0xff;
    result |= pick((digit & 8) != 0, (byte >> 7) * 0xff, byte) << 8 * i;
  }
  return result;
}

/// The position of the `offset`th set bit, counting up or down from `base` inclusive.
inline u32 find_set_bit(u32 mask, u32 base, int offset) {
  if (offset == 0) {
    return base < 32 && (mask >> base & 1) != 0 ? base : ~0u;
  }
  int step = offset > 0 ? 1 : -1;
  for (u32 position = base; position < 32; position += step) {
    offset -= step * int(mask >> position & 1);
    if (offset == 0) {
      return position;
    }
  }
  return ~0u;
}

/// Element `index` of a word that holds several of type `Part`.
template <class Part>
int part(u32 word, int index) {
  return Part(word >> 8 * sizeof(Part) * index);
}

/// The dot product of the parts of `a` with those of `b` from `first` on, added to `sum`.
template <class PartOfA, class PartOfB>
u32 dot(u32 a, u32 b, int first, u32 sum) {
#pragma unroll
  for (int i = 0; i < 4 / int(sizeof(PartOfA)); ++i) {
    sum += u32(part<PartOfA>(a, i) * part<PartOfB>(b, first + i));
  }
  return sum;
}

}  // namespace kp

using kp::i64;
using kp::u16;
using kp::u32;
using kp::u64;

// clang-format off
KP_FUNCTION(int, __popc, (u32 x), __builtin_popcount(x))
KP_FUNCTION(int, __popcll, (u64 x), __builtin_popcountll(x))
KP_FUNCTION(int, __clz, (int x), __builtin_clzg(u32(x), 32))
KP_FUNCTION(int, __clzll, (i64 x), __builtin_clzg(u64(x), 64))
KP_FUNCTION(int, __ffs, (int x), __builtin_ffs(x))
KP_FUNCTION(int, __ffsll, (i64 x), __builtin_ffsll(x))
KP_FUNCTION(u32, __brev, (u32 x), __builtin_bitreverse32(x))
KP_FUNCTION(u64, __brevll, (u64 x), __builtin_bitreverse64(x))
KP_FUNCTION(u16, __nv_bswap16, (u16 x), __builtin_bswap16(x))
KP_FUNCTION(u32, __nv_bswap32, (u32 x), __builtin_bswap32(x))
KP_FUNCTION(u64, __nv_bswap64, (u64 x), __builtin_bswap64(x))
KP_FUNCTION(u32, __fns, (u32 mask, u32 base, int offset), kp::find_set_bit(mask, base, offset))
KP_FUNCTION(u32, __byte_perm, (u32 a, u32 b, u32 s), kp::permute_bytes(a, b, s & 0x7777))
KP_FUNCTION(u32, __kp_permute_bytes, (u32 a, u32 b, u32 s), kp::permute_bytes(a, b, s))

KP_FUNCTION(u32, __funnelshift_l, (u32 a, u32 b, u32 n), kp::join(b, a) << (n & 31) >> 32)
KP_FUNCTION(u32, __funnelshift_r, (u32 a, u32 b, u32 n), kp::join(b, a) >> (n & 31))
KP_FUNCTION(u32, __funnelshift_lc, (u32 a, u32 b, u32 n), n < 32 ? __funnelshift_l(a, b, n) : a)
KP_FUNCTION(u32, __funnelshift_rc, (u32 a, u32 b, u32 n), n < 32 ? __funnelshift_r(a, b, n) : b)

KP_FUNCTION(int, __mul24, (int a, int b), u32(kp::low_24_bits(a)) * u32(kp::low_24_bits(b)))
KP_FUNCTION(u32, __umul24, (u32 a, u32 b), (a & 0xffffff) * (b & 0xffffff))
KP_FUNCTION(int, __mulhi, (int a, int b), i64(a) * b >> 32)
KP_FUNCTION(u32, __umulhi, (u32 a, u32 b), u64(a) * b >> 32)
KP_FUNCTION(i64, __mul64hi, (i64 a, i64 b), kp::high_product(a, b))
KP_FUNCTION(u64, __umul64hi, (u64 a, u64 b), kp::high_product(a, b))
KP_FUNCTION(int, __hadd, (int a, int b), (a & b) + ((a ^ b) >> 1))
KP_FUNCTION(u32, __uhadd, (u32 a, u32 b), (a & b) + ((a ^ b) >> 1))
KP_FUNCTION(int, __rhadd, (int a, int b), (a | b) - ((a ^ b) >> 1))
KP_FUNCTION(u32, __urhadd, (u32 a, u32 b), (a | b) - ((a ^ b) >> 1))
KP_FUNCTION(u32, __sad, (int a, int b, u32 sum), kp::distance(a, b) + sum)
KP_FUNCTION(u32, __usad, (u32 a, u32 b, u32 sum), kp::distance(a, b) + sum)
KP_FUNCTION(int, abs, (int x), __builtin_elementwise_abs(x))
KP_FUNCTION(long, labs, (long x), __builtin_elementwise_abs(x))
KP_FUNCTION(i64, llabs, (i64 x), __builtin_elementwise_abs(x))
// clang-format on

// Each dot product takes its operands either as words or as vectors.
#define KP_DOT(name, first, Word, VectorA, VectorB)                                     \
  Word name(Word a, Word b, Word sum) {                                                 \
    return Word(kp::dot<decltype(VectorA::x), decltype(VectorB::x)>(a, b, first, sum)); \
  }                                                                                     \
  Word name(VectorA a, VectorB b, Word sum) {                                           \
    return name(__builtin_bit_cast(Word, a), __builtin_bit_cast(Word, b), sum);         \
  }

// clang-format off
KP_DOT(__dp4a, 0, int, char4, char4)
KP_DOT(__dp4a, 0, u32, uchar4, uchar4)
KP_DOT(__dp2a_lo, 0, int, short2, char4)
KP_DOT(__dp2a_lo, 0, u32, ushort2, uchar4)
KP_DOT(__dp2a_hi, 2, int, short2, char4)
KP_DOT(__dp2a_hi, 2, u32, ushort2, uchar4)
// clang-format on
