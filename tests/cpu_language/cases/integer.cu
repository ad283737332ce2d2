// Integer and bit intrinsics, and what plain operators do at their edges.
#include "rows.cuh"

__device__ void add_rows(Rows& rows) {
  u32 a = word(0), b = word(1), c = word(2);
  u64 p = long_word(0), q = long_word(1);
  int i = a, j = b;
  ROW(__popc(a));
  ROW(__clz(a));
  ROW(__ffs(a));
  ROW(__brev(a));
  ROW(__nv_bswap32(a));
  ROW(abs(i));
  ROW(__popcll(p));
  ROW(__clzll(p));
  ROW(__ffsll(p));
  ROW(__brevll(p));
  ROW(__nv_bswap64(p));
  ROW(llabs(p));
  ROW(__mul24(i, j));
  ROW(__mulhi(i, j));
  ROW(__hadd(i, j));
  ROW(__rhadd(i, j));
  ROW(min(i, j));
  ROW(max(i, j));
  ROW(__umul24(a, b));
  ROW(__umulhi(a, b));
  ROW(__uhadd(a, b));
  ROW(__urhadd(a, b));
  ROW(umin(a, b));
  ROW(umax(a, b));
  ROW(min(i, b));
  ROW(max(a, j));
  ROW(min(i64(p), q));
  ROW(llmax(p, q));
  ROW(ullmin(p, q));
  ROW(__mul64hi(p, q));
  ROW(__umul64hi(p, q));
  ROW(__sad(a, b, c));
  ROW(__usad(a, b, c));
  ROW(__byte_perm(a, b, c));
  ROW(__funnelshift_l(a, b, c));
  ROW(__funnelshift_lc(a, b, c));
  ROW(__funnelshift_r(a, b, c));
  ROW(__funnelshift_rc(a, b, c));
  ROW(__dp4a(a, b, c));
  ROW(__dp2a_lo(a, b, c));
  ROW(__dp2a_hi(a, b, c));
  ROW(__dp4a(i, j, int(c)));
  ROW(__dp2a_lo(i, j, int(c)));
  ROW(__dp2a_hi(i, j, int(c)));
  ROW(__dp4a(make_char4(a, b, c, 1), make_char4(c, -2, b, a), i));
  ROW(__fns(a, b % 32, int(c % 21) - 10));

  ROW(a << b);
  ROW(a >> b);
  ROW(i >> b);
  ROW(p << b);
  ROW(p >> b);
  ROW(i64(p) >> b);
  ROW(a << b % 33 | a >> (32 - b % 33));
  ROW(a / b);
  ROW(i / j);
  // What other divisions by zero give depends on how NVIDIA's compiler arranges them.
  ROW(b == 0 ? 0 : a % b);
  ROW(j == 0 ? 0 : i % j);
  ROW(q == 0 ? 0 : p / q + p % q);
  ROW(q == 0 ? 0 : i64(p) / i64(q));
  ROW(q == 0 ? 0 : i64(p) % i64(q));
}
