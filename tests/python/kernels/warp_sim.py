"""One Warp kernel for each kind of parameter and launch."""

from typing import Any

import warp as wp

TILE = 16

wp.set_module_options({"block_dim": 32})
forward_only = wp.kernel(enable_backward=False)


@wp.struct
class Material:
    drag: wp.float64
    tag: wp.uint8


@wp.struct
class World:
    gravity: wp.vec3
    material: Material
    masses: wp.array[float]


@wp.struct
class Particle:
    alive: wp.int8
    position: wp.vec3


@wp.func
def cube(x: float):
    return x * x * x


@forward_only
def saxpy(a: float, x: wp.array[float], y: wp.array[float]):
    i = wp.tid()
    y[i] = a * x[i] + y[i]


@forward_only
def blur(image: wp.array2d[float], out: wp.array2d[float]):
    i, j = wp.tid()
    if j == 0:
        return
    out[i, j] = image[i, j] + image[i, j - 1] + image[-1, j]


@forward_only
def number_cells(coarse: wp.array3d[wp.int16], out: wp.array4d[wp.int64]):
    i, j, k, m = wp.tid()
    out[i, j, k, m] = wp.int64(coarse[i, j, k]) * wp.int64(100) + wp.int64(m)


@forward_only
def rotate(turn: wp.mat33, shift: wp.vec3, gain: wp.float16, on: bool, points: wp.array[wp.vec3]):
    i = wp.tid()
    if on:
        points[i] = (turn * points[i] + shift) * float(gain)


@forward_only
def fall(world: World, particles: wp.array[Particle]):
    i = wp.tid()
    particle = particles[i]
    particle.position += world.gravity * world.masses[i] * float(world.material.drag)
    particle.alive = wp.int8(world.material.tag)
    particles[i] = particle


@forward_only
def scale(values: wp.array[Any], factor: Any):
    i = wp.tid()
    values[i] = values[i] * factor


wp.overload(scale, [wp.array[wp.float64], wp.float64])
wp.overload(scale, [wp.array[wp.vec2], wp.float32])


@forward_only
def sum_rows(matrix: wp.array2d[float], sums: wp.array[float]):
    row = wp.tid()
    wp.tile_store(sums, wp.tile_sum(wp.tile_load(matrix[row], TILE, storage="shared")), row)


@forward_only
def count_up(total: wp.array[int]):
    wp.tile_atomic_add(total, wp.tile_sum(wp.tile(wp.tid())))


@forward_only
def tally(cells: wp.array2d[int], moments: wp.array[wp.vec2], counts: wp.array2d[wp.int64]):
    i, j = wp.tid()
    cell = cells[i, j]
    if cell < 0:
        return
    moments[cell] += wp.vec2(1.0, float(j))
    wp.atomic_sub(counts, cell % 2, cell, wp.int64(i))


@wp.kernel
def loss(weight: float, x: wp.array[float], total: wp.array[float]):
    wp.atomic_add(total, 0, weight * cube(x[wp.tid()]))
