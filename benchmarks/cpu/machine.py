"""What one core can do: its arithmetic peak, and its bandwidth for a kernel's buffers.

The bandwidth is what a bare loop reaches, so a kernel can pass it by a little.
"""

import ctypes
from functools import partial

import native
import numpy as np
import timing
from folders import HERE
from problem import Problem, aligned

# The bytes that each loop of machine.c reads and writes, over those of its buffers.
TRAFFIC = {"read_both": 1.0, "copy_one": 1.0, "update_one": 1.5}


def loops() -> ctypes.CDLL:
    return native.library(HERE / "machine.c", "gcc", *native.LOOP_FLAGS, "-funroll-loops")


def peak_gflops() -> float:
    """In single precision, counting a fused multiply-add as two."""
    rounds, values = 200_000, aligned(np.ones(1024, np.float32))
    launch = partial(loops().multiply_add, *map(native.c_value, (rounds, 0.5, values)))
    milliseconds = timing.least_ms({"peak": launch})["peak"]
    return float(rounds * loops().operations_in_a_round() / milliseconds / 1e6)


def like_loop(problem: Problem) -> str:
    """Reading, copying and updating in place each have a limit of their own."""
    if problem.bytes_moved > problem.footprint:
        return "update_one"
    return "copy_one" if problem.result.nbytes > problem.footprint / 8 else "read_both"


def bandwidth_gbs(loop: str, footprint: int) -> float:
    """Bytes read and written, over two buffers of that size in all."""
    count = footprint // 8
    buffers = [aligned(np.ones(count, np.uint32), position) for position in range(2)]
    launch = partial(loops()[loop], *map(native.c_value, (count, *buffers)))
    return TRAFFIC[loop] * footprint / timing.least_ms({loop: launch})[loop] / 1e6


def share(problem: Problem, milliseconds: float) -> str:
    """Of the nearer limit, as in a roofline model. The limits drift, so they are measured anew."""
    bandwidth = bandwidth_gbs(like_loop(problem), problem.footprint)
    shares = {f"{bandwidth:.0f} GB/s": problem.bytes_moved / milliseconds / 1e6 / bandwidth}
    if problem.operations:
        peak = peak_gflops()
        shares[f"{peak:.0f} GFLOP/s"] = problem.operations / milliseconds / 1e6 / peak
    limit = max(shares, key=shares.__getitem__)
    return f"{shares[limit]:4.0%} of {limit}"
