// <cuda_fp8.h>.
#include <cuda_fp8.h>

#include "rows.cuh"

__device__ void add_rows(Rows& rows) {
  float x = single(0), y = single(1);
  double u = isnan(real(0)) ? 0 : real(0);  // The sign of a NaN is not specified.
  __nv_fp8_e4m3 e4m3;
  __nv_fp8_e5m2 e5m2;
  __nv_fp8_e8m0 e8m0;
  e4m3.__x = e5m2.__x = e8m0.__x = thread_number();
  ROW(__nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E4M3));
  ROW(__nv_cvt_float_to_fp8(x, __NV_NOSAT, __NV_E5M2));
  ROW(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E4M3));
  ROW(__nv_cvt_float_to_fp8(x, __NV_SATFINITE, __NV_E5M2));
  ROW(__nv_cvt_double2_to_fp8x2(make_double2(u, -u / 7), __NV_NOSAT, __NV_E4M3));
  ROW(__nv_cvt_halfraw_to_fp8(__float2half(x), __NV_SATFINITE, __NV_E5M2));
  ROW(__half2float(__nv_cvt_fp8_to_halfraw(e4m3.__x, __NV_E4M3)));
  ROW(__nv_fp8_e4m3(u).__x);
  ROW(__nv_fp8_e5m2(word(0)).__x);
  ROW(__nv_fp8_e4m3(__float2bfloat16(x)).__x);
  ROW(__nv_fp8x4_e5m2(make_float4(x, y, 1, -x)).__x);
  ROW(float2(__nv_fp8x2_e4m3(make_float2(x, y))).y);
  ROW(float(e4m3));
  ROW(double(e5m2));
  ROW(int(e5m2));
  ROW(i64(e4m3));
  ROW((unsigned char)e4m3);
  ROW(short(e5m2));
  ROW(bool(e4m3));
  ROW(float(e8m0));
  ROW(__nv_fp8_e8m0(x).__x);
  ROW(__nv_cvt_float_to_e8m0(x, __NV_NOSAT, cudaRoundPosInf));
  ROW(__nv_cvt_float_to_e8m0(x, __NV_SATFINITE, cudaRoundZero));
  ROW(__nv_cvt_double_to_e8m0(u, __NV_NOSAT, cudaRoundZero));
}
