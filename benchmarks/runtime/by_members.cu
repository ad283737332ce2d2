struct Scaling {
  float factor;
  float* values;
};

extern "C" __global__ void scale(Scaling scaling) {
  scaling.values[threadIdx.x] *= scaling.factor;
}
