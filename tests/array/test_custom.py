"""Users' own operations and kernels. These are the only array tests that compile."""

import array_samples as samples
import numpy as np
import pytest
from array_samples import assert_same

import kernelpack as kp

SOURCES = {
    "mixed": kp.Elementwise.define(
        "float16 h, const unsigned char n, complex64 z, bool flag",
        "double sum, int64 position, complex64 turned",
        "sum = twice(h) + n + flag; position = i; turned = conj(z) * 2.f",
        preamble="__device__ double twice(double x) { return 2 * x; }",
    ),
    "distance": kp.Reduction.define(
        "int x, int y", "long long", map="abs(x - y)", combine="a + b", identity="0"
    ),
    # The last value that is not zero: associative, but not commutative.
    "carry_forward": kp.Scan.define("int16 x", "int16", combine="b != 0 ? b : a", identity="0"),
}


@pytest.fixture(scope="module")
def modules(tmp_path_factory):
    cache = tmp_path_factory.mktemp("cache")
    return {name: kp.Module(name, source, cache_dir=cache) for name, source in SOURCES.items()}


def test_elementwise(device, rng, modules):
    mixed = kp.Elementwise(modules["mixed"])
    for _ in range(20):
        extents = samples.shape(rng)
        h, half = samples.pair(device, rng, "float16", extents)
        n, count = samples.pair(device, rng, "uint8", samples.broadcastable(rng, extents))
        z, narrower = samples.pair(device, rng, "float32", extents, special=False)
        total, position, turned = mixed(half, count, narrower, True)
        assert_same(total, 2 * h.astype(float) + n + 1)
        assert_same(position, np.arange(h.size).reshape(extents))
        assert_same(turned, 2 * z.astype("complex64"))


def test_elementwise_into_given_outputs(device, modules):
    out = tuple(kp.zeros((2, 3), dtype=t, device=device).T for t in ("f8", "i8", "c8"))
    kp.Elementwise(modules["mixed"])(kp.ones(2, dtype="f2", device=device), 4, 1j, False, out=out)
    assert [array[2, 0].item() for array in out] == [6, 4, -2j]


def test_reduction(device, rng, modules):
    distance = kp.Reduction(modules["distance"])
    for extents in [(0, 2), (5, 7), (3, 20_000), (2000, 40)]:
        x, first = samples.pair(device, rng, "int32", extents, special=False)
        y, second = samples.pair(device, rng, "int8", extents[1:], special=False)
        for axis in (None, 0, 1):
            assert_same(distance(first, second, axis=axis), np.abs(x - y).sum(axis))
        assert_same(distance(first, 3, keepdims=True), np.abs(x - 3).sum(keepdims=True))


def test_a_scan_keeps_its_operands_in_order(device, rng, modules):
    carry_forward = kp.Scan(modules["carry_forward"])
    for extents, axis in [((300_000,), 0), ((5, 9000), 1), ((3000, 20), 0), ((50, 5), 1)]:
        host = samples.values(rng, "int16", extents) * (rng.random(extents) < 20 / extents[axis])
        steps = np.indices(extents)[axis]
        expected = np.take_along_axis(host, np.maximum.accumulate(steps * (host != 0), axis), axis)
        array = samples.on(device, rng, host)
        assert_same(carry_forward(array, axis=axis), expected)
        assert_same(
            carry_forward(array, axis=axis, include_initial=True), np.insert(expected, 0, 0, axis)
        )


def test_an_operation_is_recorded_and_then_loaded_by_name(device, modules, tmp_path):
    x = kp.arange(5, dtype="int32", device=device)
    assert int(kp.Reduction(modules["distance"])(x, 1)) == 7
    with kp.PackWriter(tmp_path / "app.kpk") as writer:
        writer.add("distance", modules["distance"].image(device))
    assert "distance" in kp.Recorder().module_names
    assert int(kp.Reduction(kp.Pack(tmp_path / "app.kpk").module("distance"))(x, 2)) == 6


def test_wrong_calls(device, modules):
    distance = kp.Reduction(modules["distance"])
    x = kp.arange(5, device=device)
    with pytest.raises(kp.InvalidArgumentError, match="distance takes 2 inputs, and was given 1"):
        distance(x)
    with pytest.raises(kp.InvalidArgumentError, match="input 1 is declared as int32.*int64"):
        distance(x, 1)
    with pytest.raises(kp.InvalidArgumentError, match="input 2 is declared as int32.*float64"):
        distance(x.astype("int32"), 0.5)
    with pytest.raises(kp.NotFoundError, match="holds no scan operation"):
        kp.Scan(modules["distance"])(x)


@pytest.mark.parametrize(
    ("inputs", "message"),
    [
        ("x", "needs a type and a name"),
        ("float x,", "needs a type and a name"),
        ("float* x", r"with no \*"),
        ("quad x", "'quad' is not a type"),
        (", ".join(f"int x{k}" for k in range(14)), "at most 14"),
    ],
)
def test_wrong_definitions(inputs, message):
    with pytest.raises(kp.Error, match=message):
        kp.Elementwise.define(inputs, "float y", "y = 0")


def test_a_compile_error_points_into_the_expression(device, tmp_path):
    source = kp.Elementwise.define("float x", "float y", "y = x;\ny += missing")
    with pytest.raises(kp.CompileError, match=r"body[(:]2"):
        kp.Elementwise(kp.Module("broken", source, cache_dir=tmp_path))(
            kp.ones(1, dtype="f4", device=device)
        )


def test_an_array_passes_to_any_kernel(device, tmp_path):
    source = (
        "__global__ void twice(const float* x, float* y) { y[threadIdx.x] = 2 * x[threadIdx.x]; }"
    )
    twice = kp.Module("twice", source, cache_dir=tmp_path).twice[1, 4]
    x = kp.arange(8, dtype="float32", device=device)
    twice(x[4:], x[:4])
    assert x.tolist() == [8, 10, 12, 14, 4, 5, 6, 7]
    for wrong in (x[::2], x.astype("float64"), kp.broadcast_to(x, (1, 8))):
        with pytest.raises(kp.InvalidArgumentError):
            twice(x, wrong)
