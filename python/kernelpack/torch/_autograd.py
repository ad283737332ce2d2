"""Enters a launch in autograd's graph.

A kernel works in place, and `torch.library.register_autograd` takes only operators that do not.
So a launch is an autograd function that marks what it writes, as `Tensor.add_` does. Since the
dispatcher calls it, torch.compile sees it only where eager autograd would, and nothing is copied.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import torch
from torch.autograd import forward_ad

from kernelpack._operators.callee import Callee, Launch
from kernelpack._operators.gradient import Feed, Gradient, obstacle
from kernelpack.errors import InvalidArgumentError, UnsupportedError

Run = Callable[[Launch, list[Any]], None]


class Differentiation:
    """What autograd needs of one operator. Leaves go by their indices."""

    def __init__(self, callee: Callee, gradient: Gradient | None, run_backward: Run | None) -> None:
        self.callee = callee
        self.gradient = gradient
        self.run_backward = run_backward

    def launch(self, run: Run, launch: Launch, values: list[Any]) -> None:
        """Launches by `run`, and records that if a gradient may be needed."""
        tensors = {
            index: values[index] for index in self.callee.arrays if values[index] is not None
        }
        if forward_ad._current_level >= 0:
            self._refuse_tangents(tensors)

        wanted = [index for index, tensor in tensors.items() if tensor.requires_grad]
        outputs = self._outputs(tensors) if wanted and torch.is_grad_enabled() else []
        if not outputs:
            run(launch, values)
            return

        values = list(values)
        self._keep_overwritten_inputs(values)

        # Autograd cannot follow a function that writes to a view and to something else.
        views = [index for index in outputs if len(outputs) > 1 and tensors[index]._is_view()]
        for index in views:
            values[index] = tensors[index].clone()

        # If a function writes to a view, autograd takes that for the function's first tensor.
        order = outputs + [index for index in range(len(values)) if index not in outputs]
        call = _Call(
            self, run, launch, outputs, order, obstacle(self.callee, self.gradient, wanted)
        )
        _KernelLaunch.apply(call, *(values[index] for index in order))
        for index in views:
            tensors[index].copy_(values[index])

    def _refuse_tangents(self, tensors: dict[int, Any]) -> None:
        if any(forward_ad.unpack_dual(tensor).tangent is not None for tensor in tensors.values()):
            raise UnsupportedError(f"{self.callee.name} cannot be differentiated in forward mode.")

    def _outputs(self, tensors: dict[int, Any]) -> list[int]:
        """The written tensors that get a history. Others, such as a saved mean, are constants."""
        outputs = []
        for index in self.callee.written:
            tensor = tensors.get(index)
            if tensor is None or not (tensor.is_floating_point() or tensor.is_complex()):
                continue
            if tensor.requires_grad and _base_of(tensor).is_leaf:
                raise InvalidArgumentError(
                    f"{self.callee.name} would write to '{self.callee.leaves[index].name}', which "
                    "is a leaf that requires a gradient. Use torch.no_grad(), or pass a clone. If "
                    "the kernel only reads it, name it in wrap(read_only=)."
                )
            if tensor.requires_grad or self.gradient is None or index in self.gradient.outputs:
                outputs.append(index)
        return outputs

    def _keep_overwritten_inputs(self, values: list[Any]) -> None:
        """Copies each input that the backward kernel reads, if an output shares its storage."""
        written = [values[index] for index in self.callee.written if values[index] is not None]
        for index in self.gradient.saved if self.gradient else ():
            value = values[index]
            is_input = index not in self.callee.written and value is not None
            if is_input and any(torch._C._is_alias_of(value, other) for other in written):
                values[index] = value.clone()


def _base_of(tensor: Any) -> Any:
    return tensor._base if tensor._is_view() else tensor


class _Call(NamedTuple):
    operator: Differentiation
    run: Run
    launch: Launch
    outputs: list[int]
    order: list[int]  # Of the leaves, as the autograd function takes them.
    problem: str | None  # It is raised only if a backward pass comes.


class _Layout(NamedTuple):
    """What it takes to make a tensor's gradient, once the tensor is gone."""

    shape: Sequence[Any]
    dtype: Any
    device: Any

    def zeros(self) -> Any:
        return torch.zeros(self.shape, dtype=self.dtype, device=self.device)


class _KernelLaunch(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, call: _Call, *inputs: Any) -> Any:
        by_leaf = dict(zip(call.order, inputs, strict=True))
        values = [by_leaf[index] for index in range(len(inputs))]
        call.run(call.launch, values)

        outputs = inputs[: len(call.outputs)]
        context.mark_dirty(*outputs)
        context.call = call

        arrays, gradient = call.operator.callee.arrays, call.operator.gradient
        if gradient is None or call.problem:
            return outputs

        context.launch, known = gradient.prepare(call.launch, values)
        context.numbers = {i: value for i, value in enumerate(known) if i not in arrays}
        context.save_for_backward(*(values[index] for index in gradient.saved))
        context.layouts = {
            index: _Layout(tensor.shape, tensor.dtype, tensor.device)
            for index in arrays
            if (tensor := values[index]) is not None
        }
        return outputs

    @staticmethod
    def backward(context: Any, *incoming: Any) -> Any:
        call = context.call
        if call.problem:
            raise UnsupportedError(call.problem)

        gradient = call.operator.gradient
        wanted = dict(zip(call.order, context.needs_input_grad[1:], strict=True))
        saved = context.numbers | dict(zip(gradient.saved, context.saved_tensors, strict=True))
        received = dict(zip(call.outputs, incoming, strict=True))
        # In a Warp struct, an array must be laid out like its gradient.
        wants_dense = gradient.backward.is_adjoint and not gradient.backward.is_flat

        def value_for(feed: Feed) -> Any:
            # What the backward kernel may write to is copied, since autograd still needs it.
            if not feed.is_gradient:
                value = saved[feed.leaf]
                if torch.is_tensor(value) and (feed.written or wants_dense):
                    return _dense(value, copy=feed.written)
                return value
            if feed.leaf in received:
                return _dense(received[feed.leaf], copy=feed.written)

            # Warp leaves out the work for an adjoint that is absent.
            is_spared = gradient.backward.is_adjoint and not wanted[feed.leaf]
            layout = context.layouts.get(feed.leaf)
            return None if is_spared or layout is None else layout.zeros()

        values = [value_for(feed) for feed in gradient.feeds]
        call.operator.run_backward(context.launch, values)

        results = {
            feed.leaf: value
            for feed, value in zip(gradient.feeds, values, strict=True)
            if feed.is_gradient and wanted[feed.leaf]
        }
        return None, *map(results.get, call.order)


def _dense(tensor: Any, copy: bool) -> Any:
    """The gradient of a sum, for one, comes as a single number with strides of zero."""
    if copy or tensor.is_conj() or tensor.is_neg():
        return tensor.clone(memory_format=torch.contiguous_format)
    return tensor.contiguous()
