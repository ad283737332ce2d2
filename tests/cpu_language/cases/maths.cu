// The maths functions that have one right answer, and the special values of the others.
#include "rows.cuh"

/// NaN, or the sign and whether it is zero, infinite or neither. Only edge inputs count.
template <class Real>
__device__ int kind(Real x) {
  int sign = signbit(x) ? -1 : 1;
  return !has_edge_inputs() || isnan(x) ? 0 : sign * (x == 0 ? 1 : isinf(x) ? 3 : 2);
}

#define EXACT_1(name) \
  ROW(name(x));       \
  ROW(name(u))
#define EXACT_2(name) \
  ROW(name(x, y));    \
  ROW(name(u, v))
#define SPECIAL_1(name) \
  ROW(kind(name(x)));   \
  ROW(kind(name(u)))
#define SPECIAL_2(name)  \
  ROW(kind(name(x, y))); \
  ROW(kind(name(u, v)))

__device__ void add_rows(Rows& rows) {
  float x = single(0), y = single(1), z = single(2);
  double u = real(0), v = real(1), w = real(2);
  int n = int(word(1) % 4401) - 2200, exponent;
  float whole;
  double wide_whole;
  EXACT_1(ceil);
  EXACT_1(floor);
  EXACT_1(trunc);
  EXACT_1(rint);
  EXACT_1(nearbyint);
  EXACT_1(round);
  EXACT_1(lrint);
  EXACT_1(llround);
  EXACT_1(sqrt);
  EXACT_1(fabs);
  EXACT_1(logb);
  EXACT_1(ilogb);
  EXACT_2(fmod);
  EXACT_2(remainder);
  EXACT_2(nextafter);
  EXACT_2(fdim);
  ROW(fminf(x, y) + 0);
  ROW(fmax(u, v) + 0);
  ROW(ldexpf(x, n / 8));
  ROW(ldexp(u, n));
  ROW(scalbln(u, long(long_word(1))));
  ROW(frexpf(x, &exponent));
  ROW(exponent);
  ROW(frexp(u, &exponent));
  ROW(exponent);
  ROW(modff(x, &whole));
  ROW(whole);
  ROW(modf(u, &wide_whole));
  ROW(wide_whole);
  ROW(remquo(u, v, &exponent));
  ROW(u - u == 0 && v != 0 && v == v ? exponent % 8 : 0);
  ROW(isnan(x) + 2 * isinf(x) + 4 * isfinite(u) + 8 * signbit(u));
  ROW(powf(int(word(0) % 21) - 10, word(1) % 7));
  ROW(pow(double(word(0) % 21), 3));
  ROW(log10(exp10(double(word(0) % 16))));
  ROW(log10f(exp10f(word(0) % 8)));
  ROW(cbrt(pow(double(word(0) % 999), 3)));

  SPECIAL_1(acos);
  SPECIAL_1(acosh);
  SPECIAL_1(asin);
  SPECIAL_1(asinh);
  SPECIAL_1(atan);
  SPECIAL_1(atanh);
  SPECIAL_1(cbrt);
  SPECIAL_1(cos);
  SPECIAL_1(cosh);
  SPECIAL_1(cospi);
  SPECIAL_1(cyl_bessel_i0);
  SPECIAL_1(cyl_bessel_i1);
  SPECIAL_1(erf);
  SPECIAL_1(erfc);
  SPECIAL_1(erfcinv);
  SPECIAL_1(erfcx);
  SPECIAL_1(erfinv);
  SPECIAL_1(exp);
  SPECIAL_1(exp10);
  SPECIAL_1(exp2);
  SPECIAL_1(expm1);
  SPECIAL_1(lgamma);
  SPECIAL_1(log);
  SPECIAL_1(log10);
  SPECIAL_1(log1p);
  SPECIAL_1(log2);
  SPECIAL_1(normcdf);
  SPECIAL_1(normcdfinv);
  SPECIAL_1(rcbrt);
  SPECIAL_1(rsqrt);
  SPECIAL_1(sin);
  SPECIAL_1(sinh);
  SPECIAL_1(sinpi);
  SPECIAL_1(tan);
  SPECIAL_1(tanh);
  SPECIAL_1(tgamma);
  SPECIAL_2(atan2);
  SPECIAL_2(pow);
  ROW(kind(hypot(x, y)));
  ROW(kind(rhypot(u / 0x1p60, v / 0x1p60)));
  ROW(kind(norm3df(x, y, z)));
  ROW(kind(rnorm3d(u, v, w)));
  ROW(kind(__fdividef(x, y)));
  ROW(kind(__expf(x)));
  ROW(kind(__logf(x)));
  double ramp = thread_number() % 16 + 0.75;
  NEAR(1e-6, j0(ramp) + j1(ramp) + jn(3, ramp) + y0(ramp) + y1f(ramp) + ynf(2, ramp));
  NEAR(1e-14, cyl_bessel_i0(ramp * 3));
  NEAR(1e-14, cyl_bessel_i1(-ramp * 3));
  NEAR(1e-14, erfcx(ramp * ramp * ramp) * 1e9);
  NEAR(1e-14, normcdfinv(exp(-ramp * 30)));
  NEAR(1e-5, __sinf(ramp) + __cosf(ramp) + __tanf(ramp / 20) + __log10f(ramp) + __exp10f(-ramp));
}
