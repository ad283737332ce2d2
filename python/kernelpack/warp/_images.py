"""Compiles the generated source of one module to an image for each target, and describes it."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from typing import Any

from kernelpack import _core, _description as description
from kernelpack._core import Image, Request, Source
from kernelpack._front_end import Built, split_settings, warn
from kernelpack._targets import cpus_among, gpus_among, host_cpu, is_cpu
from kernelpack.errors import CompileError, NotFoundError, UnsupportedError
from kernelpack.warp import _cpu_source, _generate, _index, _own_compilers
from kernelpack.warp._generate import Generated, GeneratedKernel, Sources
from kernelpack.warp._targets import FIRST_WITH_CLUSTERS, architecture_of

_BOUNDS_SIZES = {"1.13": (32, 32, 32, 32), "1.14": (24, 24, 32, 32)}


class Builder:
    """`names` are the kernels' in the images, by identity. The keywords are those of `compile`."""

    def __init__(
        self, sources: Sources, names: Mapping[str, str], keywords: dict[str, Any]
    ) -> None:
        self._sources = sources
        self._name = sources.name
        self._plain = sources.plain
        self._names = names
        self._settings, self._options = split_settings(keywords)

    def build(self, targets: list[str], cpu_compiler: str | None) -> list[Built]:
        """The results are in the targets' order."""
        built = self.build_for_gpus(gpus_among(targets))
        for target in cpus_among(targets):
            built[target] = self.build_for_cpu(target, cpu_compiler)
        for each in built.values():
            self.add_index(each.image, self._plain.definitions, is_recorded=False)
        return [built[target] for target in targets]

    def add_index(
        self, image: Image, definitions: Mapping[str, _index.Definition], *, is_recorded: bool
    ) -> None:
        entries = (kernel.entry for kernel in self._plain.kernels)
        text = _index.encode(self._sources.warp.version, entries, definitions)
        _core.set_warp_index(image, text, is_recorded)

    def build_for_gpus(self, targets: list[str]) -> dict[str, Built]:
        self._report_lost_clusters(targets)
        built = {
            target: self.build_with_warp(target)
            for target in targets
            if _generate.takes_mathdx(self._plain, target)
        }

        others = [target for target in targets if target not in built]
        source = Source(self._plain.source, f"{self._name}.cu")
        requests = [Request(source, target, **self._compiler_options(target)) for target in others]
        for target, answer in zip(others, _core.build(requests, **self._settings), strict=True):
            image = self._describe(answer.image, self._plain)
            built[target] = Built(image, answer.cached, answer.log)
        return built

    def build_with_warp(self, target: str) -> Built:
        """For a GPU, with the compiler inside Warp."""
        self._report_ignored_options(target)
        generated = self._plain
        if _generate.takes_mathdx(self._plain, target):
            generated = self._sources.generate("cuda", architecture_of(target))
        code = _own_compilers.build_for_gpu(self._name, generated, target)
        image = Image.from_bytes(code, self._name)
        _core.describe_origin(image, target, f"Warp {self._sources.warp.version}", [])
        return Built(self._describe(image, generated))

    def build_for_cpu(self, target: str, compiler: str | None) -> Built:
        if compiler == "warp":
            return self._build_host_library(target, "it was asked for")
        try:
            return self._build_simd(target)
        except (CompileError, NotFoundError, UnsupportedError) as error:
            if compiler is not None or target != host_cpu():
                raise
            reason = first_error(str(error))
        # The pack is told less than the user, since a compiler's message has paths and source.
        built = self._build_host_library(target, "kernelpack's compiler could not build the module")
        warn(f"{self._name} has Warp's own CPU code, which runs on one core: {reason}")
        return built

    def _build_simd(self, target: str) -> Built:
        if lacking := only_for_gpus(self._plain):
            raise UnsupportedError(f"Its CUDA code uses {lacking}, which only a GPU has.")
        text, twins = _cpu_source.adapt(self._plain)
        source = Source(text, f"{self._name}.cu", headers=_cpu_source.HEADERS)
        request = Request(source, target, **self._compiler_options(target))
        (answer,) = _core.build([request], **self._settings)
        return Built(self._describe(answer.image, self._plain, twins), answer.cached, answer.log)

    def _build_host_library(self, target: str, reason: str) -> Built:
        if target != host_cpu():
            raise UnsupportedError(
                f"Warp's own compiler builds only for this machine's processor, {host_cpu()}. "
                f"Build {self._name} for {target} on such a machine, and merge the packs."
            )

        self._report_ignored_options(target)
        generated = self._sources.generate("cpu")
        code = _own_compilers.build_host_library(self._name, generated)
        symbols = [
            f"{each.stem}_cpu_{way}" for each in generated.kernels for way in each.shared_bytes
        ]
        image = _core.opaque_image(code, "shared_object", symbols, f"Warp's own CPU code: {reason}")
        _core.describe_origin(image, target, f"Warp {self._sources.warp.version}", [])
        return Built(self._describe(image, generated, native=True))

    def _report_ignored_options(self, target: str) -> None:
        if names := ", ".join(_core.option_values(**self._options)):
            warn(
                f"Warp's own compiler builds {self._name} for {target}, and ignores {names}. Use "
                "warp.set_module_options instead."
            )

    def _report_lost_clusters(self, targets: list[str]) -> None:
        older = [each for each in targets if architecture_of(each) < FIRST_WITH_CLUSTERS]
        for kernel in self._plain.kernels:
            if kernel.cluster > 1 and older:
                warn(
                    f"{kernel.name} has a cluster_dim of {kernel.cluster}, but there are no "
                    f"clusters in {' or '.join(older)}. A GPU that has them refuses that code: it "
                    "needs sm_90, compute_90 or later."
                )

    def _compiler_options(self, target: str) -> dict[str, Any]:
        """What Warp would give NVRTC, and then the user's own."""
        warp = self._plain.options
        debug = warp["mode"] == "debug"
        defines = ["_DEBUG" if debug else "NDEBUG", "WP_ENABLE_MATHDX=0"]
        defines += ["WP_VERIFY_FP"] if warp["verify_fp"] else []
        options: dict[str, list[str]] = {
            "include_folders": [
                str(self._sources.warp.headers),
                *warp.get("extra_cuda_include_dirs", ()),
            ],
            "defines": defines,
            "default_device": ["true"],
        }
        switches = {"use_fast_math": warp["fast_math"], "line_info": debug or warp["lineinfo"]}
        options |= {name: ["true"] for name, is_on in switches.items() if is_on}
        if not warp["fuse_fp"]:
            options["fmad"] = ["false"]

        if is_cpu(target):
            # Wide words would stand between the SIMD passes and a vector's components.
            defines.append("WP_NO_WIDE_ARRAY_ACCESS")
            options["disable_warnings"] = ["true"]
        else:
            options["extra_device_vectorization"] = ["true"]
            options["diag_suppress"] = ["177", "550"]  # Generated variables go unused.

        for name, values in _core.option_values(**self._options).items():
            options[name] = options.get(name, []) + values
        if is_cpu(target) and _cpu_source.needs_no_simd(self._plain):
            options.setdefault("cpu_form", ["simple"])
        return options

    def _describe(
        self, image: Image, generated: Generated, twins: Collection[str] = (), native: bool = False
    ) -> Image:
        """Gives an image's kernels their Python names, and stores what their launches need."""
        for kernel in generated.kernels:
            name = self._names[kernel.entry.identity]
            labels = [field["name"] for field in kernel.parameters["fields"]]
            labels = ["dim", *labels, *(f"adj_{label}" for label in labels)]

            entries: dict[str, Any] = {}
            for direction, shared_bytes in kernel.shared_bytes.items():
                symbol = f"{kernel.stem}_{'cpu' if native else 'cuda_kernel'}_{direction}"
                title = name if direction == "forward" else f"{name}.backward"
                _core.describe_kernel(image, symbol, title, labels, {})
                entry = {"symbol": symbol, "shared_bytes": shared_bytes}
                for form in ("rows", "sums"):
                    if (twin := f"{symbol}_{form}") in twins:
                        entry[f"{form}_symbol"] = twin
                        _core.describe_kernel(image, twin, f"{title}.{form}", labels, {})

                # The adjoint of an indirect array is of another type, which only Warp can pass.
                is_indirect = direction == "backward" and kernel.has_indirect_arrays
                entries["indirect_backward" if is_indirect else direction] = entry
                if not native and not is_indirect:
                    self._check_layout(image, kernel, symbol, direction)

            is_scalar = is_cpu(image.target) and _cpu_source.prefers_scalar_code(kernel)
            text = description.encode(
                abi=self._sources.warp.abi,
                version=self._sources.warp.version,
                parameters=kernel.parameters,
                dimensions=kernel.dimensions,
                block=1 if is_scalar else min(generated.options["block_dim"], kernel.most_threads),
                cluster=kernel.cluster,
                tiles=kernel.usage.tiles,
                grid_stride=kernel.grid_stride,
                native=native,
                objects=kernel.usage.objects,
                sums=kernel.sums,
                **entries,
            )
            _core.describe_kernel(image, entries["forward"]["symbol"], name, labels, {"warp": text})
        return image

    def _check_layout(
        self, image: Image, kernel: GeneratedKernel, symbol: str, direction: str
    ) -> None:
        warp = self._sources.warp
        sizes = [field["type"]["size"] for field in kernel.parameters["fields"]]
        expected = [_BOUNDS_SIZES[warp.abi][kernel.dimensions - 1]]
        expected += sizes * (2 if direction == "backward" else 1)
        built = [parameter.size for parameter in image.kernel(symbol).parameters]
        if built != expected:
            raise UnsupportedError(
                f"Warp {warp.version} gave {kernel.name} an unknown ABI: its parameters have "
                f"{built} bytes, not {expected}. Its deterministic mode does that."
            )


def only_for_gpus(plain: Generated) -> str | None:
    """What keeps kernelpack's CPU compiler from this source, if anything does."""
    if any("texture" in kernel.usage.objects for kernel in plain.kernels):
        return "textures"
    return "MathDx" if _generate.needs_mathdx(plain) else None


def first_error(message: str) -> str:
    lines = message.splitlines()
    return next((line for line in lines if "error: " in line), lines[0]).strip()
