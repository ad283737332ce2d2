from typing import Any

import warp as wp

from . import helpers
from .helpers import Spring, add_seven, cube, halve


@wp.kernel
def bump(x: wp.array(dtype=float)):
    """Adds one and a quarter."""
    i = wp.tid()
    x[i] = helpers.shift(x[i]) + 1.0
    # The end of a secret.


@wp.kernel(enable_backward=False)
def table(out: wp.array2d(dtype=int)):
    i, j = wp.tid()
    out[i, j] = 10 * i + j


@wp.kernel
def energy(spring: Spring, x: wp.array(dtype=float), loss: wp.array(dtype=float)):
    i = wp.tid()
    stretch = x[i] - spring.rest[i]
    wp.atomic_add(loss, 0, spring.stiffness * stretch * stretch)


@wp.kernel
def cubes(x: wp.array(dtype=float), y: wp.array(dtype=float)):
    y[wp.tid()] = cube(x[wp.tid()])


@wp.kernel
def gather(x: wp.indexedarray(dtype=float), weight: float, loss: wp.array(dtype=float)):
    wp.atomic_add(loss, 0, weight * x[wp.tid()])


@wp.kernel(enable_backward=False)
def scale(x: wp.array(dtype=Any), factor: Any):
    x[wp.tid()] *= factor


@wp.overload
def scale(x: wp.array(dtype=wp.float64), factor: wp.float64): ...  # noqa: F811


wp.overload(scale, [wp.array(dtype=int), int])


@wp.kernel(enable_backward=False)
def native(x: wp.array(dtype=float)):
    x[0] = halve(add_seven(x[0]))


@wp.kernel(enable_backward=False, module="sim.queries")
def depth(mesh: wp.handle, out: wp.array(dtype=float)):
    hit = wp.mesh_query_ray(mesh, wp.vec3(0.25, 0.25, 3.0), wp.vec3(0.0, 0.0, -1.0), 10.0)
    out[0] = wp.round(hit.t)
    for _face in wp.mesh_query_aabb(mesh, wp.vec3(-1.0), wp.vec3(1.0)):
        out[1] += 1.0


@wp.kernel(enable_backward=False, module="sim.queries")
def neighbours(grid: wp.uint64, points: wp.array(dtype=wp.vec3), counts: wp.array(dtype=int)):
    i = wp.tid()
    for j in wp.hash_grid_query(grid, points[i], 1.0):
        if wp.length(points[i] - points[j]) < 1.0:
            counts[i] += 1


@wp.kernel(enable_backward=False, module="sim.queries")
def look_up(volume: wp.uint64, out: wp.array(dtype=float)):
    out[0] = wp.volume_lookup_f(volume, 1000, 1000, 1000)
