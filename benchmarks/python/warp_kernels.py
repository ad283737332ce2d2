"""The kernels that warp_on_cpu.py times, written as a Warp user would."""

import warp as wp

wp.set_module_options({"enable_backward": False})


@wp.kernel
def streaming(a: float, x: wp.array[float], y: wp.array[float]):
    i = wp.tid()
    y[i] = a * x[i] + y[i]


@wp.kernel
def particles(dt: float, positions: wp.array[wp.vec3], velocities: wp.array[wp.vec3]):
    i = wp.tid()
    position = positions[i]
    distance = wp.length(position) + 0.1
    velocity = velocities[i] - position * (dt / (distance * distance * distance))
    velocities[i] = velocity
    positions[i] = position + velocity * dt


@wp.kernel
def stencil(heat: wp.array2d[float], out: wp.array2d[float]):
    i, j = wp.tid()
    if i > 0 and j > 0 and i < heat.shape[0] - 1 and j < heat.shape[1] - 1:
        around = heat[i - 1, j] + heat[i + 1, j] + heat[i, j - 1] + heat[i, j + 1]
        out[i, j] = 0.5 * heat[i, j] + 0.125 * around


@wp.kernel
def atomics(values: wp.array[float], bins: wp.array[int]):
    wp.atomic_add(bins, int(values[wp.tid()] * float(bins.shape[0])), 1)


@wp.kernel
def maths(x: wp.array[float], out: wp.array[float]):
    i = wp.tid()
    value = x[i]
    for _ in range(4):
        value = wp.sin(value) * wp.exp(-value * value) + wp.log(2.0 + wp.cos(value))
    out[i] = value
