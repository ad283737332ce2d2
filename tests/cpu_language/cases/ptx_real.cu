// Inline PTX's floating-point instructions and conversions.
#include "ptx.cuh"

__device__ void add_rows(Rows& rows) {
  float x = single(0), y = single(1), z = single(2);
  double u = real(0), v = real(1);
  u64 p = long_word(0);
  // Pairs of 16-bit numbers, none of which is NaN or infinite in either format.
  u32 a = word(0) & 0xbfffbfff, b = word(1) & 0xbfffbfff, c = word(2) & 0xbfffbfff;
  FLOAT_1("rcp.rn.f32");
  FLOAT_1("sqrt.rp.f32");
  FLOAT_1("abs.ftz.f32");
  FLOAT_1("cvt.rni.f32.f32");
  FLOAT_1("cvt.rmi.sat.f32.f32");
  FLOAT_2("add.rz.f32");
  FLOAT_2("sub.sat.f32");
  FLOAT_2("mul.rm.ftz.f32");
  FLOAT_2("div.rn.f32");
  FLOAT_2("min.f32");
  FLOAT_2("max.f32");
  FLOAT_2("max.NaN.f32");
  FLOAT_2("min.xorsign.abs.f32");
  FLOAT_2("copysign.f32");
  FLOAT_2("set.ltu.f32.f32");
  WORD_2("add.f16x2");
  WORD_2("mul.ftz.f16x2");
  WORD_2("sub.sat.f16x2");
  WORD_2("max.f16x2");
  WORD_2("min.bf16x2");
  WORD_2("mul.bf16x2");
  WORD_2("set.lt.u32.f16x2");
  WORD_3("fma.rn.f16x2");
  WORD_3("fma.rn.relu.bf16x2");
  TO_FLOAT("fma.rp.f32 %0, %1, %2, %3;", "f"(x), "f"(y), "f"(z));
  TO_FLOAT("fma.rn.f32 %0, %1, 0f40490fdb, -1.5;", "f"(x));
  TO_DOUBLE("mul.rz.f64 %0, %1, %2;", "d"(u), "d"(v));
  TO_WORD("{ .reg .pred p; testp.normal.f32 p, %1; selp.u32 %0, 1, 0, p; }", "f"(x));
  TO_WORD("cvt.rni.s32.f32 %0, %1;", "f"(x));
  TO_WORD("cvt.rzi.sat.u8.f32 %0, %1;", "f"(x));
  TO_WORD("cvt.rpi.s8.f32 %0, %1;", "f"(x));
  TO_SHORT("cvt.rmi.s16.f64 %0, %1;", "d"(u));
  TO_FLOAT("cvt.rz.f32.f64 %0, %1;", "d"(u));
  TO_FLOAT("cvt.rp.f32.u64 %0, %1;", "l"(p));
  TO_DOUBLE("cvt.f64.f32 %0, %1;", "f"(x));
  TO_FLOAT("cvt.f32.f16 %0, %1;", "h"(u16(word(0))));
  TO_SHORT("cvt.rm.f16.s32 %0, %1;", "r"(a));
  TO_SHORT("cvt.rn.satfinite.f16.f32 %0, %1;", "f"(x));
  TO_WORD("cvt.rz.relu.f16x2.f32 %0, %1, %2;", "f"(x), "f"(y));
  TO_WORD("cvt.rn.bf16x2.f32 %0, %1, %2;", "f"(x), "f"(y));
  TO_WORD("cvt.rna.tf32.f32 %0, %1;", "f"(x == x ? x : 0));
  TO_SHORT("cvt.rn.satfinite.e4m3x2.f32 %0, %1, %2;", "f"(x), "f"(y));
  TO_WORD("cvt.rn.f16x2.e5m2x2 %0, %1;", "h"(u16(a & 0xbfbf)));

  float t = thread_number() % 16 * 0.25f + 0.125f;
  asm("{ .reg .f32 e; ex2.approx.ftz.f32 e, %0; rsqrt.approx.f32 e, e; sin.approx.f32 e, e;"
      "lg2.approx.f32 e, e; div.approx.f32 %0, e, %0; }"
      : "+f"(t));
  NEAR(1e-4, t);
}
