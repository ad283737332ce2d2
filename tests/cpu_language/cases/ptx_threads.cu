// Inline PTX's special registers, and its warp and memory instructions.
#include "ptx.cuh"

__device__ void add_rows(Rows& rows) {
  u32 a = word(0), b = word(1), c = word(2);
  WORDS("mov.u32 %0, %%laneid;");
  WORDS("mov.u32 %0, %%lanemask_eq;");
  WORDS("mov.u32 %0, %%lanemask_lt;");
  WORDS("mov.u32 %0, %%lanemask_le;");
  WORDS("mov.u32 %0, %%lanemask_gt;");
  WORDS("mov.u32 %0, %%lanemask_ge;");
  WORDS("mov.u32 %0, %%tid.x;");
  WORDS("mov.u32 %0, %%ntid.y;");
  WORDS("mov.u32 %0, %%ctaid.x;");
  WORDS("mov.u32 %0, %%nctaid.x;");
  WORDS("mov.u32 %0, %%dynamic_smem_size;");
  WORDS("{ .reg .pred p; shfl.sync.up.b32 %0|p, %1, %2, %3, -1; @!p not.b32 %0, %0; }");
  WORDS("{ .reg .pred p; shfl.sync.down.b32 %0|p, %1, %2, %3, -1; @!p not.b32 %0, %0; }");
  WORDS("{ .reg .pred p; shfl.sync.bfly.b32 %0|p, %1, %2, %3, -1; @!p not.b32 %0, %0; }");
  WORDS("{ .reg .pred p; shfl.sync.idx.b32 %0|p, %1, %2, %3, -1; @!p not.b32 %0, %0; }");
  WORDS("{ .reg .pred p; setp.lt.u32 p, %1, %2; vote.sync.ballot.b32 %0, !p, 0xffffffff; }");
  WORDS(
      "{ .reg .pred p; setp.lt.u32 p, %2, 99; vote.sync.uni.pred p, p, -1; selp.u32 %0, 1, 2, p; "
      "}");
  WORDS("match.any.sync.b32 %0, %3, -1;");
  WORDS("{ .reg .pred p; match.all.sync.b32 %0|p, %2, -1; @p add.u32 %0, %0, 2; }");
  WORDS("redux.sync.min.s32 %0, %1, -1;");
  WORDS("redux.sync.xor.b32 %0, %1, -1;");
  WORDS("{ .reg .pred p; setp.lt.u32 p, %1, %2; bar.red.popc.u32 %0, 0, p; }");

  u64* cell = rows.scratch + 2 * thread_number();
  asm volatile("st.global.v4.u32 [%0], {%1, %2, %3, 7};" ::"l"(cell), "r"(a), "r"(b), "r"(c)
               : "memory");
  TO_WORD("ld.global.s8 %0, [%1 + 5];", "l"(cell));
  TO_WORD("ld.acquire.gpu.u32 %0, [%1 + -8];", "l"(cell + 2));
  TO_LONG("{ .reg .b32 l, h; ld.volatile.v2.b32 {l, h}, [%1]; mov.b64 %0, {h, l}; }", "l"(cell));
  TO_WORD("atom.global.cas.b32 %0, [%1], %2, 9;", "l"(cell), "r"(b));
  TO_WORD("atom.relaxed.gpu.dec.u32 %0, [%1], %2;", "l"(cell), "r"(c));
  TO_LONG("red.max.s32 [%1], 3; fence.sc.gpu; atom.exch.b64 %0, [%1], 0;", "l"(cell));

  __shared__ uint4 tile[128];
  u32 own = u32(__cvta_generic_to_shared(tile + threadIdx.x));
  u32 other = u32(__cvta_generic_to_shared(tile + 127 - threadIdx.x));
  asm volatile("cp.async.cg.shared.global [%0], [%1], 16, 12; cp.async.wait_all;" ::"r"(own),
               "l"(cell)
               : "memory");
  asm volatile("st.shared.u32 [%0 + 4], %1; bar.sync 0;" ::"r"(own), "r"(a) : "memory");
  TO_LONG("ld.shared.u64 %0, [%1];", "r"(other));
  TO_LONG("ld.shared.u64 %0, [%1 + 8];", "r"(other));
  TO_WORD("{ .reg .u64 s; cvta.to.shared.u64 s, %1; ld.shared.u32 %0, [s + 4]; }", "l"(tile + 3));

  // A register outlives the statement that declares it.
  asm volatile("{ .reg .u32 kept; mov.u32 kept, %0;" ::"r"(a));
  WORDS("add.u32 %0, kept, %2; }");
}
