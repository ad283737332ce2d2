// Integer, bit and packed-SIMD functions.
#pragma once

__KP_BEGIN_DEVICE
extern "C" {

int __popc(unsigned);
int __popcll(unsigned long long);
int __clz(int);
int __clzll(long long);
int __ffs(int);
int __ffsll(long long);
unsigned __fns(unsigned mask, unsigned base, int offset);
unsigned __brev(unsigned);
unsigned long long __brevll(unsigned long long);
unsigned short __nv_bswap16(unsigned short);
unsigned __nv_bswap32(unsigned);
unsigned long long __nv_bswap64(unsigned long long);
unsigned __byte_perm(unsigned low, unsigned high, unsigned selector);
unsigned __funnelshift_l(unsigned low, unsigned high, unsigned shift);
unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned shift);
unsigned __funnelshift_r(unsigned low, unsigned high, unsigned shift);
unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned shift);

int __mul24(int, int);
unsigned __umul24(unsigned, unsigned);
int __mulhi(int, int);
unsigned __umulhi(unsigned, unsigned);
long long __mul64hi(long long, long long);
unsigned long long __umul64hi(unsigned long long, unsigned long long);
int __hadd(int, int);
int __rhadd(int, int);
unsigned __uhadd(unsigned, unsigned);
unsigned __urhadd(unsigned, unsigned);
unsigned __sad(int, int, unsigned sum);
unsigned __usad(unsigned, unsigned, unsigned sum);
int abs(int);
long labs(long);
long long llabs(long long);

#define __KP_PACKED_UNARY(name) unsigned name##2(unsigned), name##4(unsigned);
#define __KP_PACKED(name) unsigned name##2(unsigned, unsigned), name##4(unsigned, unsigned);
#define __KP_EITHER_SIGN(name) __KP_PACKED(name##s) __KP_PACKED(name##u)
#define __KP_THREE_WAY(name)                           \
  int name##_s32(int, int, int);                       \
  int name##_s32_relu(int, int, int);                  \
  unsigned name##_u32(unsigned, unsigned, unsigned);   \
  unsigned name##_s16x2(unsigned, unsigned, unsigned); \
  unsigned name##_u16x2(unsigned, unsigned, unsigned); \
  unsigned name##_s16x2_relu(unsigned, unsigned, unsigned);
#define __KP_DYNAMIC(extreme)                                                 \
  __KP_THREE_WAY(__vi##extreme##3)                                            \
  __KP_THREE_WAY(__viadd##extreme)                                            \
  int __vi##extreme##_s32_relu(int, int);                                     \
  unsigned __vi##extreme##_s16x2_relu(unsigned, unsigned);                    \
  int __vib##extreme##_s32(int, int, bool* first);                            \
  unsigned __vib##extreme##_u32(unsigned, unsigned, bool* first);             \
  unsigned __vib##extreme##_s16x2(unsigned, unsigned, bool* high, bool* low); \
  unsigned __vib##extreme##_u16x2(unsigned, unsigned, bool* high, bool* low);

// clang-format off
__KP_PACKED_UNARY(__vabs) __KP_PACKED_UNARY(__vabsss)
__KP_PACKED_UNARY(__vneg) __KP_PACKED_UNARY(__vnegss)
__KP_PACKED(__vadd) __KP_PACKED(__vaddss) __KP_PACKED(__vaddus) __KP_PACKED(__vhaddu)
__KP_PACKED(__vsub) __KP_PACKED(__vsubss) __KP_PACKED(__vsubus)
__KP_PACKED(__vcmpeq) __KP_PACKED(__vcmpne) __KP_PACKED(__vseteq) __KP_PACKED(__vsetne)
__KP_EITHER_SIGN(__vabsdiff) __KP_EITHER_SIGN(__vavg) __KP_EITHER_SIGN(__vsad)
__KP_EITHER_SIGN(__vmax) __KP_EITHER_SIGN(__vmin)
__KP_EITHER_SIGN(__vcmpge) __KP_EITHER_SIGN(__vcmpgt)
__KP_EITHER_SIGN(__vcmple) __KP_EITHER_SIGN(__vcmplt)
__KP_EITHER_SIGN(__vsetge) __KP_EITHER_SIGN(__vsetgt)
__KP_EITHER_SIGN(__vsetle) __KP_EITHER_SIGN(__vsetlt)
__KP_DYNAMIC(max) __KP_DYNAMIC(min)
// clang-format on
}

long abs(long) __asm__("labs");
long long abs(long long) __asm__("llabs");

#define __KP_DOT(name, Signed, Unsigned)           \
  int name(int, int, int sum);                     \
  unsigned name(unsigned, unsigned, unsigned sum); \
  int name(Signed, char4, int sum);                \
  unsigned name(Unsigned, uchar4, unsigned sum)

__KP_DOT(__dp4a, char4, uchar4);
__KP_DOT(__dp2a_lo, short2, ushort2);
__KP_DOT(__dp2a_hi, short2, ushort2);

#define __KP_EXTREMES(prefix, Result, First, Second)           \
  __KP_DEFINE(Result, prefix##min, (First a, Second b),        \
              __builtin_elementwise_min((Result)a, (Result)b)) \
  __KP_DEFINE(Result, prefix##max, (First a, Second b),        \
              __builtin_elementwise_max((Result)a, (Result)b))

// Operands of mixed sign are compared as unsigned.
#define __KP_ALL_EXTREMES(Whole)                         \
  __KP_EXTREMES(, Whole, Whole, Whole)                   \
  __KP_EXTREMES(, unsigned Whole, unsigned Whole, Whole) \
  __KP_EXTREMES(, unsigned Whole, Whole, unsigned Whole) \
  __KP_EXTREMES(, unsigned Whole, unsigned Whole, unsigned Whole)

__KP_ALL_EXTREMES(int)
__KP_ALL_EXTREMES(long)
__KP_ALL_EXTREMES(long long)
__KP_EXTREMES(u, unsigned, unsigned, unsigned)
__KP_EXTREMES(ll, long long, long long, long long)
__KP_EXTREMES(ull, unsigned long long, unsigned long long, unsigned long long)

__KP_END_DEVICE
