"""One face for kernels from CUDA C++, Warp and Numba, tuned kernels, and Warp's backward ones."""

from __future__ import annotations

import re
from collections.abc import Container, Sequence
from functools import cached_property
from typing import Any

from kernelpack import _core
from kernelpack._operators.leaves import Declarations, Group, Leaf, assemble, leaves_of, tree_of
from kernelpack.errors import InvalidArgumentError, UnsupportedError

AnyKernel = _core.Kernel | _core.TunedKernel

# The keywords of `launch`, but for the stream and the device, which are the framework's to choose.
Launch = dict[str, Any]

_GRID_OPTIONS = ("shared_bytes", "cooperative", "cluster", "programmatic", "shared_carveout")
# For each kind of kernel: the extents that a launch needs, and the options that it may have.
_KEYWORDS = {
    "cuda": (("grid", "block"), _GRID_OPTIONS),
    "numba": (("grid", "block"), _GRID_OPTIONS),
    "warp": (("dim",), ("tiled",)),
    "tuned": (("size",), ()),
}
_LISTS = ("grid", "block", "cluster", "dim", "size")

GRADIENT_PREFIX = "grad_"


class Callee:
    """A kernel with its signature. For one from a pack, that needs no code and no device."""

    def __init__(self, kernel: AnyKernel, declared: Declarations) -> None:
        if not isinstance(kernel, AnyKernel):
            raise InvalidArgumentError(
                f"An operator is made of a Kernel or a TunedKernel, not a {type(kernel).__name__}."
            )
        described = _core.describe_kernel(kernel)
        self.kernel = kernel
        self.name = kernel.name
        self.digest = described.digest
        self.has_adjoint = described.has_backward
        self.is_adjoint = False
        self.extents, self.options = _KEYWORDS[described.kind]
        self.tree = _common_tree(self.name, described.overloads, declared)
        self.leaves = leaves_of(self.tree)
        self.is_flat = self.leaves == self.tree.parts
        # The keywords of each TensorMap, by the index of its leaf.
        self.tensor_maps = {
            index: {**declared.tensor_maps[leaf.name], "read_only": not leaf.written}
            for index, leaf in enumerate(self.leaves)
            if leaf.is_mapped
        }

        if not any(leaf.written for leaf in self.leaves):
            raise UnsupportedError(
                f"{self.name} cannot be an operator: it writes to none of its arguments, so a "
                "compiler would drop the call."
            )

    @cached_property
    def arrays(self) -> list[int]:
        """The indices of the leaves that are arrays."""
        return [index for index, leaf in enumerate(self.leaves) if leaf.kind == "array"]

    @cached_property
    def written(self) -> list[int]:
        return [index for index in self.arrays if self.leaves[index].written]

    def read_subscript(self, subscript: Any) -> Launch:
        if len(self.extents) == 1:
            return self.read_keywords({self.extents[0]: subscript})

        if not isinstance(subscript, tuple) or not 2 <= len(subscript) <= 4:
            raise InvalidArgumentError(f"{self.name} is launched as {self.name}[grid, block](...).")
        keywords = ("grid", "block", "stream", "shared_bytes")
        return self.read_keywords(dict(zip(keywords, subscript, strict=False)))

    def read_keywords(self, keywords: dict[str, Any]) -> Launch:
        """Leaves out what is None, and makes each extent a list."""
        launch = {name: value for name, value in keywords.items() if value is not None}
        for name in launch:
            if name not in self.extents and name not in self.options:
                raise InvalidArgumentError(
                    f"The operator {self.name} takes {', '.join(self.extents + self.options)}, "
                    f"and no {name}. The framework chooses its stream and its device."
                )
        for name in self.extents:
            if name not in launch:
                raise InvalidArgumentError(f"A launch of {self.name} needs a {name}.")

        for name in _LISTS:
            if name in launch:
                value = launch[name]
                launch[name] = list(value) if isinstance(value, list | tuple) else [value]
        return launch

    def arguments(self, values: Sequence[Any]) -> Sequence[Any]:
        """What the kernel takes, from the value of each leaf."""
        return values if self.is_flat else assemble(self.tree, iter(values))


class Adjoint(Callee):
    """Warp's own backward kernel. It takes the forward leaves, then each array's gradient."""

    def __init__(self, forward: Callee) -> None:
        super().__init__(forward.kernel, Declarations())
        self.name = f"{forward.name}_backward"
        self.is_adjoint = True
        self._forward_leaves = forward.leaves

        read = (leaf._replace(written=False) for leaf in forward.leaves)
        gradients = (
            Leaf(GRADIENT_PREFIX + leaf.name, "array", written=True)
            for leaf in forward.leaves
            if leaf.kind == "array"
        )
        self.leaves = (*read, *gradients)

    def arguments(self, values: Sequence[Any]) -> Sequence[Any]:
        """The forward kernel's arguments, and then their adjoints."""
        rest = iter(values)
        arguments = assemble(self.tree, rest)
        adjoints = (next(rest) if leaf.kind == "array" else None for leaf in self._forward_leaves)
        return arguments + assemble(self.tree, adjoints)


def _common_tree(
    name: str, overloads: Sequence[Sequence[_core.Parameter]], declared: Declarations
) -> Group:
    first, *others = (tree_of(name, parameters, declared) for parameters in overloads)
    if any(other != first for other in others):
        raise UnsupportedError(
            f"The overloads of {name} differ in more than their arrays' types and their numbers' "
            "sizes, so they cannot be one operator. Ask the pack for one of them."
        )
    return first


def as_identifier(text: str) -> str:
    """`physics::step<float>` becomes `physics_step_float`."""
    return "_".join(re.findall(r"[A-Za-z0-9]+", text)).lstrip("0123456789_") or "unnamed"


def unused_name(wanted: str, taken: Container[str]) -> str:
    name, count = wanted, 1
    while name in taken:
        count += 1
        name = f"{wanted}_{count}"
    return name


def default_name(callees: Sequence[Callee], taken: Container[str]) -> str:
    """The same in every process for the same code, since frameworks keep graphs that name it."""
    digests = "".join(callee.digest[:8] for callee in callees)
    return unused_name(f"{as_identifier(callees[0].name)}_{digests}", taken)
