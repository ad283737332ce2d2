"""Kernels give the right answers when their regions are jammed, packed, merged or cut short."""

from pathlib import Path

import numpy as np
import pytest
from instruction_sets import environments

TILES = Path(__file__).parent / "kernels/tiles.cu"
WALKS = Path(__file__).parent / "kernels/walks.cu"


def small_numbers(*shape, dtype=np.int32):
    return np.random.default_rng(shape).integers(1, 8, shape).astype(dtype)


def check(pack, kernel, grid, block, inputs, expected):
    for instruction_set, environment in environments(pack.device).items():
        out = np.zeros_like(expected)
        pack.launch(kernel, grid, block, *inputs, out, env=environment)
        np.testing.assert_array_equal(out, expected, instruction_set)


@pytest.mark.parametrize(
    ("kernel", "dtype", "grid", "block"),
    [
        ("floats_in_registers", np.float32, (3, 3), 16),
        ("doubles_in_registers", np.float64, (6, 6), 16),
        ("rows_together", np.float32, (3, 12), (32, 8)),
        ("rows_together", np.float32, (6, 24), (16, 4)),
        ("rows_together", np.float32, (6, 16), (16, 6)),
        ("rows_together", np.float32, (4, 12), (24, 8)),
    ],
)
def test_matrix_products(build, device, kernel, dtype, grid, block):
    a, b = small_numbers(2, 96, 96, dtype=dtype)
    check(build(TILES, device=device), kernel, grid, block, (96, a, b), a @ b)


@pytest.mark.parametrize("shift", [0, 1, 5, -4])
def test_an_index_may_run_on_into_the_next_row(build, device, shift):
    cells = small_numbers(34 * 9)
    starts = (np.arange(32) + 1) * 9 + shift
    sums = cells[starts[:, None] + np.arange(8)].sum(axis=1) * (cells[0] * (cells[0] + 1) // 2)
    check(build(TILES, device=device), "down_columns", 1, 32, (shift, cells), sums.astype(np.int32))


def test_every_warp_gets_what_one_has_computed(build, device):
    parts = small_numbers(32)
    expected = (parts.sum() + np.arange(96)).astype(np.int32)
    check(build(TILES, device=device), "same_in_all_warps", 1, 96, (parts,), expected)


def test_each_block_of_a_strip_has_its_own_shared_memory(build, device):
    values = np.random.default_rng(1).integers(0, 64, 50_001, np.int32)
    blocks = np.arange(values.size) // 64 % 37
    expected = np.bincount(blocks * 64 + values).astype(np.int32)
    check(build(TILES, device=device), "histogram", 37, 64, (values.size, values), expected)


@pytest.mark.parametrize("side", [32, 20, 5, 1])
def test_a_block_may_be_narrower_than_its_source_suggests(build, device, side):
    image = small_numbers(75, 75)
    covered = np.arange(75) % 32 < side
    expected = image.T * np.outer(covered, covered)
    pack = build(TILES, device=device)
    check(pack, "transpose_corners", (3, 3), (side, side), (75, image), expected.copy(order="C"))


@pytest.mark.parametrize("limit", [24, 19])
@pytest.mark.parametrize("block", [(32, 6), (32, 5), (16, 2), (20, 6)])
def test_rows_of_a_filter_share_their_loads(build, device, limit, block):
    cells = small_numbers(28, 32)
    sums = sum(cells[k : k + 24] * (k + 2) for k in range(5))
    rows = np.arange(24)
    covered = np.outer((rows < limit) & (rows % 6 < block[1]), np.arange(32) < block[0])
    check(build(TILES, device=device), f"filter_{limit}", 1, block, (cells,), sums * covered)


def test_those_kernels_do_take_the_special_ways(kernelpack, tmp_path):
    options = ["--target", "cpu", "--cpu-dump=jam_rows"]
    dump = kernelpack("build", TILES, "-o", tmp_path / "tiles.kpk", *options).stderr
    kernels = dict(part.split("\n", 1) for part in dump.split("; Kernel ")[1:])

    assert "fma.v8f32" in kernels["floats_in_registers"]
    assert "fma.v4f64" in kernels["doubles_in_registers"]
    assert "kp.row_scratch" in kernels["rows_together"]
    assert kernels["filter_24"].count("define ") == kernels["filter_19"].count("define ") + 1
    assert "getelementptr [34 x i32]" in kernels["down_columns"]
    assert "runs by the first warp" in kernels["same_in_all_warps"]
    assert "in strips of" in kernels["histogram"]
    assert "runs by thread" in kernels["histogram"]
    assert kernels["transpose_corners"].count(";   avx2") == 1


@pytest.mark.parametrize("length", [1, 128, 129], ids=["short", "fills the copy", "too long"])
@pytest.mark.parametrize("by_rows", [True, False], ids=["rows", "columns"])
def test_a_loop_that_reads_the_same_again(build, device, length, by_rows):
    values = small_numbers(150 * length)
    lengths = np.full(150, 200, np.int32)
    lengths[40:90] = np.arange(50) * 3 + 1
    points = values.reshape(150, length) if by_rows else values.reshape(length, 150).T
    points = points * (np.arange(length) < lengths[:, None])
    others = values.reshape(150, length)[:4]

    steps = (length, 1) if by_rows else (1, 150)
    expected = (points @ others.T).max(axis=1)
    inputs = len(others), length, *steps, lengths, values
    check(build(WALKS, device=device), "best_match", 3, 50, inputs, expected)


def test_a_store_without_its_branch(build, device):
    starts = np.cumsum(small_numbers(151), dtype=np.int32)
    edges = small_numbers(starts[-1])
    expected = np.zeros((150, 8), np.int32)
    for thread in range(150):
        for edge in range(starts[thread], starts[thread + 1]):
            if edges[edges[edge]] % 2:
                expected[thread, edges[edge]] = edge
    check(build(WALKS, device=device), "last_odd", 3, 50, (starts, edges), expected)


@pytest.mark.parametrize("rows", [1, 9, 10, 11, 12, 31])
def test_threads_march_down_their_columns_together(build, device, rows):
    cells = small_numbers(rows + 2, 150)
    expected = np.zeros_like(cells)
    expected[1:-1, 1:-1] = (
        cells[:-2, 1:-1] * 2 + cells[2:, 1:-1] * 3 + cells[1:-1, :-2] * cells[1:-1, 2:]
    ) ^ cells[1:-1, 1:-1]
    check(build(WALKS, device=device), "march", 3, 50, (rows, 150, cells), expected)


def test_each_warp_reads_its_row_twice(build, device):
    cells = small_numbers(6, 70)
    expected = (cells.sum(axis=1, keepdims=True, dtype=np.int32) - cells) ** 3 // 5 ^ cells
    check(build(WALKS, device=device), "cubed_rests", 2, 96, (70, cells), expected)


def test_those_loops_are_rewritten(kernelpack, tmp_path):
    def dump(name):
        options = ["--target", "cpu", f"--cpu-dump={name}"]
        return kernelpack("build", WALKS, "-o", tmp_path / "walks.kpk", *options).stderr

    assert "alloca [128 x i32]" in dump("keep_reread")
    assert "!unpredictable" in dump("twin_callees")
    kernels = dict(part.split("\n", 1) for part in dump("prefetch_tiles").split("; Kernel ")[1:])
    assert "!kp.added" in kernels["march"]
    assert "kp.prefetch" in kernels["cubed_rests"]


def test_a_long_kernel_of_early_returns(build, device):
    step = "if (in[i + {0}] == limit) {{ out[i] = sum; return; }} sum += {0} * in[i];\n"
    steps = "".join(map(step.format, range(180)))
    source = f"""extern "C" __global__ void k(int limit, const int* in, int* out) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0; {steps} out[i] = -sum; }}"""
    values = np.ones(1000, np.int32)
    values[[100, 450]] = 3

    def expected(i):
        found = [k for k in range(180) if values[i + k] == 3]
        return values[i] * (sum(range(found[0])) if found else -sum(range(180)))

    want = np.array([expected(i) for i in range(600)], np.int32)
    check(build(source, device=device), "k", 12, 50, (3, values), want)


@pytest.mark.parametrize(
    "work",
    [
        "for (int j = i; j < n; j += gridDim.x * blockDim.x) sum += in[j];",
        "".join(f"sum += in[{k} * 128 + i] + in[n] * (sum >> {k % 13});" for k in range(400)),
    ],
    ids=["grid-stride loop", "long code"],
)
def test_lanes_that_skip_the_work_wait_at_the_shuffle(build, device, work):
    source = f"""extern "C" __global__ void k(int n, const int* in, int* out) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x, sum = 0;
      if (in[i] % 2) {{ out[i] = 1; {work} }}
      out[i] = __shfl_xor_sync(~0u, sum, 1); }}"""
    values = small_numbers(400, 128)
    sums = (values.sum(axis=0) * (values[0] % 2)).astype(np.int32)
    inputs = values.size, np.append(values, np.int32(0))
    check(build(source, device=device), "k", 2, 64, inputs, sums[np.arange(128) ^ 1])


@pytest.mark.parametrize("own", ["i", "threadIdx.x"], ids=["fused", "by block"])
def test_a_fault_in_a_strip_names_its_own_block(build, own):
    source = f"""extern "C" __global__ void k(int* out) {{
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      out[i] = {own} + threadIdx.y; assert(i != 77 || threadIdx.y != 1); }}"""
    done = build(source).launch("k", 400, (10, 2), np.zeros(4000, np.int32), status=1)
    assert "thread (7,1,0) of block (7,0,0)" in done.stderr


def test_quick_reciprocal_roots(build, device):
    source = """extern "C" __global__ void k(const float* x, float* y) {
      int i = blockIdx.x * blockDim.x + threadIdx.x;
      y[i] = i % 2 ? rsqrtf(x[i]) : 1 / sqrtf(x[i]); }"""
    x = np.geomspace(1.2e-38, 3e38, 1 << 16).astype(np.float32)
    x[:12] = np.repeat([0, -0.0, np.inf, -1, np.nan, 1e-40], 2)
    exact = 1 / np.sqrt(x[12:].astype(np.float64))

    pack, results = build(source, "--use_fast_math", device=device), []
    for environment in environments(device).values():
        y = np.zeros_like(x)
        pack.launch("k", 256, 256, x, y, env=environment)
        specials = np.repeat([np.inf, -np.inf, 0, np.nan, np.nan, np.inf], 2)
        np.testing.assert_array_equal(y[:12], specials)
        assert np.all(np.abs(y[12:] - exact) <= 2 * np.spacing(exact.astype(np.float32)))
        results.append(y)
    for other in results[1:]:
        np.testing.assert_array_equal(other, results[0])


def test_every_half_and_the_floats_around_it(build, device):
    source = """#include <cuda_fp16.h>
    extern "C" __global__ void k(const float* x, float* y) {
      int i = blockIdx.x * blockDim.x + threadIdx.x; y[i] = __half2float(__float2half(x[i])); }"""
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16).astype(np.float32)
    with np.errstate(all="ignore"):
        ties = halves + np.spacing(halves.astype(np.float16)).astype(np.float32) / 2
        beside = [np.nextafter(ties, np.float32(side)) for side in (-np.inf, np.inf)]
        x = np.concatenate([halves, ties, *beside, halves * np.float32(1.0003)])
        expected = x.astype(np.float16).astype(np.float32)
    check(build(source, device=device), "k", x.size // 256, 256, (x,), expected)
