// <cuda_fp16.h>.
#include <cuda_fp16.h>

#include "rows.cuh"

using One = __half;
using Two = __half2;
#define NAME(before, after) before##half##after

#include "sixteen_bits.cuh"
