"""Warp's kernels from a pack against Warp itself, on the CPU: their speed, and the start."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import warp as wp
import warp_kernels

import kernelpack as kp

COUNT = 1 << 22
SIDE = 1 << 11

START_FROM_PACK = """
import sys, numpy as np, kernelpack as kp
x, y = np.ones(1000, np.float32), np.ones(1000, np.float32)
kp.Pack(sys.argv[1]).kernel("streaming")[1000](2.0, x, y)
assert y[0] == 3
"""

START_WITH_WARP = """
import numpy as np, warp as wp, warp_kernels
x, y = (wp.array(np.ones(1000, np.float32), device="cpu") for _ in "xy")
wp.launch(warp_kernels.streaming, 1000, [2.0, x, y], device="cpu")
assert y.numpy()[0] == 3
"""


def make_launches():
    """Each kernel's dim and arguments."""
    generator = np.random.default_rng(1)

    def uniform(*shape):
        return generator.random(shape, dtype=np.float32)

    return {
        "streaming": (COUNT, [2.0, uniform(COUNT), uniform(COUNT)]),
        "particles": (COUNT // 4, [0.001, uniform(COUNT // 4, 3), uniform(COUNT // 4, 3)]),
        "stencil": ((SIDE, SIDE), [uniform(SIDE, SIDE), uniform(SIDE, SIDE)]),
        "atomics": (COUNT, [uniform(COUNT), np.zeros(256, np.int32)]),
        "maths": (COUNT // 16, [uniform(COUNT // 16), uniform(COUNT // 16)]),
    }


def median_milliseconds(*actions, rounds):
    """Takes the actions in turn, so that a busy spell slows them alike."""
    times = [[] for _ in actions]
    for _ in range(rounds):
        for action, taken in zip(actions, times, strict=True):
            start = time.perf_counter()
            action()
            taken.append(1000 * (time.perf_counter() - start))
    return [statistics.median(taken) for taken in times]


def compare_kernel(pack, name, dim, arguments):
    theirs = getattr(warp_kernels, name)
    copies = [
        wp.array(value, dtype=kind.dtype, device="cpu") if isinstance(value, np.ndarray) else value
        for value, kind in zip(arguments, theirs.adj.arg_types.values(), strict=True)
    ]
    ours = pack.kernel(name)[dim]
    actions = (lambda: ours(*arguments), lambda: wp.launch(theirs, dim, copies, device="cpu"))
    median_milliseconds(*actions, rounds=1)
    np.testing.assert_allclose(arguments[-1], copies[-1].numpy(), rtol=1e-4, atol=1e-5)
    return median_milliseconds(*actions, rounds=15)


def compare_start(pack_file):
    def starting(*arguments):
        command = [sys.executable, "-c", *arguments]
        return lambda: subprocess.run(
            command, cwd=Path(__file__).parent, capture_output=True, check=True
        )

    actions = (starting(START_FROM_PACK, pack_file), starting(START_WITH_WARP))
    median_milliseconds(*actions, rounds=1)
    return median_milliseconds(*actions, rounds=5)


def main():
    wp.config.log_level = wp.LOG_WARNING
    with tempfile.TemporaryDirectory() as folder:
        pack_file = Path(folder, "kernels.kpk")
        kp.build_pack(warp_kernels, pack_file, "cpu", cpu_compiler="kernelpack")
        pack = kp.Pack(pack_file)
        print(f"{'Warp on the CPU':16}{'pack, ms':>10}{'Warp, ms':>10}{'speed-up':>10}")
        speed_ups = []
        for name, launch in make_launches().items():
            ours, theirs = compare_kernel(pack, name, *launch)
            speed_ups.append(theirs / ours)
            print(f"{name:16}{ours:10.2f}{theirs:10.2f}{theirs / ours:10.2f}")
        print(f"Geometric mean: {statistics.geometric_mean(speed_ups):.2f} (target: at least 3)")

        ours, theirs = compare_start(pack_file)
        print(
            f"Start to first result: {ours:.0f} ms, and {theirs:.0f} ms on Warp's warm cache: "
            f"{ours / theirs:.2f} (target: at most 0.4)"
        )


if __name__ == "__main__":
    main()
