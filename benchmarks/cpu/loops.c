// What the kernels compute, as the plain OpenMP loops that one would write for a CPU.
#include <math.h>

enum { block = 256 };

void saxpy(int n, float a, const float* restrict x, float* restrict y) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    y[i] = a * x[i] + y[i];
  }
}

void matmul(int n, const float* restrict a, const float* restrict b, float* restrict c) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      c[i * n + j] = 0;
    }
    for (int k = 0; k < n; k++) {
      for (int j = 0; j < n; j++) {
        c[i * n + j] += a[i * n + k] * b[k * n + j];
      }
    }
  }
}

void reduce(int n, const float* restrict x, float* restrict sums) {
#pragma omp parallel for
  for (int first = 0; first < n; first += block) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int i = 0; i < block; i++) {
      sum += x[first + i];
    }
    sums[first / block] = sum;
  }
}

void nbody(int n, const float (*restrict bodies)[4], float (*restrict accelerations)[4]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float ax = 0, ay = 0, az = 0;
    for (int j = 0; j < n; j++) {
      float dx = bodies[j][0] - bodies[i][0];
      float dy = bodies[j][1] - bodies[i][1];
      float dz = bodies[j][2] - bodies[i][2];
      float r = 1.0f / sqrtf(dx * dx + dy * dy + dz * dz + 0.01f);
      float s = bodies[j][3] * r * r * r;
      ax += dx * s;
      ay += dy * s;
      az += dz * s;
    }
    accelerations[i][0] = ax;
    accelerations[i][1] = ay;
    accelerations[i][2] = az;
  }
}

void mandelbrot(int w, int h, int limit, int* restrict depths) {
#pragma omp parallel for schedule(dynamic)
  for (int py = 0; py < h; py++) {
    for (int px = 0; px < w; px++) {
      float cr = -2.f + 3.f * px / w, ci = -1.f + 2.f * py / h, x = 0, y = 0;
      int depth = 0;
      while (depth < limit && x * x + y * y < 4.f) {
        float next = x * x - y * y + cr;
        y = 2.f * x * y + ci;
        x = next;
        depth++;
      }
      depths[py * w + px] = depth;
    }
  }
}

void stencil(int w, int h, const float* restrict in, float* restrict out) {
#pragma omp parallel for
  for (int y = 0; y < h; y++) {
    const float* row = in + y * w;
    const float* above = y > 0 ? row - w : row;
    const float* below = y < h - 1 ? row + w : row;
    for (int x = 0; x < w; x++) {
      float around = row[x > 0 ? x - 1 : x] + row[x < w - 1 ? x + 1 : x] + above[x] + below[x];
      out[y * w + x] = 0.6f * row[x] + 0.1f * around;
    }
  }
}

void transpose(int w, int h, const float* restrict in, float* restrict out) {
#pragma omp parallel for
  for (int x = 0; x < w; x++) {
    for (int y = 0; y < h; y++) {
      out[x * h + y] = in[y * w + x];
    }
  }
}

void histogram(int n, const unsigned char* restrict bytes, unsigned* restrict bins) {
#pragma omp parallel for reduction(+ : bins[ : 256])
  for (int i = 0; i < n; i++) {
    bins[bytes[i]]++;
  }
}

void scan(int n, const int* restrict in, int* restrict out) {
#pragma omp parallel for
  for (int first = 0; first < n; first += block) {
    int sum = 0;
    for (int i = first; i < first + block; i++) {
      sum += in[i];
      out[i] = sum;
    }
  }
}

void sparse_rows(int n, const int* restrict starts, const int* restrict columns,
                 const float* restrict entries, const float* restrict x, float* restrict y) {
#pragma omp parallel for
  for (int row = 0; row < n; row++) {
    float sum = 0;
    for (int j = starts[row]; j < starts[row + 1]; j++) {
      sum += entries[j] * x[columns[j]];
    }
    y[row] = sum;
  }
}

static float normal_cdf(float d) {
  float k = 1.f / (1.f + 0.2316419f * fabsf(d));
  float series =
      k * (0.31938153f + k * (-0.35656378f + k * (1.7814779f + k * (-1.821256f + k * 1.3302744f))));
  float tail = 0.39894228f * expf(-0.5f * d * d) * series;
  return d > 0 ? 1.f - tail : tail;
}

void black_scholes(int n, const float* restrict spot, const float* restrict strike,
                   const float* restrict years, float* restrict call) {
  const float rate = 0.02f, volatility = 0.3f;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    float spread = volatility * sqrtf(years[i]);
    float drift = (rate + 0.5f * volatility * volatility) * years[i];
    float d = (logf(spot[i] / strike[i]) + drift) / spread;
    call[i] = spot[i] * normal_cdf(d) - strike[i] * expf(-rate * years[i]) * normal_cdf(d - spread);
  }
}
