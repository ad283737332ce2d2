#pragma once

// The number types of the array kernels, and conversions between them.

#ifdef __KERNELPACK_CPU__
#include <cuda_fp16.h>
#endif

namespace kp::arrays {

#ifdef __KERNELPACK_CPU__
inline constexpr bool on_cpu = true;
#define KP_RARE __attribute__((cold))
#else
inline constexpr bool on_cpu = false;
#define KP_RARE __noinline__
#endif

/// Kernels are found by these names: `binary_float32`.
using int8 = signed char;
using int16 = short;
using int32 = int;
using int64 = long long;
using uint8 = unsigned char;
using uint16 = unsigned short;
using uint32 = unsigned;
using uint64 = unsigned long long;
using float32 = float;
using float64 = double;

/// Only stored: arithmetic is done in `float`, as in NumPy.
struct float16 {
  uint16 bits;
};

template <class Real>
struct alignas(2 * sizeof(Real)) Complex {
  Real re;
  Real im;

  Complex() = default;
  __device__ Complex(Real real, Real imaginary = 0) : re(real), im(imaginary) {}

  friend __device__ Complex operator-(Complex a) { return {-a.re, -a.im}; }
  friend __device__ Complex operator+(Complex a, Complex b) { return {a.re + b.re, a.im + b.im}; }
  friend __device__ Complex operator-(Complex a, Complex b) { return {a.re - b.re, a.im - b.im}; }

  friend __device__ Complex operator*(Complex a, Complex b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }

  /// Smith's method, which overflows only where the quotient does.
  friend __device__ Complex operator/(Complex a, Complex b) {
    if (b.re == 0 && b.im == 0) {
      return {a.re / fabs(b.re), a.im / fabs(b.re)};
    }
    if (!(fabs(b.re) >= fabs(b.im))) {
      a = {a.im, -a.re};
      b = {b.im, -b.re};
    }
    const Real ratio = b.im / b.re;
    const Real scale = 1 / (b.re + b.im * ratio);
    return {(a.re + a.im * ratio) * scale, (a.im - a.re * ratio) * scale};
  }

  friend __device__ bool operator==(Complex a, Complex b) { return a.re == b.re && a.im == b.im; }
  friend __device__ bool operator!=(Complex a, Complex b) { return !(a == b); }

  // NumPy's order: by real part, then by imaginary part, and false with any NaN.
  friend __device__ bool operator<(Complex a, Complex b) {
    return (a.re < b.re && a.im == a.im && b.im == b.im) || (a.re == b.re && a.im < b.im);
  }
  friend __device__ bool operator<=(Complex a, Complex b) { return a < b || a == b; }
};

using complex64 = Complex<float>;
using complex128 = Complex<double>;

template <class Real>
__device__ Real real(Complex<Real> z) {
  return z.re;
}

template <class Real>
__device__ Real imag(Complex<Real> z) {
  return z.im;
}

template <class Real>
__device__ Complex<Real> conj(Complex<Real> z) {
  return {z.re, -z.im};
}

template <class A, class B>
inline constexpr bool is_same = false;
template <class A>
inline constexpr bool is_same<A, A> = true;

template <class T>
inline constexpr bool is_complex = is_same<T, complex64> || is_same<T, complex128>;
template <class T>
inline constexpr bool is_real = is_same<T, float> || is_same<T, double>;
template <class T>
inline constexpr bool is_integer = !is_real<T> && !is_complex<T> && !is_same<T, float16>;

template <class To, class From>
__device__ To bit_cast(const From& from) {
  static_assert(sizeof(To) <= sizeof(From), "The source must cover the result.");
  To to;
  memcpy(&to, &from, sizeof(To));
  return to;
}

// NVIDIA's header would add a fifth of a second to every compile, for three instructions.
#ifdef __KERNELPACK_CPU__
inline __device__ float from_half(float16 x) {
  return __half2float(__ushort_as_half(x.bits));
}
inline __device__ float16 to_half(float x) {
  return {__half_as_ushort(__float2half(x))};
}
inline __device__ float16 to_half(double x) {
  return {__half_as_ushort(__double2half(x))};
}
#else
inline __device__ float from_half(float16 x) {
  float result;
  asm("cvt.f32.f16 %0, %1;" : "=f"(result) : "h"(x.bits));
  return result;
}
inline __device__ float16 to_half(float x) {
  float16 result;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(result.bits) : "f"(x));
  return result;
}
inline __device__ float16 to_half(double x) {
  float16 result;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(result.bits) : "d"(x));
  return result;
}
#endif

/// NumPy's `astype` for one value.
template <class To, class From>
__device__ To cast(From x) {
  if constexpr (is_same<To, From>) {
    return x;
  } else if constexpr (is_same<From, float16>) {
    return cast<To>(from_half(x));
  } else if constexpr (is_same<To, bool>) {
    return x != From(0);
  } else if constexpr (is_complex<From> && is_complex<To>) {
    return To(x.re, x.im);
  } else if constexpr (is_complex<From>) {
    return cast<To>(x.re);
  } else if constexpr (is_same<To, float16>) {
    return to_half(x);
  } else {
    return To(x);
  }
}

template <class T>
__device__ bool is_nan(T x) {
  return x != x;
}

/// Unlike `fmin` and `fmax`, these keep a NaN.
template <class T>
__device__ T minimum(T a, T b) {
  return a <= b || is_nan(a) ? a : b;
}

template <class T>
__device__ T maximum(T a, T b) {
  return b <= a || is_nan(a) ? a : b;
}

inline __device__ double infinity() {
  return __longlong_as_double(0x7ffll << 52);
}

}  // namespace kp::arrays
