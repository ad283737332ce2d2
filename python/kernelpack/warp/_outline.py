"""What a pack keeps of a function's body: the outside names that it uses, and none of its work.

    def step(x: wp.array[float]):            def step(x: wp.array[float]):
        i = wp.tid()                             raise RuntimeError("kernelpack stub ...")
        x[i] = limit(x[i] * gain)       ->       nonlocal gain
        if wp.static(MODE == "fast"):            gain
            x[i] += wp.sin(x[i])                 limit
                                                 wp.static(MODE == "fast")

Warp reads the outline in the place of a body that is gone. It evaluates the same `wp.static`, and
`warp.fem` sees the same operators, so the kernel has the identity that it had with its source.
"""

from __future__ import annotations

import ast
import functools
import inspect
import linecache
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any

from kernelpack.warp import _private, _scope, _syntax
from kernelpack.warp._index import Definition
from kernelpack.warp._scope import Scope


def define(body: _private.Body, dimensions: int | None) -> tuple[str, Definition] | None:
    """A body's digest, and what the pack keeps of it. Only a kernel has `dimensions`.

    There is nothing to keep of Warp's own functions, of empty ones, or of those in no file.
    """
    function = inspect.unwrap(body.function)
    code = getattr(function, "__code__", None)
    written = ast.parse(body.source).body[0]
    if code is None or _scope.is_in_warp(function) or not isinstance(written, ast.FunctionDef):
        return None
    file = _read_file("".join(linecache.getlines(code.co_filename, function.__globals__)))
    if file is None or written.name != code.co_name or not _syntax.statements_of(written):
        return None

    tree, root = file
    return _syntax.body_digest(written), Definition(
        module=_scope.lasting_name(function.__module__),
        name=function.__qualname__,
        is_kernel=dimensions is not None,
        outline=_outline(written, body, dimensions or 1),
        captured=[name for name in code.co_freevars if name != "__class__"],
        place=_syntax.place_in_file(root, code),
        repeats=_may_repeat(tree, code),
        bytecode={sys.implementation.cache_tag: _syntax.bytecode_digest(code)},
        kept="a code transformer rewrites it" if body.is_rewritten else "",
    )


@functools.lru_cache(maxsize=16)
def _read_file(text: str) -> tuple[ast.Module, CodeType] | None:
    try:
        return (ast.parse(text), compile(text, "", "exec", dont_inherit=True)) if text else None
    except (SyntaxError, ValueError):  # A notebook's cell, or a file that has since been edited.
        return None


def _may_repeat(tree: ast.Module, code: CodeType) -> bool:
    """Whether the definition is in a function or a loop."""
    return any(
        node.body[0].lineno
        <= code.co_firstlineno + _decorator_lines(node)
        <= (node.end_lineno or 0)
        for node in _repeating(tree)
    )


def _decorator_lines(parent: Any) -> int:
    first = parent.body[0]
    decorators = getattr(first, "decorator_list", None)
    return first.lineno - decorators[0].lineno if decorators else 0


def _repeating(node: ast.AST) -> Iterator[Any]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, ast.FunctionDef | ast.AsyncFunctionDef | ast.For | ast.While):
            yield child
        elif isinstance(child, ast.stmt | ast.ExceptHandler | ast.match_case):
            yield from _repeating(child)


def _outline(written: ast.FunctionDef, body: _private.Body, dimensions: int) -> list[str]:
    """The parameters, and then a statement each."""
    scope = Scope(body.function)
    nodes = [node for each in written.body for node in _scope.walk_outside_statics(each, scope)]
    statics = [node for node in nodes if scope.is_static(node)]

    # What is left, once the statics and the calls that warp.fem rewrites are taken out, is names.
    lines = list(_static_lines(statics, nodes, body.source))
    if body.fields is not None:
        lines += _FieldCalls(written, nodes, body.fields, scope).lines
    rest = _Without(statics, body.fields is not None, scope).visit(written)
    lines += sorted(".".join(path) for path in _scope.mentions(rest, scope))

    if dimensions > 1:
        lines.append(f"{', '.join(['kernelpack_index'] * dimensions)} = {_syntax.OWN_WARP}.tid()")
    parameters = (ast.unparse(parameter) for parameter in _syntax.parameters_of(written))
    return [", ".join(parameters), *lines]


def _assigned_names(nodes: list[ast.AST]) -> set[str]:
    names = (node for node in nodes if isinstance(node, ast.Name))
    return {name.id for name in names if isinstance(name.ctx, ast.Store)}


def _static_lines(statics: list[ast.AST], nodes: list[ast.AST], source: str) -> Iterator[str]:
    """Each as it was written, since Warp knows it by its text, and under the loops that it was."""
    loops = [node for node in nodes if isinstance(node, ast.For)]
    assigned = _assigned_names(nodes)

    for static in statics:
        used = {node.id for node in ast.walk(static) if isinstance(node, ast.Name)} & assigned
        yield from (f"{name} = 0" for name in sorted(used))
        counters = (
            loop.target.id
            for loop in loops
            if isinstance(loop.target, ast.Name) and any(node is static for node in ast.walk(loop))
        )
        counter = next((name for name in counters if name in used), None)
        text = ast.get_source_segment(source, static)
        yield f"for {counter} in (): {text}" if counter else f"{text}"


class _Without(ast.NodeTransformer):
    """Takes out the statics, and in an integrand the names of what is called."""

    def __init__(self, statics: list[ast.AST], is_integrand: bool, scope: Scope) -> None:
        self._statics = set(statics)
        self._is_integrand = is_integrand
        self._scope = scope

    def visit_Call(self, call: ast.Call) -> ast.AST:
        if call in self._statics:
            return ast.Constant(0)
        if self._is_integrand and _syntax.path_of(call.func):
            call.func = ast.Constant(0)
        return self.generic_visit(call)


class _FieldCalls:
    """An integrand's calls, with only the arguments that are fields: `fem.grad(u, 0)`."""

    def __init__(
        self, written: ast.FunctionDef, nodes: list[ast.AST], fields: list[str], scope: Scope
    ) -> None:
        self._fields = set(fields)
        self._scope = scope
        self._own = _assigned_names(nodes)
        self._own |= {parameter.arg for parameter in _syntax.parameters_of(written)}

        self.lines: list[str] = []
        for node in nodes:
            if isinstance(node, ast.Assign) and (field := self._field(node.value)):
                name = ast.unparse(node.targets[0])
                self._fields.add(name)
                self.lines.append(f"{name} = {field}")
            elif isinstance(node, ast.Call) and (call := self._call(node)):
                self.lines.append(call)

    def _field(self, node: ast.expr) -> str | None:
        if isinstance(node, ast.Name):
            return node.id if node.id in self._fields else None
        path = _syntax.path_of(node.func) if isinstance(node, ast.Call) else None
        if (
            isinstance(node, ast.Call)
            and path
            and _private.gives_a_field(self._scope.resolve(path))
        ):
            return self._call(node)
        return None

    def _call(self, call: ast.Call) -> str | None:
        path = _syntax.path_of(call.func)
        if path is None or self._scope.is_warps(path) or self._scope.is_static(call):
            return None
        if path[0] in self._own and not (len(path) == 1 and path[0] in self._fields):
            return None
        arguments = (self._field(argument) or "0" for argument in call.args)
        return f"{'.'.join(path)}({', '.join(arguments)})"
