"""The other ways to build a kernel, on one core: the simple form, and the two checked modes."""

from collections.abc import Callable
from statistics import geometric_mean

import opencl
import opencl_ports
import ours
import peers
import timing
from problem import Launch, Problem
from problems import problems
from settings import Settings
from targets import report


def compare(
    settings: Settings,
    options: list[str],
    other: str,
    prepare_other: Callable[[Problem], Launch],
    most: float,
) -> None:
    """A table of the kernels' times with these options, over their times with the other."""
    own = " ".join(options)
    print(f"{'ms':<26}{own:>18}{other:>14}{'Ratio':>8}")
    ratios = {}
    for problem in problems(settings.kernels):
        launches = {own: ours.prepare(problem, *options), other: prepare_other(problem)}
        times = timing.race(problem, launches)
        ratio = ratios[problem.kernel] = times[own] / times[other]
        print(f"{problem.name:<26}{times[own]:18.3f}{times[other]:14.3f}{ratio:8.2f}")

    print()
    what = f"Time with {own} over {other}: the mean of {len(ratios)} kernels"
    report(what, geometric_mean(ratios.values()), most=most)
    worst = max(ratios, key=ratios.__getitem__)
    within = sum(ratio <= most for ratio in ratios.values())
    report(
        f"The worst, {worst}; {within} of {len(ratios)} keep the bound", ratios[worst], most=most
    )


def simple(settings: Settings) -> None:
    def direct_port(problem: Problem) -> Launch:
        return opencl.prepare("pocl", opencl_ports.direct(problem.family), problem)

    if peers.available("pocl"):
        compare(settings, ["--cpu-form", "simple"], "PoCL, direct", direct_port, most=1)


def checked(settings: Settings) -> None:
    compare(settings, ["--cpu-checked"], "SIMD form", ours.prepare, most=10)


def races(settings: Settings) -> None:
    compare(settings, ["--cpu-races"], "SIMD form", ours.prepare, most=50)
