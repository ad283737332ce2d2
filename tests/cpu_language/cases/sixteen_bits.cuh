// The rows of a 16-bit format. The includer defines `One`, `Two` and NAME(before, after).
#pragma once

__device__ inline u64 bits_of(One x) {
  return __hisnan(x) ? 0xffff : NAME(__, _as_ushort)(x);
}

__device__ inline u64 bits_of(Two x) {
  return bits_of(x.y) << 16 | bits_of(x.x);
}

__device__ inline One number(u32 operand) {
  return has_edge_inputs() ? One(single(operand)) : NAME(__ushort_as_, )(noise(operand));
}

#define MODES(before, after, x)     \
  ROW(NAME(before, after##_rn)(x)); \
  ROW(NAME(before, after##_rz)(x)); \
  ROW(NAME(before, after##_ru)(x)); \
  ROW(NAME(before, after##_rd)(x))
#define COMPARISON(name) \
  ROW(__h##name(a, b) + 2 * __hb##name##2(p, q) + 4ull * __h##name##2_mask(p, q))

__device__ void add_rows(Rows& rows) {
  One a = number(0), b = number(1), c = number(2);
  Two p(a, b), q(b, c), r(c, a);
  MODES(__float2, , single(0));
  MODES(__int2, , word(0));
  MODES(__ull2, , long_word(0));
  MODES(__short2, , word(0));
  MODES(__, 2int, a);
  MODES(__, 2ushort, a);
  MODES(__, 2ll, a);
  ROW(NAME(__double2, )(real(0)));
  ROW(float(a));
  ROW(short(a));
  ROW((unsigned char)a);
  ROW(u32(a));
  ROW(u64(a));
  ROW(bool(a));
  ROW(One(i64(long_word(0))));
  ROW(__hadd(a, b));
  ROW(__hsub_rn(a, b));
  ROW(__hmul(a, b));
  ROW(__hdiv(a, b));
  ROW(__hadd_sat(a, b));
  ROW(__hmul_sat(a, b));
  ROW(__hmax(a, b));
  ROW(__hmin(a, b));
  ROW(__hmax_nan(a, b));
  ROW(__hmin_nan(a, b));
  ROW(__hfma(a, b, c));
  ROW(__hfma_sat(a, b, c));
  ROW(__hfma_relu(a, b, c));
  ROW(__hfma(a, b, -__hmul_rn(a, b)));
  ROW(__hneg(a));
  ROW(__habs(a));
  ROW(__hisinf(a));
  ROW(hceil(a));
  ROW(hfloor(a));
  ROW(hrint(a));
  ROW(htrunc(a));
  ROW(__hsub2(p, q));
  ROW(__h2div(p, q));
  ROW(__hfma2(p, q, r));
  ROW(__hcmadd(p, q, r));
  ROW(__hisnan2(p));
  ROW(__hltu2(p, q));
  ROW(__lowhigh2highlow(p));
  ROW(NAME(__highs2, 2)(p, q));
  ROW((a < b) + 2 * (a != b) + 4 * (p != q) + 8 * (p >= q));
  ROW(++r);
  ROW(__shfl_xor_sync(~0u, p, 5));
  COMPARISON(eq);
  COMPARISON(ne);
  COMPARISON(le);
  COMPARISON(gt);
  COMPARISON(equ);
  COMPARISON(neu);
  COMPARISON(ltu);
  COMPARISON(geu);

  One t = float(thread_number() % 16) * 0.25f + 0.125f;
  NEAR(0.008, float(hsin(t)));
  NEAR(0.008, float(hcos(t)));
  NEAR(0.008, float(hexp(t)));
  NEAR(0.008, float(hexp2(t)));
  NEAR(0.008, float(hexp10(t)));
  NEAR(0.008, float(hlog(t)));
  NEAR(0.008, float(hlog2(t)));
  NEAR(0.008, float(hlog10(t)));
  NEAR(0.008, float(hrcp(t)));
  NEAR(0.008, float(hrsqrt(t)));
  NEAR(0.008, float(hsqrt(t)));
  NEAR(0.008, float(htanh(t)));

  Two* cell = reinterpret_cast<Two*>(rows.scratch + thread_number());
  *cell = p;
  ROW(atomicAdd(cell, q));
  ROW(atomicAdd(&cell->y, a));
  ROW(*cell);
}
