#include <math.h>

enum { block = 256 };

void reduce(int n, const float* restrict x, float* restrict sums) {
  for (int first = 0; first < n; first += block) {
    float sum = 0;
    for (int i = 0; i < block; i++) {
      sum += x[first + i];
    }
    sums[first / block] = sum;
  }
}

void scan(int n, const int* restrict in, int* restrict out) {
  for (int first = 0; first < n; first += block) {
    int sum = 0;
    for (int i = first; i < first + block; i++) {
      sum += in[i];
      out[i] = sum;
    }
  }
}

void histogram(int n, const unsigned char* restrict bytes, unsigned* restrict bins) {
  for (int i = 0; i < n; i++) {
    bins[bytes[i]]++;
  }
}

void dot_product(int n, const float* restrict x, const float* restrict y, float* restrict total) {
  float sum = 0;
  for (int i = 0; i < n; i++) {
    sum += x[i] * y[i];
  }
  *total += sum;
}

void layernorm(int rows, int w, const float* restrict x, const float* restrict gain,
               const float* restrict bias, float* restrict y) {
  for (int row = 0; row < rows; row++, x += w, y += w) {
    float sum = 0;
    for (int i = 0; i < w; i++) {
      sum += x[i];
    }
    float mean = sum / w, squares = 0;
    for (int i = 0; i < w; i++) {
      squares += (x[i] - mean) * (x[i] - mean);
    }
    float scale = 1.f / sqrtf(squares / w + 1e-5f);
    for (int i = 0; i < w; i++) {
      y[i] = (x[i] - mean) * scale * gain[i] + bias[i];
    }
  }
}

void softmax(int rows, int w, const float* restrict x, float* restrict y) {
  for (int row = 0; row < rows; row++, x += w, y += w) {
    float most = -1e30f, sum = 0;
    for (int i = 0; i < w; i++) {
      most = fmaxf(most, x[i]);
    }
    for (int i = 0; i < w; i++) {
      y[i] = expf(x[i] - most);
      sum += y[i];
    }
    for (int i = 0; i < w; i++) {
      y[i] /= sum;
    }
  }
}
