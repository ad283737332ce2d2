"""Launches of kernels/warp_sim.py, each with what NumPy says its last array should become."""

import dataclasses

import numpy as np

PARTICLE = np.dtype([("alive", np.int8), ("position", np.float32, 3)], align=True)


@dataclasses.dataclass
class Case:
    kernel: str
    dim: tuple
    arguments: list
    expected: np.ndarray
    result: int = -1
    """Which argument holds the result."""
    tiled: bool = False


def make_cases():
    generator = np.random.default_rng(7)

    def floats(*shape):
        return generator.standard_normal(shape, dtype=np.float32)

    def saxpy(x, y):
        return Case("saxpy", (len(y),), [2.0, x, y], 2 * x + y)

    def blur(image, out):
        expected = out.copy()
        expected[:, 1:] = image[:, 1:] + image[:, :-1] + image[-1, 1:]
        return Case("blur", image.shape, [image, out], expected)

    def number_cells(last):
        coarse = generator.integers(-99, 99, (2, 3, 5), dtype=np.int16)
        expected = coarse[..., None].astype(np.int64) * 100 + np.arange(last)
        return Case("number_cells", expected.shape, [coarse, np.zeros_like(expected)], expected)

    def tally(rows, checked):
        cells = generator.integers(-1, 5, (rows, 70), dtype=np.int32)
        arguments = [cells, np.ones((5, 2), np.float32), np.ones((2, 5), np.int64)]
        expected = [array.copy() for array in arguments]
        i, j = np.nonzero(cells >= 0)
        np.add.at(expected[1], cells[i, j], np.stack([np.ones_like(j), j], axis=1))
        np.subtract.at(expected[2], (cells[i, j] % 2, cells[i, j]), i)
        return Case("tally", cells.shape, arguments, expected[checked], checked)

    turn, shift, points = floats(3, 3), floats(3), floats(70, 3)
    masses, particles = floats(40), np.zeros(40, PARTICLE)
    particles["position"] = floats(40, 3)
    world = {"gravity": (0, -8, 1), "material": {"drag": 0.5, "tag": 3}, "masses": masses}
    fallen = particles.copy()
    fallen["position"] += np.float32([0, -4, 0.5]) * masses[:, None]
    fallen["alive"] = 3
    doubles, pairs, matrix = floats(9).astype(np.float64), floats(33, 2), floats(5, 16)
    return {
        "dense": saxpy(floats(1000), floats(1000)),
        "strided": saxpy(floats(300)[::3], floats(200)[::2]),
        "image": blur(floats(7, 301), floats(7, 301)),
        "padded rows": blur(floats(9, 50)[1:, 3:40], floats(8, 37)),
        "transposed": blur(floats(20, 6).T, floats(6, 20)),
        "four dimensions": number_cells(6),
        "short rows": number_cells(2),
        "vectors and matrices": Case(
            "rotate", (70,), [turn, shift, 0.5, True, points], (points @ turn.T + shift) / 2
        ),
        "structs": Case("fall", (40,), [world, particles], fallen),
        "overload for doubles": Case("scale", (9,), [doubles, np.float64(0.1)], doubles * 0.1, 0),
        "overload for vectors": Case("scale", (33,), [pairs, 3.0], pairs * 3, 0),
        "few sums": tally(1, 1),
        "many sums of vectors": tally(999, 1),
        "many sums of integers": tally(999, 2),
        "tiles": Case("sum_rows", (5,), [matrix, floats(5)], matrix.sum(axis=1), tiled=True),
        "tiles of threads": Case("count_up", (96,), [np.zeros(1, np.int32)], np.int32([4560])),
    }


def gradient_case():
    """The arguments of `loss`, and the gradient of its total by x."""
    x = np.linspace(-1, 1, 50, dtype=np.float32)
    return [0.5, x, np.zeros(1, np.float32)], 1.5 * x**2
