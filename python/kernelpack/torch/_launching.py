"""The launch itself, below the dispatcher and autograd."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from kernelpack import _core
from kernelpack._operators.callee import Callee, Launch


def takes_arguments_as_given(callee: Callee) -> bool:
    """Whether `launch_now` would change nothing about them."""
    return callee.is_flat and not any(leaf.is_mapped or leaf.is_promised for leaf in callee.leaves)


def launch_now(callee: Callee, launch: Launch, values: Sequence[Any]) -> None:
    values = list(values)
    for index, leaf in enumerate(callee.leaves):
        # A launch raises the version of what it may write to, but `data` has a version of its own.
        if leaf.is_promised and values[index] is not None:
            values[index] = values[index].data
        if leaf.is_mapped:
            values[index] = _core.TensorMap(values[index], **callee.tensor_maps[index])

    arguments = callee.arguments(values)
    if callee.is_adjoint:
        assert isinstance(callee.kernel, _core.Kernel)
        half = len(arguments) // 2
        callee.kernel.backward(arguments[:half], arguments[half:], **launch)
    else:
        callee.kernel.launch(*arguments, **launch)
