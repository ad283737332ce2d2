"""The maths functions stay within the errors that CUDA documents, against long double."""

import ctypes
import math
from dataclasses import dataclass

import numpy as np
import pytest

COUNT = 8192
Wide = np.longdouble
PI = 4 * np.arctan(Wide(1))


class RawLongDouble(ctypes.c_longdouble):
    """ctypes would round a plain c_longdouble to a Python float."""


def from_libm(name):
    function = getattr(ctypes.CDLL("libm.so.6"), name)
    function.restype = RawLongDouble

    def apply(x):
        results = (function(RawLongDouble.from_buffer_copy(value.tobytes())) for value in x)
        return np.frombuffer(b"".join(map(bytes, results)), Wide)

    return apply


erf, erfc = from_libm("erfl"), from_libm("erfcl")


def sinpi(x):
    whole = np.rint(x)
    return np.sin(PI * (x - whole)) * (1 - 2 * np.abs(np.fmod(whole, 2)))


def cospi(x):
    return sinpi(0.5 - np.abs(np.fmod(x, 2)))


def erfcinv(c):
    tail = np.minimum(c, 2 - c)
    y = np.sqrt(-np.log(tail))
    for _ in range(7):
        value = erfc(y)
        y = y + np.log(value / tail) * value * np.exp(y * y) * np.sqrt(PI) / 2
    return np.where(c > 1, -y, y)


def erfinv(x):
    y = np.copysign(erfcinv(1 - np.abs(x)), x)
    for _ in range(2):  # 1 - |x| has lost the digits of a small x.
        y = np.where(np.abs(x) < 0.5, y - (erf(y) - x) * np.exp(y * y) * np.sqrt(PI) / 2, y)
    return y


def accurate_erfcinv(c):
    return np.where(np.abs(1 - c) < 0.5, erfinv(1 - c), erfcinv(c))


def between(low, high):
    return lambda random, _: random.uniform(low, high, COUNT)


def exponent_of(base):
    """From underflow to overflow."""
    return lambda random, info: random.uniform(-1.2, 1.02, COUNT) * info.maxexp / np.log2(base)


def positive(random, info):
    return np.exp2(random.uniform(info.minexp - info.nmant, info.maxexp - 0.01, COUNT))


def anything(random, info):
    return positive(random, info) * random.choice([-1, 1], COUNT)


def fraction(random, info):
    return np.exp2(random.uniform(info.minexp, 0, COUNT))


def near_one(random, info):
    return 1 - np.exp2(random.uniform(-info.nmant, -1, COUNT))


def near_right_angles(random, _):
    return np.rint(np.exp2(random.uniform(0, 40, COUNT))) * (np.pi / 2)


@dataclass
class Function:
    name: str
    ulps: tuple  # For float and for double, from the programming guide.
    reference: object
    ranges: tuple  # The arguments come from each in turn.
    second_ranges: tuple = ()


SMALL, UNIT, ANGLES = between(-4, 4), between(-1, 1), (between(-7, 7), between(-1e5, 1e5))
ROOTS = (between(0, 4), positive)
FUNCTIONS = [
    Function("exp", (2, 1), np.exp, (SMALL, exponent_of(np.e))),
    Function("exp2", (2, 1), np.exp2, (SMALL, exponent_of(2))),
    Function("exp10", (2, 1), lambda x: Wide(10) ** x, (SMALL, exponent_of(10))),
    Function("expm1", (1, 1), np.expm1, (SMALL, UNIT, exponent_of(np.e), fraction)),
    Function("log", (1, 1), np.log, (*ROOTS, near_one)),
    Function("log2", (1, 1), np.log2, (*ROOTS, near_one)),
    Function("log10", (2, 1), np.log10, (*ROOTS, near_one)),
    Function("log1p", (1, 1), np.log1p, (UNIT, *ROOTS, fraction)),
    Function("sinh", (3, 2), np.sinh, (SMALL, exponent_of(np.e), fraction)),
    Function("cosh", (2, 1), np.cosh, (SMALL, UNIT, exponent_of(np.e))),
    Function("tanh", (2, 1), np.tanh, (SMALL, UNIT, anything)),
    Function("asinh", (3, 3), np.arcsinh, (SMALL, anything)),
    Function("acosh", (4, 3), np.arccosh, (between(1, 1.1), between(1, 9), positive)),
    Function("atanh", (3, 2), np.arctanh, (UNIT, fraction, near_one)),
    Function("sin", (2, 2), np.sin, (*ANGLES, anything, near_right_angles)),
    Function("cos", (2, 2), np.cos, (*ANGLES, anything, near_right_angles)),
    Function("tan", (4, 2), np.tan, (*ANGLES, anything, near_right_angles)),
    Function("sinpi", (1, 2), sinpi, (*ANGLES, anything)),
    Function("cospi", (1, 2), cospi, (*ANGLES, anything)),
    Function("asin", (2, 2), np.arcsin, (UNIT, fraction, near_one)),
    Function("acos", (2, 2), np.arccos, (UNIT, fraction, near_one)),
    Function("atan", (2, 2), np.arctan, (SMALL, anything)),
    Function("erf", (2, 2), erf, (SMALL, between(-7, 7), anything)),
    Function("erfc", (4, 5), erfc, (SMALL, between(0, 11), between(0, 28))),
    Function("erfcx", (4, 4), lambda x: np.exp(x * x) * erfc(x), (SMALL, between(-9, 20))),
    Function("erfinv", (2, 5), erfinv, (UNIT, fraction, near_one)),
    Function("erfcinv", (4, 6), accurate_erfcinv, (between(0, 2), fraction)),
    Function(
        "normcdf", (5, 5), lambda x: erfc(-x / np.sqrt(Wide(2))) / 2, (SMALL, between(-38, 9))
    ),
    Function(
        "normcdfinv",
        (5, 8),
        lambda p: -np.sqrt(Wide(2)) * accurate_erfcinv(2 * p),
        (between(0, 1), fraction, near_one),
    ),
    Function(
        "tgamma",
        (5, 10),
        from_libm("tgammal"),
        (SMALL, between(0, 30), between(-190, 180), anything),
    ),
    # CUDA gives no bound near the zeros, which lie between -23 and -2.26.
    Function(
        "lgamma", (6, 4), from_libm("lgammal"), (*ROOTS, between(-2.26, 12), between(-999, -23.01))
    ),
    Function("rsqrt", (2, 1), lambda x: 1 / np.sqrt(x), ROOTS),
    Function("cbrt", (1, 1), np.cbrt, (SMALL, anything)),
    Function("rcbrt", (1, 1), lambda x: 1 / np.cbrt(x), (SMALL, anything)),
    Function(
        "pow",
        (4, 2),
        np.power,
        (between(0, 9), between(0.7, 1.4), positive),
        (between(-30, 30), exponent_of(1.4), UNIT),
    ),
    Function("atan2", (3, 2), np.arctan2, (SMALL, anything), (SMALL, anything)),
    Function("hypot", (3, 2), np.hypot, (SMALL, anything), (SMALL, anything)),
    Function("rhypot", (2, 1), lambda x, y: 1 / np.hypot(x, y), (SMALL, anything), (SMALL, UNIT)),
]


def draw(ranges, random, dtype):
    choices = np.array([make(random, np.finfo(dtype)) for make in ranges or [UNIT]])
    return choices[np.arange(COUNT) % len(choices), np.arange(COUNT)].astype(dtype)


def ulps_apart(got, want):
    """How many numbers of the format lie between each pair. Two NaNs are the same."""
    bits = [x.view(f"i{x.itemsize}").astype(object) for x in (np.abs(got), np.abs(want))]
    distance = np.abs(np.where(np.signbit(got) == np.signbit(want), 1, -1) * bits[0] - bits[1])
    return np.where(np.isnan(got) & np.isnan(want), 0, distance)


@pytest.mark.parametrize(("real", "dtype"), [("float", np.float32), ("double", np.float64)])
def test_errors_are_within_cudas_bounds(kernelpack, tmp_path, real, dtype):
    random = np.random.default_rng(7)
    x = np.array([draw(function.ranges, random, dtype) for function in FUNCTIONS])
    y = np.array([draw(function.second_ranges, random, dtype) for function in FUNCTIONS])
    calls = "".join(
        f"x[i] = {function.name}(x[i]{', y[i]' if function.second_ranges else ''}); i += {COUNT};\n"
        for function in FUNCTIONS
    )
    source = tmp_path / "apply.cu"
    source.write_text(
        f"__global__ void apply({real}* x, const {real}* y) {{\n"
        f"int i = blockIdx.x * blockDim.x + threadIdx.x;\n{calls}}}"
    )
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "y.npy", y)
    kernelpack("build", source, "-o", tmp_path / "apply.kpk", "--target", "cpu")
    kernelpack(
        *("launch", tmp_path / "apply.kpk", "apply", "--device", "cpu"),
        *("--grid", COUNT // 128, "--block", 128),
        *(f"inout:{tmp_path / 'x.npy'}", f"in:{tmp_path / 'y.npy'}"),
    )

    failures = []
    for function, got, *arguments in zip(FUNCTIONS, np.load(tmp_path / "x.npy"), x, y, strict=True):
        arguments = [a.astype(Wide) for a in arguments[: 2 if function.second_ranges else 1]]
        with np.errstate(all="ignore"):
            errors = ulps_apart(got, function.reference(*arguments).astype(dtype))
        worst = errors.argmax()
        if errors[worst] > function.ulps[real == "double"]:
            failures.append(f"{function.name}{[a[worst] for a in arguments]}: {errors[worst]} ulps")
    assert failures == []


def test_factorials_are_exact(project):
    source = (
        'extern "C" __global__ void k(double* x) { x[threadIdx.x] = tgamma(threadIdx.x + 1.0); }'
    )
    project.build(source, target="cpu")
    project.run("launch", "k.kpk", "k", "--grid", 1, "--block", 23, "out:x.npy:float64:23")
    assert np.load(project.folder / "x.npy").tolist() == [math.factorial(n) for n in range(23)]
