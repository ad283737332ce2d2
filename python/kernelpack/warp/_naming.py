"""Names for kernels and modules that would otherwise share one."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Collection, Mapping

from kernelpack.warp._generate import GeneratedKernel

_PLAIN_VALUE = re.compile(r"[\w.+-]{1,24}")


def name_apart(kernels: list[GeneratedKernel], variables: Mapping[str, str]) -> dict[str, str]:
    """A name for each kernel, by identity. `variables` has those that a Python variable holds.

    Kernels of one name whose parameters differ are overloads, and keep it.
    """
    namesakes = defaultdict(list)
    for kernel in kernels:
        types = tuple(field["type"]["name"] for field in kernel.parameters["fields"])
        namesakes[kernel.name, types].append(kernel)

    names = {}
    for group in namesakes.values():
        labels = _labels(group)
        for kernel, label in zip(group, labels, strict=True):
            identity = kernel.entry.identity
            own = variables.get(identity, f"{kernel.name}[{label}]")
            names[identity] = own if len(group) > 1 else kernel.name
    return names


def _labels(closures: list[GeneratedKernel]) -> list[str]:
    """The captured values that differ, or if those do not tell them apart, their identities."""
    differing = [
        variable
        for variable in closures[0].captured
        if len({each.captured.get(variable) for each in closures}) > 1
        and all(_PLAIN_VALUE.fullmatch(each.captured.get(variable, "")) for each in closures)
    ]
    labels = [",".join(f"{name}={each.captured[name]}" for name in differing) for each in closures]
    if len(set(labels)) == len(labels):
        return labels
    return [each.entry.identity[:8] for each in closures]


def next_part(name: str, taken: Collection[str]) -> str:
    """Kernels that belong together but cannot share an image are in NAME, NAME@2, NAME@3."""
    parts = (f"{name}@{number}" for number in range(2, len(taken) + 2))
    return name if name not in taken else next(part for part in parts if part not in taken)
