"""Kernels, functions and modules, as they were defined."""

from __future__ import annotations

import ast
import re
from typing import Any, NamedTuple

from kernelpack.warp._private.access import Function, Kernel, Module, inside, public_warp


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
            fem = inside("fem.operator")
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
    if isinstance(value, public_warp().Function):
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
    return dict(module.resolve_options(public_warp().config))


def all_modules() -> list[Module]:
    return list(inside("context").user_modules.values())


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


def is_unique(module: Module) -> bool:
    """Whether it was made for one kernel with module="unique"."""
    return any(re.fullmatch(f"{key}_[0-9a-f]{{8}}", module.name) for key in module.kernels)
