// Each thread launches the precompiled kernel on one row, with a size that only the device knows.

#include "child.h"

struct Line {
  double slope;
  float offset;
};

extern "C" __global__ void fill_triangle(int side, float* rows) {
  const int row = threadIdx.x;
  const int count = row + 1;
  apply<<<(count + 31) / 32, 32>>>(count, Line{2.0, 100.f * row}, rows + row * side);
}
