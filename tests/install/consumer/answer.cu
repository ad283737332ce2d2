#include <base.h>

__global__ void answer(int* out) {
  *out = base + OFFSET;
}
