// Inline PTX's integer, carry, bit and video instructions.
#include "ptx.cuh"

// The carry flag lives on from one of these calls to the next.
__device__ inline u64 add_low(u64 a, u64 b) {
  asm volatile("add.cc.u64 %0, %0, %1;" : "+l"(a) : "l"(b));
  return a;
}

__device__ inline u64 add_high(u64 a, u64 b) {
  asm volatile("addc.u64 %0, %0, %1;" : "+l"(a) : "l"(b));
  return a;
}

__device__ inline u32 count_down(u32 n) {
  u32 sum = 0;
  asm("{\n"
      "  .reg .pred done;  // Comments are allowed.\n"
      "AGAIN:\n"
      "  setp.eq.u32 done, %1, 0;\n"
      "  @done bra END;\n"
      "  add.u32 %0, %0, %1;\n"
      "  sub.u32 %1, %1, 1;\n"
      "  bra AGAIN;\n"
      "END:\n"
      "}"
      : "+r"(sum), "+r"(n));
  return sum;
}

__device__ void add_rows(Rows& rows) {
  u32 a = word(0), b = word(1), c = word(2);
  u64 p = long_word(0), q = long_word(1);
  WORD_1("abs.s32");
  WORD_1("neg.s32");
  WORD_1("popc.b32");
  WORD_1("clz.b32");
  WORD_1("brev.b32");
  WORD_1("bfind.u32");
  WORD_1("bfind.s32");
  WORD_1("bfind.shiftamt.u32");
  WORD_1("not.b32");
  WORD_1("cnot.b32");
  WORD_1("cvt.s32.s8");
  WORD_1("cvt.u32.u16");
  WORD_1("cvt.sat.u8.s32");
  WORD_1("cvt.sat.s16.u32");
  WORD_1("cvt.sat.s8.s32");
  WORD_1("cvt.sat.u32.s32");
  WORD_2("add.sat.s32");
  WORD_2("sub.sat.s32");
  WORD_2("add.s16x2");
  WORD_2("min.relu.s32");
  WORD_2("max.u16x2");
  WORD_2("mul.lo.u32");
  WORD_2("mul.hi.s32");
  WORD_2("mul24.lo.s32");
  WORD_2("mul24.hi.u32");
  WORD_2("mul24.hi.s32");
  WORD_2("div.s32");
  WORD_2("rem.u32");
  WORD_2("shl.b32");
  WORD_2("shr.s32");
  WORD_2("shr.u32");
  WORD_2("bmsk.clamp.b32");
  WORD_2("bmsk.wrap.b32");
  WORD_2("szext.clamp.s32");
  WORD_2("szext.wrap.u32");
  WORD_2("szext.wrap.s32");
  WORD_2("set.lt.u32.s32");
  WORD_2("set.hs.u32.u32");
  WORD_2("cvt.pack.sat.s16.s32");
  WORD_3("mad.lo.s32");
  WORD_3("mad.hi.u32");
  WORD_3("mad.hi.sat.s32");
  WORD_3("mad24.hi.s32");
  WORD_3("sad.s32");
  WORD_3("sad.u32");
  WORD_3("bfe.u32");
  WORD_3("bfe.s32");
  WORD_3("prmt.b32");
  WORD_3("prmt.b32.f4e");
  WORD_3("prmt.b32.b4e");
  WORD_3("prmt.b32.rc8");
  WORD_3("prmt.b32.ecl");
  WORD_3("prmt.b32.ecr");
  WORD_3("prmt.b32.rc16");
  WORD_3("shf.l.wrap.b32");
  WORD_3("shf.r.clamp.b32");
  WORD_3("dp4a.u32.s32");
  WORD_3("dp2a.hi.s32.u32");
  WORD_3("slct.u32.s32");
  WORD_3("cvt.pack.sat.u8.s32.b32");
  WORD_3("cvt.pack.sat.s4.s32.b32");
  LONG_2("mul.hi.s64");
  LONG_2("mul.hi.u64");
  LONG_2("min.s64");
  LONG_2("sub.u64");
  WORDS("bfi.b32 %0, %1, %3, %2, 9;");
  WORDS("bfi.b32 %0, %1, %3, 4, %2;");
  WORDS("lop3.b32 %0, %1, %2, %3, 0xca;");
  WORDS("lop3.b32 %0, %1, %2, %3, (0xf0 & 0xcc) ^ 0xaa;");
  WORDS("{ .reg .b16 l, h; mov.b32 {l, h}, %1; mov.b32 %0, {h, l}; }");
  WORDS("{ .reg .pred p, q; setp.lt.s32 p|q, %1, %2; @!q mov.u32 %0, 1; @q mov.u32 %0, -7; }");
  WORDS("{ .reg .pred p; setp.ne.u32 p, %3, 0; set.gt.and.u32.u32 %0, %1, %2, !p; }");
  TO_LONG("mad.wide.s32 %0, %1, %2, %3;", "r"(a), "r"(b), "l"(p));
  TO_LONG("bfe.s64 %0, %1, %2, %3;", "l"(p), "r"(b % 256), "r"(c % 256));
  TO_LONG("shr.s64 %0, %1, %2;", "l"(p), "r"(b));
  TO_LONG("add.s64 %0, %1, %2;", "l"(p), "n"(-5));
  TO_WORD("bfind.s64 %0, %1;", "l"(p));
  TO_WORD("mul.wide.s16 %0, %1, %2;", "h"(u16(a)), "h"(u16(b)));
  ROW(count_down(a % 9));

  WORDS("{ .reg .u32 t; add.cc.u32 t, %1, %2; addc.cc.u32 t, %2, %3; addc.u32 %0, t, 0; }");
  WORDS("{ .reg .u32 t; sub.cc.u32 t, %1, %2; subc.cc.u32 t, %2, %3; subc.u32 %0, t, 0; }");
  WORDS("{ .reg .u32 t; sub.cc.u32 t, %1, %2; addc.u32 %0, 0, 0; }");
  WORDS("{ .reg .u32 t; add.cc.u32 t, %1, %2; subc.u32 %0, 0, 0; }");
  WORDS("{ .reg .u32 t; mad.lo.cc.u32 t, %1, %2, %3; madc.hi.u32 %0, %1, %2, t; }");
  u64 low = add_low(p, q);
  u64 high = add_high(q, c);
  ROW(low);
  ROW(high);

  WORD_3("vadd.s32.s32.s32.add");
  WORD_3("vsub.s32.u32.s32.sat.max");
  WORD_3("vabsdiff.u32.u32.u32.add");
  WORD_3("vmin.s32.s32.s32.min");
  WORD_3("vshr.u32.u32.u32.clamp.add");
  WORD_3("vshl.u32.u32.u32.wrap.add");
  WORD_3("vset.s32.u32.lt.add");
  WORD_3("vmad.s32.s32.s32");
  WORD_3("vadd4.s32.s32.s32.sat");
  WORD_3("vsub2.u32.u32.u32.sat");
  WORD_3("vavrg4.s32.s32.s32");
  WORD_3("vabsdiff4.u32.u32.u32.add");
  WORD_3("vmax2.s32.s32.s32");
  WORD_3("vset4.u32.u32.ge");
  WORDS("vadd.u32.u32.u32.sat %0.b1, %1.h1, %2.b2, %3;");
  WORDS("vmin4.s32.s32.u32 %0.b20, %1.b0167, %2.b4321, %3;");
  WORDS("vmad.u32.u32.u32.po %0, %1.b1, %2.h0, %3;");
}
