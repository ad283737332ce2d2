"""Runs Numba's compiler on one function, and keeps it from asking for a GPU or a driver."""

from __future__ import annotations

import contextlib
import dataclasses
import re
from collections.abc import Iterator, Mapping
from types import SimpleNamespace
from typing import Any
from unittest import mock

from kernelpack import _core
from kernelpack._core import Source
from kernelpack._front_end import require, warn
from kernelpack._targets import is_cpu
from kernelpack.errors import CompileError, InvalidArgumentError, UnsupportedError
from kernelpack.numba._definition import Definition

# The options of `@cuda.jit` that a build follows, or that have no bearing on a kernel's code.
# `debug` is not one: it is given to have exceptions raised, which no launch from a pack does, and
# in a link it would slow the module's other kernels.
_UNDERSTOOD_JIT_OPTIONS = (
    *("lineinfo", "fastmath", "opt", "launch_bounds", "max_registers", "link", "lto"),
    *("device", "inline", "forceinline"),
)


@dataclasses.dataclass(frozen=True)
class Settings:
    """What Numba is asked for."""

    target: str
    debug: bool
    line_info: bool
    fast_math: bool
    optimise: bool

    @staticmethod
    def of(definition: Definition, target: str, options: dict[str, list[str]]) -> Settings:
        """A build's options add to those of the function's `@cuda.jit`."""
        if _core.parse_targets(target) != [target]:
            raise InvalidArgumentError(f"Name one target, such as 'sm_90', and not '{target}'.")
        if is_cpu(target):
            raise UnsupportedError(
                f"{definition.name} is written for Numba, whose kernels are GPU-only. Leave "
                f"'{target}' out of the targets."
            )

        jit = definition.jit_options
        debug = "debug" in options
        usual_level = "0" if debug or not jit.get("opt", True) else "3"
        return Settings(
            target,
            debug,
            line_info="line_info" in options or bool(jit.get("lineinfo")),
            fast_math="use_fast_math" in options or bool(jit.get("fastmath")),
            optimise=options.get("optimization_level", [usual_level]) != ["0"],
        )

    def capability(self) -> tuple[Any, ...]:
        """The target as Numba names it: (9, 0, "a")."""
        suffix = [self.target[-1]] if self.target[-1].isalpha() else []
        return (*divmod(int(re.sub(r"\D", "", self.target)), 10), *suffix)

    def flags(self) -> list[str]:
        """As libNVVM spells them."""
        flags = [f"-opt={3 if self.optimise else 0}"]
        flags += ["-g"] if self.debug else ["-generate-line-info"] if self.line_info else []
        return flags + (
            ["-ftz=1", "-fma=1", "-prec-div=0", "-prec-sqrt=0"] if self.fast_math else []
        )


@dataclasses.dataclass(frozen=True)
class Lowered:
    """A function as NVVM IR, with all the Python functions that it calls."""

    definition: Definition
    settings: Settings
    library: Any

    @property
    def symbol(self) -> str:
        """Of a kernel."""
        return str(self.library._entry_name)

    @property
    def is_cooperative(self) -> bool:
        return bool(self.library.use_cooperative)

    @property
    def declared_links(self) -> list[Any]:
        """The paths and `LinkableCode` of the declarations that it calls, Numba's own included."""
        return list(self.library._linking_files)

    def code(self, output: str) -> list[Source]:
        """As "ptx" or "ltoir". With debug, PTX has a part for each function."""
        capability = self.settings.capability()
        with _running_numba(self.definition, self.settings):
            if output == "ptx":
                parts = self.library.get_asm_strs(cc=capability)
            else:
                parts = [self.library.get_ltoir(cc=capability)]
        return [Source(part, f"{self.definition.name}.{output}") for part in parts]


def compiler_name() -> str:
    return f"numba-cuda {require('numba_cuda', 'numba').__version__}"


def lower(definition: Definition, settings: Settings, device: bool) -> Lowered:
    require("numba_cuda", "numba")
    compiler = require("numba.cuda.compiler", "numba")
    jit = definition.jit_options

    # The public `compile_all` does this and then compiles the linked CUDA sources, which takes a
    # driver. Nor does it tell whether the kernel must be launched cooperatively.
    with _running_numba(definition, settings):
        library, _ = compiler._compile_pyfunc_with_fixup(
            definition.function,
            definition.signature,
            cc=settings.capability(),
            device=device,
            abi="c" if device else "numba",
            abi_info={"abi_name": definition.name} if device else None,
            debug=settings.debug,
            lineinfo=settings.line_info and not settings.debug,
            fastmath=settings.fast_math,
            opt=settings.optimise,
            launch_bounds=jit.get("launch_bounds"),
        )
        if not device and jit.get("max_registers"):
            _limit_registers(library, jit["max_registers"])
        _match_nvrtc_debug_flag(library)

    if library.referenced_objects:
        raise UnsupportedError(
            f"{definition.name} uses a device array that is a global or is captured, and its "
            "address would mean nothing in another process. Make the array a parameter."
        )
    if ignored := _ignored_jit_options(jit):
        warn(f"A pack ignores {', '.join(ignored)} in the @cuda.jit of {definition.name}.")
    return Lowered(definition, settings, library)


def _ignored_jit_options(jit: Mapping[str, Any]) -> list[str]:
    # Zero turns the others off, but is a carveout like any other.
    return [
        name
        for name, value in jit.items()
        if name not in _UNDERSTOOD_JIT_OPTIONS
        and (value is not None if name == "shared_memory_carveout" else value)
    ]


def _limit_registers(library: Any, count: int) -> None:
    """Numba gives the limit to the linker, where it would bind a module's other kernels too."""
    ir = require("llvmlite.ir", "numba")
    kernel = library.get_function(library._entry_name)
    annotation = [kernel, ir.MetaDataString(kernel.module, "maxnreg"), ir.IntType(32)(count)]
    kernel.module.add_named_metadata("nvvm.annotations", annotation)


def _match_nvrtc_debug_flag(library: Any) -> None:
    """LTO refuses modules that differ on whether a mismatch is an error (1) or a warning (2)."""
    flag = '!"Debug Info Version"'
    library._llvm_strs = [
        text.replace(f"i32 2, {flag}", f"i32 1, {flag}") for text in library.llvm_strs
    ]


@contextlib.contextmanager
def compiling_for(capability: tuple[Any, ...]) -> Iterator[None]:
    """Gets around two things that stop Numba from compiling ahead of time."""
    gpu = SimpleNamespace(compute_capability=capability[:2])
    models = require("numba.cuda.core.callconv", "numba").error_models
    with (
        require("numba.cuda.core.compiler_lock", "numba").global_compiler_lock,
        # It asks the current GPU what to compile a called @cuda.jit function for.
        mock.patch("numba.cuda.dispatcher.get_current_device", return_value=gpu),
        # With debug a division by zero raises, which C's ABI cannot, and no launch would notice.
        mock.patch.dict(models, python=models["numpy"]),
    ):
        yield


@contextlib.contextmanager
def _running_numba(definition: Definition, settings: Settings) -> Iterator[None]:
    try:
        with compiling_for(settings.capability()):
            yield
    except Exception as error:
        raise CompileError(f"Numba cannot compile {definition.name}: {error}") from error
