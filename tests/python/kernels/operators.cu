// Kernels for the tests of PyTorch's and JAX's operators. They use double, for finite differences.

__device__ int thread_index() {
  return blockIdx.x * blockDim.x + threadIdx.x;
}

// An output that is overwritten.
__global__ void wave(int n, double a, const double* x, const double* w, double* y) {
  if (int i = thread_index(); i < n) {
    y[i] = a * sin(x[i]) * w[i];
  }
}

__global__ void wave_backward(int n, double a, const double* x, const double* w,
                              const double* grad_y, double* grad_x, double* grad_w) {
  if (int i = thread_index(); i < n) {
    grad_x[i] = grad_y[i] * a * cos(x[i]) * w[i];
    grad_w[i] = grad_y[i] * a * sin(x[i]);
  }
}

// The same for x alone, with other names, no const, and one block that loops.
__global__ void wave_dx(double* dinp, double* dout, double* inp, const double* w, double a,
                        int last) {
  for (int i = threadIdx.x; i <= last; i += blockDim.x) {
    dinp[i] += dout[i] * a * cos(inp[i]) * w[i];
    dout[i] = inp[i] = -1;
  }
}

// An array that is updated: its gradient goes in and comes out.
__global__ void decay(int n, double a, const double* x, double* y) {
  if (int i = thread_index(); i < n) {
    y[i] = a * y[i] + x[i] * x[i];
  }
}

__global__ void decay_backward(int n, double a, const double* x, double* grad_x, double* grad_y) {
  if (int i = thread_index(); i < n) {
    grad_x[i] = 2 * x[i] * grad_y[i];
    grad_y[i] *= a;
  }
}

// Several outputs, of which `slope` is only saved and `sign` has no gradient. `bias` may be null.
__global__ void split(int n, const double* x, const double* bias, double* square, double* growth,
                      double* slope, int* sign) {
  if (int i = thread_index(); i < n) {
    square[i] = x[i] * x[i] + (bias ? bias[i] : 0);
    growth[i] = exp(x[i]);
    slope[i] = 2 * x[i];
    sign[i] = x[i] < 0 ? -1 : 1;
  }
}

__global__ void split_backward(int n, const double* growth, const double* slope,
                               const double* grad_square, const double* grad_growth, double* grad_x,
                               double* grad_bias) {
  if (int i = thread_index(); i < n) {
    grad_x[i] = grad_square[i] * slope[i] + grad_growth[i] * growth[i];
    if (grad_bias) {
      grad_bias[i] = grad_square[i];
    }
  }
}

// z times w, in complex numbers. A gradient is that of the real part, and then the imaginary.
__global__ void rotate(int n, double2 w, const double2* z, double2* y) {
  if (int i = thread_index(); i < n) {
    y[i] = {z[i].x * w.x - z[i].y * w.y, z[i].x * w.y + z[i].y * w.x};
  }
}

__global__ void rotate_backward(int n, double2 w, const double2* grad_y, double2* grad_z) {
  if (int i = thread_index(); i < n) {
    const double2 g = grad_y[i];
    grad_z[i] = {g.x * w.x + g.y * w.y, g.y * w.x - g.x * w.y};
  }
}

struct Blend {
  const double* sources[2];
  double weights[2];
  double* out;
  int n;
};

__global__ void blend(Blend job) {
  if (int i = thread_index(); i < job.n) {
    job.out[i] = job.weights[0] * job.sources[0][i] + job.weights[1] * job.sources[1][i];
  }
}

__global__ void blend_backward(int job_n, double2 job_weights, const double* grad_job_out,
                               double* grad_job_sources_0, double* grad_job_sources_1) {
  if (int i = thread_index(); i < job_n) {
    grad_job_sources_0[i] = job_weights.x * grad_job_out[i];
    grad_job_sources_1[i] = job_weights.y * grad_job_out[i];
  }
}

// Every kind of number, under names that PyTorch or Python has taken.
__global__ void numbers(bool self, unsigned long long lambda, float3 grid, short in,
                        unsigned long long* out) {
  out[0] = self;
  out[1] = lambda >> 32;
  out[2] = grid.x + 10 * grid.y + 100 * grid.z;
  out[3] = -in;
}

// It only reads `x`, but does not say so.
__global__ void triple(double* x, double* y) {
  y[threadIdx.x] = 3 * x[threadIdx.x];
}

__global__ void reverse(const float* x, float* y) {
  extern __shared__ float row[];
  row[threadIdx.x] = x[threadIdx.x];
  __syncthreads();
  y[threadIdx.x] = row[blockDim.x - 1 - threadIdx.x];
}

__global__ void only_reads(const float* x) {}

union Word {
  int integer;
  float real;
};

__global__ void takes_union(Word word, int* out) {
  *out = word.integer;
}
