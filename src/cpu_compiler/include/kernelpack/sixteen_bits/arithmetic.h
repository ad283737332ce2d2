// A 16-bit format's arithmetic, comparisons and maths functions. See format.h.

// Each defines a function of numbers by an expression in floats, and its twin for pairs.
#define __KP_WIDENED float x = __kp::widen(a), y = __kp::widen(b)
#define __KP_UNARY_16(name, pair_name, expression)                                               \
  __KP_ONE name(__KP_ONE a) __KP_BODY(float x = __kp::widen(a); return __KP_NARROW(expression);) \
  __KP_DEFINE(__KP_TWO, pair_name, (__KP_TWO a), {name(a.x), name(a.y)})
#define __KP_BINARY_16(name, pair_name, expression)                                              \
  __KP_ONE name(__KP_ONE a, __KP_ONE b) __KP_BODY(__KP_WIDENED; return __KP_NARROW(expression);) \
  __KP_DEFINE(__KP_TWO, pair_name, (__KP_TWO a, __KP_TWO b), {name(a.x, b.x), name(a.y, b.y)})
#define __KP_FMA_16(suffix, expression)                                                         \
  __KP_ONE __hfma##suffix(__KP_ONE a, __KP_ONE b, __KP_ONE c)                                   \
      __KP_BODY(float x = __KP_LIBRARY(, _fma)(__kp::widen(a), __kp::widen(b), __kp::widen(c)); \
                return __KP_NARROW(expression);)                                                \
  __KP_DEFINE(__KP_TWO, __hfma2##suffix, (__KP_TWO a, __KP_TWO b, __KP_TWO c),                  \
              {__hfma##suffix(a.x, b.x, c.x), __hfma##suffix(a.y, b.y, c.y)})
#define __KP_ARITHMETIC_16(name, expression)                  \
  __KP_BINARY_16(__h##name, __h##name##2, expression)         \
  __KP_BINARY_16(__h##name##_rn, __h##name##2_rn, expression) \
  __KP_BINARY_16(__h##name##_sat, __h##name##2_sat, __saturatef(expression))
#define __KP_MATHS_16(name, function) __KP_UNARY_16(h##name, h2##name, function(x))
#define __KP_COMPARISON_16(name, expression)                                         \
  bool __h##name(__KP_ONE a, __KP_ONE b) __KP_BODY(__KP_WIDENED; return expression;) \
  __KP_DEFINE(__KP_TWO, __h##name##2, (__KP_TWO a, __KP_TWO b),                      \
              {__KP_NARROW(__h##name(a.x, b.x)), __KP_NARROW(__h##name(a.y, b.y))})  \
  __KP_DEFINE(unsigned, __h##name##2_mask, (__KP_TWO a, __KP_TWO b),                 \
              __h##name(a.x, b.x) * 0xffffu | __h##name(a.y, b.y) * 0xffff0000u)     \
  __KP_DEFINE(bool, __hb##name##2, (__KP_TWO a, __KP_TWO b), __h##name##2_mask(a, b) == ~0u)

// Of two equal numbers only zeros differ, and the negative one counts as the smaller.
#define __KP_EXTREME_16(name, combine)                                                            \
  __KP_BINARY_16(                                                                                 \
      __h##name, __h##name##2,                                                                    \
      x == y ? __uint_as_float(__float_as_uint(x) combine __float_as_uint(y)) : f##name##f(x, y)) \
  __KP_BINARY_16(__h##name##_nan, __h##name##2_nan,                                               \
                 __builtin_isunordered(x, y) ? x + y : __kp::widen(__h##name(a, b)))

// clang-format off
__KP_ARITHMETIC_16(add, x + y)
__KP_ARITHMETIC_16(sub, x - y)
__KP_ARITHMETIC_16(mul, x * y)
__KP_BINARY_16(__hdiv, __h2div, __fdiv_rn(x, y))
__KP_UNARY_16(__habs, __habs2, fabsf(x))
__KP_UNARY_16(__hneg, __hneg2, -x)
__KP_FMA_16(, x)
__KP_FMA_16(_sat, __saturatef(x))
__KP_FMA_16(_relu, x <= 0 ? 0 : x)
__KP_EXTREME_16(max, &)
__KP_EXTREME_16(min, |)

__KP_MATHS_16(ceil, ceilf)
__KP_MATHS_16(cos, cosf)
__KP_MATHS_16(exp, expf)
__KP_MATHS_16(exp10, exp10f)
__KP_MATHS_16(exp2, exp2f)
__KP_MATHS_16(floor, floorf)
__KP_MATHS_16(log, logf)
__KP_MATHS_16(log10, log10f)
__KP_MATHS_16(log2, log2f)
__KP_MATHS_16(rcp, __frcp_rn)
__KP_MATHS_16(rint, rintf)
__KP_MATHS_16(rsqrt, rsqrtf)
__KP_MATHS_16(sin, sinf)
__KP_MATHS_16(sqrt, __fsqrt_rn)
__KP_MATHS_16(tanh, tanhf)
__KP_MATHS_16(tanh_approx, tanhf)
__KP_MATHS_16(trunc, truncf)

__KP_COMPARISON_16(eq, x == y)
__KP_COMPARISON_16(ne, __builtin_islessgreater(x, y))
__KP_COMPARISON_16(lt, x < y)
__KP_COMPARISON_16(le, x <= y)
__KP_COMPARISON_16(gt, x > y)
__KP_COMPARISON_16(ge, x >= y)
__KP_COMPARISON_16(equ, !__builtin_islessgreater(x, y))
__KP_COMPARISON_16(neu, x != y)
__KP_COMPARISON_16(ltu, !(x >= y))
__KP_COMPARISON_16(leu, !(x > y))
__KP_COMPARISON_16(gtu, !(x <= y))
__KP_COMPARISON_16(geu, !(x < y))
__KP_DEFINE(bool, __hisnan, (__KP_ONE a), (__KP_ONE_RAW(a).x & 0x7fff) > __KP_INFINITY)
__KP_DEFINE(__KP_TWO, __hisnan2, (__KP_TWO a), __hneu2(a, a))
__KP_DEFINE(int, __hisinf, (__KP_ONE a), __builtin_isinf_sign(__kp::widen(a)))

/// a * b + c for complex numbers.
__KP_DEFINE(__KP_TWO, __hcmadd, (__KP_TWO a, __KP_TWO b, __KP_TWO c),
            {__hfma(__hneg(a.y), b.y, __hfma(a.x, b.x, c.x)),
             __hfma(a.y, b.x, __hfma(a.x, b.y, c.y))})
// clang-format on

#define __KP_OPERATOR_16(Number, symbol, function)                                         \
  __KP_DEFINE(Number, operator symbol, (const Number& a, const Number& b), function(a, b)) \
  __KP_DEFINE(Number&, operator symbol##=, (Number & a, const Number& b), a = function(a, b))
#define __KP_STEP_16(Number, symbol, assign, one)                   \
  __KP_DEFINE(Number&, operator symbol, (Number & a), a assign one) \
  Number operator symbol(Number& a, int) __KP_BODY(Number before = a; a assign one; return before;)
#define __KP_RELATION_16(Number, symbol, function) \
  __KP_DEFINE(bool, operator symbol, (const Number& a, const Number& b), function(a, b))
#define __KP_OPERATORS_16(Number, two, all, divide, one)            \
  __KP_OPERATOR_16(Number, +, __hadd##two)                          \
  __KP_OPERATOR_16(Number, -, __hsub##two)                          \
  __KP_OPERATOR_16(Number, *, __hmul##two)                          \
  __KP_OPERATOR_16(Number, /, divide)                               \
  __KP_STEP_16(Number, ++, +=, one)                                 \
  __KP_STEP_16(Number, --, -=, one)                                 \
  __KP_DEFINE(Number, operator+, (const Number& a), a)              \
  __KP_DEFINE(Number, operator-, (const Number& a), __hneg##two(a)) \
  __KP_RELATION_16(Number, ==, __h##all##eq##two)                   \
  __KP_RELATION_16(Number, !=, __h##all##neu##two)                  \
  __KP_RELATION_16(Number, <, __h##all##lt##two)                    \
  __KP_RELATION_16(Number, <=, __h##all##le##two)                   \
  __KP_RELATION_16(Number, >, __h##all##gt##two)                    \
  __KP_RELATION_16(Number, >=, __h##all##ge##two)

#ifdef __KP_WITH_OPERATORS
__KP_OPERATORS_16(__KP_ONE, , , __hdiv, __KP_NARROW(1))
#endif
#ifdef __KP_WITH_PAIR_OPERATORS
__KP_OPERATORS_16(__KP_TWO, 2, b, __h2div, __KP_NAME(__float2, 2_rn)(1))
#endif
