kernel void stencil(int w, int h, IN(float) in, OUT(float) out) {
  long x = get_global_id(0);
  long y = get_global_id(1);
  IN(float) row = in + y * w;
  float around = (x > 0 ? row[x - 1] : row[x]) + (x < w - 1 ? row[x + 1] : row[x]) +
                 in[max(y - 1, 0L) * w + x] + in[min(y + 1, h - 1L) * w + x];
  out[y * w + x] = 0.6f * row[x] + 0.1f * around;
}

kernel void transpose(int w, int h, IN(float) in, OUT(float) out) {
  local float tile[32][33];
  size_t tx = get_local_id(0);
  size_t ty = get_local_id(1);
#pragma unroll
  for (int j = 0; j < 32; j += 8) {
    tile[ty + j][tx] = in[(get_group_id(1) * 32 + ty + j) * w + get_group_id(0) * 32 + tx];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (int j = 0; j < 32; j += 8) {
    out[(get_group_id(0) * 32 + ty + j) * h + get_group_id(1) * 32 + tx] = tile[tx][ty + j];
  }
}

// The barrier makes a whole work-group take each step along z together.
kernel void stencil_3d(int n, IN(float) in, OUT(float) out) {
  long x = get_global_id(0), y = get_global_id(1), plane = n * n;
  for (long z = 1; z < n - 1; z++) {
    long i = z * plane + y * n + x;
    float around = in[i - 1] + in[i + 1] + in[i - n] + in[i + n] + in[i - plane] + in[i + plane];
    if (x >= 1 && x < n - 1 && y >= 1 && y < n - 1) {
      out[i] = 0.4f * in[i] + 0.1f * around;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }
}

kernel void convolve_rows(int w, int h, IN(float) taps, IN(float) in, OUT(float) out) {
  local float tile[8][160];
  long tx = get_local_id(0), ty = get_local_id(1);
  long left = get_group_id(0) * 128, y = get_global_id(1);
#pragma unroll
  for (long i = 0; i < 160; i += 32) {
    long x = left + i + tx - 8;
    tile[ty][i + tx] = x >= 0 && x < w ? in[y * w + x] : 0.f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (long i = 0; i < 128; i += 32) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 17; k++) {
      sum += taps[k] * tile[ty][i + tx + k];
    }
    out[y * w + left + i + tx] = sum;
  }
}

// The columns are the tile's last index, so that nothing is gathered.
kernel void convolve_columns(int w, int h, IN(float) taps, IN(float) in, OUT(float) out) {
  local float tile[64 + 16][32];
  long tx = get_local_id(0), ty = get_local_id(1);
  long x = get_global_id(0), top = get_group_id(1) * 64;
#pragma unroll
  for (long i = 0; i < 64 + 16; i += 8) {
    long y = top + i + ty - 8;
    tile[i + ty][tx] = y >= 0 && y < h ? in[y * w + x] : 0.f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#pragma unroll
  for (long i = 0; i < 64; i += 8) {
    float sum = 0;
#pragma unroll
    for (int k = 0; k < 17; k++) {
      sum += taps[k] * tile[i + ty + k][tx];
    }
    out[(top + i + ty) * w + x] = sum;
  }
}
