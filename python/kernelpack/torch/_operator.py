"""The operator, and its choice between a direct launch and PyTorch's dispatcher."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import torch
from torch.autograd import forward_ad
from torch.compiler import is_compiling

from kernelpack._operators.callee import Callee, Launch
from kernelpack._operators.gradient import Gradient
from kernelpack._operators.leaves import Leaf, flatten
from kernelpack.errors import InvalidArgumentError
from kernelpack.torch._autograd import Differentiation
from kernelpack.torch._inductor_guard import is_at_risk, opaque_copy
from kernelpack.torch._launching import launch_now, takes_arguments_as_given
from kernelpack.torch._registration import recipe_of, register

_PLAIN_TENSORS = (torch.Tensor, torch.nn.Parameter)
_PLAIN_NUMBERS = (int, float, bool)


def _is_observed() -> bool:
    """Whether a tracer, a mode or a transform must see this thread's operators."""
    return bool(
        torch._C._len_torch_dispatch_stack()
        or torch._C._len_torch_function_stack()
        or torch._C._are_functorch_transforms_active()
        or torch._C._is_tracing()
        or forward_ad._current_level >= 0
    )


class Operator:
    """A kernel that PyTorch can trace and differentiate. It is launched as the kernel is.

    `overload` is the operator in `torch.ops`. It takes the launch's extents as lists, then the
    kernel's arguments, with each struct's members in the place of the struct.
    """

    def __init__(
        self, name: str, callee: Callee, gradient: Gradient | None = None, in_place: bool = False
    ) -> None:
        backward = Operator(f"{name}_backward", gradient.backward)._call if gradient else None
        self.name = name
        self._callee = callee
        self._in_place = in_place
        self._recipe = recipe_of(gradient, in_place)
        self._are_arrays = tuple(leaf.kind == "array" for leaf in callee.leaves)
        self._takes_arguments_as_given = takes_arguments_as_given(callee)
        self._differentiation = Differentiation(callee, gradient, backward)
        self.overload = register(name, callee, self._differentiate)

    def __repr__(self) -> str:
        return f"<Operator {self.overload._schema}>"

    def __deepcopy__(self, memo: object) -> Operator:
        """A copy of a model shares its operators, as it does its functions."""
        return self

    def __getitem__(self, subscript: Any) -> Callable[..., None]:
        return partial(self._call_subscripted, subscript)

    # Python would otherwise iterate by subscript.
    __iter__ = None

    def launch(self, *arguments: Any, **keywords: Any) -> None:
        """Takes the keywords of the kernel's own `launch`, but for the stream and the device."""
        callee = self._callee
        self._call(callee.read_keywords(keywords), flatten(callee.tree, arguments))

    def _call_subscripted(self, subscript: Any, *arguments: Any) -> None:
        callee = self._callee

        # Most eager calls need nothing of PyTorch, and go to the kernel as they are.
        if not is_compiling() and self._goes_straight(subscript, arguments):
            callee.kernel[subscript](*arguments)
        else:
            self._call(callee.read_subscript(subscript), flatten(callee.tree, arguments))

    def _goes_straight(self, subscript: Any, arguments: Sequence[Any]) -> bool:
        callee = self._callee
        names_stream = len(callee.extents) == 2 and type(subscript) is tuple and len(subscript) > 2
        return (
            self._takes_arguments_as_given
            and not names_stream
            and len(arguments) == len(self._are_arrays)
            and self._are_plain(arguments, may_need_gradient=not torch.is_grad_enabled())
        )

    def _are_plain(self, values: Sequence[Any], may_need_gradient: bool) -> bool:
        """Whether a launch with these does all that the dispatcher would."""
        for value, is_array in zip(values, self._are_arrays):  # noqa: B905 (the lengths agree)
            if not is_array:
                if type(value) not in _PLAIN_NUMBERS and not _are_plain_numbers(value):
                    return False
            elif type(value) in _PLAIN_TENSORS:
                if value.is_meta or (value.requires_grad and not may_need_gradient):
                    return False
            elif value is not None:
                return False
        return not _is_observed()

    def _call(self, launch: Launch, values: list[Any]) -> None:
        callee = self._callee
        if not is_compiling() and self._are_plain(values, may_need_gradient=True):
            self._differentiation.launch(partial(launch_now, callee), launch, values)
            return

        values = [
            self._checked(leaf, value) for leaf, value in zip(callee.leaves, values, strict=True)
        ]
        extents, options = self._split(launch)
        self.overload(*extents, *values, **options, recipe=self._recipe)

    def _split(self, launch: Launch) -> tuple[list[Any], dict[str, Any]]:
        names = self._callee.extents
        options = {name: value for name, value in launch.items() if name not in names}
        return [launch[name] for name in names], options

    def _checked(self, leaf: Leaf, value: Any) -> Any:
        if leaf.is_list:
            return [self._number(leaf, item) for item in value]
        if leaf.kind != "array":
            return self._number(leaf, value)
        if value is None or torch.overrides.is_tensor_like(value):
            return value
        raise InvalidArgumentError(
            f"The argument '{leaf.name}' of {self._callee.name} takes a tensor or None, but got a "
            f"{type(value).__name__}."
        )

    def _number(self, leaf: Leaf, value: Any) -> Any:
        if isinstance(value, int | float | torch.SymInt | torch.SymFloat | torch.SymBool):
            return value
        if isinstance(value, numbers.Real):  # One of NumPy's.
            return int(value) if isinstance(value, numbers.Integral) else float(value)
        if isinstance(value, torch.fx.Proxy):
            return value
        # The dispatcher would take a tensor for its value, and its gradient would be lost.
        raise InvalidArgumentError(
            f"The argument '{leaf.name}' of {self._callee.name} takes numbers, but got a "
            f"{type(value).__name__}. A value that is in a tensor needs a pointer parameter."
        )

    def _differentiate(self, keys: Any, *arguments: Any, recipe: str = "", **options: Any) -> None:
        """What the dispatcher calls, above its functionalisation and its fake tensors."""
        names = self._callee.extents
        options.update(zip(names, arguments, strict=False))
        redispatch = partial(self._redispatch, keys & torch._C._after_autograd_keyset)
        self._differentiation.launch(redispatch, options, list(arguments[len(names) :]))

    def _redispatch(self, keys: Any, launch: Launch, values: Sequence[Any]) -> None:
        extents, options = self._split(launch)
        written = {i: values[i] for i in self._callee.written if values[i] is not None}

        with torch._C._AutoDispatchBelowAutograd():
            at_risk = [] if self._in_place else [i for i in written if is_at_risk(written[i])]
            copies = {index: opaque_copy(written[index]) for index in at_risk}
            operands = [copies.get(index, value) for index, value in enumerate(values)]
            self.overload.redispatch(keys, *extents, *operands, **options)
            for index, copy in copies.items():
                written[index].copy_(copy)

        # A launch does this itself, but there is none while a graph is traced.
        torch.autograd.graph.increment_version(list(written.values()))


def _are_plain_numbers(value: Any) -> bool:
    return type(value) in (tuple, list) and all(type(item) in _PLAIN_NUMBERS for item in value)
