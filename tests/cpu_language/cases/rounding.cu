// Arithmetic and conversions in every rounding mode, and casts that saturate.
#include "rows.cuh"

__device__ void add_rows(Rows& rows) {
  float x = single(0), y = single(1), z = single(2);
  double u = real(0), v = real(1), w = real(2);
  u32 a = word(0);
  u64 p = long_word(0);
  ALL_MODES(__fadd, x, y);
  ALL_MODES(__fsub, x, y);
  ALL_MODES(__fmul, x, y);
  ALL_MODES(__fdiv, x, y);
  ALL_MODES(__frcp, x);
  ALL_MODES(__fsqrt, x);
  ALL_MODES(__fmaf, x, y, z);
  ALL_MODES(__fmaf, x, y, -__fmul_rn(x, y));
  ALL_MODES(__dadd, u, v);
  ALL_MODES(__dsub, u, v);
  ALL_MODES(__dmul, u, v);
  ALL_MODES(__ddiv, u, v);
  ALL_MODES(__drcp, u);
  ALL_MODES(__dsqrt, u);
  ALL_MODES(__fma, u, v, w);
  ALL_MODES(__fma, u, v, -__dmul_rn(u, v));
  ALL_MODES(__float2int, x);
  ALL_MODES(__float2uint, x);
  ALL_MODES(__float2ll, x);
  ALL_MODES(__float2ull, x);
  ALL_MODES(__double2int, u);
  ALL_MODES(__double2uint, u);
  ALL_MODES(__double2ll, u);
  ALL_MODES(__double2ull, u);
  ALL_MODES(__double2float, u);
  ALL_MODES(__int2float, a);
  ALL_MODES(__uint2float, a);
  ALL_MODES(__ll2float, p);
  ALL_MODES(__ull2float, p);
  ALL_MODES(__ll2double, p);
  ALL_MODES(__ull2double, p);
  ROW(__frsqrt_rn(x));
  ROW(__saturatef(x));
  ROW(__hiloint2double(a, word(1)));
  ROW(__double2hiint(u));
  ROW(__double2loint(u));

  ROW(int(x));
  ROW(u32(x));
  ROW(i64(x));
  ROW(u64(x));
  ROW(short(x));
  ROW(u16(x));
  ROW((signed char)x);
  ROW((unsigned char)x);
  ROW(bool(x));
  ROW(int(u));
  ROW(u32(u));
  ROW(i64(u));
  ROW(u64(u));
  ROW(short(u));
  ROW(u16(u));
  ROW((signed char)u);
  ROW((unsigned char)u);
}
