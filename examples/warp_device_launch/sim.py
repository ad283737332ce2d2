"""Particles that fall, and their kinetic energy. Only this file's PTX is shipped."""

import warp as wp

TILE = 64

wp.set_module_options({"enable_backward": False, "block_dim": TILE})


@wp.struct
class Step:
    gravity: wp.vec3
    dt: float


@wp.kernel
def accelerate(step: Step, velocities: wp.array[wp.vec3]):
    i = wp.tid()
    velocities[i] = velocities[i] + step.gravity * step.dt


@wp.kernel
def add_energy(components: wp.array[float], energy: wp.array[float]):
    tile = wp.tile_load(components, TILE, offset=wp.tid() * TILE)
    wp.tile_atomic_add(energy, wp.tile_sum(wp.tile_map(wp.mul, tile, tile)) * 0.5)
