"""New arrays, conversions, views and choices of elements, against NumPy."""

import itertools

import array_samples as samples
import numpy as np
import pytest
from array_samples import TYPES, assert_same

import kernelpack as kp


@pytest.mark.parametrize("dtype", TYPES)
def test_fill_sets_a_view_and_nothing_else(device, rng, dtype):
    for size, start, step in itertools.product([0, 1, 31, 20_003], [0, 1], [1, 2]):
        value = samples.values(rng, dtype, ()).item()
        host = np.ones(size + 20, dtype)
        array = kp.ones(size + 20, dtype=dtype, device=device)
        host[start:size:step] = value
        array[start:size:step].fill(value)
        assert_same(array, host)


def test_numbers_round_to_float16_as_in_numpy(device, rng):
    ties = [2049.0, 2051.0, 65519.9, 65520.0, 2.0**-25, 3 * 2.0**-25, 2.0**-14 - 2.0**-26]
    for value in [*ties, *(rng.normal(size=100) * 10.0 ** rng.integers(-9, 6, 100)).tolist()]:
        assert_same(
            kp.full(1, value, dtype="float16", device=device), np.array([value]).astype("f2")
        )


def test_default_types(device):
    assert_same(kp.zeros((2, 3), device=device), np.zeros((2, 3)))
    for value in (True, 3, 2.5, 1j, np.float32(2)):
        assert_same(kp.full((), value, device=device), np.full((), value))
        assert_same(kp.asarray([[value], [value]], device=device), [[value], [value]])
    like = kp.zeros(3, dtype=kp.int8, device=device)
    assert_same(kp.ones_like(like), np.ones(3, "int8"))
    assert kp.zeros_like(like).device == device


@pytest.mark.parametrize(
    ("bounds", "dtype"),
    [
        ((40_000,), None),
        ((5, 5), None),
        ((5, -20, -3), None),
        ((9, 0, -1), "uint8"),
        ((250, 251, 100), "uint8"),
        ((2**62, 2**62 + 5), None),
        ((2**63 + 1, 2**63 + 9, 2), "uint64"),
        ((0, 1, 0.1), None),
        ((-1.5, 900, 0.3), "float32"),
        ((0.1, 30, 0.7), "float16"),
        ((-3, 3, 0.5), "int32"),
        ((4,), "complex64"),
    ],
)
def test_arange(device, bounds, dtype):
    assert_same(kp.arange(*bounds, dtype=dtype, device=device), np.arange(*bounds, dtype=dtype))


def test_linspace(device):
    for num, endpoint, dtype in itertools.product([0, 1, 50], [True, False], [None, "int32"]):
        options = {"endpoint": endpoint, "dtype": dtype}
        assert_same(
            kp.linspace(-3, 7.1, num, device=device, **options),
            np.linspace(-3, 7.1, num, **options),
        )


@pytest.mark.filterwarnings("ignore:Casting complex values")
@pytest.mark.parametrize("source", TYPES)
def test_astype(device, rng, source):
    for target, extents in itertools.product(TYPES, [(300,), samples.shape(rng)]):
        # A float that an integer cannot hold has no defined result.
        truncates = np.dtype(source).kind in "fc" and target in samples.INTEGERS
        host = samples.values(rng, source, extents, special=not truncates)
        if truncates and target.startswith("u"):
            host = np.asarray(np.abs(host)).astype(source)
        assert_same(
            samples.on(device, rng, host).astype(target), host.astype(target), context=target
        )


def test_conversions_round_once(device):
    just_past_a_tie = [(np.array([2049 + 2.0**-30]), "f2"), (np.array([2**60 + 2**36 + 1]), "f4")]
    for host, target in just_past_a_tie:
        assert_same(kp.asarray(host, device=device).astype(target), host.astype(target))


def random_key(rng, extents):
    def bound(extent):
        return None if rng.random() < 0.3 else int(rng.integers(-extent - 2, extent + 3))

    key = [
        int(rng.integers(-extent, extent))
        if extent and rng.random() < 0.3
        else slice(bound(extent), bound(extent), int(rng.choice([1, 1, 2, -1, -3])))
        for extent in extents
    ]
    start = rng.integers(len(key) + 1)
    key[start : start + rng.integers(2)] = [...]
    key.insert(rng.integers(len(key) + 1), None)
    return tuple(key)


def test_indexing_gives_views(device, rng):
    for _ in range(300):
        host, array = samples.pair(device, rng, rng.choice(TYPES), samples.shape(rng))
        key = random_key(rng, host.shape)
        assert_same(array[key], host[key], context=str(key))
        extents = samples.broadcastable(rng, host[key].shape)
        host[key], array[key] = samples.pair(device, rng, host.dtype, extents)
        assert_same(array, host, context=str(key))


def test_reshape_copies_only_where_numpy_does(device, rng):
    for _ in range(300):
        factors = rng.choice([1, 2, 2, 3, 4], 5)
        before, after = (
            [int(np.prod(part)) for part in np.split(order, np.sort(rng.integers(0, 6, 2)))]
            for order in (factors, rng.permutation(factors))
        )
        host, array = samples.pair(device, rng, "int16", before)
        assert_same(array.reshape(after), host.reshape(after))
        assert_same(array.reshape(-1, *after[1:]), host.reshape(after))
        twin = np.lib.stride_tricks.as_strided(host, array.shape, array.strides)
        try:
            twin.reshape(after, copy=False)
        except ValueError:
            with pytest.raises(kp.InvalidArgumentError, match="copy"):
                kp.reshape(array, after, copy=False)
        else:
            kp.reshape(array, after, copy=False)


def test_other_views(device, rng):
    host, array = samples.pair(device, rng, "complex64", (4, 1, 6))
    assert_same(array.T, host.T)
    assert_same(kp.permute_dims(array, (-1, 0, 1)), host.transpose(-1, 0, 1))
    assert_same(kp.broadcast_to(array, (2, 4, 3, 6)), np.broadcast_to(host, (2, 4, 3, 6)))
    assert_same(kp.expand_dims(array, axis=-1), host[..., None])
    assert_same(kp.squeeze(array, 1), host.squeeze(1))
    assert_same(kp.flip(array, axis=(0, 2)), np.flip(host, (0, 2)))
    assert_same(array.real.imag, host.real.imag)
    array.imag[0] = host.imag[0] = 5
    assert_same(array, host)
    assert len(list(array)) == 4


def test_sixteen_dimensions(device, rng):
    host = samples.values(rng, "int32", (2,) * 16, special=False)
    array = kp.asarray(host, device=device)
    assert_same(array.T + array, host.T + host)
    assert_same(kp.sum(array.T, axis=(1, 5, 9)), host.T.sum((1, 5, 9)))
    assert_same(kp.sum(array, axis=()), host.sum(()))
    assert_same(kp.cumulative_sum(array.T, axis=3), host.T.cumsum(3))


def test_concat_and_stack(device, rng):
    for _ in range(60):
        extents = list(samples.shape(rng, least_rank=1, most_elements=300))
        axis = int(rng.integers(-len(extents), len(extents)))
        pairs = []
        for dtype in rng.choice(TYPES, 2):
            extents[axis] = int(rng.integers(4))
            pairs.append(samples.pair(device, rng, dtype, extents))
        hosts, arrays = zip(*pairs, strict=True)
        assert_same(kp.concat(arrays, axis=axis), np.concatenate(hosts, axis))
        assert_same(kp.concat(arrays, axis=None), np.concatenate(hosts, None))
        assert_same(kp.stack(arrays[:1] * 2, axis=axis), np.stack(hosts[:1] * 2, axis))


def indices_into(device, rng, extent):
    dtype = rng.choice(["int8", "int32", "int64", "uint16"])
    low = 0 if dtype == "uint16" else max(-extent, -128)
    host = rng.integers(low, min(extent, 128), samples.shape(rng, most_elements=200), dtype)
    return host, samples.on(device, rng, host)


@pytest.mark.parametrize("dtype", TYPES)
def test_take_and_put(device, rng, dtype):
    for _ in range(12):
        extents = np.maximum(samples.shape(rng, least_rank=1, most_elements=1200), 1).tolist()
        host, array = samples.pair(device, rng, dtype, extents)
        axis = int(rng.integers(-host.ndim, host.ndim))
        chosen, indices = indices_into(device, rng, extents[axis])
        assert_same(kp.take(array, indices, axis=axis), host.take(chosen, axis))

        chosen, indices = indices_into(device, rng, host.size)
        assert_same(kp.take(array, indices), host.take(chosen))
        given, values = samples.pair(device, rng, dtype, (int(rng.integers(1, 300)),))
        host.put(chosen, given)
        kp.put(array, indices, values)
        assert_same(array, host)


def test_put_keeps_the_last_of_many_values(device, rng):
    for size in (10, 1_000_000):
        chosen = rng.choice(rng.integers(-size, size, 3000), 100_000)
        host, array = np.zeros(size, "int32"), kp.zeros(size, dtype="int32", device=device)
        host.put(chosen, np.arange(chosen.size))
        kp.put(array, kp.asarray(chosen, device=device), kp.arange(chosen.size, device=device))
        assert_same(array, host)


def test_put_may_read_the_array_that_it_writes(device, rng):
    host = rng.permutation(5000)
    array = kp.asarray(host, device=device, copy=True)
    host.put(host.copy(), host[::-1].copy())
    kp.put(array, array, array[::-1])
    assert_same(array, host)
    assert_same(array[[4, -1]], host[[4, -1]])


def test_where(device, rng):
    for first, second in itertools.product(TYPES, repeat=2):
        extents = samples.shape(rng, most_elements=1200)
        hosts, arrays = zip(
            samples.pair(device, rng, rng.choice(TYPES), samples.broadcastable(rng, extents)),
            samples.pair(device, rng, first, extents),
            samples.pair(device, rng, second, samples.broadcastable(rng, extents)),
            strict=True,
        )
        assert_same(kp.where(*arrays), np.where(*hosts))
        assert_same(kp.where(arrays[0], 1.5, arrays[1]), np.where(hosts[0], 1.5, hosts[1]))
