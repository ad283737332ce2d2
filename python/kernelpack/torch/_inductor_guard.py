"""Keeps Inductor from giving an operator the wrong memory to update.

    row = matrix[1].clone()
    operator(row)

Inductor drops that clone, since it changes no value. When it finds that the operator needs a copy
after all, it makes one from the start of the storage, which is `matrix[0]`. It also loses the
offset of an input that is itself a view, and lets a concatenation share memory with its parts.
PyTorch 2.11 and 2.16 do so with any operator that works in place.

So in a traced graph a kernel writes in place only to the whole of a storage of known origin.
Otherwise it gets a copy that the compiler cannot see through, which is then copied back.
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
    while getattr(_operation_of(base), "is_view", False):
        base = base.args[0]
    is_whole = statically_known_true(base.meta["val"].numel() == tensor.numel())
    return not (is_whole and _has_storage_of_its_own(base))


def _operation_of(node: Any) -> Any:
    """One that gives several tensors has a further node for each."""
    return node.args[0].target if node.target is operator.getitem else node.target


def _has_storage_of_its_own(node: Any) -> bool:
    """Whether it is a whole input, a new tensor, or what an earlier launch left."""
    if node.op == "placeholder":
        offset = node.meta["val"].storage_offset()
        return isinstance(offset, int) and offset == 0

    operation = _operation_of(node)
    if operation is torch.ops.higher_order.auto_functionalized_v2:
        return True
    return bool(_FACTORY.fullmatch(getattr(operation, "_opname", "")))
