"""Factories. Each makes kernels of one name, which differ in one way."""

import warp as wp

from ..helpers import halve, shift

wp.set_module_options({"enable_backward": False})


def by_value(gain):
    @wp.kernel
    def amplify(x: wp.array(dtype=float)):
        x[wp.tid()] *= gain

    return amplify


def by_function(function):
    @wp.kernel(module="unique", enable_backward=False)
    def apply(x: wp.array(dtype=float)):
        x[wp.tid()] = function(x[wp.tid()])

    return apply


def by_static(mode):
    @wp.kernel
    def choose(x: wp.array(dtype=float)):
        if wp.static(mode.startswith("up")):
            x[0] = 1.0
        else:
            x[0] = -1.0

    return choose


def by_unrolling(weights):
    @wp.kernel
    def weigh(x: wp.array(dtype=float)):
        for i in range(2):
            x[0] += wp.static(weights[i])

    return weigh


def by_branch(is_square):
    if is_square:

        @wp.kernel
        def either(x: wp.array(dtype=float)):
            x[0] = x[0] * x[0]

    else:

        @wp.kernel
        def either(x: wp.array(dtype=float)):
            x[0] = -x[0]

    return either


KERNELS = [
    *map(by_value, (2.0, 3.0)),
    *map(by_function, (halve, shift)),
    *map(by_static, ("upward", "downward")),
    *map(by_unrolling, ([1.0, 2.0], [1.0, 5.0])),
    *map(by_branch, (True, False)),
]
