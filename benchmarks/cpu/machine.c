// Loops that do nothing but move bytes, or multiply and add.

#ifdef __AVX512F__
enum { vector_bytes = 64 };
#elif defined(__AVX__)
enum { vector_bytes = 32 };
#else
enum { vector_bytes = 16 };
#endif

typedef float Vector __attribute__((vector_size(vector_bytes)));

// Enough independent sums to keep every unit busy, and few enough for 16 registers.
enum { chains = 12 };

int operations_in_a_round(void) {
  return 2 * chains * vector_bytes / sizeof(float);
}

void multiply_add(int rounds, float factor, Vector* values) {
  Vector sums[chains];
  for (int chain = 0; chain < chains; chain++) {
    sums[chain] = values[chain];
  }
  for (int round = 0; round < rounds; round++) {
#pragma GCC unroll 12
    for (int chain = 0; chain < chains; chain++) {
      sums[chain] = sums[chain] * factor + factor;
    }
  }
  for (int chain = 0; chain < chains; chain++) {
    values[chain] = sums[chain];
  }
}

unsigned read_both(int n, const unsigned* restrict x, const unsigned* restrict y) {
  unsigned sum = 0;
  for (int i = 0; i < n; i++) {
    sum += x[i] ^ y[i];
  }
  return sum;
}

void update_one(int n, const unsigned* restrict x, unsigned* restrict y) {
  for (int i = 0; i < n; i++) {
    y[i] += x[i];
  }
}

// The addition keeps the compiler from calling memcpy, which may write past the caches.
void copy_one(int n, const unsigned* restrict x, unsigned* restrict y) {
  for (int i = 0; i < n; i++) {
    y[i] = x[i] + 1;
  }
}
