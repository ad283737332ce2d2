"""All that kernelpack knows of Warp's private names. No other file touches one.

Warp has no public call that gives a kernel's generated source, or that lets it run code from
elsewhere. So this reads its compiler's objects, and wraps a few of its methods. The tests run it
on the oldest and the newest release that `_RELEASES` names.
"""

from __future__ import annotations

import ast
import contextlib
import ctypes
import dataclasses
import functools
import importlib
import inspect
import itertools
import operator
import re
import sys
import threading
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn, TypeAlias
from weakref import WeakKeyDictionary

from kernelpack import _core
from kernelpack._front_end import require
from kernelpack._sitecustomize import when_imported
from kernelpack.errors import UnsupportedError

# Warp's own objects: a kernel or one overload of it, a function, a module, a device.
Kernel: TypeAlias = Any
Function: TypeAlias = Any
Module: TypeAlias = Any
Device: TypeAlias = Any


@functools.cache
def _inside(name: str) -> Any:
    return importlib.import_module(f"warp._src.{name}")


def _warp() -> Any:
    return sys.modules["warp"]


# Which releases fit

_OLDEST_VERSION = (1, 13)
_RELEASES = "Warp 1.13 to 1.20 are known to work: pip install 'warp-lang>=1.13,<1.21'"

# Each field's name, offset and size. The bounds are those of a launch in three dimensions.
_ARRAY_LAYOUT = (
    ("data", 0, 8),
    ("grad", 8, 8),
    ("shape", 16, 16),
    ("strides", 32, 16),
    ("ndim", 48, 2),
    ("flags", 50, 2),
)
_BOUNDS_LAYOUTS = {
    (("shape", 0, 16), ("ndim", 16, 4), ("size", 24, 8)): "1.13",
    (("shape", 0, 12), ("size", 16, 8), ("coord_mult", 24, 8)): "1.14",
}

# What is wrapped or called to run a pack's kernels, with the parameters that each must begin with.
_NEEDED_TO_INTERCEPT = {
    "context.Module.load": ("self", "device", "block_dim"),
    "context.Module.get_module_hash": ("self",),
    "context.Module.mark_modified": ("self",),
    "context.Module._find_references": ("self", "adj"),
    "context.Module._get_live_kernels": ("self",),
    "context.ModuleExec.get_kernel_hooks": ("self", "kernel"),
    "context.KernelHooks": ("forward", "backward", "forward_smem_bytes", "backward_smem_bytes"),
    "context.Graph._retain_module_exec": ("self", "module_exec"),
    "context.func_grad": ("forward_fn",),
    "context.overload": ("kernel",),
    "codegen.Adjoint": ("func", "overload_annotations", "is_user_function"),
    "codegen.Adjoint.get_references": (),
    "build.load_cuda": ("input_path", "device"),
}


def version() -> str:
    return str(require("warp", "warp").config.version)


def detect_abi() -> str:
    """The ABI's name, which is the first supported release with it. Refuses one that is unknown."""
    if tuple(map(int, re.findall(r"\d+", version())[:2])) < _OLDEST_VERSION:
        raise UnsupportedError(f"Warp {version()} is too old: its ABI is unknown. {_RELEASES}")
    try:
        types = _inside("types")
        array = _layout(types.array_t)
        bounds = _layout(type(types.launch_bounds_t((1, 1, 1))))
    except (ImportError, AttributeError, TypeError) as error:
        raise UnsupportedError(
            f"Warp {version()} has an unknown ABI ({error}). {_RELEASES}"
        ) from error
    if array != _ARRAY_LAYOUT or bounds not in _BOUNDS_LAYOUTS:
        raise UnsupportedError(
            f"Warp {version()} has an unknown ABI: its arrays are {array} and its launch bounds "
            f"{bounds}. {_RELEASES}"
        )
    return _BOUNDS_LAYOUTS[bounds]


def _layout(structure: Any) -> tuple[tuple[str, int, int], ...]:
    fields = ((name, getattr(structure, name)) for name, *_ in structure._fields_)
    return tuple((name, field.offset, field.size) for name, field in fields)


def require_interceptable() -> None:
    detect_abi()
    for name, expected in _NEEDED_TO_INTERCEPT.items():
        home, _, path = name.partition(".")
        try:
            found = tuple(inspect.signature(operator.attrgetter(path)(_inside(home))).parameters)
        except (ImportError, AttributeError, TypeError):
            _refuse_release(f"it has no {name}")
        if found[: len(expected)] != expected:
            _refuse_release(f"its {name} takes {', '.join(found)}")


def _refuse_release(reason: str) -> NoReturn:
    raise UnsupportedError(f"Warp {version()} cannot run a pack's kernels: {reason}. {_RELEASES}")


# Types

_INDIRECT_ARRAYS = ("indexedarray", "fabricarray", "indexedfabricarray")


def is_array(warp_type: Any) -> bool:
    return bool(_inside("types").is_array(warp_type))


def is_plain_array(warp_type: Any) -> bool:
    return bool(_inside("types").matches_array_class(warp_type, _warp().array))


def array_kind(warp_type: Any) -> str:
    return next((name for name in _INDIRECT_ARRAYS if _is_indirect(warp_type, name)), "array")


def _is_indirect(warp_type: Any, name: str) -> bool:
    return bool(_inside("types").matches_array_class(warp_type, getattr(_warp(), name)))


def is_struct(warp_type: Any) -> bool:
    return isinstance(warp_type, _inside("codegen").Struct)


def struct_name(struct: Any) -> str:
    return str(struct.cls.__name__)


def struct_fields(struct: Any) -> list[tuple[str, Any, int]]:
    """Each one's name, type and offset."""
    fields = struct.vars.items()
    return [(name, field.type, getattr(struct.ctype, name).offset) for name, field in fields]


def struct_values(value: Any) -> list[Any] | None:
    """Those of the fields, if `value` is an instance of a struct."""
    if not isinstance(value, _inside("codegen").StructInstance):
        return None
    return [getattr(value, name) for name in value._cls.vars]


def numbers_in(warp_type: Any) -> tuple[str, int, tuple[int, ...]] | None:
    """For a scalar, vector or matrix: NumPy's name for its numbers, their size, and its shape."""
    types = _inside("types")
    scalar = getattr(warp_type, "_wp_scalar_type_", warp_type)
    aliases = {int: types.int32, float: types.float32, bool: types.bool}
    scalar = (
        types.uint64 if scalar is getattr(types, "handle", None) else aliases.get(scalar, scalar)
    )
    if scalar not in types.scalar_and_bool_types:
        return None
    return scalar.__name__, ctypes.sizeof(scalar._type_), getattr(warp_type, "_shape_", ())


def opaque_layout(warp_type: Any) -> Any:
    """The ctypes structure in which a kernel takes another kind of value, if there is one."""
    if is_array(warp_type):
        name = array_kind(warp_type)
        return getattr(_inside("fabric" if "fabric" in name else "types"), f"{name}_t")
    layout = getattr(warp_type, "_wp_ctype_", warp_type)
    return layout if isinstance(layout, type) and issubclass(layout, ctypes.Structure) else None


def type_name(warp_type: Any) -> str:
    return str(_inside("types").type_repr(warp_type))


def type_code(value: Any) -> str | None:
    """A short text for a type. There is none for what is no type of Warp's."""
    try:
        code = str(_inside("types").get_type_code(value))
    except (TypeError, ValueError):
        return None
    return None if code == "c" else code  # Older releases give that for all that can be called.


# Kernels and functions, as they were defined


class Body(NamedTuple):
    """What Warp's compiler holds of one Python function."""

    function: Any
    source: str
    tree: Any
    """After Warp's transformers, and with the `wp.static` that it could evaluate replaced."""
    types: dict[str, Any]
    statics: dict[str, Any]
    """The values of those, by their text."""
    fields: list[str] | None
    """For an integrand of `warp.fem`, its parameters that are fields or domains."""
    is_rewritten: bool
    """It went through some other transformer."""


def body_of(defined: Kernel | Function) -> Body:
    adjoint = defined.adj
    fields = None
    others = []
    for transformer in adjoint.transformers:
        if type(transformer).__name__ == "IntegrandTransformer":
            fem = _inside("fem.operator")
            types = transformer._integrand.argspec.annotations
            fields = [name for name, kind in types.items() if kind in (fem.Field, fem.Domain)]
        else:
            others.append(transformer)
    return Body(
        adjoint.func,
        adjoint.source,
        adjoint.tree.body[0],
        adjoint.arg_types,
        adjoint.resolved_static_expressions,
        fields,
        bool(others),
    )


def gives_a_field(callee: Any) -> bool:
    """Whether it is an operator of `warp.fem` whose result is used as a field or domain."""
    return type(callee).__name__ == "Operator" and getattr(callee, "field_result", None) is not None


def is_static_function(name: ast.Name) -> bool:
    """Whether Warp put the name in the place of a `wp.static` that gave a function."""
    return hasattr(name, "warp_func")


def key_of(defined: Kernel | Function) -> str:
    return str(defined.key)


def as_function(value: Any) -> Function | None:
    """The Warp function that `value` is, or is the gradient of."""
    if isinstance(value, _warp().Function):
        return value
    return value.func if type(value).__name__ == "GradWrapper" else None


def is_built_in(function: Function) -> bool:
    return bool(function.is_builtin())


def overloads_of(function: Function) -> list[Function]:
    """Those that were written, and not those that a call of a generic one made."""
    overloads = (function.user_overloads | function.user_templates).values()
    return [overload for overload in overloads if overload.generic_parent is None]


def companions_of(overload: Function) -> list[Function | None]:
    return [overload.custom_grad_func, overload.custom_replay_func]


def settings_of(overload: Function) -> list[Any]:
    snippets = [overload.native_snippet, overload.adj_native_snippet, overload.replay_snippet]
    return [*snippets, getattr(overload, "inline_hint", None), overload.defaults]


def instances_of(*kernels: Kernel) -> list[Kernel]:
    """A generic kernel's overloads, and any other kernel itself."""
    groups = (kernel.overloads.values() if kernel.is_generic else [kernel] for kernel in kernels)
    return [instance for group in groups for instance in group]


def generic_of(kernel: Kernel) -> Kernel:
    return kernel.generic_parent or kernel


def python_function_of(kernel: Kernel) -> Any:
    return kernel.func


def options_of(kernel: Kernel) -> dict[str, Any]:
    """Its module's, with Warp's configuration filled in, and then its own."""
    return module_options(kernel.module) | dict(kernel.options)


def module_options(module: Module) -> dict[str, Any]:
    return dict(module.resolve_options(_warp().config))


def all_modules() -> list[Module]:
    return list(_inside("context").user_modules.values())


def kernels_of(module: Module) -> list[Kernel]:
    """All that are alive. Closures of one factory share a key, so `module.kernels` has but one."""
    return list(module._get_live_kernels())


def functions_of(module: Module) -> list[Function]:
    overloads = [each for function in module.functions.values() for each in overloads_of(function)]
    return overloads + [other for each in overloads for other in companions_of(each) if other]


def revision_of(module: Module) -> object:
    """Warp replaces this whenever the module's code may have changed. It holds no kernel."""
    return module.resolved_options


def last_hash(kernel: Kernel) -> bytes | None:
    """Warp's, from when it last loaded the kernel's module."""
    return kernel.hash  # type: ignore[no-any-return]


# Generating code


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
    with getattr(_inside("codegen"), "_codegen_lock", contextlib.nullcontext()):
        hashes = [instance.hash for instance in instances]
        try:
            yield
        finally:
            for instance, before in zip(instances, hashes, strict=True):
                instance.hash = before or instance.hash


def _builder(kernels: list[Kernel], options: dict[str, Any]) -> Any:
    context = _inside("context")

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
    warp = _warp()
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
    _inside("build").build_cuda(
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
    _inside("build").build_cpu(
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


# Entry points


@dataclasses.dataclass(frozen=True)
class Runnable:
    """A kernel as Warp launches it."""

    hooks: Any
    name: str
    digest: bytes
    """With the kernel's key, this tells it from others in a graph on the CPU."""
    owner: Any
    """What its code lives as long as."""


def cpu_hooks(forward: int, backward: int | None) -> Any:
    """From the addresses of C functions."""

    def to_function(address: int | None) -> Any:
        if address is None:
            return None
        function: Any = ctypes.CFUNCTYPE(None)(address)
        function.errcheck = _core.raise_warp_failure
        return function

    return _inside("context").KernelHooks(to_function(forward), to_function(backward))


def load_on_gpu(file: str, device: Device) -> Any:
    """A module's handle in the device's context, or None. The file is a .cubin or a .ptx."""
    return _inside("build").load_cuda(file, device)


def gpu_hooks(
    handle: Any, device: Device, entries: list[tuple[str, int] | None], cluster: int
) -> Any:
    """`entries` are the forward and backward symbols, each with its bytes of shared memory."""
    context = _inside("context")
    core = context.runtime.core
    functions = []
    for entry in entries:
        function = entry and core.wp_cuda_get_kernel(device.context, handle, entry[0].encode())
        if function and entry:
            # A size that the device lacks fails the launch, and only that direction's.
            core.wp_cuda_configure_kernel_shared_memory(function, entry[1])
            if cluster > 1:
                core.wp_cuda_set_kernel_cluster_attrs(function, cluster, 1, 1)
        functions.append(function)

    sizes = [entry[1] if entry else 0 for entry in entries]
    clusters = {"cluster_dim": cluster} if cluster > 1 else {}
    return context.KernelHooks(*functions, *sizes, **clusters)


def takes_dimensions(kernel: Kernel, count: int) -> bool:
    """Whether Warp lays out this kernel's launch bounds for so many."""
    return bool(getattr(kernel.adj, "kernel_dim", count) == count)


_handle_numbers = itertools.count(1 << 20, 1 << 4)


def compile_with_warp(kernel: Kernel, device: Device, block: int, *, alone: bool) -> Runnable:
    """`alone` leaves out the rest of its module, which may have no source."""
    module = kernel.module
    if alone:
        module = _inside("context").Module(module.name, None)
        module.options = dict(kernel.module.options)
        module._live_kernels.add(kernel)
        module.has_unresolved_static_expressions = True
        module.cpu_exec_id = next(_handle_numbers)  # Its CPU code is known by name and this.

    loaded = _inside("context").Module.load.__wrapped__(module, device, block)
    if not loaded:  # Older releases have logged why.
        raise UnsupportedError(f"Warp cannot compile {kernel.key}.")
    hooks = loaded.get_kernel_hooks(kernel)
    return Runnable(hooks, kernel.get_mangled_name(), loaded.module_hash, loaded)


def cache_ending(module_hash: bytes) -> str:
    """What follows the last "_" in the name of a module's folder in Warp's cache."""
    return module_hash.hex()[:7]


class _Executable:
    """Stands in for Warp's ModuleExec: one module, on one device, with one block size."""

    binary_path = None
    cuda_compile_artifact = None

    def __init__(self, device: Device, block: int, find: Callable[..., Runnable]) -> None:
        self.device = device
        self.block_dim = block
        self.module_hash = bytes(32)
        self._find = find
        self._found: WeakKeyDictionary[Kernel, Runnable] = WeakKeyDictionary()
        self._owners: dict[int, Any] = {}  # A graph holds this object, and may outlive a kernel.

    def get_kernel_hooks(self, kernel: Kernel) -> Any:
        found = self._found.get(kernel)
        if found is None:
            found = self._found[kernel] = self._find(kernel, self.device, self.block_dim)
            self._owners[id(found.owner)] = found.owner
        self.module_hash = found.digest
        return found.hooks

    def get_kernel_mangled_name(self, kernel: Kernel) -> str:
        self.get_kernel_hooks(kernel)
        return self._found[kernel].name

    def _get_forward_cuda_kernel(self, kernel: Kernel) -> Any:
        return self.get_kernel_hooks(kernel).forward


# Intercepting


def _wrap(owner: Any, name: str) -> Callable[[Callable[..., Any]], None]:
    """Replaces a function, also where `warp` exports it. The new one takes the old one first."""

    def replace(wrapper: Callable[..., Any]) -> None:
        original = getattr(owner, name)

        @functools.wraps(original)
        def replacement(*arguments: Any, **keywords: Any) -> Any:
            return wrapper(original, *arguments, **keywords)

        setattr(owner, name, replacement)
        if vars(_warp()).get(name) is original:
            setattr(_warp(), name, replacement)

    return replace


def intercept_loads(
    is_served: Callable[[Module], bool], find: Callable[[Kernel, Device, int], Runnable]
) -> None:
    """For a module that `is_served`, Warp asks `find` for each kernel that it will launch."""
    context = _inside("context")
    original = context.Module.load

    # Every launch passes here, so it is not made with `_wrap`.
    @functools.wraps(original)
    def load(self: Module, device: Device, block_dim: Any = None, *rest: Any, **named: Any) -> Any:
        if rest or named:  # From wp.load_aot_module, whose choice of code stands.
            self.kernelpack_is_ahead_of_time = True
            self.kernelpack_loaded = None
            return original(self, device, block_dim, *rest, **named)

        known = self.kernelpack_loaded
        if known is None or known[0] is not self.resolved_options:
            is_ours = not self.kernelpack_is_ahead_of_time and is_served(self)
            known = self.kernelpack_loaded = (self.resolved_options, {} if is_ours else None)
            if is_ours:
                _settle_grid_strides(self)
        executables = known[1]
        if executables is None:
            return original(self, device, block_dim)

        found = executables.get((id(device), block_dim))
        if found is None:
            device = _warp().get_device(device)
            fresh = _Executable(device, block_dim or self.options["block_dim"], find)
            found = executables.setdefault((id(device), block_dim), fresh)
        return found

    context.Module.kernelpack_loaded = None
    context.Module.kernelpack_is_ahead_of_time = False
    context.Module.load = load
    if detect_abi() != "1.13":
        for name in ("kernel_dim", "tid_extent_limit_candidate"):
            setattr(_inside("codegen").Adjoint, name, _FromReferences(name))

    def reconsider(original: Any, *arguments: Any, **keywords: Any) -> Any:
        before = is_capturing_to_save()
        result = original(*arguments, **keywords)
        if is_capturing_to_save() != before:
            ask_again_which_are_served()
        return result

    _wrap(context, "capture_begin")(reconsider)
    _wrap(context, "capture_end")(reconsider)

    @_wrap(context, "capture_launch")
    def capture_launch(launch: Any, *arguments: Any, **keywords: Any) -> Any:
        try:
            return launch(*arguments, **keywords)
        finally:
            _core.raise_warp_failure()


def ask_again_which_are_served() -> None:
    for module in all_modules():
        module.kernelpack_loaded = None


# A launch reads some things from a kernel that Warp works out as it hashes the module. That is
# never done for a module from a pack.


def _settle_grid_strides(module: Module) -> None:
    if resolve := getattr(_inside("codegen"), "resolve_grid_stride", None):
        default = module_options(module)["default_grid_stride"]
        for instance in instances_of(*kernels_of(module)):
            instance.grid_stride = resolve(instance.options, default)


class _FromReferences:
    """An attribute that `Adjoint.get_references` sets, and that hides this once it has."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, adjoint: Any, owner: Any = None) -> Any:
        if adjoint is not None:
            adjoint.get_references()
            if self._name in vars(adjoint):
                return vars(adjoint)[self._name]
        raise AttributeError(self._name)


class Substitute(NamedTuple):
    """What Warp reads in the place of a function that has no body, or no source."""

    function: Any
    source: str


def intercept_definitions(
    substitute_for: Callable[[Any, bool], Substitute | None],
    digest_if_bodiless: Callable[[Kernel | Function], str | None],
) -> None:
    """`substitute_for` is told whether the function came with its source.

    `digest_if_bodiless` gives the identity of what Warp cannot translate for want of a body.
    """
    context, codegen = _inside("context"), _inside("codegen")

    @_wrap(codegen.Adjoint, "__init__")
    def define(original: Any, adjoint: Any, func: Any, *rest: Any, **keywords: Any) -> None:
        substitute = substitute_for(func, keywords.get("source") is not None)
        if substitute is not None:
            func, keywords["source"] = substitute
        original(adjoint, func, *rest, **keywords)
        if substitute is not None:
            adjoint.has_unresolved_static_expressions = False

    # Warp drops a kernel with module="unique" whose hash it has seen, and it hashes only a part of
    # what a substitute mentions.
    @_wrap(context.Module, "get_module_hash")
    def get_module_hash(original: Any, module: Module, *rest: Any, **keywords: Any) -> Any:
        if not module.hashers and context.user_modules.get(module.name) is not module:
            for kernel in kernels_of(module):
                if digest := digest_if_bodiless(kernel):
                    kernel.adj.source += f"\n# {digest}\n"
                    module.has_unresolved_static_expressions = False
        return original(module, *rest, **keywords)

    # Warp translates a function to learn its results' types, which its gradient must take.
    @_wrap(context, "func_grad")
    def func_grad(original: Any, forward_fn: Function) -> Any:
        def decorate(gradient: Any) -> Any:
            for overload in filter(digest_if_bodiless, overloads_of(forward_fn)):
                results = codegen.Adjoint(gradient).args[len(overload.input_types) :]
                overload.adj.return_var = results or None
            return original(forward_fn)(gradient)

        return decorate

    # As a decorator, it reads the source to see that there is no body.
    @_wrap(context, "overload")
    def overload(original: Any, kernel: Any, *rest: Any, **keywords: Any) -> Any:
        substitute = substitute_for(kernel, False)
        return original(substitute.function if substitute else kernel, *rest, **keywords)

    # Warp notes what each function calls, to unload its module when a callee's is imported again.
    # Nobody does that to Warp's library, whose many functions make up much of warp.fem's start.
    @_wrap(context.Module, "_find_references")
    def find_references(original: Any, module: Module, adjoint: Any) -> None:
        if not (adjoint.is_user_function and module.name.startswith(("warp._src.", "warp.fem"))):
            original(module, adjoint)

    when_imported("warp._src.fem.operator", lambda: _intercept_integrands(substitute_for))


def _intercept_integrands(substitute_for: Callable[[Any, bool], Substitute | None]) -> None:
    """`warp.fem` reads an integrand's source by itself, before Warp's compiler sees it."""

    def get(integrand: Any) -> Any:
        substitute = substitute_for(vars(integrand)["func"], False)
        return substitute.function if substitute else vars(integrand)["func"]

    def put(integrand: Any, function: Any) -> None:
        vars(integrand)["func"] = function

    _inside("fem.operator").Integrand.func = property(get, put)


def define_again(defined: Kernel | Function, function: Any) -> None:
    """Has Warp read a function again, which `intercept_definitions` then sees."""
    adjoint = defined.adj
    vars(adjoint).pop("kernel_dim", None)
    adjoint.__init__(function, dict(adjoint.arg_types), adjoint.is_user_function)
    defined.module.mark_modified()


def is_unique(module: Module) -> bool:
    """Whether it was made for one kernel with module="unique"."""
    return any(re.fullmatch(f"{key}_[0-9a-f]{{8}}", module.name) for key in module.kernels)


def watch_launches(
    launched: Callable[[Kernel, Device, int, int | None, str], None],
    loaded: Callable[[Module, str], None],
    called: Callable[[Function], None],
) -> None:
    """Reports what Warp runs with its own code.

    `launched` gets the block size that Warp uses, the one that a GPU would use if that is known,
    and its module's `cache_ending`. `loaded` gets that ending at each load, and `called` each Warp
    function that Python calls.
    """
    context = _inside("context")
    asked = threading.local()

    def note_block(original: Any, *arguments: Any, **keywords: Any) -> Any:
        if getattr(asked, "keywords", None) is not None:  # launch_tiled has changed it already.
            return original(*arguments, **keywords)
        asked.keywords = dict(zip(parameter_names, arguments, strict=False)) | keywords
        try:
            return original(*arguments, **keywords)
        finally:
            asked.keywords = None

    parameter_names = list(inspect.signature(context.launch).parameters)
    _wrap(context, "launch")(note_block)
    _wrap(context, "launch_tiled")(note_block)
    _wrap(context.Launch, "__init__")(note_block)

    @_wrap(context.ModuleExec, "get_kernel_hooks")
    def get_kernel_hooks(original: Any, executable: Any, kernel: Kernel) -> Any:
        hooks = original(executable, kernel)
        keywords = getattr(asked, "keywords", None) or {}
        device = executable.device
        wanted = max(keywords.get("block_dim") or 0, 0) or 256
        block = getattr(executable, "block_dim", 1 if device.is_cpu else wanted)
        # A tape repeats a launch with the size that Warp chose, which on the CPU is 1.
        is_known = keywords and not (device.is_cpu and keywords.get("adjoint") and wanted == 1)
        on_gpu = block if device.is_cuda else wanted if is_known else None
        launched(kernel, device, block, on_gpu, cache_ending(executable.module_hash))
        return hooks

    @_wrap(context.Module, "load")
    def load(original: Any, module: Module, *arguments: Any, **keywords: Any) -> Any:
        executable = original(module, *arguments, **keywords)
        if executable:
            loaded(module, cache_ending(executable.module_hash))
        return executable

    @_wrap(context.Function, "__call__")
    def call(original: Any, function: Function, /, *arguments: Any, **keywords: Any) -> Any:
        if not function.is_builtin():
            called(function)
        return original(function, *arguments, **keywords)


# Tapes and captures


def is_running() -> bool:
    """Whether the imported `warp` is NVIDIA's, and has been initialised."""
    return getattr(sys.modules.get("warp._src.context"), "runtime", None) is not None


def is_taping() -> bool:
    return _inside("context").runtime.tape is not None


def is_capturing_on_cpu() -> bool:
    capture = getattr(_inside("context").runtime, "_apic_capture", None)
    return capture is not None and bool(capture.device.is_cpu)


def is_capturing_to_save() -> bool:
    """Whether `wp.capture_save` may follow, which copies the files of Warp's own code."""
    capture = getattr(_inside("context").runtime, "_apic_capture", None)
    return capture is not None and bool(getattr(capture, "apic_savable", False))


def join_capture(ordinal: int, code: Any) -> int | None:
    """The handle of a GPU's current stream, if Warp captures it. The graph then holds `code`."""
    runtime = _inside("context").runtime
    if not runtime.captures:
        return None
    stream = _warp().get_stream(f"cuda:{ordinal}")
    if not stream.is_capturing:
        return None
    number = runtime.core.wp_cuda_stream_get_capture_id(stream.cuda_stream)
    if graph := runtime.captures.get(number):
        graph._retain_module_exec(code)
    return int(stream.cuda_stream)
