"""Gives Warp an outline to read, where a function's body or source is gone.

There are three such kinds. A stub says which body it stands for. A body that was deleted by hand,
and a function of which there is only bytecode, are found by module, name and place.
"""

from __future__ import annotations
import __future__

import ast
import dataclasses
import functools
import inspect
import linecache
import sys
from collections.abc import Iterator
from types import CellType, CodeType, FrameType, FunctionType
from typing import Any

from kernelpack.errors import CorruptError
from kernelpack.warp import _private, _scope, _syntax
from kernelpack.warp._catalog import catalog
from kernelpack.warp._index import Definition
from kernelpack.warp._private import Substitute

_UNKNOWN = "0" * 32


@dataclasses.dataclass
class Absent:
    """A body that Warp cannot compile."""

    name: str
    digest: str
    trouble: str
    """Why it is not known which of a pack's bodies this is, if that is not known."""
    original: FunctionType


_any_absent = False


def any_absent() -> bool:
    return _any_absent


def absence_of(function: Any) -> Absent | None:
    """What a substitute stands for."""
    absent: Absent | None = getattr(function, "__dict__", {}).get("_kernelpack_absent")
    return absent


def substitute_for(function: Any, has_own_source: bool) -> Substitute | None:
    if not isinstance(function, FunctionType):
        return None
    known: Substitute | None = vars(function).get("_kernelpack_substitute")
    if known is not None or has_own_source or not _is_bodiless(function):
        return known

    substitute = _Adoption(function, is_late=False).substitute()
    if substitute is not None:
        vars(function)["_kernelpack_substitute"] = substitute
    return substitute


def _is_bodiless(function: FunctionType) -> bool:
    if _scope.is_in_warp(function):
        return False
    code = inspect.unwrap(function).__code__
    return bool(_syntax.stub_digest(code)) or _syntax.is_empty(code) or not _has_source(function)


def _has_source(function: FunctionType) -> bool:
    function = inspect.unwrap(function)
    return bool(linecache.getlines(function.__code__.co_filename, function.__globals__))


def adopt_earlier_definitions() -> None:
    """Gives outlines to what was defined before the pack that has them came into use."""
    for module in _private.all_modules():
        kernels = _private.kernels_of(module)
        overloads = _private.instances_of(*kernels)
        for defined in [*dict.fromkeys(kernels + overloads), *_private.functions_of(module)]:
            function = _awaiting_outline(_private.body_of(defined).function)
            if function is None:
                continue
            adoption = _Adoption(function, is_late=True, is_unique=_private.is_unique(module))
            if substitute := adoption.substitute():
                vars(function)["_kernelpack_substitute"] = substitute
                _private.define_again(defined, function)


def _awaiting_outline(function: Any) -> FunctionType | None:
    """The function as it was written, if Warp has no outline of it and may need one."""
    if absent := absence_of(function):
        return absent.original if absent.trouble else None
    if not isinstance(function, FunctionType):
        return None
    # One that has no file was given to Warp with its source, as those of wp.map are.
    return function if _has_source(function) and _is_bodiless(function) else None


class _Adoption:
    """Finds the body that one function had. It `is_late` if the `def` is not running now."""

    def __init__(self, function: FunctionType, *, is_late: bool, is_unique: bool = False) -> None:
        self._function = function
        self._inner = inspect.unwrap(function)
        self._code: CodeType = self._inner.__code__
        self._is_late = is_late
        self._is_unique = is_unique
        self._frames = [] if is_late else list(_enclosing_frames(self._code))

    def substitute(self) -> Substitute | None:
        if digest := _syntax.stub_digest(self._code):
            if definition := catalog.definitions.get(digest):
                return self._with_outline(digest, definition)
            return self._unknown("it is a stub of a body that no pack in use has")

        found = self._namesakes()
        if len(found) == 1:
            return self._with_outline(*found[0])
        if found:
            return self._unknown(
                f"it has no source, and could be any of {len(found)} packed bodies"
            )
        if not _syntax.is_empty(self._code):
            return self._unknown("it has no source, and no pack in use has its bytecode")
        return None if _has_source(self._function) else self._make([], None, {})

    def _namesakes(self) -> list[tuple[str, Definition]]:
        module = _scope.lasting_name(self._inner.__module__)
        candidates = catalog.named.get((module, self._inner.__qualname__), {}).items()
        if not candidates:
            return []

        # The bytecode tells, if it is whole and of the Python that built the pack.
        tag = sys.implementation.cache_tag
        own = None if _syntax.is_empty(self._code) else _syntax.bytecode_digest(self._code)
        place = self._place() or [0, 1]
        return [
            (digest, each)
            for digest, each in candidates
            if (each.bytecode[tag] == own if own and tag in each.bytecode else each.place == place)
        ]

    def _place(self) -> list[int] | None:
        if self._frames:
            return _syntax.place_among_namesakes(self._frames[0].f_code, self._code)
        text = "".join(linecache.getlines(self._code.co_filename, self._inner.__globals__))
        return _syntax.place_in_file(_compile_file(text), self._code)

    def _with_outline(self, digest: str, definition: Definition) -> Substitute:
        if self._is_late and self._needed_its_moment(definition):
            return self._unknown(
                "it depends on values from when it was defined, and its pack was not in use then. "
                "Call kernelpack.warp.use() before importing it"
            )

        # A body that was deleted by hand took its closure with it. The variables are still there.
        cells = self._own_cells()
        for frame in self._frames:
            if frame.f_code.co_flags & inspect.CO_OPTIMIZED:
                for name in set(frame.f_locals) & set(definition.captured) - cells.keys():
                    cells[name] = CellType(frame.f_locals[name])
        if lost := [name for name in definition.captured if name not in cells]:
            return self._unknown(
                f"with its body went its hold on the variable '{lost[0]}'. Make the stub with "
                "`kernelpack stubs`"
            )
        return self._make(
            definition.outline, Absent(self._name(), digest, "", self._function), cells
        )

    def _needed_its_moment(self, definition: Definition) -> bool:
        """Warp evaluates `wp.static`, and merges unique kernels, as their `def` runs."""
        has_statics = any("static(" in line for line in definition.outline)
        return definition.repeats and (has_statics or self._is_unique)

    def _unknown(self, trouble: str) -> Substitute:
        # No two of these are alike, so that Warp does not take one for another.
        absent = Absent(self._name(), f"{id(self._function):032x}", trouble, self._function)
        return self._make([], absent, self._own_cells())

    def _own_cells(self) -> dict[str, CellType]:
        return dict(zip(self._code.co_freevars, self._inner.__closure__ or (), strict=True))

    def _name(self) -> str:
        return f"{_scope.lasting_name(self._inner.__module__)}.{self._inner.__qualname__}"

    def _make(self, outline: list[str], absent: Absent | None, cells: dict[str, Any]) -> Substitute:
        global _any_absent
        _any_absent |= absent is not None

        cells = cells | {_syntax.OWN_WARP: CellType(sys.modules["warp"])}
        cells.pop("__class__", None)
        parameters = self._code.co_varnames[: self._code.co_argcount]
        header, *lines = outline or [", ".join(parameters)]
        if absent is not None:
            lines[:0] = _syntax.stub_statements(
                _UNKNOWN if absent.trouble else absent.digest, cells
            )
        name = self._code.co_name if self._code.co_name.isidentifier() else "unnamed"
        source = "\n    ".join([f"def {name}({header}):", *(lines or ["pass"])]) + "\n"

        code = _compile_outline(source, tuple(cells))
        closure = tuple(cells[variable] for variable in code.co_freevars)
        function = FunctionType(code, self._inner.__globals__, name, None, closure)
        for attribute in ("__module__", "__name__", "__qualname__", "__doc__", "__annotations__"):
            setattr(function, attribute, getattr(self._function, attribute))
        function.__defaults__ = self._function.__defaults__

        substitute = Substitute(function, source)
        vars(function).update(_kernelpack_absent=absent, _kernelpack_substitute=substitute)
        return substitute


def _enclosing_frames(code: CodeType) -> Iterator[FrameType]:
    """The running frames of the scopes that `code` is written in, innermost first."""
    frame: FrameType | None = sys._getframe()
    while frame is not None:
        if any(constant is code for constant in frame.f_code.co_consts):
            yield frame
            code = frame.f_code
        frame = frame.f_back


@functools.lru_cache(maxsize=16)
def _compile_file(text: str) -> CodeType:
    return compile(text, "", "exec", dont_inherit=True)


@functools.cache
def _compile_outline(source: str, captured: tuple[str, ...]) -> CodeType:
    """The code of a function that is never called, and whose text `inspect` can find."""
    file = f"<kernelpack outline {_syntax.digest_of(source)}>"
    linecache.cache[file] = (len(source), None, source.splitlines(keepends=True), file)
    try:
        # It is put in a function, so that the captured names are those of a closure.
        tree: Any = ast.parse(f"def scope({', '.join(captured)}): pass")
        tree.body[0].body = ast.parse(source).body
        flags = __future__.annotations.compiler_flag
        scope = compile(tree, file, "exec", flags, dont_inherit=True).co_consts[0]
    except (SyntaxError, ValueError) as error:
        raise CorruptError(f"A pack's outline of a Warp function is damaged: {error}") from error

    # From Python 3.14 on, the code that computes its annotations comes first.
    return [constant for constant in scope.co_consts if isinstance(constant, CodeType)][-1]
