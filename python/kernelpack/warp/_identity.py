"""A kernel's identity: a digest of all that decides its code, which needs no source.

It covers the digest of each body that the kernel reaches, the types of their parameters, the values
of the outside names that they use, and the options. A stub holds its body's digest, and its outline
uses the same names, so it has the same identity. Identities are stored in packs, so how they are
made never changes.
"""

from __future__ import annotations

import ast
import ctypes
import dataclasses
import enum
import functools
import inspect
import re
import sys
from types import FunctionType, MethodType, ModuleType
from typing import Any
from weakref import WeakKeyDictionary

from kernelpack.warp import _private, _scope, _substitutes, _syntax
from kernelpack.warp._private import Body
from kernelpack.warp._scope import MISSING, Scope
from kernelpack.warp._syntax import digest_of

# These belong to a machine, or to one way of building, and leave the kernel what it is.
_NOT_IDENTITY = {
    "block_dim",
    "compile_time_trace",
    "cpu_compiler_flags",
    "cuda_output",
    "enable_tiles_in_stack_memory",
    "extra_build_options",
    "extra_cpu_include_dirs",
    "extra_cuda_include_dirs",
    "line_directives",
    "lineinfo",
    "llvm_cuda",
    "optimization_level",
    "strip_hash",
    "use_precompiled_headers",
}

# What differs between two translations of one kernel: comments, hashes and Warp's counters.
_INCIDENTAL = re.compile(r"(?m)^\s*(//|#line).*\n|_[0-9a-f]{8}(?![0-9a-z])|(?<!var)_\d+(?=\()")

# How far into plain Python objects to look, when a `wp.static` in a loop may read them.
_DEEPEST_OBJECT = 2
_DEEPEST_CONTAINER = 16


@dataclasses.dataclass
class Survey:
    identity: str
    bodies: list[Body]
    """The kernel's, and then those of the functions that it reaches."""
    is_exact: bool
    """False if Warp runs Python code as it translates, of which only the data is covered."""

    @property
    def absent(self) -> list[_substitutes.Absent]:
        found = (_substitutes.absence_of(body.function) for body in self.bodies)
        return [absent for absent in found if absent is not None]


def survey(kernel: _private.Kernel) -> Survey:
    surveyor = _Surveyor()
    options = _private.options_of(kernel)
    options["extra_build_dependencies"] = [
        digest for _, digest in options.get("extra_build_dependencies", ())
    ]
    settings = [
        f"{name}={surveyor.value(options[name])}"
        for name in sorted(options.keys() - _NOT_IDENTITY)
        if options[name] is not None
    ]
    name = _syntax.without_hash(_private.key_of(kernel))
    identity = digest_of(_private.version(), name, surveyor.body(kernel), *settings)
    return Survey(identity, surveyor.bodies, surveyor.is_exact)


def digest_if_bodiless(defined: _private.Kernel | _private.Function) -> str | None:
    if not _substitutes.any_absent():
        return None
    surveyor = _Surveyor()
    digest = surveyor.body(defined)
    return digest if Survey(digest, surveyor.bodies, True).absent else None


def digest_of_code(source: str) -> str:
    """Of what Warp's generated source means."""
    return digest_of(*sorted(_INCIDENTAL.sub("", source).split("\n")))


def translated_digest(kernel: _private.Kernel, block: int) -> str:
    """This misses no change, but it needs all the source and takes a translation."""
    options = _private.module_options(kernel.module) | {"output_arch": None, "block_dim": block}
    with _private.compiler_state([kernel]):
        return digest_of_code(_private.translate([kernel], "cuda", options).source)


def written_digest(body: Body) -> str:
    if absent := _substitutes.absence_of(body.function):
        return absent.digest
    if _scope.is_in_warp(body.function):
        code = body.function.__code__
        return f"{body.function.__module__}:{code.co_firstlineno}:{len(body.source.split())}"
    return _digest_of_text(body.source)


@functools.lru_cache(maxsize=4096)
def _digest_of_text(source: str) -> str:
    written = ast.parse(source).body[0]
    return _syntax.body_digest(written) if isinstance(written, ast.FunctionDef) else source


class _Surveyor:
    def __init__(self) -> None:
        self.bodies: list[Body] = []
        self.is_exact = True
        self._functions: dict[int, str] = {}
        self._met_code = False

    def body(self, defined: _private.Kernel | _private.Function) -> str:
        body = _private.body_of(defined)
        self.bodies.append(body)
        parts = [written_digest(body)]
        if body.is_rewritten:
            parts.append(_syntax.body_digest(body.tree, is_generated=True))
        parts += (f"{name}:{self.value(kind)}" for name, kind in body.types.items())

        statics = body.statics.items()
        values = {f"{''.join(text.split())}={self.value(value)}" for text, value in statics}
        scope = Scope(body.function)
        runs_code = False
        for path, is_static in sorted(_mentions(body, scope).items()):
            value = scope.resolve(path)
            if value is MISSING or value is sys.modules["warp"]:
                continue
            outer, self._met_code = self._met_code, False
            text = self.value(value, _DEEPEST_OBJECT if is_static else 0)
            runs_code |= is_static and self._met_code
            self._met_code = outer
            values.add(f"{_syntax.without_hash('.'.join(path))}={text}")

        if runs_code and _scope.is_in_warp(body.function):
            parts.append(_private.key_of(defined))  # Warp's library names such functions apart.
        elif runs_code:
            self.is_exact = False
        return digest_of(*parts, *sorted(values))

    def _function(self, function: _private.Function) -> str:
        if _private.is_built_in(function):
            return _private.key_of(function)
        if id(function) not in self._functions:
            self._functions[id(function)] = "itself"  # As its gradient, or an overload, sees it.
            overloads = map(self._overload, _private.overloads_of(function))
            self._functions[id(function)] = digest_of(*sorted(overloads))
        return self._functions[id(function)]

    def _overload(self, overload: _private.Function) -> str:
        companions = (other and self.body(other) for other in _private.companions_of(overload))
        return digest_of(
            self.body(overload), *companions, self.value(_private.settings_of(overload))
        )

    def value(self, value: Any, objects: int = 0, containers: int = _DEEPEST_CONTAINER) -> str:
        """A text that differs if the value does, and is the same in every process."""
        if isinstance(value, enum.Enum):
            return f"{type(value).__name__}:{self.value(value.value)}"
        if value is None or type(value) in (bool, int, float, str, bytes, range):
            return ascii(value)
        if function := _private.as_function(value):
            return f"{type(value).__name__}:{self._function(function)}"
        if isinstance(value, ModuleType):
            return _scope.lasting_name(value.__name__)
        if (data := _data_of(value)) is not None:
            return f"{_type(type(value))}:{digest_of(data)}"

        if isinstance(value, dict):
            value = list(value.items())
        elif (fields := _private.struct_values(value)) is not None:
            value = fields
        if isinstance(value, list | tuple | set | frozenset) and containers > 0:
            items = [self.value(item, objects, containers - 1) for item in value]
            return f"({','.join(sorted(items) if isinstance(value, set | frozenset) else items)})"
        return _type(value) or self._object(value, objects)

    def _object(self, value: Any, depth: int) -> str:
        """Python code, or an object that it may read."""
        name = _syntax.without_hash(getattr(value, "__qualname__", type(value).__name__))
        function = getattr(value, "__func__", value)
        if inspect.isbuiltin(value) or (
            isinstance(value, FunctionType) and _scope.is_in_warp(value)
        ):
            return name
        self._met_code = True
        if depth == 0:
            return name

        data: dict[str, Any] = {}
        if isinstance(function, FunctionType):
            scope = Scope(function)
            data = {each: scope.root(each) for each in function.__code__.co_names} | scope.captured
        if isinstance(value, MethodType):
            used = function.__code__.co_names if isinstance(function, FunctionType) else ()
            data |= {f".{each}": getattr(value.__self__, each, MISSING) for each in used}
        elif not isinstance(value, FunctionType | type):
            data = dict(getattr(value, "__dict__", {}))
        known = sorted((key, item) for key, item in data.items() if item is not MISSING)
        return f"{name}{self.value(known, depth - 1)}"


_known_mentions: WeakKeyDictionary[Any, dict[_syntax.Path, bool]] = WeakKeyDictionary()


def _mentions(body: Body, scope: Scope) -> dict[_syntax.Path, bool]:
    """Many kernels and closures share a tree, so it is read once."""
    found = _known_mentions.get(body.tree)
    if found is None:
        found = _known_mentions[body.tree] = _scope.mentions(body.tree, scope)
    return found


def _data_of(value: Any) -> Any:
    """The content of a scalar, vector or matrix of Warp's, or of an array of NumPy's."""
    if isinstance(value, ctypes.Array | ctypes.Structure):
        return ctypes.string_at(ctypes.addressof(value), ctypes.sizeof(value))
    numpy = sys.modules["numpy"]
    if isinstance(value, numpy.ndarray | numpy.generic):
        return value.dtype.str, value.shape, value.tolist()
    if isinstance(value, int | float | str):  # Of a class that derives from one.
        return ascii(value)
    return value.value if _private.numbers_in(type(value)) else None


def _type(value: Any) -> str | None:
    """None for what is no type that Warp knows."""
    if _private.is_struct(value):
        return _struct(value)
    if _private.is_array(value):
        return f"{_private.array_kind(value)}{value.ndim}[{_type(value.dtype)}]"
    return _private.type_code(value)


@functools.lru_cache(maxsize=1024)
def _struct(struct: Any) -> str:
    fields = (f"{name}:{_type(kind)}" for name, kind, _ in _private.struct_fields(struct))
    return digest_of(_syntax.without_hash(_private.struct_name(struct)), *fields)
