"""Keeps Inductor from giving an operator the wrong memory to update.

    row = matrix[1].clone()              doubled = x * 2
    operator(row)                        operator(doubled, x)
                                         return doubled + 1

On the left, Inductor drops the clone, and then copies from the start of the storage, which is
`matrix[0]`. On the right, it computes `doubled` again after the operator has changed `x`. PyTorch
2.11 and 2.16 do these things, and others like them, to any custom operator that works in place.

So in a traced graph a kernel writes in place only to the whole of a new tensor, which is what an
output is. Otherwise it gets a copy that the compiler cannot see through, and that is copied back.
"""

from __future__ import annotations

import operator
import re
from typing import Any

import torch
from torch._subclasses.functional_tensor import FunctionalTensor

_FACTORY = re.compile(r"(new_)?(empty|zeros|ones|full)(_like|_strided|_permuted)?")

_library = torch.library.Library("kernelpack", "FRAGMENT")
_library.define("opaque_copy(Tensor source) -> Tensor", tags=torch.Tag.pt2_compliant_tag)
_library.impl(
    "opaque_copy",
    lambda source: source.clone(memory_format=torch.contiguous_format),
    "CompositeExplicitAutograd",
)
torch.library.register_fake(
    "kernelpack::opaque_copy", lambda source: source.new_empty(source.shape), lib=_library
)
opaque_copy = torch.ops.kernelpack.opaque_copy.default


def is_at_risk(tensor: Any) -> bool:
    """Whether a graph is being traced in which this tensor must not be written in place."""
    if not isinstance(tensor, FunctionalTensor):
        return False

    # These take a second to import, and whoever traces has done so already.
    from torch.fx.experimental.proxy_tensor import get_proxy_mode, get_proxy_slot
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    mode = get_proxy_mode()
    slot = mode and get_proxy_slot(tensor.from_functional(), mode.tracer, None)
    if slot is None:
        return False

    base = slot.proxy.node
    while _is_view(base):
        base = base.args[0]

    is_new = _is_factory(base) or _is_launch(base)
    is_whole = statically_known_true(base.meta["val"].numel() == tensor.numel())
    return not (is_new and is_whole) or _has_other_readers(base)


def _has_other_readers(node: Any) -> bool:
    """Than kernels. Inductor may put off their reading until after the write."""
    views = [user for user in node.users if _is_view(user)]
    readers = [user for user in node.users if user not in views and _reads_values(user)]
    return not all(map(_is_launch, readers)) or any(map(_has_other_readers, views))


def _reads_values(node: Any) -> bool:
    return not _is_factory(node) and not isinstance(node.meta.get("val"), torch.SymInt)


def _operation_of(node: Any) -> Any:
    """One that gives several tensors has a further node for each."""
    return node.args[0].target if node.target is operator.getitem else node.target


def _is_view(node: Any) -> bool:
    return bool(getattr(_operation_of(node), "is_view", False))


def _is_launch(node: Any) -> bool:
    return _operation_of(node) is torch.ops.higher_order.auto_functionalized_v2


def _is_factory(node: Any) -> bool:
    return bool(_FACTORY.fullmatch(getattr(node.target, "_opname", "")))
