// The shape of the launches that stride. Without the suffix, a target with narrow masks would
// multiply these in 16 bits.
#define BLOCKS 128l
#define THREADS 256l

static inline uniform float tree_sum(uniform float s[]) {
  for (uniform int k = THREADS / 2; k > 0; k >>= 1) {
    foreach (t = 0 ... k) {
      s[t] += s[t + k];
    }
  }
  return s[0];
}

export void reduce(uniform int n, const uniform float x[], uniform float sums[]) {
  uniform float s[THREADS];
  for (uniform int block = 0; block < n / THREADS; block++) {
    foreach (t = 0 ... THREADS) {
      s[t] = x[block * THREADS + t];
    }
    sums[block] = tree_sum(s);
  }
}

export void scan(uniform int n, const uniform int input[], uniform int out[]) {
  uniform int s[THREADS], before[THREADS];
  for (uniform int first = 0; first < n; first += THREADS) {
    foreach (t = 0 ... THREADS) {
      s[t] = input[first + t];
    }
    for (uniform int k = 1; k < THREADS; k *= 2) {
      foreach (t = 0 ... THREADS) {
        int value = 0;
        if (t >= k) {
          value = s[t - k];
        }
        before[t] = value;
      }
      foreach (t = 0 ... THREADS) {
        s[t] += before[t];
      }
    }
    foreach (t = 0 ... THREADS) {
      out[first + t] = s[t];
    }
  }
}

export void histogram(uniform int n, const uniform unsigned int8 bytes[], uniform int bins[]) {
  uniform int counts[THREADS];
  for (uniform int block = 0; block < BLOCKS; block++) {
    foreach (t = 0 ... THREADS) {
      counts[t] = 0;
    }
    for (uniform int first = block * THREADS; first < n; first += BLOCKS * THREADS) {
      for (uniform int t = 0; t < THREADS; t++) {
        counts[bytes[first + t]]++;
      }
    }
    foreach (t = 0 ... THREADS) {
      bins[t] += counts[t];
    }
  }
}

// Every thread of the grid keeps its own sum, and all take each round together.
export void dot_product(uniform int n, const uniform float x[], const uniform float y[],
                        uniform float total[]) {
  uniform float sums[BLOCKS * THREADS];
  memset(sums, 0, sizeof(sums));
  for (uniform int first = 0; first < n; first += BLOCKS * THREADS) {
    foreach (thread = 0 ... min(BLOCKS * THREADS, n - first)) {
      sums[thread] += x[first + thread] * y[first + thread];
    }
  }
  for (uniform int block = 0; block < BLOCKS; block++) {
    total[0] += tree_sum(&sums[block * THREADS]);
  }
}

// A gang stands for each warp of the block in turn, and `reduce_add` for its shuffles.
export void layernorm(uniform int rows, uniform int w, const uniform float x[],
                      const uniform float gain[], const uniform float bias[], uniform float y[]) {
  for (uniform int row = 0; row < rows; row++) {
    uniform float total = 0;
    for (uniform int gang = 0; gang < THREADS; gang += programCount) {
      float sum = 0;
      for (uniform int i = gang; i < w; i += THREADS) {
        sum += x[row * w + i + programIndex];
      }
      total += reduce_add(sum);
    }
    uniform float mean = total / w;

    total = 0;
    for (uniform int gang = 0; gang < THREADS; gang += programCount) {
      float squares = 0;
      for (uniform int i = gang; i < w; i += THREADS) {
        float d = x[row * w + i + programIndex] - mean;
        squares += d * d;
      }
      total += reduce_add(squares);
    }
    uniform float scale = 1.f / sqrt(total / w + 1e-5f);

    foreach (i = 0 ... w) {
      y[row * w + i] = (x[row * w + i] - mean) * scale * gain[i] + bias[i];
    }
  }
}

export void softmax(uniform int rows, uniform int w, const uniform float x[], uniform float y[]) {
  for (uniform int row = 0; row < rows; row++) {
    float own_most = -1e30f;
    foreach (i = 0 ... w) {
      own_most = max(own_most, x[row * w + i]);
    }
    uniform float most = reduce_max(own_most);

    float sum = 0;
    foreach (i = 0 ... w) {
      float e = exp(x[row * w + i] - most);
      y[row * w + i] = e;
      sum += e;
    }
    uniform float scale = 1.f / reduce_add(sum);

    foreach (i = 0 ... w) {
      y[row * w + i] *= scale;
    }
  }
}
