"""Links what Numba's compiler gives into an image, and describes its kernels."""

from __future__ import annotations

import dataclasses
from typing import Any

from kernelpack import _core, _description as description
from kernelpack._core import Image, Request
from kernelpack._front_end import Built, split_settings, warn
from kernelpack.errors import InvalidArgumentError, UnsupportedError
from kernelpack.numba._compiler import Lowered, Settings, compiler_name, lower
from kernelpack.numba._definition import Definition
from kernelpack.numba._linked import Linked, gather, include_folders
from kernelpack.numba._signature import describe_parameters

# The options that Numba's compiler takes, for kernels and device functions alike.
_NUMBA_OPTIONS = ("debug", "line_info", "use_fast_math", "optimization_level", "lto")


def build_device_function(
    definition: Definition, target: str, output: str | None, keywords: dict[str, Any]
) -> Image:
    definition = dataclasses.replace(definition, jit_options={})
    options = _core.option_values(**split_settings(keywords)[1])
    settings = Settings.of(definition, target, options)
    output = output or ("ltoir" if "lto" in options else "ptx")
    if output not in ("ptx", "ltoir"):
        raise InvalidArgumentError(f"A device function is 'ptx' or 'ltoir', not {output!r}.")
    if ignored := [name for name in options if name not in _NUMBA_OPTIONS]:
        warn(f"Numba ignores {', '.join(ignored)} for {definition.name}. Give it to the link.")

    function = lower(definition, settings, device=True)
    if function.declared_links:
        raise UnsupportedError(
            f"{definition.name} needs other code: a declaration's `link`, or Numba's CUDA source "
            "for 16-bit and 8-bit floats. A device function is not linked, so give such files to "
            "the Linker instead, or call the function from a Numba kernel."
        )
    own, *others = function.code(output)
    if others:
        raise UnsupportedError(
            f"Numba gives {definition.name} in {1 + len(others)} parts: with debug each function "
            "that it calls is one. Ask for 'ltoir'."
        )

    image = Image.from_bytes(own.code) if output == "ptx" else _core.opaque_image(own.code, output)
    image_target = target.replace("sm_", "compute_") if output == "ptx" else target
    _core.describe_origin(image, image_target, compiler_name(), settings.flags())
    return image


def build_kernels(definitions: list[Definition], target: str, keywords: dict[str, Any]) -> Built:
    """One image with all these kernels."""
    build_settings, given = split_settings(keywords)
    options: dict[str, Any] = _core.option_values(**given)
    settings = [Settings.of(each, target, options) for each in definitions]
    _check_names(definitions)
    parameters = [describe_parameters(each.function, each.signature) for each in definitions]

    kernels = [lower(*each, device=False) for each in zip(definitions, settings, strict=True)]
    built = _link(kernels, target, options, build_settings)

    image = built.image
    compiler = ", ".join(filter(None, [compiler_name(), image.compiler]))
    flags = dict.fromkeys(flag for each in settings for flag in each.flags())
    _core.describe_origin(image, target, compiler, [*flags, *image.options])
    _describe_kernels(image, kernels, parameters)
    return built


def _check_names(definitions: list[Definition]) -> None:
    """Only the signatures of one function may share a name."""
    functions: dict[str, Any] = {}
    for each in definitions:
        if functions.setdefault(each.name, each.function) is not each.function:
            raise InvalidArgumentError(f"Several kernels are named {each.name}. Set their `name`.")


def _link(
    kernels: list[Lowered], target: str, options: dict[str, Any], build_settings: dict[str, Any]
) -> Built:
    linked = gather(kernels, target)
    ptx = [part for kernel in kernels for part in kernel.code("ptx")]
    to_ptx = target.startswith("compute_")

    # Code that is missing goes to the linker too, which names it.
    stands_alone = len(ptx) == 1 and not linked.inputs and not linked.is_missing_code
    if to_ptx and stands_alone and "lto" not in options:
        if ignored := [name for name in options if name not in _NUMBA_OPTIONS]:
            warn(f"Numba ignores {', '.join(ignored)} for {target}.")
        return Built(Image.from_bytes(ptx[0].code))

    options = dict(options)
    if to_ptx or _gains_from_lto(kernels, linked, options):
        options["lto"] = True  # No other link gives PTX.
    if "lto" not in options and not linked.inputs:
        options.pop("use_fast_math", None)  # It has had its effect, and an assembler ignores it.
    if linked.has_numba_source:
        options["include_folders"] = [*options.get("include_folders", ()), *include_folders()]

    own = [part for each in kernels for part in each.code("ltoir")] if "lto" in options else ptx
    (answer,) = _core.build([Request([*own, *linked.inputs], target, **options)], **build_settings)
    return Built(answer.image, answer.cached, answer.log)


def _gains_from_lto(kernels: list[Lowered], linked: Linked, options: dict[str, Any]) -> bool:
    """Numba's own default. Without it, each operation on a float16 is a call."""
    return (
        linked.has_numba_source
        and options.get("linker") != ["driver"]
        and all(
            not each.settings.debug and each.definition.jit_options.get("lto", True)
            for each in kernels
        )
    )


def _describe_kernels(
    image: Image, kernels: list[Lowered], parameters: list[description.Type]
) -> None:
    names = [kernel.definition.name for kernel in kernels]
    for index, (kernel, name, types) in enumerate(zip(kernels, names, parameters, strict=True)):
        optional: dict[str, Any] = {}
        if kernel.is_cooperative:
            optional["cooperative"] = True
        if names.count(name) > 1:
            optional["overload"] = names[:index].count(name)

        attribute = description.encode(parameters=types, **optional)
        _core.describe_kernel(image, kernel.symbol, name, [], {"numba": attribute})
