"""Reductions and scans against NumPy."""

import itertools

import array_samples as samples
import numpy as np
import pytest
from array_samples import TYPES, assert_same

import kernelpack as kp

# Past one segment, past one block of a dense kernel, and past one block of totals.
LONG_SHAPES = [(8191,), (8193,), (700_001,), (3, 20_000), (20_000, 3), (1100, 70), (30, 300, 9)]


def whole_numbers(rng, dtype, extents, name):
    """Values whose sums and products are exact in any order."""
    host = rng.choice([1, 1, -1] if name == "prod" else [-1, 0, 1], extents)
    return np.asarray(
        host * (1j ** rng.integers(4, size=extents) if dtype in samples.COMPLEX else 1)
    ).astype(dtype)


def inputs(device, rng, name, dtype, extents):
    rounds = name in ("sum", "prod") and np.dtype(dtype).kind in "fc"
    host = (
        whole_numbers(rng, dtype, extents, name) if rounds else samples.values(rng, dtype, extents)
    )
    return host, samples.on(device, rng, host)


@pytest.mark.parametrize("name", ["sum", "prod", "min", "max", "any", "all"])
def test_reductions(device, rng, name):
    for dtype, _ in itertools.product(TYPES, range(15)):
        host, array = inputs(device, rng, name, dtype, samples.shape(rng))
        some = tuple(
            axis - host.ndim * int(rng.integers(2))
            for axis in range(host.ndim)
            if rng.random() < 0.5
        )
        options = {"axis": some if rng.random() < 0.8 else None, "keepdims": rng.random() < 0.3}
        try:
            expected = getattr(np, name)(host, **options)
        except ValueError:
            with pytest.raises(kp.InvalidArgumentError, match="has nothing along axis"):
                getattr(kp, name)(array, **options)
        else:
            assert_same(
                getattr(kp, name)(array, **options), expected, context=f"{host.shape} {options}"
            )


@pytest.mark.parametrize("name", ["sum", "prod"])
def test_scans(device, rng, name):
    ours, theirs = getattr(kp, f"cumulative_{name}"), getattr(np, f"cumulative_{name}")
    for dtype, _ in itertools.product(TYPES, range(10)):
        host, array = inputs(device, rng, name, dtype, samples.shape(rng, least_rank=1))
        axis = int(rng.integers(-host.ndim, host.ndim))
        longer = theirs(host, axis=axis, include_initial=True)
        assert_same(ours(array, axis=axis), theirs(host, axis=axis))
        assert_same(ours(array, axis=axis, include_initial=True), longer)
        assert_same(ours(array, axis=axis, exclusive=True), np.delete(longer, -1, axis))
        assert_same(ours(array), theirs(host.ravel()))


def test_running_extremes(device, rng):
    for dtype in TYPES:
        host, array = samples.pair(device, rng, dtype, (40, 300))
        assert_same(kp.cumulative_min(array, axis=0), np.minimum.accumulate(host, 0))
        assert_same(kp.cumulative_max(array, axis=1), np.maximum.accumulate(host, 1))


@pytest.mark.parametrize("extents", LONG_SHAPES)
@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "float32", "float64", "complex64"])
def test_long_axes(device, rng, dtype, extents):
    host = whole_numbers(rng, dtype, extents, "sum")
    host.ravel()[rng.integers(host.size, size=2)] = [-100, 100]
    dense = kp.asarray(host, device=device)
    for array, axis in itertools.product([dense, kp.flip(kp.flip(dense).copy())], range(host.ndim)):
        for name in ("sum", "min", "max"):
            assert_same(getattr(kp, name)(array), getattr(np, name)(host))
            assert_same(getattr(kp, name)(array, axis), getattr(np, name)(host, axis))
        longer = np.cumulative_sum(host, axis=axis, include_initial=True)
        assert_same(kp.cumulative_sum(array, axis), np.cumsum(host, axis))
        assert_same(kp.cumulative_sum(array, axis, include_initial=True), longer)
    assert_same(kp.dot(dense.reshape(-1), dense.reshape(-1)), np.dot(host.ravel(), host.ravel()))


@pytest.mark.parametrize("position", [0, 4097, 99_999])
def test_a_nan_anywhere_is_the_result(device, position):
    array = kp.ones(100_000, dtype="float32", device=device)
    array[position] = np.nan
    assert all(np.isnan(float(function(array))) for function in (kp.sum, kp.min, kp.max))


def test_long_sums_are_accurate_and_repeatable(device, rng):
    host = rng.random(6_000_000, np.float32)
    array = kp.asarray(host, device=device)
    exact = np.cumsum(host, dtype=np.float64).astype(np.float32)
    assert_same(kp.sum(array), exact[-1], ulps=4)
    first = kp.cumulative_sum(array)
    assert_same(first, exact, ulps=32)
    for _ in range(5):
        assert kp.all(kp.cumulative_sum(array) == first)


def test_an_asked_type(device, rng):
    host, array = samples.pair(device, rng, "float32", (7, 40), special=False)
    assert_same(kp.sum(array, dtype="int8"), np.sum(host, dtype="int8"))
    assert_same(kp.cumulative_sum(array > 0, 1, dtype="uint8"), np.cumsum(host > 0, 1, "uint8"))
    assert_same(kp.sum(array, dtype="float64"), np.sum(host, dtype="float64"), 8, scale=100)


def test_mean(device, rng):
    for dtype in TYPES:
        host = (
            whole_numbers(rng, dtype, (8, 64), "sum")
            if dtype[0] != "u"
            else np.eye(8, 64, dtype=dtype)
        )
        assert_same(kp.mean(samples.on(device, rng, host), axis=1), host.mean(1))


def test_dot(device, rng):
    shapes = [((0,), (0,)), ((70,), (70,)), ((), (3, 2)), ((4, 50), (50,)), ((2, 3, 9), (4, 9, 5))]
    for dtypes in itertools.product(TYPES, repeat=2):
        extents = shapes[rng.integers(len(shapes))]
        hosts = [
            np.asarray(rng.integers(0, 3, shape)).astype(dtype)
            for dtype, shape in zip(dtypes, extents, strict=True)
        ]
        assert_same(kp.dot(*(samples.on(device, rng, host) for host in hosts)), np.dot(*hosts))
