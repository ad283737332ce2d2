"""Whole Warp programs from a pack against Warp itself: the examples that come with warp-lang on the
CPU, and the cost of `wp.launch` on each device. Warp's cache is warm, and both sides run the same
source.
"""

import compileall
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import kernelpack as kp

COMMAND = Path(kp.__file__).parent / "bin/kernelpack"
ROUNDS = 4

# Those that need no other package, at their own sizes, for a few seconds on Warp.
EXAMPLES = {
    "core.example_dem": "--stage-path None --num-frames 1",
    "core.example_fdtd_3d": "--headless --num-steps 60",
    "core.example_fft_poisson_navier_stokes_2d": "--headless --num-steps 100",
    "core.example_fluid": "--headless --num-frames 100",
    "core.example_graph_capture": "--headless",
    "core.example_nvdb": "--stage-path None --num-frames 2000",
    "core.example_raymarch": "--headless",
    "core.example_sph": "--stage-path None --num-frames 2",
    "core.example_wave": "--stage-path None --num-frames 1500",
    "tile.example_tile_nbody": "--headless --num-frames 6",
}
DIFFUSION = ("fem.example_diffusion", "--headless --quiet")

LAUNCHES = """
import sys, time, warp as wp, warp_kernels
wp.config.log_level = wp.LOG_WARNING
wp.set_device(sys.argv[1])
x, y = wp.ones(32), wp.ones(32)
times = []
for _ in range(30):
    wp.synchronize()
    start = time.perf_counter()
    for _ in range(1000):
        wp.launch(warp_kernels.streaming, 32, [1.0, x, y])
    times.append(time.perf_counter() - start)
assert y.numpy()[0] == 30001
print(1000 * min(times))
"""


class Program:
    """A Python command, with a pack recorded from it."""

    def __init__(self, folder, arguments, device="cpu"):
        self._pack = Path(folder, "program.kpk")
        self._own = [sys.executable, *arguments]
        self._environment = os.environ | {"WARP_CACHE_PATH": f"{folder}/cache"}
        if device == "cpu":
            self._environment["CUDA_VISIBLE_DEVICES"] = ""
        self._run([COMMAND, "record", "-o", self._pack, "--", *self._own])
        if not kp.Pack(self._pack).module_names:
            raise RuntimeError(f"{self._own} launched no kernel.")

    def _run(self, command):
        start = time.perf_counter()
        done = subprocess.run(
            command,
            env=self._environment,
            cwd=Path(__file__).parent,
            capture_output=True,
            text=True,
        )
        if done.returncode != 0 or "The pack missed" in done.stderr:
            raise RuntimeError(f"{command} failed:\n{done.stderr}")
        return time.perf_counter() - start, done.stdout

    def compare(self, measure, rounds=ROUNDS):
        """The least of each side's figures. They take turns, so that a busy spell slows both.

        The first round fills Warp's cache, and so is never the least of Warp's.
        """
        commands = ([COMMAND, "run", self._pack, "--", *self._own], self._own)
        figures = [[measure(*self._run(command)) for command in commands] for _ in range(rounds)]
        return tuple(map(min, zip(*figures, strict=True)))


def time_example(folder, name, arguments, rounds=ROUNDS):
    words = ["-m", f"warp.examples.{name}", *arguments.split()]
    return Program(folder, words).compare(lambda seconds, _: seconds, rounds)


def compare_examples(folder):
    print(f"{'Whole examples on the CPU':32}{'pack, s':>10}{'Warp, s':>10}{'speed-up':>10}")
    speed_ups = []
    for name, arguments in EXAMPLES.items():
        ours, theirs = time_example(folder, name, arguments)
        speed_ups.append(theirs / ours)
        title = name.partition("example_")[2]
        print(f"{title:32}{ours:10.2f}{theirs:10.2f}{theirs / ours:10.2f}", flush=True)
    print(f"Geometric mean: {statistics.geometric_mean(speed_ups):.2f} (target: at least 3)")
    print(f"Least: {min(speed_ups):.2f} (target: at least 1)")

    ours, theirs = time_example(folder, *DIFFUSION, rounds=9)
    print(
        f"warp.fem's diffusion, start to end: {ours:.2f} s, and {theirs:.2f} s on Warp's warm "
        f"cache: {ours / theirs:.2f} (target: at most 1)"
    )


def compare_launches(folder, device):
    program = Program(folder, ["-c", LAUNCHES, device], device)
    ours, theirs = program.compare(lambda _, output: float(output.split()[-1]), rounds=5)
    target = "" if device == "cpu" else " (target: at most 1.05)"
    ratio = f"{ours / theirs:.2f}{target}"
    print(f"wp.launch on {device}: {ours:.2f} us, and Warp's own {theirs:.2f}: {ratio}")


def main(parts):
    compileall.compile_dir(Path(kp.warp.__file__).parent, quiet=1)  # As pip has done for Warp.
    with tempfile.TemporaryDirectory() as folder:
        if "examples" in parts:
            compare_examples(folder)
        if "cpu" in parts:
            compare_launches(folder, "cpu")
        if "gpu" in parts and kp.Device.best().is_gpu:
            compare_launches(folder, "cuda:0")
        elif "gpu" in parts:
            print("wp.launch on a GPU: skipped, as there is none")


if __name__ == "__main__":
    main(sys.argv[1:] or ["examples", "cpu", "gpu"])
