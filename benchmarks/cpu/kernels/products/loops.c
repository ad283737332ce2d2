#include <math.h>

void matmul(int n, const float* restrict a, const float* restrict b, float* restrict c) {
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

void nbody(int n, const float (*restrict bodies)[4], float (*restrict accelerations)[4]) {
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

void sgemm(int n, const float* restrict a, const float* restrict b, float* restrict c) {
  matmul(n, a, b, c);
}

void gemv(int rows, int w, const float* restrict a, const float* restrict x, float* restrict y) {
  for (int row = 0; row < rows; row++) {
    float sum = 0;
    for (int i = 0; i < w; i++) {
      sum += a[row * w + i] * x[i];
    }
    y[row] = sum;
  }
}

void kmeans(int n, int k, int axes, const float* restrict points, const float* restrict centres,
            int* restrict nearest) {
  float point[axes];
  for (int i = 0; i < n; i++) {
    for (int axis = 0; axis < axes; axis++) {
      point[axis] = points[axis * n + i];
    }
    float least = 1e30f;
    for (int centre = 0; centre < k; centre++) {
      float distance = 0;
      for (int axis = 0; axis < axes; axis++) {
        float d = point[axis] - centres[centre * axes + axis];
        distance += d * d;
      }
      if (distance < least) {
        least = distance;
        nearest[i] = centre;
      }
    }
  }
}
