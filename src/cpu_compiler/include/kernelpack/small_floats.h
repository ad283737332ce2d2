// What the built-in library provides for the 16-bit and 8-bit formats, on their bits.
#pragma once

__KP_BEGIN_DEVICE
extern "C" {

float __kp_half_to_float(unsigned short code);
float __kp_bfloat_to_float(unsigned short code);
float __kp_fp8_to_float(unsigned char code, bool e5m2);
unsigned short __kp_float_to_half(float, cudaRoundMode);
unsigned short __kp_float_to_bfloat(float, cudaRoundMode);
unsigned char __kp_float_to_fp8(float, bool e5m2, bool saturate);

// These round to odd, so that rounding the float again gives the correctly rounded result.
float __kp_double_to_odd(double);
float __kp_signed_to_odd(long long);
float __kp_unsigned_to_odd(unsigned long long);
float __kp_half_fma(float, float, float);
float __kp_bfloat_fma(float, float, float);

unsigned short __kp_half_atomic_add(unsigned short* address, unsigned short code);
unsigned short __kp_bfloat_atomic_add(unsigned short* address, unsigned short code);
}
__KP_END_DEVICE
