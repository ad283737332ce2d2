"""Random arrays that exist twice, in NumPy and on a device, and how to compare results."""

import numpy as np

import kernelpack as kp

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
REALS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
TYPES = ["bool", *INTEGERS, *REALS, *COMPLEX]

SPECIAL_REALS = [0.0, -0.0, 1.0, -1.0, 0.5, 2.0, -2.5, np.inf, -np.inf, np.nan]


def values(rng, dtype, shape, special=True):
    """With `special`, about a quarter are limits, zeros, infinities and their like."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind == "c":
        result = np.empty(shape, dtype)
        result.real, result.imag = (values(rng, result.real.dtype, shape, special) for _ in "ri")
        return result
    if dtype.kind == "f":
        limits = np.finfo(dtype)
        plain = (rng.normal(size=shape) * 3).astype(dtype)
        rare = np.array([*SPECIAL_REALS, limits.max, limits.min, limits.smallest_subnormal], dtype)
    else:
        limits = np.iinfo(dtype)
        plain = rng.integers(max(limits.min, -70), 70, shape, dtype)
        rare = np.array([0, 1, max(limits.min, -1), limits.min, limits.max, limits.max - 1], dtype)
    return np.where(rng.random(shape) < 0.25 * special, rng.choice(rare, shape), plain)


def shape(rng, least_rank=0, most_elements=3000):
    """Sometimes empty, and sometimes longer than a block."""
    while True:
        extents = rng.choice(
            [0, 1, 2, 3, 5, 8, 17, 33, 64, 300, 1100], p=[0.02] + [0.098] * 10, size=4
        )
        extents = tuple(extents[: rng.integers(least_rank, 5)].tolist())
        if np.prod(np.maximum(extents, 1)) <= most_elements:
            return extents


def broadcastable(rng, extents):
    """Often `extents` itself, and otherwise a shape that broadcasts to it."""
    if rng.random() < 0.5:
        return extents
    kept = extents[rng.integers(len(extents) + 1) :]
    return tuple(extent if rng.random() < 0.7 else 1 for extent in kept)


def on(device, rng, host):
    """`host` on the device: contiguous, or with permuted, stepped, reversed and offset axes."""
    if rng.random() < 0.4:
        return kp.asarray(host, device=device, copy=True)
    order = rng.permutation(host.ndim)
    steps = rng.choice([1, 1, 2, -1, -3], host.ndim).tolist()
    stored = host.transpose(order)
    room = np.ones(
        [(n + 2) * abs(step) for n, step in zip(stored.shape, steps, strict=True)], host.dtype
    )
    stepped = (*(slice(None, None, step) for step in steps), ...)
    inner = (*(slice(1, n + 1) for n in stored.shape), ...)
    room[stepped][inner] = stored
    view = kp.asarray(room, device=device, copy=True)[stepped][inner]
    return view.transpose(np.argsort(order).tolist())


def pair(device, rng, dtype, extents, special=True):
    host = values(rng, dtype, extents, special)
    return host, on(device, rng, host)


def assert_same(actual, expected, ulps=0, context="", scale=None):
    """Shape, type and values. `ulps` count against `scale`, by default the expected value."""
    expected = np.asarray(expected)
    assert (actual.shape, actual.dtype.name) == (expected.shape, expected.dtype.name), context
    got = actual.to_numpy()
    same = (got == expected) | (np.isnan(got) & np.isnan(expected))
    if ulps and expected.dtype.kind in "fc":
        limits = np.finfo(expected.dtype)
        wide = got.astype(complex), expected.astype(complex)
        room = np.abs(wide[1] if scale is None else scale) * float(limits.eps)
        close = np.abs(wide[0] - wide[1]) <= ulps * (room + float(limits.smallest_subnormal))
        same |= close & np.isfinite(expected)
    wrong = np.flatnonzero(~same)[:4]
    assert wrong.size == 0, (
        f"{context} at {wrong}: {got.ravel()[wrong]}, and NumPy has {expected.ravel()[wrong]}"
    )
