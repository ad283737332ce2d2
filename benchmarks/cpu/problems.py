"""The inputs and launch shapes of the kernels. Each is made only when it is wanted.

Kernels that memory bounds have a second size of 128 MiB or more, which no cache here holds.
"""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any

import numpy as np
from problem import Array, Problem

K = 1 << 10
M = 1 << 20
THREADS = 256

random = np.random.default_rng()


def reals(count: int, low: float = 0, high: float = 1) -> Array:
    values = random.random(count, np.float32)
    values *= high - low
    values += low
    return values


def integers(count: int, limit: int, dtype: type = np.int32) -> Array:
    return random.integers(0, limit, count, dtype)


def zeros(count: int, dtype: type = np.float32) -> Array:
    return np.zeros(count, dtype)


def label(count: int) -> str:
    return f"{count // M}M" if count >= M else f"{count // K}K"


def linear(kernel: str, n: int, *arguments: float | Array, **facts: Any) -> Problem:
    """One thread for each of `n` items."""
    return Problem(kernel, label(n), (n // THREADS,), (THREADS,), (n, *arguments), **facts)


def strided(kernel: str, n: int, *arguments: float | Array, **facts: Any) -> Problem:
    """128 blocks, which stride over `n` items."""
    return Problem(kernel, label(n), (128,), (THREADS,), (n, *arguments), **facts)


def warp_to_a_row(kernel: str, rows: int, width: int, *arrays: Array) -> Problem:
    grid = (rows * 32 // THREADS,)
    return Problem(kernel, f"{rows}x{width}", grid, (THREADS,), (rows, width, *arrays))


def image(kernel: str, side: int, tile: tuple[int, int], *arrays: Array, **facts: Any) -> Problem:
    """Blocks of 32 x 8 threads, each with a tile of a square image."""
    grid = (side // tile[0], side // tile[1])
    arguments = (side, side, *arrays, reals(side**2), zeros(side**2))
    return Problem(kernel, f"{side}²", grid, (32, 8), arguments, **facts)


def saxpy(n: int) -> Problem:
    return linear("saxpy", n, 2.0, reals(n), reals(n), bytes_moved=12 * n)


def saxpy_strided(n: int) -> Problem:
    return strided("saxpy_strided", n, 2.0, reals(n), reals(n), bytes_moved=12 * n)


def black_scholes(n: int) -> Problem:
    options = (reals(n, 5, 30), reals(n, 1, 100), reals(n, 0.25, 10))
    return linear("black_scholes", n, *options, zeros(n))


def mandelbrot(side: int) -> Problem:
    arguments = (side, side, 256, zeros(side**2, np.int32))
    # The mean depth of this view is 70, and a step takes 8 operations.
    facts = {"operations": 8 * 70 * side**2, "may_differ": 0.005}
    return Problem("mandelbrot", f"{side}²", (side // 16,) * 2, (16, 16), arguments, **facts)


def murmur(n: int) -> Problem:
    words = 4
    return linear("murmur", n, words, integers(n * words, 1 << 32, np.uint32), zeros(n, np.uint32))


def product(kernel: str, n: int, tile: int, block: tuple[int, ...]) -> Problem:
    arguments = (n, reals(n * n), reals(n * n), zeros(n * n))
    return Problem(kernel, f"{n}²", (n // tile,) * 2, block, arguments, operations=2 * n**3)


def matmul(n: int) -> Problem:
    return product("matmul", n, 16, (16, 16))


def sgemm(n: int) -> Problem:
    return product("sgemm", n, 128, (THREADS, 1))


def gemv(rows: int) -> Problem:
    return warp_to_a_row("gemv", rows, K, reals(rows * K), reals(K), zeros(rows))


def nbody(n: int) -> Problem:
    return linear("nbody", n, reals(4 * n), zeros(4 * n), operations=20 * n * n)


def kmeans(n: int) -> Problem:
    centres, axes = 32, 16
    arrays = (reals(n * axes), reals(centres * axes), zeros(n, np.int32))
    facts = {"operations": 3 * n * centres * axes, "may_differ": 1e-4}
    return linear("kmeans", n, centres, axes, *arrays, **facts)


def reduce(n: int) -> Problem:
    return linear("reduce", n, reals(n), zeros(n // THREADS))


def dot_product(n: int) -> Problem:
    # With both signs, a long sum in single precision stays accurate in any order.
    return strided("dot_product", n, reals(n, -1, 1), reals(n, -1, 1), zeros(1))


def scan(n: int) -> Problem:
    return linear("scan", n, integers(n, 100), zeros(n, np.int32))


def histogram(n: int) -> Problem:
    return strided("histogram", n, integers(n, 256, np.uint8), zeros(256, np.uint32))


def layernorm(rows: int) -> Problem:
    arguments = (rows, K, reals(rows * K), reals(K), reals(K), zeros(rows * K))
    return Problem("layernorm", f"{rows}x{K}", (128,), (THREADS,), arguments)


def softmax(rows: int) -> Problem:
    return warp_to_a_row("softmax", rows, K, reals(rows * K, -4, 4), zeros(rows * K))


def stencil(side: int) -> Problem:
    return image("stencil", side, (32, 8))


def stencil_3d(side: int) -> Problem:
    arguments = (side, reals(side**3), zeros(side**3))
    return Problem("stencil_3d", f"{side}³", (side // 32, side // 8), (32, 8), arguments)


def transpose(side: int) -> Problem:
    return image("transpose", side, (32, 32))


def convolve_rows(side: int) -> Problem:
    return image("convolve_rows", side, (128, 8), reals(17), operations=34 * side**2)


def convolve_columns(side: int) -> Problem:
    return image("convolve_columns", side, (32, 64), reals(17), operations=34 * side**2)


def graph(vertices: int, least: int, most: int) -> tuple[Array, Array]:
    """Compressed rows, each with from `least` to `most` random columns."""
    starts = np.append(0, np.cumsum(random.integers(least, most + 1, vertices))).astype(np.int32)
    return starts, integers(starts[-1], vertices)


def sparse_rows(rows: int) -> Problem:
    starts, columns = graph(rows, 8, 24)
    return linear(
        "sparse_rows", rows, starts, columns, reals(columns.size), reals(rows), zeros(rows)
    )


def bfs_step(n: int) -> Problem:
    # The middle of a search: a quarter of the vertices are its frontier, and half are unvisited.
    levels = random.choice(np.array([-1, -1, 2, 3], np.int32), n)
    return linear("bfs_step", n, 3, *graph(n, 2, 14), levels, zeros(n, np.int32))


def binary_search(n: int) -> Problem:
    size = 1_000_000
    arrays = (np.sort(integers(size, 1 << 30)), integers(n, 1 << 30), zeros(n, np.int32))
    return linear("binary_search", n, size, *arrays)


def hash_lookup(n: int) -> Problem:
    """The table is half full, and holds half of the keys that are looked up."""
    bits = 20
    keys = integers(1 << bits, (1 << 32) - 1, np.uint32) + 1
    table = zeros(1 << bits, np.uint32)

    waiting = keys[: keys.size // 2]
    slots = (waiting * np.uint32(0x9E3779B1)) >> (32 - bits)
    while waiting.size:
        free = table[slots] == 0
        table[slots[free]] = waiting[free]
        lost = table[slots] != waiting
        waiting, slots = waiting[lost], (slots[lost] + 1) % table.size

    return linear("hash_lookup", n, bits, table, random.choice(keys, n), zeros(n, np.int32))


# Each kernel's size inside the caches, and perhaps one beyond them.
SIZES: dict[Callable[[int], Problem], tuple[int, ...]] = {
    saxpy: (M, 16 * M),
    saxpy_strided: (M, 16 * M),
    black_scholes: (M,),
    mandelbrot: (512,),
    murmur: (256 * K,),
    matmul: (512,),
    sgemm: (512,),
    gemv: (K, 32 * K),
    nbody: (4 * K,),
    kmeans: (50 * K,),
    reduce: (M, 32 * M),
    dot_product: (M, 16 * M),
    scan: (M,),
    histogram: (4 * M,),
    layernorm: (K, 16 * K),
    softmax: (K,),
    stencil: (K, 4 * K),
    stencil_3d: (96, 256),
    transpose: (K, 4 * K),
    convolve_rows: (K,),
    convolve_columns: (K,),
    sparse_rows: (64 * K,),
    bfs_step: (256 * K,),
    binary_search: (64 * K,),
    hash_lookup: (256 * K,),
}


def problems(kernels: list[str], beyond_caches: bool = False) -> Iterator[Problem]:
    global random
    for make, sizes in SIZES.items():
        if make.__name__ in kernels:
            for size in sizes if beyond_caches else sizes[:1]:
                # A problem has the same inputs whichever others were chosen.
                random = np.random.default_rng(1)
                yield make(size)


def fast_math_nbody() -> Problem:
    problem = next(problems(["nbody"]))
    return replace(problem, size=f"{problem.size}, fast maths", fast_math=True)


def one_block() -> Problem:
    return saxpy(THREADS)
