"""What a launch costs, and what a second core gains."""

import json
import os
import subprocess
import sys
import time

import opencl
import opencl_ports
import ours
import peers
import timing
from problem import Launch
from problems import one_block, problems
from settings import Settings
from targets import report

COMPUTE_BOUND = ["mandelbrot", "matmul", "nbody"]
BATCH = 200
TURNS = 3


def launch_cost(settings: Settings) -> None:
    """From Python, for both."""
    if not peers.available("pocl"):
        return
    problem = one_block()
    launches = {
        "kernelpack": ours.prepare(problem),
        "PoCL": opencl.prepare("pocl", opencl_ports.direct(problem.family), problem),
    }
    timing.check(problem, launches)

    def batch(launch: Launch) -> Launch:
        return lambda: [launch() for _ in range(BATCH)]

    times = timing.least_ms({name: batch(launch) for name, launch in launches.items()})
    own, theirs = (times[name] * 1e3 / BATCH for name in launches)
    report(f"A launch of one block: {own:.2f} us, over PoCL's {theirs:.1f} us", own / theirs)


def times_on(cores: list[int], kernels: list[str]) -> dict[str, float]:
    """A process sizes its pool of threads once, so each number of cores needs its own."""
    output = subprocess.check_output(
        [sys.executable, __file__, *kernels],
        env={**os.environ, "KERNELPACK_THREADS": str(len(cores))},
        preexec_fn=lambda: os.sched_setaffinity(0, cores),
    )
    return dict(json.loads(output))


def two_cores(settings: Settings) -> None:
    if len(settings.cores) < 2:
        print("Skipped: the process may use only one core.")
        return
    kernels = [kernel for kernel in COMPUTE_BOUND if kernel in settings.kernels]
    on_one, on_two = [], []
    for _ in range(TURNS):
        on_one.append(times_on(settings.cores[-1:], kernels))
        on_two.append(times_on(settings.cores[-2:], kernels))

    for name in on_one[0]:
        one, two = (min(times[name] for times in turns) for turns in (on_one, on_two))
        report(f"Speed of two cores over one, {name}", one / two, least=1.8)


def print_elapsed_times(kernels: list[str]) -> None:
    times = {}
    for problem in problems(kernels):
        times |= timing.race(problem, {problem.name: ours.prepare(problem)}, time.perf_counter)
    print(json.dumps(times))


if __name__ == "__main__":
    print_elapsed_times(sys.argv[1:])
