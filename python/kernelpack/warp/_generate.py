"""Has Warp generate the source of some kernels, and notes what each of them takes."""

from __future__ import annotations

import dataclasses
import re
import sys
from pathlib import Path
from typing import Any, Protocol

from kernelpack import _description as description
from kernelpack._front_end import warn
from kernelpack._targets import is_cpu
from kernelpack.errors import CompileError, InvalidArgumentError, UnsupportedError
from kernelpack.warp import _identity, _outline, _private, _scope
from kernelpack.warp._index import Definition, Entry
from kernelpack.warp._types import describe_type
from kernelpack.warp._usage import MATHDX_OPTIONS, Usage, find_usage, is_only_added_to, is_only_read

USUAL_BLOCK = 256
_LARGEST_BLOCK = 1024
_ANY_ARCHITECTURE = 80
_SUMMED_SCALARS = ("int32", "uint32", "int64", "uint64", "float32", "float64")


@dataclasses.dataclass(frozen=True)
class GeneratedKernel:
    """One kernel, or one overload of a generic kernel."""

    name: str
    entry: Entry
    parameters: description.Type
    dimensions: int
    grid_stride: bool
    cluster: int
    most_threads: int
    """In a block, by its `launch_bounds`."""
    shared_bytes: dict[str, int]
    """For "forward", and for "backward" if it has that direction."""
    has_indirect_arrays: bool
    usage: Usage
    sums: list[str]
    """The arrays that it does nothing with but add to atomically."""
    captured: dict[str, str]
    """The numbers and texts in its closure."""
    namespace: str = ""

    @property
    def stem(self) -> str:
        return self.entry.stem


@dataclasses.dataclass(frozen=True)
class Generated:
    source: str
    kernels: list[GeneratedKernel]
    definitions: dict[str, Definition]
    options: dict[str, Any]
    ltoirs: list[bytes]
    fatbins: list[bytes]
    has_stand_ins: bool = True
    """Whether Warp has plain CUDA code for all that it would rather leave to MathDx."""


@dataclasses.dataclass(frozen=True)
class Installation:
    """The Warp that generated some source."""

    version: str
    abi: str
    headers: Path

    @staticmethod
    def current() -> Installation:
        abi = _private.detect_abi()
        return Installation(
            _private.version(), abi, Path(sys.modules["warp"].__path__[0], "native")
        )


class Sources(Protocol):
    """The kernels that go into one module of a pack."""

    name: str
    warp: Installation
    plain: Generated
    """CUDA source that does without MathDx where it can."""

    def generate(self, language: str, mathdx_arch: int | None = None) -> Generated:
        """Gives "cuda" or "cpu" source. Only with an architecture does it use MathDx."""


def header_of(source: str) -> str:
    """The lines with which generated source includes Warp's headers."""
    found = re.match(r"(?:\s*#define [^\n]*\n)*(?:\s*#include [^\n]*\n)+", source)
    return found[0] if found else ""


def in_namespace(namespace: str, source: str) -> str:
    return f"namespace {namespace} {{\n{source}\n}}\n" if namespace else source


def needs_mathdx(plain: Generated) -> bool:
    """A release that cannot turn MathDx off for an operation has no other CUDA code for it."""
    return not plain.has_stand_ins or not _mathdx_options(plain) <= plain.options.keys()


def takes_mathdx(plain: Generated, target: str) -> bool:
    """PTX does without where it can, since Warp's compiler may be newer than a driver."""
    wanted = any(plain.options.get(option) for option in _mathdx_options(plain))
    return not is_cpu(target) and (needs_mathdx(plain) or (wanted and target.startswith("sm_")))


def _mathdx_options(plain: Generated) -> set[str]:
    return {option for kernel in plain.kernels for option in kernel.usage.mathdx_options}


class LiveKernels:
    """The `Sources` of kernels that are in this process, and whose modules have the same options.

    None of them is generic. With `names_by_identity`, their symbols do not depend on Warp's hash.
    """

    def __init__(
        self,
        name: str,
        kernels: list[Any],
        block_dim: int | None,
        *,
        names_by_identity: bool = False,
    ) -> None:
        self.name = name
        self.warp = Installation.current()
        self._options = _private.module_options(kernels[0].module)
        if block_dim is not None:
            self._options["block_dim"] = block_dim
        if not 1 <= self._options["block_dim"] <= _LARGEST_BLOCK:
            raise InvalidArgumentError(
                f"block_dim is {self._options['block_dim']}, and must be 1 to {_LARGEST_BLOCK}."
            )

        surveys = {kernel: _identity.survey(kernel) for kernel in kernels}
        self.kernels = {survey.identity: kernel for kernel, survey in surveys.items()}
        self._surveys = {kernel: surveys[kernel] for kernel in self.kernels.values()}
        self._stems = {
            kernel: f"{_scope.name_of(kernel)}_{identity[:12]}"
            for identity, kernel in self.kernels.items()
            if names_by_identity
        }
        self.plain = self._generate_plain()

        built = {kernel.entry.identity for kernel in self.plain.kernels}
        for identity in self.kernels.keys() - built:
            warn(
                f"One {_scope.name_of(self.kernels[identity])} of {name} is left out: Warp takes "
                "it for another of that name, although what they capture differs."
            )

    def generate(self, language: str, mathdx_arch: int | None = None) -> Generated:
        block = {"block_dim": 1} if language == "cpu" else {}
        return self._generate(language, {"output_arch": mathdx_arch, **block})

    def _generate_plain(self) -> Generated:
        """Warp sizes its scratch memory for a GPU only if it is told of an architecture."""
        if not self._options.keys() >= set(MATHDX_OPTIONS):
            return self.generate("cuda")
        try:
            without = dict.fromkeys(MATHDX_OPTIONS, False) | {"output_arch": _ANY_ARCHITECTURE}
            plain = self._generate("cuda", without)
            return dataclasses.replace(plain, options=self._options)
        except CompileError:
            # An FFT whose size is no power of two, if this works. The source is then only read.
            plain = self.generate(
                "cuda", _ANY_ARCHITECTURE if self._options["block_dim"] > 1 else None
            )
            return dataclasses.replace(plain, has_stand_ins=False)

    def _generate(self, language: str, changes: dict[str, Any]) -> Generated:
        options = self._options | changes | {"strip_hash": False}
        kernels = list(self._surveys)

        with _private.compiler_state(kernels):
            try:
                checks = {each: self._check_of(each) for each in kernels}
                translation = _private.translate(kernels, language, options)
            except Exception as error:
                raise CompileError(f"Warp cannot compile {self.name}: {error}") from error

            source, noted = translation.source, []
            for kernel, own_stem in zip(translation.kernels, translation.stems, strict=True):
                noted.append(self._note(kernel, own_stem, checks[kernel], translation, options))
                # Warp's hash may depend on the language, and the index has one stem for all.
                if noted[-1].stem != own_stem:
                    symbol = rf"\b{re.escape(own_stem)}(?=_cuda_kernel_|_cpu_)"
                    source = re.sub(symbol, noted[-1].stem, source)
            definitions = self._definitions(translation, noted)
        return Generated(
            source, noted, definitions, options, translation.ltoirs, translation.fatbins
        )

    def _check_of(self, kernel: Any) -> str:
        if self._surveys[kernel].is_exact:
            return ""
        return _identity.translated_digest(kernel, self._options["block_dim"])

    def _note(
        self,
        kernel: Any,
        own_stem: str,
        check: str,
        translation: _private.Translation,
        module_options: dict[str, Any],
    ) -> GeneratedKernel:
        options = _private.options_of(kernel)
        name = _scope.name_of(kernel)
        if options.get("entry_point_abi", "warp") != "warp":
            raise UnsupportedError(
                f"{name} has the entry_point_abi '{options['entry_point_abi']}', which only its "
                "own runtime can launch. Move it to another file."
            )

        types = _private.parameters_of(kernel)
        parameters = [(label, _describe_parameter(kernel, label, kind)) for label, kind in types]
        directions = ["forward", "backward"] if options["enable_backward"] else ["forward"]
        usage = find_usage(kernel, translation.functions)
        bounds = options.get("launch_bounds", _LARGEST_BLOCK)
        captured = _scope.Scope(_private.python_function_of(kernel)).captured

        return GeneratedKernel(
            name=name,
            entry=Entry(
                identity=self._surveys[kernel].identity,
                name=name,
                family=_scope.family_of(kernel.module),
                stem=self._stems.setdefault(kernel, own_stem),
                block=module_options["block_dim"],
                blocks=usage.blocks,
                check=check,
            ),
            parameters=description.record("parameters", parameters),
            dimensions=_private.dimensions_of(kernel),
            grid_stride=_private.loops_over_grid(kernel),
            cluster=options.get("cluster_dim", 1),
            most_threads=bounds if isinstance(bounds, int) else bounds[0],
            shared_bytes={
                way: translation.shared_bytes[f"{own_stem}_cuda_kernel_{way}"] for way in directions
            },
            has_indirect_arrays=any(
                _private.is_array(kind) and not _private.is_plain_array(kind) for _, kind in types
            ),
            usage=usage,
            sums=[label for label, described in parameters if _is_sum(kernel, label, described)],
            captured={
                variable: str(value)
                for variable, value in captured.items()
                if isinstance(value, int | float | str)
            },
        )

    def _definitions(
        self, translation: _private.Translation, noted: list[GeneratedKernel]
    ) -> dict[str, Definition]:
        """Of every body that the kernels reach."""
        bodies: dict[str, tuple[_private.Body, int | None]] = {}
        for kernel, note in zip(translation.kernels, noted, strict=True):
            own, *functions = self._surveys[kernel].bodies
            bodies[own.source] = (own, note.dimensions)
            for body in functions:
                bodies.setdefault(body.source, (body, None))
        # What Python code picks for a `wp.static` in a loop, only a translation finds.
        for body in map(_private.body_of, translation.functions):
            bodies.setdefault(body.source, (body, None))
        return dict(filter(None, (_outline.define(*found) for found in bodies.values())))


def _describe_parameter(kernel: Any, name: str, warp_type: Any) -> description.Type:
    only_read = _private.is_plain_array(warp_type) and is_only_read(kernel, name, warp_type.ndim)
    return describe_type(warp_type, writable=not only_read)


def _is_sum(kernel: Any, name: str, described: description.Type) -> bool:
    is_summable = described.get("element", {}).get("scalar") in _SUMMED_SCALARS
    return is_summable and is_only_added_to(kernel, name, described["dimensions"])
