// The intrinsics on bytes and halves of a word, and those for dynamic programming.
#include "rows.cuh"

#define BOTH_WIDTHS(name, ...) \
  ROW(name##2(__VA_ARGS__));   \
  ROW(name##4(__VA_ARGS__))
#define THREE_WAY(name)          \
  ROW(name##_s32(a, b, c));      \
  ROW(name##_u32(a, b, c));      \
  ROW(name##_s16x2(a, b, c));    \
  ROW(name##_u16x2(a, b, c));    \
  ROW(name##_s32_relu(a, b, c)); \
  ROW(name##_s16x2_relu(a, b, c))

__device__ void add_rows(Rows& rows) {
  u32 a = word(0), b = word(1), c = word(2);
  bool high, low;
  BOTH_WIDTHS(__vabs, a);
  BOTH_WIDTHS(__vabsss, a);
  BOTH_WIDTHS(__vneg, a);
  BOTH_WIDTHS(__vnegss, a);
  BOTH_WIDTHS(__vabsdiffs, a, b);
  BOTH_WIDTHS(__vabsdiffu, a, b);
  BOTH_WIDTHS(__vadd, a, b);
  BOTH_WIDTHS(__vaddss, a, b);
  BOTH_WIDTHS(__vaddus, a, b);
  BOTH_WIDTHS(__vavgs, a, b);
  BOTH_WIDTHS(__vavgu, a, b);
  BOTH_WIDTHS(__vcmpeq, a, b);
  BOTH_WIDTHS(__vcmpges, a, b);
  BOTH_WIDTHS(__vcmpgeu, a, b);
  BOTH_WIDTHS(__vcmpgts, a, b);
  BOTH_WIDTHS(__vcmpgtu, a, b);
  BOTH_WIDTHS(__vcmples, a, b);
  BOTH_WIDTHS(__vcmpleu, a, b);
  BOTH_WIDTHS(__vcmplts, a, b);
  BOTH_WIDTHS(__vcmpltu, a, b);
  BOTH_WIDTHS(__vcmpne, a, b);
  BOTH_WIDTHS(__vhaddu, a, b);
  BOTH_WIDTHS(__vmaxs, a, b);
  BOTH_WIDTHS(__vmaxu, a, b);
  BOTH_WIDTHS(__vmins, a, b);
  BOTH_WIDTHS(__vminu, a, b);
  BOTH_WIDTHS(__vsads, a, b);
  BOTH_WIDTHS(__vsadu, a, b);
  BOTH_WIDTHS(__vseteq, a, b);
  BOTH_WIDTHS(__vsetges, a, b);
  BOTH_WIDTHS(__vsetgeu, a, b);
  BOTH_WIDTHS(__vsetgts, a, b);
  BOTH_WIDTHS(__vsetgtu, a, b);
  BOTH_WIDTHS(__vsetles, a, b);
  BOTH_WIDTHS(__vsetleu, a, b);
  BOTH_WIDTHS(__vsetlts, a, b);
  BOTH_WIDTHS(__vsetltu, a, b);
  BOTH_WIDTHS(__vsetne, a, b);
  BOTH_WIDTHS(__vsub, a, b);
  BOTH_WIDTHS(__vsubss, a, b);
  BOTH_WIDTHS(__vsubus, a, b);

  THREE_WAY(__vimax3);
  THREE_WAY(__vimin3);
  THREE_WAY(__viaddmax);
  THREE_WAY(__viaddmin);
  ROW(__vimax_s32_relu(a, b));
  ROW(__vimin_s32_relu(a, b));
  ROW(__vimax_s16x2_relu(a, b));
  ROW(__vimin_s16x2_relu(a, b));
  ROW(__vibmax_s32(a, b, &low));
  ROW(low);
  ROW(__vibmax_u32(a, b, &low));
  ROW(low);
  ROW(__vibmin_s32(a, b, &low));
  ROW(low);
  ROW(__vibmin_u32(a, b, &low));
  ROW(low);
  ROW(__vibmax_s16x2(a, b, &high, &low));
  ROW(2 * high + low);
  ROW(__vibmax_u16x2(a, b, &high, &low));
  ROW(2 * high + low);
  ROW(__vibmin_s16x2(a, b, &high, &low));
  ROW(2 * high + low);
  ROW(__vibmin_u16x2(a, b, &high, &low));
  ROW(2 * high + low);
}
