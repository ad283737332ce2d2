// What the built-in library provides for <curand_kernel.h>. A skip is `count` times 2^`log_stride`.
#pragma once

__KP_BEGIN_DEVICE
extern "C" {

unsigned __kp_xorwow_next(unsigned* words);
void __kp_xorwow_skip(unsigned* words, unsigned long long count, int log_stride);

void __kp_mrg_seed(unsigned* first, unsigned* second, unsigned long long seed);
/// Between 1 and 2^32 - 209.
unsigned __kp_mrg_next(unsigned* first, unsigned* second);
void __kp_mrg_skip(unsigned* first, unsigned* second, unsigned long long count, int log_stride);

uint4 __kp_philox(uint4 counter, uint2 key);
}
__KP_END_DEVICE
