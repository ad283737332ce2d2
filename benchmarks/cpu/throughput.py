"""Each kernel on one core, against every peer."""

import statistics

import native
import ours
import timing
from problems import problems
from settings import Settings


def main(settings: Settings) -> None:
    ratios = []
    for problem in problems(settings.kernels, settings.beyond_caches):
        launches = {"kernelpack": ours.prepare(problem)}
        launches |= native.ispc_launches(problem) | native.loop_launches(problem)
        times = timing.race(problem, launches)
        ratios.append(min(times[name] for name in native.ispc_targets()) / times["kernelpack"])
        cells = "  ".join(f"{name} {time:7.3f}" for name, time in times.items())
        print(f"{problem.name:<24}{cells}  over ISPC {ratios[-1]:.2f}", flush=True)
    print(f"Geometric mean {statistics.geometric_mean(ratios):.2f}")
