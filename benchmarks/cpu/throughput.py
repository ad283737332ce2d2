"""Each kernel on one core, against every peer."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from statistics import geometric_mean

import machine
import native
import numpy as np
import opencl
import ours
import peers
import timing
from problem import Launch, Problem
from problems import fast_math_nbody, problems
from settings import Settings
from targets import report


def openblas_launches(problem: Problem) -> dict[str, Launch]:
    """NumPy's wheels bring OpenBLAS, and hand it these buffers as they are."""
    library = np.show_config("dicts")["Build Dependencies"]["blas"]["name"]
    if problem.kernel != "sgemm" or "openblas" not in library:
        return {}
    n, *matrices = problem.arguments
    return {"sgemm": partial(np.matmul, *(np.reshape(matrix, (n, n)) for matrix in matrices))}


# Each peer's heading, and its builds of a problem by name.
PEERS: dict[str, tuple[str, Callable[[Problem], dict[str, Launch]]]] = {
    "ispc": ("ISPC", native.ispc_launches),
    "intel": ("Intel", partial(opencl.launches, "intel")),
    "pocl": ("PoCL", partial(opencl.launches, "pocl")),
    "loops": ("Loop", native.loop_launches),
    "openblas": ("OpenBLAS", openblas_launches),
}
# The peers that run the GPU's algorithm.
RIVALS = ["ispc", "intel", "pocl"]


@dataclass(frozen=True)
class Row:
    kernel: str
    name: str
    # Our speed over each peer's fastest build, and over the "best" of the rivals.
    speed_over: dict[str, float]


def measure(problem: Problem, chosen: list[str], verbose: bool) -> Row:
    builds = {peer: PEERS[peer][1](problem) for peer in chosen}
    launches = {"kernelpack": ours.prepare(problem)}
    for peer in chosen:
        launches |= {f"{peer} {build}": launch for build, launch in builds[peer].items()}
    times = timing.race(problem, launches)

    own = times["kernelpack"]
    speed_over = {
        peer: min(times[f"{peer} {build}"] for build in builds[peer]) / own
        for peer in chosen
        if builds[peer]
    }
    if rivals := [speed_over[peer] for peer in RIVALS if peer in chosen]:
        speed_over["best"] = min(rivals)

    row = Row(problem.kernel, problem.name, speed_over)
    print(f"{row.name:<26}{own:8.3f}{cells(speed_over, chosen)}   {machine.share(problem, own)}")
    if verbose:
        print("    " + ", ".join(f"{name} {time:.3f}" for name, time in times.items()))
    return row


def columns(chosen: list[str]) -> dict[str, str]:
    headings = {peer: PEERS[peer][0] for peer in chosen if peer in RIVALS}
    if headings:
        headings["best"] = "Best"
    if "loops" in chosen:
        headings["loops"] = PEERS["loops"][0]
    return headings


def cells(speed_over: dict[str, float], chosen: list[str]) -> str:
    return "".join(f"{speed_over[column]:8.2f}" for column in columns(chosen))


def mean_of_kernels(rows: list[Row], column: str) -> float:
    """A kernel with two sizes counts once."""
    by_kernel = defaultdict(list)
    for row in rows:
        by_kernel[row.kernel].append(row.speed_over[column])
    return geometric_mean(map(geometric_mean, by_kernel.values()))


def figures(rows: list[Row], chosen: list[str]) -> Iterator[tuple[str, float, float]]:
    """Each with the least that it should be."""
    if rivals := ", ".join(PEERS[peer][0] for peer in chosen if peer in RIVALS):
        count = len({row.kernel for row in rows})
        mean = mean_of_kernels(rows, "best")
        yield f"Speed over the best of {rivals}: the mean of {count} kernels", mean, 1.1
        worst = min(rows, key=lambda row: row.speed_over["best"])
        yield f"The worst, {worst.name}", worst.speed_over["best"], 0.7

    for row in rows:
        if row.name == "saxpy_strided 16M" and "loops" in row.speed_over:
            yield f"Speed of {row.name} over a plain loop", row.speed_over["loops"], 0.8
        if "openblas" in row.speed_over:
            yield f"Speed of {row.name} over OpenBLAS", row.speed_over["openblas"], 0.5


def main(settings: Settings) -> None:
    chosen = [
        peer for peer in settings.peers if peer not in peers.PACKAGES or peers.available(peer)
    ]
    versions = [f"{PEERS[peer][0]} {peers.version(peer)}" for peer in chosen if peer in RIVALS]
    machine_name = f"One core of {peers.processor_fact('model name')}"
    print(", ".join([machine_name, *versions]))
    print("Our time, our speed over each peer, and our share of the nearer limit of the core")
    print(f"{'ms':>34}" + "".join(f"{heading:>8}" for heading in columns(chosen).values()))

    rows = [
        measure(problem, chosen, settings.verbose)
        for problem in problems(settings.kernels, settings.beyond_caches)
    ]
    means = {column: mean_of_kernels(rows, column) for column in columns(chosen)}
    print(f"{'Geometric mean':<34}{cells(means, chosen)}")
    if "nbody" in settings.kernels:
        measure(fast_math_nbody(), chosen, settings.verbose)

    print()
    for what, figure, least in figures(rows, chosen):
        report(what, figure, least=least)
