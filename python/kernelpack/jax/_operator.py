"""The function that stands for a kernel, and its derivative."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import jax
import jax.numpy as jnp

from kernelpack._operators.callee import Callee, Launch
from kernelpack._operators.gradient import Feed, Gradient, obstacle
from kernelpack._operators.leaves import flatten
from kernelpack.errors import InvalidArgumentError, UnsupportedError
from kernelpack.jax._foreign_call import ForeignCall


class Operator:
    """A kernel that JAX can trace. It is launched as the kernel is, and gives what that writes.

    For a written parameter, a `jax.ShapeDtypeStruct` declares an output that the kernel must fill,
    and an array gives the values that it starts from. Several results come as a tuple.
    """

    def __init__(self, callee: Callee, gradient: Gradient | None = None) -> None:
        self._callee = callee
        self._gradient = gradient
        self._foreign_call = ForeignCall(callee)
        self._backward = Operator(gradient.backward) if gradient else None

    def __repr__(self) -> str:
        return f"<Operator {self._callee.name}>"

    def __deepcopy__(self, memo: object) -> Operator:
        """A copy of a model shares its operators, as it does its functions."""
        return self

    def __getitem__(self, subscript: Any) -> Callable[..., Any]:
        return partial(self._call_with, self._callee.read_subscript(subscript))

    # Python would otherwise iterate by subscript.
    __iter__ = None

    def launch(self, *arguments: Any, **keywords: Any) -> Any:
        """Takes the keywords of the kernel's own `launch`, but for the stream and the device."""
        return self._call_with(self._callee.read_keywords(keywords), *arguments)

    def _call_with(self, launch: Launch, *arguments: Any) -> Any:
        values = flatten(self._callee.tree, arguments)
        if all(values[index] is None for index in self._callee.written):
            raise InvalidArgumentError(f"{self._callee.name} got no array to write to.")

        results = self._call(launch, values)
        ordered = tuple(results.get(index) for index in self._callee.written)
        return ordered[0] if len(ordered) == 1 else ordered

    def _call(self, launch: Launch, values: Sequence[Any]) -> dict[int, Any]:
        """Gives the new value of each written array, by the index of its leaf."""
        # Only JAX's own values go through `custom_vjp`, which would make arrays of the others.
        known = _Known(values)

        def run(traced: _Traced) -> dict[int, Any]:
            return self._foreign_call(launch, known.joined_with(traced))

        call = jax.custom_vjp(run)
        call.defvjp(
            partial(self._forward_pass, launch, known),
            partial(self._backward_pass, launch, known),
            symbolic_zeros=True,
        )
        results: dict[int, Any] = call(known.traced_in(values))
        return results

    def _forward_pass(self, launch: Launch, known: _Known, primals: _Traced) -> Any:
        wanted = sorted({index for (index, _), primal in primals.items() if primal.perturbed})
        if problem := obstacle(self._callee, self._gradient, wanted):
            raise UnsupportedError(problem)
        assert self._gradient is not None

        traced = {place: primal.value for place, primal in primals.items()}
        results = self._call(launch, known.joined_with(traced))

        traced |= {(index, 0): result for index, result in results.items()}
        unneeded = set(self._callee.arrays) - set(self._gradient.saved)
        saved = {place: value for place, value in traced.items() if place[0] not in unneeded}
        # The keys of a dict are part of its structure, and so reach the backward pass untraced.
        return results, (saved, dict.fromkeys(wanted))

    def _backward_pass(self, launch: Launch, known: _Known, residuals: Any, incoming: Any) -> Any:
        gradient = self._gradient
        assert gradient is not None and self._backward is not None
        saved, wanted = residuals
        backward_launch, forward_values = gradient.prepare(launch, known.joined_with(saved))

        def value_for(feed: Feed) -> Any:
            if not feed.is_gradient:
                return forward_values[feed.leaf]
            received = incoming.get(feed.leaf)
            if isinstance(received, jax.Array):
                return jnp.conj(received)

            # Warp leaves out the work for an adjoint that is absent.
            like = forward_values[feed.leaf]
            is_spared = gradient.backward.is_adjoint and feed.leaf not in wanted
            return None if is_spared or like is None else jnp.zeros(like.shape, like.dtype)

        results = self._backward._call(backward_launch, list(map(value_for, gradient.feeds)))

        # JAX's gradient of a complex value is the conjugate of PyTorch's, which kernels follow.
        gradients = dict.fromkeys(known.places)
        for position, feed in enumerate(gradient.feeds):
            if feed.is_gradient and feed.leaf in wanted:
                gradients[feed.leaf, 0] = jnp.conj(results[position])
        return (gradients,)


# By the index of a leaf, and a position among its numbers.
_Traced = dict[tuple[int, int], Any]


class _Known:
    """The values of a call's leaves, with only a shape and a type for each JAX array."""

    def __init__(self, values: Sequence[Any]) -> None:
        traced = self.traced_in(values)
        self.places = list(traced)
        outlines = {place: jax.ShapeDtypeStruct(x.shape, x.dtype) for place, x in traced.items()}
        self._values = values
        self._values = self.joined_with(outlines)

    @staticmethod
    def traced_in(values: Sequence[Any]) -> _Traced:
        return {
            (index, position): item
            for index, value in enumerate(values)
            for position, item in enumerate(value if isinstance(value, list) else [value])
            if isinstance(item, jax.Array)
        }

    def joined_with(self, traced: _Traced) -> list[Any]:
        values = [list(value) if isinstance(value, list) else value for value in self._values]
        for (index, position), item in traced.items():
            if isinstance(values[index], list):
                values[index][position] = item
            else:
                values[index] = item
        return values
