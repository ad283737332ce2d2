// y = x / rms(x) * weight * silu(gate), for each row. The variants set THREADS and ROWS.

#ifndef THREADS
#define THREADS 256
#endif
#ifndef ROWS
#define ROWS 8
#endif

namespace {

/// Gives every thread the sum of the block's values.
__device__ float block_sum(float value) {
  __shared__ float warp_sums[THREADS / 32];
  for (int distance = 16; distance > 0; distance /= 2) {
    value += __shfl_xor_sync(0xffffffff, value, distance);
  }

  __syncthreads();  // An earlier call may still be reading.
  if (threadIdx.x % 32 == 0) {
    warp_sums[threadIdx.x / 32] = value;
  }
  __syncthreads();

  float sum = 0;
  for (float warp_sum : warp_sums) {
    sum += warp_sum;
  }
  return sum;
}

__device__ float sigmoid(float x) {
  return 1 / (1 + expf(-x));
}

}  // namespace

/// A block takes one row. `scale` keeps 1 / rms(x) for the backward kernel.
__global__ void __launch_bounds__(THREADS)
    forward(int rows, int columns, float epsilon, const float* x, const float* gate,
            const float* weight, float* y, float* scale) {
  const long start = long{blockIdx.x} * columns;

  float squares = 0;
  for (int column = threadIdx.x; column < columns; column += THREADS) {
    squares += x[start + column] * x[start + column];
  }
  const float row_scale = rsqrtf(block_sum(squares) / columns + epsilon);
  if (threadIdx.x == 0) {
    scale[blockIdx.x] = row_scale;
  }

  for (int column = threadIdx.x; column < columns; column += THREADS) {
    const long i = start + column;
    y[i] = x[i] * row_scale * weight[column] * gate[i] * sigmoid(gate[i]);
  }
}

/// A block takes ROWS rows, so that it adds to each weight's gradient only once.
__global__ void __launch_bounds__(THREADS)
    backward(int rows, int columns, const float* x, const float* gate, const float* weight,
             const float* scale, const float* grad_y, float* grad_x, float* grad_gate,
             float* grad_weight) {
  const int first_row = blockIdx.x * ROWS;
  const int row_count = min(ROWS, rows - first_row);

  // Each x changes its whole row through the scale. `pull` is that effect, for a unit of x.
  __shared__ float pull[ROWS];
  for (int r = 0; r < row_count; ++r) {
    float sum = 0;
    for (int column = threadIdx.x; column < columns; column += THREADS) {
      const long i = long{first_row + r} * columns + column;
      sum += grad_y[i] * x[i] * weight[column] * gate[i] * sigmoid(gate[i]);
    }
    sum = block_sum(sum);
    if (threadIdx.x == 0) {
      const float row_scale = scale[first_row + r];
      pull[r] = sum * row_scale * row_scale * row_scale / columns;
    }
  }
  __syncthreads();

  for (int column = threadIdx.x; column < columns; column += THREADS) {
    float weight_sum = 0;
    for (int r = 0; r < row_count; ++r) {
      const long i = long{first_row + r} * columns + column;
      const float opening = sigmoid(gate[i]);
      const float silu = gate[i] * opening;
      const float scaled = grad_y[i] * scale[first_row + r];

      grad_x[i] = scaled * weight[column] * silu - x[i] * pull[r];
      grad_gate[i] = scaled * x[i] * weight[column] * (opening + silu * (1 - opening));
      weight_sum += scaled * x[i] * silu;
    }
    atomicAdd(&grad_weight[column], weight_sum);
  }
}
