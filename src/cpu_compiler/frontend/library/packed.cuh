// Defines the functions of <kernelpack/integer.h> that work on the bytes or halves of a word.
#pragma once

#include "integer.cuh"

namespace kp {

/// Applies `operation` to corresponding parts of the words, and packs the results.
template <class Part, class Operation, class... Words>
u32 for_parts(Operation operation, Words... words) {
  constexpr int bits = 8 * sizeof(Part);
  u32 result = 0;
#pragma unroll
  for (int i = 0; i < 32 / bits; ++i) {
    result |= (u32(operation(part<Part>(words, i)...)) & ((1u << bits) - 1)) << bits * i;
  }
  return result;
}

template <class Part>
u32 sum_of_distances(u32 a, u32 b) {
  u32 sum = 0;
#pragma unroll
  for (int i = 0; i < 4 / int(sizeof(Part)); ++i) {
    sum += distance(part<Part>(a, i), part<Part>(b, i));
  }
  return sum;
}

template <class Part>
int saturate(int x) {
  constexpr int values = 1 << 8 * sizeof(Part);
  constexpr int lowest = Part(-1) < 0 ? -values / 2 : 0;
  return clamp(x, lowest, lowest + values - 1);
}

}  // namespace kp

// Each defines `name2` and `name4` by an expression in the parts `a` and `b`.
#define KP_PARTS_UNARY(name, Type, expression)                       \
  extern "C" u32 name(u32 x) {                                       \
    using Part = Type;                                               \
    return kp::for_parts<Part>([](int a) { return expression; }, x); \
  }
#define KP_PARTS(name, Type, expression)                                       \
  extern "C" u32 name(u32 x, u32 y) {                                          \
    using Part = Type;                                                         \
    return kp::for_parts<Part>([](int a, int b) { return expression; }, x, y); \
  }
#define KP_SIGNED_UNARY(name, expression) \
  KP_PARTS_UNARY(name##2, short, expression) KP_PARTS_UNARY(name##4, signed char, expression)
#define KP_SIGNED(name, expression) \
  KP_PARTS(name##2, short, expression) KP_PARTS(name##4, signed char, expression)
#define KP_UNSIGNED(name, expression) \
  KP_PARTS(name##2, u16, expression) KP_PARTS(name##4, unsigned char, expression)
#define KP_EITHER_SIGN(name, expression) \
  KP_SIGNED(name##s, expression) KP_UNSIGNED(name##u, expression)
#define KP_ORDER(name, condition) \
  KP_EITHER_SIGN(__vcmp##name, -int(condition)) KP_EITHER_SIGN(__vset##name, condition)

// clang-format off
KP_SIGNED_UNARY(__vabs, abs(a))
KP_SIGNED_UNARY(__vabsss, kp::saturate<Part>(abs(a)))
KP_SIGNED_UNARY(__vneg, -a)
KP_SIGNED_UNARY(__vnegss, kp::saturate<Part>(-a))
KP_UNSIGNED(__vadd, a + b)
KP_UNSIGNED(__vsub, a - b)
KP_SIGNED(__vaddss, kp::saturate<Part>(a + b))
KP_SIGNED(__vsubss, kp::saturate<Part>(a - b))
KP_UNSIGNED(__vaddus, kp::saturate<Part>(a + b))
KP_UNSIGNED(__vsubus, kp::saturate<Part>(a - b))
KP_UNSIGNED(__vhaddu, (a + b) >> 1)
KP_EITHER_SIGN(__vavg, (a + b + (a + b >= 0)) >> 1)
KP_EITHER_SIGN(__vabsdiff, abs(a - b))
KP_EITHER_SIGN(__vmax, max(a, b))
KP_EITHER_SIGN(__vmin, min(a, b))
KP_UNSIGNED(__vcmpeq, -int(a == b))
KP_UNSIGNED(__vcmpne, -int(a != b))
KP_UNSIGNED(__vseteq, a == b)
KP_UNSIGNED(__vsetne, a != b)
KP_ORDER(ge, a >= b)
KP_ORDER(gt, a > b)
KP_ORDER(le, a <= b)
KP_ORDER(lt, a < b)
KP_FUNCTION(u32, __vsads2, (u32 a, u32 b), kp::sum_of_distances<short>(a, b))
KP_FUNCTION(u32, __vsads4, (u32 a, u32 b), kp::sum_of_distances<signed char>(a, b))
KP_FUNCTION(u32, __vsadu2, (u32 a, u32 b), kp::sum_of_distances<u16>(a, b))
KP_FUNCTION(u32, __vsadu4, (u32 a, u32 b), kp::sum_of_distances<unsigned char>(a, b))
// clang-format on

// The dynamic-programming functions, for one of `min` and `max` and one signedness.
#define KP_DYNAMIC(extreme, wins, sign, Word, Half)                                   \
  KP_FUNCTION(Word, __vi##extreme##3_##sign##32, (Word a, Word b, Word c),            \
              extreme(extreme(a, b), c))                                              \
  KP_FUNCTION(u32, __vi##extreme##3_##sign##16x2, (u32 a, u32 b, u32 c),              \
              __v##extreme##sign##2(__v##extreme##sign##2(a, b), c))                  \
  KP_FUNCTION(Word, __viadd##extreme##_##sign##32, (Word a, Word b, Word c),          \
              extreme(Word(u32(a) + u32(b)), c))                                      \
  KP_FUNCTION(u32, __viadd##extreme##_##sign##16x2, (u32 a, u32 b, u32 c),            \
              __v##extreme##sign##2(__vadd2(a, b), c))                                \
  extern "C" Word __vib##extreme##_##sign##32(Word a, Word b, bool* first) {          \
    *first = a wins b;                                                                \
    return extreme(a, b);                                                             \
  }                                                                                   \
  extern "C" u32 __vib##extreme##_##sign##16x2(u32 a, u32 b, bool* high, bool* low) { \
    *high = kp::part<Half>(a, 1) wins kp::part<Half>(b, 1);                           \
    *low = kp::part<Half>(a, 0) wins kp::part<Half>(b, 0);                            \
    return __v##extreme##sign##2(a, b);                                               \
  }
#define KP_RECTIFIED(name)                                                              \
  KP_FUNCTION(int, name##_s32_relu, (int a, int b, int c), max(name##_s32(a, b, c), 0)) \
  KP_FUNCTION(u32, name##_s16x2_relu, (u32 a, u32 b, u32 c), __vmaxs2(name##_s16x2(a, b, c), 0))

// clang-format off
KP_DYNAMIC(max, >=, s, int, short)
KP_DYNAMIC(max, >=, u, u32, u16)
KP_DYNAMIC(min, <=, s, int, short)
KP_DYNAMIC(min, <=, u, u32, u16)
KP_RECTIFIED(__vimax3)
KP_RECTIFIED(__vimin3)
KP_RECTIFIED(__viaddmax)
KP_RECTIFIED(__viaddmin)
KP_FUNCTION(int, __vimax_s32_relu, (int a, int b), max(max(a, b), 0))
KP_FUNCTION(int, __vimin_s32_relu, (int a, int b), max(min(a, b), 0))
KP_FUNCTION(u32, __vimax_s16x2_relu, (u32 a, u32 b), __vmaxs2(__vmaxs2(a, b), 0))
KP_FUNCTION(u32, __vimin_s16x2_relu, (u32 a, u32 b), __vmaxs2(__vmins2(a, b), 0))
// clang-format on
