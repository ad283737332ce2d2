"""How every contender is checked and timed."""

import time
from collections.abc import Callable

import native
from problem import Launch, Problem

TURNS = 6
TURN_MS = 12
# A contender that has run for this long takes no more turns.
ENOUGH_MS = 150

Clock = Callable[[], float]


def elapsed_ms(launch: Launch, clock: Clock = time.process_time) -> float:
    start = clock()
    launch()
    return (clock() - start) * 1e3


def least_ms(launches: dict[str, Launch], clock: Clock = time.process_time) -> dict[str, float]:
    """Each one's quickest launch. They take turns, so that a slow spell of the machine hits all.

    The usual clock counts all threads of this process. On the one core that it is pinned to, that
    is the elapsed time less what other processes took.
    """
    times: dict[str, list[float]] = {name: [] for name in launches}
    for _ in range(TURNS):
        for name, launch in launches.items():
            spent = sum(times[name])
            if spent > ENOUGH_MS:
                continue
            while sum(times[name]) < spent + TURN_MS:
                times[name].append(elapsed_ms(launch, clock))
    return {name: min(times[name]) for name in launches}


def check(problem: Problem, launches: dict[str, Launch]) -> None:
    """Stops the benchmark unless each gives the plain loop's result."""
    expected = problem.solve(native.loop_launches(problem)["gcc"]).copy()
    for name, launch in launches.items():
        problem.check(name, launch, expected)


def race(
    problem: Problem, launches: dict[str, Launch], clock: Clock = time.process_time
) -> dict[str, float]:
    check(problem, launches)
    return least_ms(launches, clock)
