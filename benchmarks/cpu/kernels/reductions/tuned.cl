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
