"""Warp's kernels from a pack. Only other processes import Warp, and the source is gone."""

import json
import sys

import numpy as np
import pytest
from warp_cases import PARTICLE, gradient_case, make_cases

import kernelpack as kp

ABIS = {"newest": "1.14", "older": "1.13"}


@pytest.fixture(scope="module", params=ABIS)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def folder(warp_folder, release):
    return warp_folder(release)


@pytest.fixture(scope="module")
def sim(warp_folder):
    return kp.Pack(warp_folder("newest") / "sim.kpk").module("sim")


def run_case(pack, case, place):
    # Vectors and matrices are passed by value, from the host.
    by_value = 2 if case.kernel == "rotate" else 0
    arguments = case.arguments[:by_value] + list(map(place.put, case.arguments[by_value:]))
    pack.kernel(case.kernel)[case.dim](*arguments)
    return place.get(arguments[case.result])


def assert_close(found, expected):
    for field in expected.dtype.names or [...]:
        np.testing.assert_allclose(found[field], expected[field], rtol=1e-5, atol=1e-5)


@pytest.mark.parametrize("name", make_cases())
def test_results_are_numpys_and_warps(folder, place, name):
    case = make_cases()[name]
    found = run_case(kp.Pack(folder / "sim.kpk"), case, place)
    assert_close(found, case.expected)
    assert_close(found, np.load(folder / "own_results.npz")[name])
    assert "warp" not in sys.modules


@pytest.mark.parametrize("place", ["cpu"], indirect=True)
def test_warps_own_cpu_code_launches_too(folder, place):
    pack = kp.Pack(folder / "own_cpu.kpk")
    for case in make_cases().values():
        assert_close(run_case(pack, case, place), case.expected)


@pytest.mark.parametrize("stride", [1, 2])
def test_a_backward_kernel_gives_the_gradient(folder, place, stride):
    packs = ["sim.kpk", "own_cpu.kpk"] if place.device == "cpu" else ["sim.kpk"]
    for pack in packs:
        arguments, expected = gradient_case()
        gradient = place.put(np.zeros(stride * len(expected), np.float32)[::stride])
        adjoints = [None, gradient, place.put(np.ones(1, np.float32))]
        loss = kp.Pack(folder / pack).kernel("loss")
        loss.backward(list(map(place.put, arguments)), adjoints, dim=len(expected))
        assert_close(place.get(gradient), expected)
        assert_close(place.get(gradient), np.load(folder / "own_results.npz")["gradient"])


def test_the_pack_has_the_abi_and_simd_code_but_no_source(folder, release):
    pack = kp.Pack(folder / "sim.kpk")
    image = pack.image("sim", "cpu")
    assert {kernel.form for kernel in image.kernels} == {"simd"}
    tiles = json.loads(image.kernel("sum_rows").attributes["warp"])
    assert (tiles["abi"], tiles["block"], tiles["tiles"]) == (ABIS[release], 32, "blocks")
    assert tiles["forward"]["shared_bytes"] >= 16 * 4
    assert "rows_symbol" in json.loads(image.kernel("blur").attributes["warp"])["forward"]
    assert json.loads(image.kernel("tally").attributes["warp"])["sums"] == ["moments", "counts"]
    assert image.kernel("tally.sums").form == "simd"
    for target in pack.targets("sim"):
        code = pack.image("sim", target).code
        assert b"x[i]" not in code
        assert b"site-packages" not in code
        assert b"sim.py" not in code


def floats(*shape):
    return np.ones(shape, np.float32)


def test_other_spellings_of_arguments(sim):
    points = floats(2, 3)
    sim.rotate[2]([[0, 1, 0], [1, 0, 0], [0, 0, 2]], [1, 2, 3], np.float16(2), 1, points)
    sim.rotate[1](np.eye(3).ravel(), np.arange(3), 1, True, points)
    assert points.tolist() == [[4, 7, 12], [4, 6, 10]]

    material = np.array((0.5, 9), [("drag", "f4"), ("tag", "i8")])[()]
    particles = np.zeros(2, PARTICLE)
    sim.fall[2](((2, 4, 6), material, floats(2)), particles.view(np.uint8).reshape(2, -1))
    assert particles[1]["alive"] == 9
    assert particles[1]["position"].tolist() == [1, 2, 3]


def test_other_spellings_of_launches(sim):
    for options in ({"dim": (2, 32)}, {"dim": 2, "tiled": True}, {"dim": (2, 32), "tiled": False}):
        sums = floats(3)
        sim.sum_rows.launch(floats(3, 16), sums, **options)
        assert sums.tolist() == [16, 16, 1]
    sim.saxpy[0](1.0, None, None)
    values = np.ones(1)
    sim.kernel("scale(array[float64], float64)")[1](values, 3)
    assert values[0] == 3


def test_an_array_may_be_read_only_where_it_is_only_read(sim):
    y = floats(4)
    sim.saxpy[4](2.0, np.broadcast_to(np.float32(3), 4), y)
    assert (y == 7).all()
    with pytest.raises(kp.InvalidArgumentError, match="'y' of saxpy.*read-only"):
        sim.saxpy[4](2.0, y, np.broadcast_to(np.float32(3), 4))


WORLD = {"gravity": (0, 0, 0), "material": (1, 1), "masses": floats(1)}
PARTICLES = np.zeros(1, PARTICLE)


@pytest.mark.parametrize(
    ("kernel", "dim", "arguments", "message"),
    [
        ("saxpy", 1, [1, np.ones(1), floats(1)], r"'x' of saxpy is array\[float32\].*float64"),
        ("saxpy", 1, [1, floats(1, 1), floats(1)], r"'x'.*shape \(1, 1\)"),
        ("saxpy", 1, [None, floats(1), floats(1)], "'a'.*nothing"),
        ("saxpy", 1, [1], r"saxpy\(a: float32, x: .*takes 3 arguments"),
        ("saxpy", -1, [1, floats(1), floats(1)], "extent -1"),
        ("saxpy", (4, 32), [1, floats(4), floats(4)], "takes no grid or block"),
        ("rotate", 1, [floats(2, 2), floats(3), 1, 1, floats(1, 3)], "'turn' of rotate is mat33f"),
        ("rotate", 1, [floats(9), floats(3), 1e9, 1, floats(1, 3)], "'gain'.*cannot hold"),
        ("rotate", 1, [floats(9), floats(3), 1, 1, floats(2, 6)[:, ::2]], "'points'.*contiguous"),
        ("fall", 1, [WORLD | {"material": (1, 256)}, PARTICLES], r"'world.material.tag'"),
        ("fall", 1, [WORLD | {"mass": 1}, PARTICLES], "no field 'mass'"),
        ("fall", 1, [{"gravity": (0, 0, 0)}, PARTICLES], "'material' is missing"),
        ("fall", 1, [WORLD, floats(1, 4)], r"Particle\(alive: int8, position: vec3f\) has 16"),
        ("scale", 1, [floats(1), 2.0], r"No overload.*array\[float64\]"),
    ],
)
def test_a_wrong_launch_is_refused(sim, kernel, dim, arguments, message):
    with pytest.raises(kp.InvalidArgumentError, match=message):
        sim.kernel(kernel)[dim](*arguments)


def test_a_kernel_without_a_backward_form_says_so(sim):
    with pytest.raises(kp.UnsupportedError, match="enable_backward"):
        sim.saxpy.backward([1, floats(1), floats(1)], [None] * 3, dim=1)


@pytest.mark.parametrize(
    ("old", "new", "error", "message"),
    [
        ('"abi":"1.14"', '"abi":"2.0"', kp.UnsupportedError, "ABI 2.0"),
        ('"format":1', '"format":2', kp.UnsupportedError, "format 2"),
        ('"offset":8', '"offset":800', kp.CorruptError, "outside"),
        ('"size":56', '"size":8', kp.CorruptError, "wrong size"),
        ("{", "[", kp.CorruptError, "damaged"),
    ],
)
def test_an_unknown_description_is_refused(sim, old, new, error, message):
    image = sim.image("cpu")
    saxpy = image.kernel("saxpy")
    altered = {"warp": saxpy.attributes["warp"].replace(old, new)}
    kp._core.describe_kernel(image, saxpy.lowered_name, "saxpy", [], altered)
    with pytest.raises(error, match=message):
        kp.Module.from_images("altered", [image]).kernel("saxpy", "cpu")
