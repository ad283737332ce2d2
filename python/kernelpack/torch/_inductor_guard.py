"""Keeps Inductor from giving an operator the wrong part of a tensor to update.

    row = matrix[1].clone()
    operator(row)

Inductor drops that clone, since it changes no value. When it finds that the operator needs a copy
after all, it makes one from the start of the storage, which is `matrix[0]`. PyTorch 2.11 and 2.16
do that to any operator that works in place. So while a graph is traced, a tensor that might be
such a clone gets a copy that the compiler cannot see through.
"""

from __future__ import annotations

import operator
from typing import Any

import torch
from torch._subclasses.functional_tensor import FunctionalTensor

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
    """Whether the graph might come to have, in the place of its storage, a view with an offset."""
    if not isinstance(tensor, FunctionalTensor):
        return False

    # This takes a second to import, and whoever traces has done so already.
    from torch.fx.experimental.proxy_tensor import get_proxy_mode, get_proxy_slot

    mode = get_proxy_mode()
    slot = mode and get_proxy_slot(tensor.from_functional(), mode.tracer, None)
    if slot is None:
        return False

    base = slot.proxy.node
    while getattr(base.target, "is_view", False) or _is_part_of_a_split(base):
        base = base.args[0]
    return _may_stand_for_an_offset_view(base)


def _is_part_of_a_split(node: Any) -> bool:
    return node.target is operator.getitem and getattr(node.args[0].target, "is_view", False)


def _may_stand_for_an_offset_view(base: Any) -> bool:
    """Many operations are dropped for some arguments, but each only for an input as large."""
    from torch.fx.experimental.symbolic_shapes import statically_known_true

    size = base.meta["val"].numel()
    pending, seen = [base], {base}
    while pending:
        node = pending.pop()
        if _takes_only_a_shape(node):
            continue
        for source in set(node.all_input_nodes) - seen:
            value = source.meta.get("val")
            if not isinstance(value, torch.Tensor) or not statically_known_true(
                value.numel() == size
            ):
                continue
            if not statically_known_true(value.storage_offset() == 0):
                return True
            seen.add(source)
            pending.append(source)
    return False


def _takes_only_a_shape(node: Any) -> bool:
    name = getattr(node.target, "_opname", "")
    return name.startswith("new_") or name.endswith("_like")
