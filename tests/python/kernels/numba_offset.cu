#include "numba_offset.cuh"

// Numba's own ABI: the result goes through a pointer, and a status is returned.
extern "C" __device__ int add_offset(float* result, float x) {
  *result = x + offset;
  return 0;
}
