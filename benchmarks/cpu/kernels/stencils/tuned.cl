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
