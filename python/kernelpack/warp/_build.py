"""Takes a Warp module to an image for each target."""

from __future__ import annotations

import re
from collections.abc import Collection
from typing import Any

from kernelpack import _core, _description as description
from kernelpack._core import Image, Request, Source
from kernelpack._front_end import Built, split_settings, warn
from kernelpack.errors import CompileError, InvalidArgumentError, NotFoundError, UnsupportedError
from kernelpack.warp import _cpu_source, _own_compilers
from kernelpack.warp._generate import Generated, GeneratedKernel, WarpModule

_BOUNDS_SIZES = {"1.13": (32, 32, 32, 32), "1.14": (24, 24, 32, 32)}


def build_module(
    module: Any,
    targets: list[str],
    *,
    block_dim: int | None = None,
    cpu_compiler: str | None = None,
    **keywords: Any,
) -> list[Built]:
    """Does what `kernelpack.warp.compile` describes. The results are in the targets' order."""
    if cpu_compiler not in (None, "kernelpack", "warp"):
        raise InvalidArgumentError(f"cpu_compiler is 'kernelpack' or 'warp', not {cpu_compiler!r}.")
    builder = _Builder(WarpModule(module, block_dim), keywords)
    built = builder.build_for_gpus([target for target in targets if target != "cpu"])
    if "cpu" in targets:
        built["cpu"] = builder.build_for_cpu(cpu_compiler)
    return [built[target] for target in targets]


class _Builder:
    def __init__(self, module: WarpModule, keywords: dict[str, Any]) -> None:
        self._module = module
        self._settings, self._options = split_settings(keywords)
        self._plain = module.generate("cuda")
        usages = [kernel.usage for kernel in self._plain.kernels]
        self._mathdx_options = {option for usage in usages for option in usage.mathdx_options}
        # A release that cannot turn MathDx off for an operation has no other CUDA code for it.
        self._needs_mathdx = not self._mathdx_options <= module.options.keys()
        self._uses_textures = any("texture" in usage.objects for usage in usages)
        for kernel in self._plain.kernels:
            if objects := ", ".join(kernel.usage.objects):
                warn(
                    f"{kernel.name} uses Warp's run-time objects ({objects}). Only Warp can make "
                    "those, so launch it with the id of one."
                )

    def build_for_gpus(self, targets: list[str]) -> dict[str, Built]:
        built = {
            target: self._build_with_mathdx(target)
            for target in targets
            if self._takes_mathdx(target)
        }
        others = [target for target in targets if target not in built]
        source = Source(self._plain.source, f"{self._module.name}.cu")
        requests = [Request(source, target, **self._compiler_options(target)) for target in others]
        for target, answer in zip(others, _core.build(requests, **self._settings), strict=True):
            built[target] = Built(
                self._describe(answer.image, self._plain), answer.cached, answer.log
            )
        return built

    def build_for_cpu(self, compiler: str | None) -> Built:
        if compiler == "warp":
            return self._build_host_library("it was asked for")
        try:
            return self._build_simd()
        except (CompileError, NotFoundError, UnsupportedError) as error:
            if compiler is not None:
                raise
            reason = _first_error(str(error))
        # The pack is told less than the user, since a compiler's message has paths and source.
        built = self._build_host_library("kernelpack's compiler could not build the module")
        warn(f"{self._module.name} has Warp's own CPU code, which runs on one core: {reason}")
        return built

    def _takes_mathdx(self, target: str) -> bool:
        """PTX does without where it can, since Warp's compiler may be newer than a driver."""
        wanted = any(self._module.options.get(option) for option in self._mathdx_options)
        return self._needs_mathdx or (wanted and target.startswith("sm_"))

    def _build_with_mathdx(self, target: str) -> Built:
        self._report_ignored_options(target)
        generated = self._module.generate("cuda", int(re.sub(r"\D", "", target)))
        code = _own_compilers.build_with_mathdx(self._module.name, generated, target)
        image = Image.from_bytes(code, self._module.name)
        _core.describe_origin(image, target, f"Warp {self._module.version}", [])
        return Built(self._describe(image, generated))

    def _build_simd(self) -> Built:
        if self._uses_textures or self._needs_mathdx:
            needed = "textures" if self._uses_textures else "MathDx"
            raise UnsupportedError(f"Its CUDA code uses {needed}, which only a GPU has.")
        text, twins = _cpu_source.add_twins(self._plain)
        source = Source(text, f"{self._module.name}.cu", headers=_cpu_source.HEADERS)
        request = Request(source, "cpu", **self._compiler_options("cpu"))
        (answer,) = _core.build([request], **self._settings)
        return Built(self._describe(answer.image, self._plain, twins), answer.cached, answer.log)

    def _build_host_library(self, reason: str) -> Built:
        self._report_ignored_options("cpu")
        generated = self._module.generate("cpu")
        code = _own_compilers.build_host_library(self._module.name, generated)
        symbols = [
            f"{each.stem}_cpu_{way}" for each in generated.kernels for way in each.shared_bytes
        ]
        image = _core.opaque_image(code, "shared_object", symbols, f"Warp's own CPU code: {reason}")
        _core.describe_origin(image, "cpu", f"Warp {self._module.version}", [])
        return Built(self._describe(image, generated, native=True))

    def _report_ignored_options(self, target: str) -> None:
        if names := ", ".join(_core.option_values(**self._options)):
            warn(
                f"Warp's own compiler builds {self._module.name} for {target}, and ignores "
                f"{names}. Use warp.set_module_options instead."
            )

    def _compiler_options(self, target: str) -> dict[str, Any]:
        """What Warp would give NVRTC, and then the user's own."""
        warp = self._module.options
        debug = warp["mode"] == "debug"
        defines = ["_DEBUG" if debug else "NDEBUG", "WP_ENABLE_MATHDX=0"]
        defines += ["WP_VERIFY_FP"] if warp["verify_fp"] else []
        options: dict[str, list[str]] = {
            "include_folders": [
                str(self._module.headers),
                *warp.get("extra_cuda_include_dirs", ()),
            ],
            "defines": defines,
            "default_device": ["true"],
        }
        switches = {"use_fast_math": warp["fast_math"], "line_info": debug or warp["lineinfo"]}
        options |= {name: ["true"] for name, is_on in switches.items() if is_on}
        if not warp["fuse_fp"]:
            options["fmad"] = ["false"]
        if target == "cpu":
            # Wide words would stand between the SIMD passes and a vector's components.
            defines.append("WP_NO_WIDE_ARRAY_ACCESS")
            options["disable_warnings"] = ["true"]
        else:
            options["extra_device_vectorization"] = ["true"]
            options["diag_suppress"] = ["177", "550"]  # Generated variables go unused.
        for name, values in _core.option_values(**self._options).items():
            options[name] = options.get(name, []) + values
        return options

    def _describe(
        self, image: Image, generated: Generated, twins: Collection[str] = (), native: bool = False
    ) -> Image:
        """Gives an image's kernels their Python names, and stores what their launches need."""
        for kernel in generated.kernels:
            names = [field["name"] for field in kernel.parameters["fields"]]
            names = ["dim", *names, *(f"adj_{name}" for name in names)]
            entries: dict[str, dict[str, Any]] = {}
            for direction, shared_bytes in kernel.shared_bytes.items():
                symbol = f"{kernel.stem}_{'cpu' if native else 'cuda_kernel'}_{direction}"
                entries[direction] = {"symbol": symbol, "shared_bytes": shared_bytes}
                if not native:
                    self._check_layout(image, kernel, symbol, direction)
                name = kernel.name if direction == "forward" else f"{kernel.name}.backward"
                _core.describe_kernel(image, symbol, name, names, {})
                for form in ("rows", "sums"):
                    if (twin := f"{symbol}_{form}") in twins:
                        entries[direction][f"{form}_symbol"] = twin
                        _core.describe_kernel(image, twin, f"{name}.{form}", names, {})
            text = description.encode(
                abi=self._module.abi,
                version=self._module.version,
                parameters=kernel.parameters,
                dimensions=kernel.dimensions,
                block=generated.options["block_dim"],
                tiles=kernel.usage.tiles,
                grid_stride=kernel.grid_stride,
                native=native,
                objects=kernel.usage.objects,
                sums=kernel.sums,
                **entries,
            )
            _core.describe_kernel(
                image, entries["forward"]["symbol"], kernel.name, names, {"warp": text}
            )
        return image

    def _check_layout(
        self, image: Image, kernel: GeneratedKernel, symbol: str, direction: str
    ) -> None:
        sizes = [field["type"]["size"] for field in kernel.parameters["fields"]]
        expected = [_BOUNDS_SIZES[self._module.abi][kernel.dimensions - 1]]
        expected += sizes * (2 if direction == "backward" else 1)
        built = [parameter.size for parameter in image.kernel(symbol).parameters]
        if built != expected:
            raise UnsupportedError(
                f"Warp {self._module.version} gave {kernel.name} an unknown ABI: its parameters "
                f"have {built} bytes, not {expected}. Its deterministic mode does that."
            )


def _first_error(message: str) -> str:
    lines = message.splitlines()
    return next((line for line in lines if "error: " in line), lines[0]).strip()
