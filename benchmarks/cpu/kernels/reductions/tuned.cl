kernel void reduce(int n, IN(float) x, OUT(float) sums) {
  local float s[256];
  size_t t = get_local_id(0);
  s[t] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (size_t k = 128; k > 0; k >>= 1) {
    if (t < k) {
      s[t] += s[t + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) {
    sums[get_group_id(0)] = s[0];
  }
}

kernel void scan(int n, IN(int) in, OUT(int) out) {
  local int s[256];
  size_t t = get_local_id(0);
  s[t] = in[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (size_t k = 1; k < 256; k *= 2) {
    int before = t >= k ? s[t - k] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    s[t] += before;
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  out[get_global_id(0)] = s[t];
}

// The trip count is the same for all work-items, so PoCL can make their loop the inner one.
kernel void histogram(int n, IN(uchar) bytes, OUT(uint) bins) {
  local uint counts[256];
  counts[get_local_id(0)] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (size_t first = 0; first < n; first += get_global_size(0)) {
    atomic_inc(&counts[bytes[first + get_global_id(0)]]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  atomic_add(&bins[get_local_id(0)], counts[get_local_id(0)]);
}

kernel void dot_product(int n, IN(float) x, IN(float) y, global float* total) {
  local float s[256];
  size_t t = get_local_id(0);
  s[t] = 0;
  for (size_t first = 0; first < n; first += get_global_size(0)) {
    s[t] += x[first + get_global_id(0)] * y[first + get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (size_t k = 128; k > 0; k >>= 1) {
    if (t < k) {
      s[t] += s[t + k];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (t == 0) {
    atomicAdd(total, s[0]);
  }
}

float block_sum(float value, local float* parts) {
  parts[get_sub_group_id()] = sub_group_reduce_add(value);
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0;
#pragma unroll
  for (int warp = 0; warp < 8; warp++) {
    sum += parts[warp];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return sum;
}

WARPS kernel void layernorm(int rows, int w, IN(float) x, IN(float) gain, IN(float) bias,
                            OUT(float) y) {
  local float parts[8];
  size_t t = get_local_id(0);
  for (size_t row = get_group_id(0); row < rows; row += get_num_groups(0)) {
    float sum = 0;
    for (size_t first = 0; first < w; first += 256) {
      sum += x[row * w + first + t];
    }
    float mean = block_sum(sum, parts) / w;

    float squares = 0;
    for (size_t first = 0; first < w; first += 256) {
      float d = x[row * w + first + t] - mean;
      squares += d * d;
    }
    float scale = rsqrt(block_sum(squares, parts) / w + 1e-5f);

    for (size_t first = 0; first < w; first += 256) {
      size_t i = first + t;
      y[row * w + i] = (x[row * w + i] - mean) * scale * gain[i] + bias[i];
    }
  }
}

WARPS kernel void softmax(int rows, int w, IN(float) x, OUT(float) y) {
  size_t start = (get_group_id(0) * 8 + get_sub_group_id()) * w + get_sub_group_local_id();
  float most = -1e30f;
  for (size_t i = 0; i < w; i += 32) {
    most = max(most, x[start + i]);
  }
  most = sub_group_reduce_max(most);

  float sum = 0;
  for (size_t i = 0; i < w; i += 32) {
    float e = exp(x[start + i] - most);
    y[start + i] = e;
    sum += e;
  }
  float scale = 1.f / sub_group_reduce_add(sum);

  for (size_t i = 0; i < w; i += 32) {
    y[start + i] *= scale;
  }
}
