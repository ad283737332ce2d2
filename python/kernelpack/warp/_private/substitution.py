"""Has Warp accept functions that have no body, or no source."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

from kernelpack._sitecustomize import when_imported
from kernelpack.warp._private.access import Function, Kernel, Module, inside, wrap
from kernelpack.warp._private.definitions import kernels_of, overloads_of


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
    context, codegen = inside("context"), inside("codegen")

    @wrap(codegen.Adjoint, "__init__")
    def define(original: Any, adjoint: Any, func: Any, *rest: Any, **keywords: Any) -> None:
        substitute = substitute_for(func, keywords.get("source") is not None)
        if substitute is not None:
            func, keywords["source"] = substitute
        original(adjoint, func, *rest, **keywords)
        if substitute is not None:
            adjoint.has_unresolved_static_expressions = False

    # Warp drops a kernel with module="unique" whose hash it has seen, and it hashes only a part of
    # what a substitute mentions.
    @wrap(context.Module, "get_module_hash")
    def get_module_hash(original: Any, module: Module, *rest: Any, **keywords: Any) -> Any:
        if not module.hashers and context.user_modules.get(module.name) is not module:
            for kernel in kernels_of(module):
                if digest := digest_if_bodiless(kernel):
                    kernel.adj.source += f"\n# {digest}\n"
                    module.has_unresolved_static_expressions = False
        return original(module, *rest, **keywords)

    # Warp translates a function to learn its results' types, which its gradient must take.
    @wrap(context, "func_grad")
    def func_grad(original: Any, forward_fn: Function) -> Any:
        def decorate(gradient: Any) -> Any:
            for overload in filter(digest_if_bodiless, overloads_of(forward_fn)):
                results = codegen.Adjoint(gradient).args[len(overload.input_types) :]
                overload.adj.return_var = results or None
            return original(forward_fn)(gradient)

        return decorate

    # As a decorator, it reads the source to see that there is no body.
    @wrap(context, "overload")
    def overload(original: Any, kernel: Any, *rest: Any, **keywords: Any) -> Any:
        substitute = substitute_for(kernel, False)
        return original(substitute.function if substitute else kernel, *rest, **keywords)

    # Warp notes what each function calls, to unload its module when a callee's is imported again.
    # Nobody does that to Warp's library, whose many functions make up much of warp.fem's start.
    @wrap(context.Module, "_find_references")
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

    inside("fem.operator").Integrand.func = property(get, put)


def define_again(defined: Kernel | Function, function: Any) -> None:
    """Has Warp read a function again, which `intercept_definitions` then sees."""
    adjoint = defined.adj
    vars(adjoint).pop("kernel_dim", None)
    adjoint.__init__(function, dict(adjoint.arg_types), adjoint.is_user_function)
    defined.module.mark_modified()
