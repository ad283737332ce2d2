"""What a Warp kernel does, as far as its launches need to know."""

from __future__ import annotations

import ast
import dataclasses
import re
from collections.abc import Iterable
from typing import Any

from kernelpack.warp import _private

# These are found in the C++ that Warp generates for a kernel and the functions that it calls.
_OBJECTS = re.compile(r"\bwp::(mesh|bvh|volume|hash_grid|texture)_\w+\b|\bwp::tile_(mesh|bvh)_")
_THREAD_TILES = re.compile(
    r"\bwp::(tile|untile|tile_from_thread|tile_scatter\w*|tile_stack\w*)\s*[<(]"
    r"|\b(builtin_block_dim|WP_TILE_BLOCK_DIM|threadIdx|blockIdx|blockDim|gridDim)\b"
    r"|\b(__sync\w+|__shfl\w+|__ballot\w*)\b"
)
_WANDERING = re.compile(r"\bwp::(mesh_query_(point|furthest|aabb)|bvh_query_aabb)\w*")
_ANY_TILES = re.compile(r"\bwp::tile_\w+")

# The tile operations that MathDx implements on a GPU, by the option that turns it off.
_MATHDX_OPERATIONS = {
    "enable_mathdx_gemm": re.compile(r"\btile_matmul"),
    "enable_mathdx_solver": re.compile(r"\btile_(cholesky|lu|ldlt|(lower|upper)_solve)"),
    "enable_mathdx_fft": re.compile(r"\btile_i?fft"),
}
MATHDX_OPTIONS = tuple(_MATHDX_OPERATIONS)


@dataclasses.dataclass(frozen=True)
class Usage:
    objects: list[str]
    """The kinds of run-time object whose handles it takes."""
    tiles: str
    """How its threads cooperate: "none", "threads" or "blocks"."""
    mathdx_options: list[str]
    wanders: bool
    """It searches a tree about a point or a box, on which neighbouring threads part ways."""
    length: int
    """The statements of its forward code, with those of the functions that it calls."""

    @property
    def blocks(self) -> str:
        """The block sizes that its code takes, beside the one that it was generated for."""
        if self.tiles != "none":
            return "exactly"
        # A query's stack is in shared memory, with a column for each thread.
        return "at_most" if {"mesh", "bvh"} & set(self.objects) else "any"


def find_usage(kernel: Any, functions: Iterable[Any]) -> Usage:
    """`kernel` has been built, and `functions` are all those of its module."""
    code = _reachable_code(kernel, functions)
    objects = {plain or tiled for plain, tiled in _OBJECTS.findall(code)}
    tiles = (
        "threads" if _THREAD_TILES.search(code) else "blocks" if _ANY_TILES.search(code) else "none"
    )
    mathdx = [option for option, pattern in _MATHDX_OPERATIONS.items() if pattern.search(code)]
    return Usage(sorted(objects), tiles, mathdx, bool(_WANDERING.search(code)), code.count(";"))


def is_only_read(kernel: Any, name: str, dimensions: int) -> bool:
    """Whether every mention of an array parameter is plainly a read. In doubt it is not."""
    mentions, parents = _find_mentions(kernel, name)
    return all(_is_read(mention, parents, dimensions) for mention in mentions)


def is_only_added_to(kernel: Any, name: str, dimensions: int) -> bool:
    """Whether an array parameter is added to atomically, and its values are never looked at."""
    mentions, parents = _find_mentions(kernel, name)
    uses = [mention for mention in mentions if not _asks_layout(parents[mention])]
    return bool(uses) and all(_is_addition(use, parents, dimensions) for use in uses)


def _find_mentions(kernel: Any, name: str) -> tuple[list[ast.Name], dict[ast.AST, ast.AST]]:
    nodes = list(ast.walk(_private.body_of(kernel).tree))
    parents = {child: node for node in nodes for child in ast.iter_child_nodes(node)}
    return [node for node in nodes if isinstance(node, ast.Name) and node.id == name], parents


def _asks_layout(use: ast.AST) -> bool:
    if isinstance(use, ast.Call):
        return ast.unparse(use.func) in ("len", "type")
    return isinstance(use, ast.Attribute) and use.attr in ("shape", "ndim", "size", "dtype")


def _names_an_element(use: ast.Subscript, dimensions: int) -> bool:
    """And not a view, through which anything may happen."""
    indices = use.slice.elts if isinstance(use.slice, ast.Tuple) else [use.slice]
    return len(indices) >= dimensions and not any(isinstance(each, ast.Slice) for each in indices)


def _is_addition(array: ast.Name, parents: dict[ast.AST, ast.AST], dimensions: int) -> bool:
    use = parents[array]
    statement = parents[use]
    if isinstance(use, ast.Call):
        is_atomic = re.fullmatch(r"(wp|warp)\.atomic_(add|sub)", ast.unparse(use.func))
        return bool(is_atomic) and isinstance(statement, ast.Expr)
    return (
        isinstance(use, ast.Subscript)
        and _names_an_element(use, dimensions)
        and isinstance(statement, ast.AugAssign)
        and isinstance(statement.op, ast.Add | ast.Sub)
        and statement.target is use
    )


def _is_read(array: ast.Name, parents: dict[ast.AST, ast.AST], dimensions: int) -> bool:
    use = parents[array]
    if _asks_layout(use):
        return True
    if isinstance(use, ast.Call):
        return ast.unparse(use.func) in ("wp.tile_load", "warp.tile_load")
    if not isinstance(use, ast.Subscript) or not _names_an_element(use, dimensions):
        return False

    element: ast.Subscript | ast.Attribute = use
    while isinstance(outer := parents[element], ast.Subscript | ast.Attribute):
        if outer.value is not element:
            break
        element = outer
    return isinstance(element.ctx, ast.Load) and not _may_take_reference(parents[element])


def _may_take_reference(use: ast.AST) -> bool:
    if not isinstance(use, ast.Call):
        return isinstance(use, ast.keyword)
    callee = ast.unparse(use.func)
    is_built_in = callee.startswith(("wp.", "warp.")) or callee in ("int", "float", "range")
    return not is_built_in or "address" in callee


def _code_of(defined: Any) -> str:
    """Without the comments, which quote the Python."""
    return re.sub(r"(?m)^\s*//.*$", "", _private.forward_code(defined))


def _reachable_code(kernel: Any, functions: Iterable[Any]) -> str:
    unreached = list(functions)
    code = newest = _code_of(kernel)
    while called := [each for each in unreached if _private.native_name(each) in newest]:
        unreached = [function for function in unreached if function not in called]
        # A backward kernel runs a function's own gradient, which may cooperate where it does not.
        others = [other for each in called for other in _private.companions_of(each) if other]
        newest = "\n".join(map(_code_of, called + others))
        code += f"\n{newest}"
    return code
