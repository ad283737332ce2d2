"""Has Warp generate code, and runs its own compilers on that."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, NamedTuple

from kernelpack.warp._private.access import Function, Kernel, inside, public_warp
from kernelpack.warp._private.definitions import instances_of


class Translation(NamedTuple):
    source: str
    kernels: list[Kernel]
    """One of each set that has the same code."""
    functions: list[Function]
    stems: list[str]
    """What each kernel's symbols begin with."""
    shared_bytes: dict[str, int]
    """By a CUDA symbol."""
    ltoirs: list[bytes]
    fatbins: list[bytes]


@contextlib.contextmanager
def compiler_state(kernels: list[Kernel]) -> Iterator[None]:
    """Keeps Warp's own threads away from these kernels, and gives them back their hashes."""
    instances = instances_of(*kernels)
    with getattr(inside("codegen"), "_codegen_lock", contextlib.nullcontext()):
        hashes = [instance.hash for instance in instances]
        try:
            yield
        finally:
            for instance, before in zip(instances, hashes, strict=True):
                instance.hash = before or instance.hash


def _builder(kernels: list[Kernel], options: dict[str, Any]) -> Any:
    context = inside("context")

    def build() -> Any:
        hasher = context.ModuleHasher(kernels, options)
        return context.ModuleBuilder(kernels[0].module, options, hasher)

    # A first pass settles wp.static() in loops, on which the hashes depend. Until then two
    # closures may look alike, so each has a pass of its own.
    for kernel in kernels:
        for instance in instances_of(kernel):
            if instance.adj.has_unresolved_static_expressions:
                hasher = context.ModuleHasher([instance], options)
                context.ModuleBuilder(kernel.module, options | {"output_arch": None}, hasher)
    first = build()
    functions = (function.adj for function in first.functions)
    return build() if any(each.has_unresolved_static_expressions for each in functions) else first


def translate(kernels: list[Kernel], language: str, options: dict[str, Any]) -> Translation:
    """Call it, and read what the kernels hold afterwards, within `compiler_state`."""
    _initialise_quietly()
    builder = _builder(kernels, options)
    source = builder.codegen(language)
    sizes = builder.build_meta().items()
    return Translation(
        source,
        list(builder.kernels),
        list(builder.functions),
        [kernel.get_mangled_name() for kernel in builder.kernels],
        {name.removesuffix("_smem_bytes"): size for name, size in sizes},
        [builder.ltoirs[key] for key in sorted(builder.ltoirs)],
        list(builder.fatbins.values()),
    )


def _initialise_quietly() -> None:
    """Without the banner, which would go to standard output."""
    warp = public_warp()
    name, quiet = (
        ("log_level", warp.LOG_WARNING) if hasattr(warp, "LOG_WARNING") else ("quiet", True)
    )
    before = getattr(warp.config, name)
    setattr(warp.config, name, quiet)
    try:
        warp.init()
    finally:
        setattr(warp.config, name, before)


def parameters_of(kernel: Kernel) -> list[tuple[str, Any]]:
    return [(argument.label, argument.type) for argument in kernel.adj.args]


def forward_code(defined: Kernel | Function) -> str:
    """The C++ of its body, as last translated."""
    if snippet := getattr(defined, "native_snippet", None):
        return str(snippet)
    blocks = getattr(defined.adj, "blocks", None) or []
    return "\n".join(line for block in blocks[:1] for line in block.body_forward)


def native_name(function: Function) -> str:
    return str(function.native_func)


def dimensions_of(kernel: Kernel) -> int:
    """How many indices its `wp.tid()` gives. Before 1.14, Warp does not note that itself."""
    if noted := vars(kernel.adj).get("kernel_dim"):
        return int(noted)
    code = forward_code(kernel)
    return max((count for count in (2, 3, 4) if f"builtin_tid{count}d(" in code), default=1)


def loops_over_grid(kernel: Kernel) -> bool:
    return bool(getattr(kernel, "grid_stride", True))


# Warp's own compilers


def compile_for_gpu(
    source: str, output: str, options: dict[str, Any], ltoirs: Any, fatbins: Any, suffix: str
) -> None:
    _initialise_quietly()
    inside("build").build_cuda(
        source,
        options["output_arch"],
        output,
        config=options["mode"],
        lineinfo=options["lineinfo"],
        ltoirs=ltoirs,
        fatbins=fatbins,
        arch_suffix=suffix,
        pch_dir=None,
        use_precompiled_headers=False,
        **_common_arguments(options, "extra_cuda_include_dirs"),
    )


def compile_for_cpu(source: str, output: str, options: dict[str, Any]) -> None:
    _initialise_quietly()
    inside("build").build_cpu(
        output,
        source,
        mode=options["mode"],
        extra_flags="",
        block_dim=1,
        **_common_arguments(options, "extra_cpu_include_dirs"),
    )


def _common_arguments(options: dict[str, Any], folders: str) -> dict[str, Any]:
    arguments = {name: options[name] for name in ("verify_fp", "fast_math", "fuse_fp")}
    # Older releases have no such argument.
    return arguments | ({"extra_include_dirs": options[folders]} if options.get(folders) else {})
