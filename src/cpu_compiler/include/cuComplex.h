// Complex numbers as `float2` and `double2`.
#pragma once

typedef float2 cuFloatComplex, cuComplex;
typedef double2 cuDoubleComplex;

#define __KP_COMPLEX(Complex, Real, suffix)                                             \
  constexpr Complex make_##Complex(Real real, Real imaginary) {                         \
    return {real, imaginary};                                                           \
  }                                                                                     \
  constexpr Real cuCreal##suffix(Complex z) {                                           \
    return z.x;                                                                         \
  }                                                                                     \
  constexpr Real cuCimag##suffix(Complex z) {                                           \
    return z.y;                                                                         \
  }                                                                                     \
  constexpr Complex cuConj##suffix(Complex z) {                                         \
    return {z.x, -z.y};                                                                 \
  }                                                                                     \
  constexpr Complex cuCadd##suffix(Complex a, Complex b) {                              \
    return {a.x + b.x, a.y + b.y};                                                      \
  }                                                                                     \
  constexpr Complex cuCsub##suffix(Complex a, Complex b) {                              \
    return {a.x - b.x, a.y - b.y};                                                      \
  }                                                                                     \
  constexpr Complex cuCmul##suffix(Complex a, Complex b) {                              \
    return {a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x};                              \
  }                                                                                     \
  constexpr Complex cuCfma##suffix(Complex a, Complex b, Complex c) {                   \
    return {a.x * b.x + c.x - a.y * b.y, a.x * b.y + c.y + a.y * b.x};                  \
  }                                                                                     \
  __host__ __device__ inline Real cuCabs##suffix(Complex z) {                           \
    return hypot(z.x, z.y);                                                             \
  }                                                                                     \
  /* The divisor is scaled to near 1, so that its square cannot overflow. */            \
  __host__ __device__ inline Complex cuCdiv##suffix(Complex a, Complex b) {             \
    Real scale = 1 / (fabs(b.x) + fabs(b.y));                                           \
    Complex unit = {b.x * scale, b.y * scale};                                          \
    Complex product = cuCmul##suffix({a.x * scale, a.y * scale}, cuConj##suffix(unit)); \
    Real square = unit.x * unit.x + unit.y * unit.y;                                    \
    return {product.x / square, product.y / square};                                    \
  }

__KP_COMPLEX(cuFloatComplex, float, f)
__KP_COMPLEX(cuDoubleComplex, double, )

constexpr cuComplex make_cuComplex(float real, float imaginary) {
  return {real, imaginary};
}

constexpr cuDoubleComplex cuComplexFloatToDouble(cuFloatComplex z) {
  return {z.x, z.y};
}

constexpr cuFloatComplex cuComplexDoubleToFloat(cuDoubleComplex z) {
  return {float(z.x), float(z.y)};
}
