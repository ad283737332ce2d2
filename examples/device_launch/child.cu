// Stands for a kernel that you have only as PTX.

struct Line {
  double slope;
  float offset;
};

extern "C" __global__ void apply(int count, Line line, float* values) {
  const int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) {
    values[i] = line.slope * i + line.offset;
  }
}
