#include <ATen/core/Tensor.h>
#include <torch/library.h>

#include "cubic.h"

void cubic_on_gpu(float* x, int count);

static void cubic_in_place(at::Tensor x) {
  float* values = x.data_ptr<float>();
  if (x.is_cuda()) {
    return cubic_on_gpu(values, static_cast<int>(x.numel()));
  }
  for (int64_t i = 0; i < x.numel(); ++i) {
    values[i] = CUBIC(values[i]);
  }
}

TORCH_LIBRARY(cubics, library) {
  library.def("in_place", cubic_in_place);
}
