// Tensor cores. A source may mention them, but a kernel that can reach them is refused.
#pragma once

#include <cuda_bf16.h>

namespace nvcuda::wmma {

struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };

namespace precision {
using tf32 = float;
}

template <class Use, int Rows, int Columns, int Depth, class Element, class Layout = void>
struct fragment {
  using element_type = Element;
  static constexpr int num_elements = Rows * Columns / warpSize;
  static constexpr int num_storage_elements = num_elements;
  Element x[num_elements];
};

#define __KP_TENSOR_CORES(name)                    \
  template <class... Arguments>                    \
  __device__ void name(Arguments&&...) {           \
    __kp_refuse("tensor cores (wmma::" #name ")"); \
  }

__KP_TENSOR_CORES(fill_fragment)
__KP_TENSOR_CORES(load_matrix_sync)
__KP_TENSOR_CORES(store_matrix_sync)
__KP_TENSOR_CORES(mma_sync)

__device__ inline float __float_to_tf32(float x) {
  asm("cvt.rna.tf32.f32 %0, %0;" : "+f"(x));
  return x;
}

}  // namespace nvcuda::wmma
