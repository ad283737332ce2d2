"""python main.py DEVICE: uses `sim` through every part of Warp's API, and prints the results."""

import json
import os
import sys

import numpy as np
import warp as wp
from sim import basics, helpers
from sim.parts import made, tiles


def floats(*values, **keywords):
    return wp.array(values, dtype=float, **keywords)


def launches():
    x, table = floats(1, 2, 3, 4, 5, 6, 7, 8), wp.zeros((2, 5), dtype=int)
    wp.launch(basics.bump, 8, [x])
    wp.launch(basics.bump, 4, [x[::2]], block_dim=32)
    wp.launch(basics.table, (2, 5), [table])
    return [x, table]


def command():
    first, second = floats(0), floats(10, 20)
    recorded = wp.launch(basics.bump, 1, [first], record_cmd=True)
    recorded.launch()
    recorded.set_param_by_name("x", second)
    recorded.set_dim(2)
    recorded.launch()
    return [first, second]


def tape():
    x, y, loss = (floats(*each, requires_grad=True) for each in ([1, 3], [0, 0], [0]))
    spring = helpers.Spring()
    spring.stiffness, spring.rest = 0.5, floats(0, 7)
    with wp.Tape() as recorded:
        wp.launch(basics.cubes, 2, [x], [y])
        wp.launch(basics.energy, 2, [spring, y], [loss])
    recorded.backward(loss)
    return [loss, x.grad]


def indirect():
    x, loss = floats(1, 2, 4, requires_grad=True), floats(0, requires_grad=True)
    chosen = wp.indexedarray(x, [wp.array([2, 0], dtype=int)])
    wp.launch(basics.gather, 2, [chosen, 3.0], [loss])
    return [loss]


def graph():
    x = floats(0)
    wp.load_module(basics, device=wp.get_device())
    with wp.ScopedCapture() as capture:
        wp.launch(basics.bump, 1, [x])
        wp.launch(made.KERNELS[0], 1, [x])
    for _ in range(3):
        wp.capture_launch(capture.graph)
    return [x]


def streams():
    x = floats(0)
    stream = wp.Stream() if wp.get_device().is_cuda else None
    wp.synchronize()
    wp.launch(basics.bump, 1, [x], stream=stream)
    wp.synchronize()
    return [x]


def generics():
    doubles, integers = wp.array([0.1], dtype=wp.float64), wp.array([3], dtype=int)
    wp.launch(basics.scale, 1, [doubles, wp.float64(2)])
    wp.launch(basics.scale, 1, [integers, 5])
    return [doubles, integers]


def functions():
    x = floats(helpers.halve(2.0))
    wp.launch(basics.native, 1, [x])
    return [x]


def objects():
    points = wp.array([[0, 0, 0], [0.9, 0, 0], [0, 1.5, 0]], dtype=wp.vec3)
    mesh, grid = wp.Mesh(points, wp.array([0, 1, 2], dtype=int)), wp.HashGrid(4, 4, 4)
    grid.build(points, 1.0)
    with open(os.path.join(wp.__path__[0], "examples/assets/rocks.nvdb"), "rb") as file:
        volume = wp.Volume.load_from_nvdb(file)

    depth, counts, background = floats(0, 0), wp.zeros(3, dtype=int), floats(0)
    wp.launch(basics.depth, 1, [mesh.id, depth], block_dim=64 if mesh.device.is_cuda else 1)
    wp.launch(basics.neighbours, 3, [grid.id, points, counts])
    wp.launch(basics.look_up, 1, [volume.id, background])
    return [depth, counts, np.sign(background.numpy())]


def factories():
    results = [floats(4) for _ in made.KERNELS]
    for kernel, x in zip(made.KERNELS, results, strict=True):
        wp.launch(kernel, 1, [x])
    return [np.concatenate([x.numpy() for x in results])]


def tile_kernels():
    results = []
    for block in json.loads(os.environ.get("BLOCKS", "[32, 64]")):
        sums, total = floats(0, 0), wp.zeros(1, dtype=int)
        matrix = wp.array(np.arange(128).reshape(2, 64), dtype=float)
        wp.launch_tiled(tiles.sum_rows, dim=2, inputs=[matrix, sums], block_dim=block)
        wp.launch(tiles.count_threads, 64, [total], block_dim=block)
        results += [sums, total]
    return results


USES = [launches, command, tape, indirect, graph, streams, generics, functions, objects, factories]

if __name__ == "__main__":
    with wp.ScopedDevice(sys.argv[1]):
        found = {use.__name__: use() for use in [*USES, tile_kernels]}
    lists = {
        name: [(each.numpy() if isinstance(each, wp.array) else each).tolist() for each in arrays]
        for name, arrays in found.items()
    }
    print("RESULTS", json.dumps(lists))
