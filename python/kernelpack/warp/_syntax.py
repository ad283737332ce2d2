"""What the text and the bytecode of a Python function tell, with no need of Warp.

The digests here are stored in packs and stubs, so how they are made never changes.
"""

from __future__ import annotations

import ast
import dis
import hashlib
import re
from collections.abc import Iterable, Iterator
from types import CodeType
from typing import Any

Path = tuple[str, ...]
"""The names of `a.b.c`."""

OWN_WARP = "kernelpack_warp"
"""An outline's name for `warp`, by whose `tid` Warp lays out a launch."""

_STUB = re.compile(r"kernelpack stub ([0-9a-f]{32}):")
_NOT_SYNTAX = ("ctx", "kind", "type_comment")
_LONGEST_EMPTY_CODE = 64
_PLACEHOLDERS = ("NotImplementedError", "NotImplemented")

# warp.fem and module="unique" end the names that they make up in a hash. That of warp.fem depends
# on Python's version, and on the name under which a script runs.
_GENERATED_ENDING = re.compile(r"(_[0-9a-f]{8})+$")


def digest_of(*parts: object) -> str:
    text = "\0".join(map(str, parts))
    return hashlib.blake2b(text.encode("utf-8", "surrogatepass"), digest_size=16).hexdigest()


def without_hash(name: str) -> str:
    return _GENERATED_ENDING.sub("", name)


def statements_of(function: ast.FunctionDef) -> list[ast.stmt]:
    """Its body, but for the docstring and what does nothing."""
    return [
        statement
        for statement in function.body
        if not isinstance(statement, ast.Pass)
        and not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant))
    ]


def parameters_of(function: ast.FunctionDef) -> list[ast.arg]:
    return [*function.args.posonlyargs, *function.args.args, *function.args.kwonlyargs]


def body_digest(function: ast.FunctionDef, *, is_generated: bool = False) -> str:
    """Of its name, parameters' names and statements. Layout and Python's version do not count."""
    words = [function.name, *(parameter.arg for parameter in parameters_of(function))]
    _spell(statements_of(function), words)
    return digest_of(*(map(without_hash, words) if is_generated else words))


def _spell(value: Any, words: list[str]) -> None:
    if isinstance(value, ast.Constant):
        # Warp puts objects of any kind in the place of wp.static. They are counted elsewhere.
        is_literal = isinstance(value.value, bool | int | float | complex | str | bytes | None)
        words.append(ascii(value.value) if is_literal else "object")
    elif isinstance(value, ast.AST):
        words.append(type(value).__name__)
        for name in value._fields:
            field = getattr(value, name, None)
            if field is not None and field != [] and name not in _NOT_SYNTAX:
                words.append(name)
                _spell(field, words)
        words.append(")")
    elif isinstance(value, list):
        for item in value:
            _spell(item, words)
    else:
        words.append(str(value))


def path_of(node: ast.AST) -> Path | None:
    names = []
    while isinstance(node, ast.Attribute):
        names.append(node.attr)
        node = node.value
    return (node.id, *reversed(names)) if isinstance(node, ast.Name) else None


def stub_statements(digest: str, captured: Iterable[str]) -> list[str]:
    """What takes a body's place. Warp's compiler refuses it, and quotes the line."""
    message = (
        f"kernelpack stub {digest}: this body is in a pack. Start the program with `kernelpack "
        "run`, or call kernelpack.warp.use() before importing this."
    )
    names = ", ".join(name for name in captured if name != "__class__")
    # With that declaration a closure still captures what tells it from its factory's others.
    return [f'raise RuntimeError("{message}")', *([f"nonlocal {names}"] if names else [])]


def stub_digest(code: CodeType) -> str | None:
    """The digest of the body that a stub stands for."""
    if code.co_names != ("RuntimeError",):
        return None
    texts = (constant for constant in code.co_consts if isinstance(constant, str))
    return next((found[1] for found in map(_STUB.match, texts) if found), None)


def is_empty(code: CodeType) -> bool:
    """Whether it only passes, returns nothing or raises NotImplementedError."""
    if len(code.co_code) > _LONGEST_EMPTY_CODE or code.co_nlocals > code.co_argcount:
        return False
    if code.co_names:
        return len(code.co_names) == 1 and code.co_names[0] in _PLACEHOLDERS
    instructions = dis.get_instructions(code)
    loads = (each for each in instructions if each.opname.startswith(("LOAD_", "RETURN_CONST")))
    return all(each.argval is None for each in loads)


def bytecode_digest(code: CodeType) -> str:
    """It holds for one version of Python."""
    return digest_of(*_spell_bytecode(code))


def _spell_bytecode(code: CodeType) -> Iterator[str]:
    for instruction in dis.get_instructions(code):
        value = instruction.argval
        if instruction.opname == "NOP":  # These follow the lines.
            continue
        yield instruction.opname
        if isinstance(value, CodeType):
            yield from _spell_bytecode(value)
        else:
            yield ascii(sorted(value, key=ascii) if isinstance(value, frozenset) else value)


def place_among_namesakes(parent: CodeType, code: CodeType) -> list[int] | None:
    """Which of the functions of its name in `parent` it is, and how many those are."""
    lines = [
        constant.co_firstlineno
        for constant in parent.co_consts
        if isinstance(constant, CodeType) and constant.co_name == code.co_name
    ]
    return [lines.index(code.co_firstlineno), len(lines)] if code.co_firstlineno in lines else None


def place_in_file(root: CodeType, code: CodeType) -> list[int] | None:
    children = (constant for constant in root.co_consts if isinstance(constant, CodeType))
    places = (place_in_file(child, code) for child in children)
    return place_among_namesakes(root, code) or next(filter(None, places), None)
