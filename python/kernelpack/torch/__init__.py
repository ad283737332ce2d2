"""Kernels as PyTorch operators, for autograd, torch.compile, torch.export and CUDA graphs.

axpy = kp.torch.wrap(pack.kernel("axpy"))
axpy[grid, block](n, 2.0, x, y)
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping
from typing import Any

from kernelpack import _core
from kernelpack._operators.gradient import describe
from kernelpack._operators.leaves import Declarations
from kernelpack.torch._operator import Operator as Operator
from kernelpack.torch._registration import claim_name

__all__ = ["Operator", "wrap"]


def wrap(
    kernel: _core.Kernel | _core.TunedKernel,
    *,
    backward: _core.Kernel | _core.TunedKernel | None = None,
    backward_arguments: Mapping[str, str | Callable[..., Any]] | None = None,
    backward_launch: Callable[..., Any] | None = None,
    read_only: Collection[str] = (),
    tensor_maps: Mapping[str, Mapping[str, Any]] | None = None,
    name: str | None = None,
    in_place: bool = False,
) -> Operator:
    """Makes an operator of a kernel. It lasts as long as the process, so wrap each kernel once.

    A parameter of `backward` gets the forward argument of its name, or with the name `grad_x` the
    gradient of `x`. For other parameters, `backward_arguments` has such a name, or a function of
    the forward arguments that gives a number. `backward` is launched as the kernel was, unless
    `backward_launch`, also such a function, gives a subscript or a dict of `launch`'s keywords.

    `read_only` names arrays that the kernels never write to, although their types would allow it.
    A `CUtensorMap` parameter takes an array. `tensor_maps` has the keywords of its `TensorMap`.

    `name`, such as "mylibrary::axpy", is what exported programs call the operator. By default it
    changes with the kernel's code.

    Under torch.compile, the kernel updates a copy of any tensor that is not new, since Inductor
    has faults with operators that work in place. `in_place` saves the copy, and takes that risk.
    """
    declared = Declarations(read_only, tensor_maps or {})
    forward, gradient = describe(kernel, backward, backward_arguments, backward_launch, declared)
    callees = [forward, gradient.backward] if gradient else [forward]
    return Operator(claim_name(name, callees), forward, gradient, in_place)
