// The parts of the C library that the built-ins call. The prefix keeps these names apart from
// CUDA's functions of the same name, and is removed once the library has been linked in.
#pragma once

#define KP_LIBC(name) __asm__("libc." #name)

namespace kp::libc {

#define KP_LIBM(name, ...) double name(__VA_ARGS__) KP_LIBC(name) __attribute__((const))
KP_LIBM(sin, double);
KP_LIBM(cos, double);
KP_LIBM(tan, double);
KP_LIBM(fmod, double, double);
KP_LIBM(remainder, double, double);
KP_LIBM(j0, double);
KP_LIBM(j1, double);
KP_LIBM(jn, int, double);
KP_LIBM(y0, double);
KP_LIBM(y1, double);
KP_LIBM(yn, int, double);
#undef KP_LIBM

double remquo(double, double, int* quotient) KP_LIBC(remquo);

}  // namespace kp::libc
