"""Runs Numba's compiler, and links what it gives."""

from __future__ import annotations

import contextlib
import dataclasses
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path
from types import SimpleNamespace
from typing import Any
from unittest import mock

from kernelpack import _core, _description as description
from kernelpack._core import Image, Request, Source
from kernelpack._front_end import Built, require, split_settings, warn
from kernelpack.errors import CompileError, InvalidArgumentError, UnsupportedError
from kernelpack.numba._signature import describe_parameters

# The options that Numba's compiler takes, for kernels and device functions alike.
_NUMBA_OPTIONS = ("debug", "line_info", "use_fast_math", "optimization_level", "lto")

# Numba numbers the functions that it compiles, and puts that number in their symbols.
_SERIAL = re.compile(r"B\d+v(\d+)")


@dataclasses.dataclass(frozen=True)
class Definition:
    function: Any
    signature: Any
    name: str
    link: tuple[Any, ...]

    @staticmethod
    def of(function: Any, signature: Any, name: str | None, link: Sequence[Any]) -> Definition:
        function = getattr(function, "py_func", function)
        if not hasattr(function, "__code__"):
            raise InvalidArgumentError(
                f"Numba compiles Python functions, and {function!r} is none."
            )
        inputs = (link,) if isinstance(link, str | os.PathLike | Source | Image) else tuple(link)
        return Definition(function, signature, name or function.__name__, inputs)


@dataclasses.dataclass(frozen=True)
class _Settings:
    """What Numba is asked for."""

    target: str
    debug: bool
    line_info: bool
    fast_math: bool
    optimise: bool

    @staticmethod
    def of(name: str, target: str, options: dict[str, list[str]]) -> _Settings:
        if _core.parse_targets(target) != [target]:
            raise InvalidArgumentError(f"Name one target, such as 'sm_90', and not '{target}'.")
        if target == "cpu":
            raise UnsupportedError(
                f"{name} is written for Numba, whose kernels are GPU-only. Leave 'cpu' out of the "
                "targets."
            )
        debug = "debug" in options
        level = options.get("optimization_level", ["0" if debug else "3"])
        return _Settings(
            target, debug, "line_info" in options, "use_fast_math" in options, level != ["0"]
        )

    def flags(self) -> list[str]:
        """As libNVVM spells them."""
        flags = [f"-opt={3 if self.optimise else 0}"]
        flags += ["-g"] if self.debug else ["-generate-line-info"] if self.line_info else []
        return flags + (
            ["-ftz=1", "-fma=1", "-prec-div=0", "-prec-sqrt=0"] if self.fast_math else []
        )


def build_device_function(
    definition: Definition, target: str, output: str | None, keywords: dict[str, Any]
) -> Image:
    options = _core.option_values(**split_settings(keywords)[1])
    settings = _Settings.of(definition.name, target, options)
    output = output or ("ltoir" if "lto" in options else "ptx")
    if output not in ("ptx", "ltoir"):
        raise InvalidArgumentError(f"A device function is 'ptx' or 'ltoir', not {output!r}.")
    if ignored := [name for name in options if name not in _NUMBA_OPTIONS]:
        warn(f"Numba ignores {', '.join(ignored)} for {definition.name}. Give it to the link.")

    own, *others = _run_numba(definition, settings, output, device=True)
    if others:
        raise UnsupportedError(
            f"Numba gives {definition.name} in {1 + len(others)} parts: with debug each function "
            "that it calls is one, and so is each file that a declaration links. Ask for 'ltoir', "
            "and give such files to the Linker instead."
        )
    image = Image.from_bytes(own.code) if output == "ptx" else _core.opaque_image(own.code, output)
    image_target = target.replace("sm_", "compute_") if output == "ptx" else target
    _core.describe_origin(image, image_target, _compiler_name(), settings.flags())
    return image


def build_kernels(definitions: list[Definition], target: str, keywords: dict[str, Any]) -> Built:
    """One image with all these kernels."""
    build_settings, given = split_settings(keywords)
    options: dict[str, Any] = _core.option_values(**given)
    settings = _Settings.of(definitions[0].name, target, options)
    names = [definition.name for definition in definitions]
    if repeated := {name for name in names if names.count(name) > 1}:
        raise InvalidArgumentError(f"Several kernels are named {min(repeated)}. Set their `name`.")
    parameters = [describe_parameters(each.function, each.signature) for each in definitions]
    linked = [item for definition in definitions for item in definition.link]

    def compile_all(output: str) -> list[Any]:
        parts = [_run_numba(each, settings, output, device=False) for each in definitions]
        return [source for sources in parts for source in sources] + linked

    inputs = compile_all("ltoir" if "lto" in options else "ptx")
    if target.startswith("compute_") and len(inputs) > 1 and "lto" not in options:
        options["lto"] = True  # No other link gives PTX.
        inputs = compile_all("ltoir")
    if "lto" not in options and not linked:
        options.pop("use_fast_math", None)  # It has had its effect, and an assembler ignores it.

    if target.startswith("compute_") and "lto" not in options:
        built = Built(Image.from_bytes(inputs[0].code))
        if ignored := [name for name in options if name not in _NUMBA_OPTIONS]:
            warn(f"Numba ignores {', '.join(ignored)} for {target}.")
    else:
        (answer,) = _core.build([Request(inputs, target, **options)], **build_settings)
        built = Built(answer.image, answer.cached, answer.log)
    image = built.image
    compiler = ", ".join(filter(None, [_compiler_name(), image.compiler]))
    _core.describe_origin(image, target, compiler, settings.flags() + image.options)
    _describe_kernels(image, names, parameters)
    return built


def _describe_kernels(image: Image, names: list[str], parameters: list[description.Type]) -> None:
    symbols = sorted(
        (int(serial[1]), kernel.lowered_name)
        for kernel in image.kernels
        if (serial := _SERIAL.search(kernel.lowered_name))
    )
    if len(symbols) != len(names):
        raise CompileError(f"The link has {len(symbols)} Numba kernels for {', '.join(names)}.")
    for (_, symbol), name, types in zip(symbols, names, parameters, strict=True):
        _core.describe_kernel(
            image, symbol, name, [], {"numba": description.encode(parameters=types)}
        )


def _compiler_name() -> str:
    return f"numba-cuda {require('numba_cuda', 'numba').__version__}"


@contextlib.contextmanager
def _compiling_for(capability: tuple[Any, ...]) -> Iterator[None]:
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


def _run_numba(
    definition: Definition, settings: _Settings, output: str, device: bool
) -> list[Source]:
    """The function's own code, and then whatever it must be linked with."""
    require("numba_cuda", "numba")
    cuda = require("numba.cuda", "numba")
    digits = re.sub(r"\D", "", settings.target)
    suffix = [settings.target[-1]] if settings.target[-1].isalpha() else []
    capability = (*divmod(int(digits), 10), *suffix)
    try:
        with _compiling_for(capability):
            parts, _ = cuda.compile_all(
                definition.function,
                definition.signature,
                cc=capability,
                output=output,
                device=device,
                abi="c" if device else "numba",
                abi_info={"abi_name": definition.name} if device else None,
                debug=settings.debug,
                lineinfo=settings.line_info and not settings.debug,
                fastmath=settings.fast_math,
                opt=settings.optimise,
            )
    except Exception as error:
        raise CompileError(f"Numba cannot compile {definition.name}: {error}") from error
    return [_to_source(part, f"{definition.name}.{output}") for part in parts]


def _to_source(part: Any, name: str) -> Source:
    """A part is code, an ObjectCode from NVRTC, or the LinkableCode of a declaration."""
    if isinstance(part, str | bytes):
        return Source(part, name)
    if hasattr(part, "code"):
        return Source(part.code, name)
    return Source(part.data, f"{Path(part.name).stem}{Path(part.default_name).suffix}")
