"""Joins a backward kernel to a forward one, by their parameters' names.

    scale(int n, float a, const float* x, float* y)
    scale_backward(int n, float a, const float* grad_y, float* grad_x)

A parameter with a forward parameter's name gets that argument, and `grad_NAME` its gradient.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from kernelpack._operators.callee import GRADIENT_PREFIX, Adjoint, AnyKernel, Callee, Launch
from kernelpack._operators.leaves import Declarations, Leaf, flatten
from kernelpack.errors import InvalidArgumentError

# It takes the forward kernel's arguments.
OfArguments = Callable[..., Any]


class Feed(NamedTuple):
    """What one leaf of the backward kernel gets: a forward leaf's value, or its gradient."""

    leaf: int
    is_gradient: bool
    written: bool  # By the backward kernel.


class Gradient:
    """How to call a backward kernel. Leaves go by their indices among the forward kernel's."""

    def __init__(
        self,
        forward: Callee,
        backward: Callee,
        sources: Mapping[str, str | OfArguments],
        choose_launch: OfArguments | None,
    ) -> None:
        self.forward = forward
        self.backward = backward
        self._choose_launch = choose_launch
        if choose_launch is None and backward.extents != forward.extents:
            raise InvalidArgumentError(
                f"{forward.name} takes a {' and '.join(forward.extents)}, but {backward.name} a "
                f"{' and '.join(backward.extents)}. Give wrap() a backward_launch."
            )
        if unknown := set(sources) - {leaf.name for leaf in backward.leaves}:
            raise InvalidArgumentError(
                f"backward_arguments has '{min(unknown)}', which {backward.name} does not take."
            )

        # The numbers that are computed count as further leaves of the forward kernel.
        self._computations = {name: how for name, how in sources.items() if callable(how)}
        self.runs_python = bool(self._computations or choose_launch)
        self.feeds = _adjoint_feeds(forward) if backward.is_adjoint else self._match(sources)
        # The arrays whose values the backward kernel needs.
        fed = {feed.leaf for feed in self.feeds if not feed.is_gradient}
        self.saved = [index for index in forward.arrays if index in fed]
        gradients = [feed for feed in self.feeds if feed.is_gradient]
        # The written arrays whose gradient the backward kernel reads.
        self.outputs = {feed.leaf for feed in gradients if forward.leaves[feed.leaf].written}
        # The arrays for whose values before the launch it gives a gradient. Warp's backward
        # kernel cannot do so for a written array, as it needs the values that were overwritten.
        self.inputs = {feed.leaf for feed in gradients if feed.written}
        if backward.is_adjoint:
            self.inputs -= self.outputs

        if not self.outputs or not self.inputs:
            raise InvalidArgumentError(
                f"{backward.name} must read the gradient of an array that {forward.name} writes, "
                f"and write that of one it reads. The gradient of x is '{GRADIENT_PREFIX}x'."
            )

    def _match(self, sources: Mapping[str, str | OfArguments]) -> list[Feed]:
        feeds = [
            self._feed(leaf, sources.get(leaf.name, leaf.name)) for leaf in self.backward.leaves
        ]

        gradients = [feed.leaf for feed in feeds if feed.is_gradient]
        for index in gradients:
            if gradients.count(index) > 1:
                raise InvalidArgumentError(
                    f"{self.backward.name} takes the gradient of "
                    f"'{self.forward.leaves[index].name}' twice."
                )
        return feeds

    def _feed(self, leaf: Leaf, name: str | OfArguments) -> Feed:
        known = [own.name for own in self.forward.leaves]
        subject = f"The parameter '{leaf.name}' of {self.backward.name}"

        if not isinstance(name, str):
            if leaf.kind == "array" or not callable(name):
                raise InvalidArgumentError(
                    f"{subject} needs a name in backward_arguments or, for a number, a function."
                )
            return Feed(len(known) + list(self._computations).index(leaf.name), False, False)

        is_gradient = name not in known
        own_name = name.removeprefix(GRADIENT_PREFIX) if is_gradient else name
        if known.count(own_name) != 1:
            raise InvalidArgumentError(
                f"{subject} is not one parameter of {self.forward.name} ({', '.join(known)}), nor "
                f"'{GRADIENT_PREFIX}' and one of its arrays. Say what it is in backward_arguments."
            )

        index = known.index(own_name)
        own = self.forward.leaves[index]
        if is_gradient and own.kind != "array":
            raise InvalidArgumentError(
                f"{subject} is the gradient of a number; only arrays have one."
            )
        if (own.kind == "array", own.is_list) != (leaf.kind == "array", leaf.is_list):
            raise InvalidArgumentError(f"{subject} is of another kind than '{own_name}'.")
        if is_gradient and not own.written and not leaf.written:
            raise InvalidArgumentError(f"{subject} is the gradient of an input, but is const.")
        return Feed(index, is_gradient, leaf.written)

    def prepare(self, launch: Launch, values: Sequence[Any]) -> tuple[Launch, list[Any]]:
        """After a forward launch: the backward one, and the values to which the feeds refer."""
        arguments = self.forward.arguments(values)
        leaves = {leaf.name: leaf for leaf in self.backward.leaves} if self._computations else {}
        values = list(values)
        for name, compute in self._computations.items():
            values += flatten(leaves[name], compute(*arguments))

        if self._choose_launch is None:
            return launch, values
        chosen = self._choose_launch(*arguments)
        if isinstance(chosen, dict):
            return self.backward.read_keywords(chosen), values
        return self.backward.read_subscript(chosen), values


def _adjoint_feeds(forward: Callee) -> list[Feed]:
    values = [Feed(index, False, False) for index in range(len(forward.leaves))]
    return values + [Feed(index, True, True) for index in forward.arrays]


def describe(
    kernel: AnyKernel,
    backward: AnyKernel | None,
    sources: Mapping[str, str | OfArguments] | None,
    choose_launch: OfArguments | None,
    declared: Declarations,
) -> tuple[Callee, Gradient | None]:
    """Checks the arguments of `wrap`, and gives the kernel with its gradient, if it has one."""
    forward = Callee(kernel, declared)
    reads_an_array = forward.arrays != forward.written

    gradient = None
    if backward is not None:
        gradient = Gradient(forward, Callee(backward, declared), sources or {}, choose_launch)
    elif sources or choose_launch:
        raise InvalidArgumentError("backward_arguments and backward_launch need a backward kernel.")
    elif forward.has_adjoint and reads_an_array:
        gradient = Gradient(forward, Adjoint(forward), {}, None)

    leaves = forward.leaves + (gradient.backward.leaves if gradient else ())
    if unknown := set(declared.read_only) - {leaf.name for leaf in leaves if leaf.is_promised}:
        raise InvalidArgumentError(f"{forward.name} has no array named '{min(unknown)}'.")
    if unknown := set(declared.tensor_maps) - {leaf.name for leaf in leaves if leaf.is_mapped}:
        raise InvalidArgumentError(f"{forward.name} has no tensor map named '{min(unknown)}'.")
    return forward, gradient


def obstacle(forward: Callee, gradient: Gradient | None, wanted: Iterable[int]) -> str | None:
    """Why there can be no gradient for the values that these leaves had before the launch."""
    if gradient is None:
        return (
            f"{forward.name} has no backward kernel, so it cannot be differentiated. Give wrap() "
            "one, or keep gradients away from its arguments."
        )

    missing = [forward.leaves[index] for index in wanted if index not in gradient.inputs]
    if not missing:
        return None
    name = missing[0].name
    if not missing[0].written:
        return f"{gradient.backward.name} gives no gradient for '{name}', which needs one."

    advice = "Write to a new array"
    if not gradient.backward.is_adjoint:
        advice += (
            f", or let it leave that gradient in a '{GRADIENT_PREFIX}{name}' that is not const"
        )
    return (
        f"The values that '{name}' had before {forward.name} wrote to it need a gradient, which "
        f"{gradient.backward.name} does not give. {advice}."
    )
