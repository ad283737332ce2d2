"""Warp kernels for the tests of PyTorch's and JAX's operators."""

from typing import Any

import warp as wp


@wp.kernel
def energy(points: wp.array[wp.vec3d], center: wp.vec3d, out: wp.array[wp.float64]):
    i = wp.tid()
    out[i] = wp.sin(wp.length_sq(points[i] - center))


@wp.struct
class Pair:
    left: wp.array2d[wp.float64]
    right: wp.array2d[wp.float64]


@wp.kernel
def total(pair: Pair, out: wp.array[wp.float64]):
    i, j = wp.tid()
    wp.atomic_add(out, i, pair.left[i, j] * pair.right[i, j])


@wp.kernel
def square(x: wp.array[Any], y: wp.array[Any]):
    i = wp.tid()
    y[i] = x[i] * x[i]


wp.overload(square, [wp.array[wp.float32], wp.array[wp.float32]])
wp.overload(square, [wp.array[wp.float64], wp.array[wp.float64]])
