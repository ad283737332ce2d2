"""The layouts and sizes at which the packed kernels take over from the general ones."""

import itertools

import array_samples as samples
import numpy as np
import pytest
from array_samples import INTEGERS, REALS, assert_same

import kernelpack as kp

PACKED_TYPES = ["bool", *INTEGERS, *REALS]
UNARY = """negative abs square reciprocal sqrt floor ceil trunc round isnan isinf isfinite
logical_not bitwise_invert cbrt exp exp2 expm1 log log2 log10 log1p sin cos tan asin acos atan sinh
cosh tanh asinh acosh atanh""".split()  # noqa: SIM905
BINARY = """add subtract multiply divide minimum maximum bitwise_and bitwise_or bitwise_xor equal
not_equal less less_equal greater greater_equal logical_and logical_or logical_xor""".split()  # noqa: SIM905


def numpy_has(name, *hosts):
    try:
        getattr(np, name)(*hosts)
    except TypeError:
        return False
    return True


@pytest.mark.parametrize("dtype", PACKED_TYPES)
def test_one_input_gives_the_general_kernels_bits(device, rng, dtype):
    host = samples.values(rng, dtype, (3, 4112))
    packed = kp.asarray(host, device=device)
    with_gaps = kp.asarray(np.repeat(host, 2, axis=1), device=device)[:, ::2]
    for name, columns in itertools.product(UNARY, [4112, 48]):
        if numpy_has(name, host[0, :1]):
            ours, general = (getattr(kp, name)(x[:, :columns]) for x in (packed, with_gaps))
            assert ours.to_numpy().tobytes() == general.to_numpy().tobytes(), name


@pytest.mark.parametrize("dtype", PACKED_TYPES)
def test_two_inputs_with_each_kind_of_broadcast(device, rng, dtype):
    whole = samples.values(rng, dtype, (3, 37, 80))
    shapes = [whole.shape, (80,), (37, 1), (3, 1, 80), (3, 1, 1), ()]
    others = [samples.values(rng, dtype, shape) for shape in shapes]
    pairs = [(other, kp.asarray(other, device=device)) for other in others]
    pairs.append((whole.flat[0].item(),) * 2)
    array = kp.asarray(whole, device=device)
    for name, (other, operand) in itertools.product(BINARY, pairs):
        if numpy_has(name, whole[0, 0, :1], whole[0, 0, :1]):
            ours, theirs = getattr(kp, name), getattr(np, name)
            assert_same(ours(array, operand), theirs(whole, other), context=name)
            assert_same(ours(operand, array), theirs(other, whole), context=name)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_comparing_with_numbers_around_the_ends_of_a_type(device, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    values = [low, low + 1, 0, high] * 16
    array = kp.asarray(np.array(values, dtype), device=device)
    for number in (max(low - 1, -(2**63)), low, -1, high, min(high + 1, 2**64 - 1)):
        assert (array < number).tolist() == [value < number for value in values]
        assert (array == number).tolist() == [value == number for value in values]


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float64"])
def test_rows_that_end_within_a_packet(device, rng, dtype):
    host = rng.integers(100, size=(2, 2**19 + 16), dtype="uint8").astype(dtype)
    array = kp.asarray(host, device=device, copy=True)
    view, expected = array[:, :-3], host[:, :-3]
    assert_same(view[0] < view[1], expected[0] < expected[1])
    assert_same(array.reshape(-1)[:-1] > 50, host.ravel()[:-1] > 50)
    view += view[:, :1]
    expected += expected[:, :1]
    assert_same(array, host)


@pytest.mark.parametrize("row", [(3,), (4,), (100,), (1025,), (5, 1)])
def test_a_short_row_over_many(device, rng, row):
    inner = (5, 3) if len(row) == 2 else row
    rows = (2**22 if device.is_gpu else 2**16) // np.prod(inner) + 777
    host, short = (rng.random(shape, np.float32) for shape in [(rows, *inner), row])
    array, repeated = (kp.asarray(x, device=device, copy=True) for x in (host, short))
    assert_same(repeated - array, short - host)
    assert_same(array > kp.flip(repeated), host > np.flip(short))
    array *= array[:1]
    assert_same(array, host * host[:1])


def test_short_rows_of_which_there_are_none(device):
    empty = kp.zeros((40, 0, 3), dtype="float32", device=device)
    for order in itertools.permutations(range(3)):
        view = empty.transpose(order)
        assert (view + view[..., :1]).shape == kp.where(view > 0, view, 1).shape == view.shape


# Rows for a thread, a warp, several warps and several blocks; and layers that are few, that make
# several groups, and that are joined because they are narrow or end within a packet.
FOLDED_SHAPES = [(70, 9), (9, 333), (5, 5008), (2, 140_001), (600, 272), (3, 70, 144), (23_000, 3)]


@pytest.mark.parametrize("dtype", PACKED_TYPES)
def test_reducing_each_axis(device, rng, dtype):
    for shape in [*FOLDED_SHAPES, *([(1100, 1027)] if device.is_gpu else [])]:
        host = rng.integers(0 if dtype[0] in "bu" else -1, 2, shape).astype(dtype)
        host.ravel()[rng.integers(host.size, size=2)] = np.array([-100, 100]).astype(dtype)
        array = kp.asarray(host, device=device)
        for axis in range(host.ndim):
            exact = host.sum(axis, float).astype(dtype) if dtype in REALS else host.sum(axis)
            assert_same(kp.sum(array, axis), exact, context=f"{shape} {axis}")
            for name in ["min", "max", *(["any", "all"] if host.itemsize == 1 else [])]:
                ours, theirs = getattr(kp, name), getattr(np, name)
                assert_same(ours(array, axis), theirs(host, axis), context=f"{name} {shape} {axis}")


def test_every_element_of_a_reduction_counts(device):
    """Each row has its one NaN, or its one 1, in another column and another place in a packet."""
    for size in (67, 272):
        ones = kp.eye(size, dtype="float32", device=device)
        nans = kp.where(ones > 0, np.nan, ones)
        for axis in (0, 1):
            assert kp.all(kp.sum(ones, axis) == 1)
            assert kp.all(kp.isnan(kp.max(nans, axis)) & kp.isnan(kp.min(nans, axis)))


def test_sums_outgrow_the_stored_type(device):
    for dtype, end in itertools.product(
        ["uint8", "int16", "uint16", "int32", "uint32"], ["min", "max"]
    ):
        value = getattr(np.iinfo(dtype), end)
        array = kp.full((2**16, 2**8), value, dtype=dtype, device=device)
        assert int(kp.sum(array)) == value * 2**24
        assert kp.sum(array, 0).tolist() == [value * 2**16] * 2**8
        assert kp.sum(array.reshape(2**8, -1), 1).tolist() == [value * 2**16] * 2**8


@pytest.mark.parametrize("dtype", ["int32", "float16", "float32", "float64"])
def test_products_that_start_anywhere_in_a_packet(device, rng, dtype):
    host = rng.integers(-1, 2, (2, 40_000)).astype(dtype)
    array = kp.asarray(host, device=device)
    for first, second in [(0, 0), (1, 1), (3, 2)]:
        a, b = np.s_[0, first : first + 39_990], np.s_[1, second : second + 39_990]
        assert kp.dot(array[a], array[b]).item() == host[a].astype(int) @ host[b].astype(int)
    for columns in (100, 125):
        matrix, vector = host[0].reshape(-1, columns), host[1, :columns]
        assert_same(kp.dot(array[0].reshape(-1, columns), array[1, :columns]), matrix @ vector)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
@pytest.mark.parametrize("draw", ["uniform", "normal"])
def test_philox_on_both_sides_of_a_carry_in_its_counter(device, draw, dtype):
    def generator():
        return kp.random.Philox(
            2**40 + 7, subsequence=2**33 + 1, offset=2**34 - 4000, device=device
        )

    pieces = generator()
    before = 4000 * 4 // np.dtype(dtype).itemsize
    whole = getattr(generator(), draw)(before + 3000, dtype=dtype).to_numpy()
    assert_same(kp.concat([getattr(pieces, draw)(n, dtype=dtype) for n in (before, 3000)]), whole)
