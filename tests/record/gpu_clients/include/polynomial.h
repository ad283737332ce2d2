#pragma once

__device__ inline float polynomial(float x) {
  return (0.25f * x + 1.5f) * x - 3.0f;
}
