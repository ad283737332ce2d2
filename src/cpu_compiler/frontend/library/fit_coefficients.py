#!/usr/bin/env python3
"""Fits the polynomials of the maths library. Needs mpmath.

usage: fit_coefficients.py | clang-format-19 --assume-filename=fits.cuh > fits.cuh

Each fit is the Chebyshev interpolant of the lowest degree that meets its tolerance.
"""

import struct
from collections.abc import Callable
from dataclasses import dataclass

import mpmath as mp  # type: ignore

mp.mp.dps = 60

PRECISION = {"float": 24, "double": 53}


@dataclass
class Fit:
    name: str
    meaning: str
    function: Callable[[mp.mpf], mp.mpf]
    interval: tuple[float, float]
    tolerance: float  # Absolute, in units of 2^-precision.
    types: tuple[str, ...] = ("float", "double")


def odd_tail(function: Callable[[mp.mpf], mp.mpf]) -> Callable[[mp.mpf], mp.mpf]:
    """The P for which function(x) = x + x^3 P(x^2)."""
    return lambda z: (function(mp.sqrt(z)) / mp.sqrt(z) - 1) / z


def log_tail(z: mp.mpf) -> mp.mpf:
    return 2 * odd_tail(mp.atanh)(z)


def scaled_erfc(q: mp.mpf) -> mp.mpf:
    a = 4 * (1 + q) / (1 - q)
    return (1 + 2 * a) * mp.exp(a * a) * mp.erfc(a) - 1


def erfinv_ratio(w: mp.mpf) -> mp.mpf:
    x = mp.sqrt(1 - mp.exp(-w))
    return mp.erfinv(x) / x


def log_gamma_tail(t: mp.mpf) -> mp.mpf:
    return (mp.loggamma(2 + t) - (1 - mp.euler) * t) / t**2


def stirling_tail(z: mp.mpf) -> mp.mpf:
    x = 1 / mp.sqrt(z)
    return x * (mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2)


FITS = [
    Fit("exp", "e^r = 1 + r + r^2 P(r)", lambda r: (mp.expm1(r) - r) / r**2, (-0.347, 0.3471), 1.2),
    Fit("exp2", "2^r = 1 + r P(r)", lambda r: (2**r - 1) / r, (-0.5, 0.5001), 0.4),
    Fit("log", "2 atanh(s) = 2s + s^3 P(s^2)", log_tail, (0, 0.0295), 8),
    Fit("short_log", "As `log`, to 33 bits", log_tail, (0, 0.0295), 2**26, ("double",)),
    Fit(
        "long_log",
        "2 atanh(s) = 2s + 2/3 s^3 + s^5 P(s^2)",
        lambda z: (log_tail(z) - mp.mpf(2) / 3) / z,
        (0, 0.0295),
        0.5,
        ("double",),
    ),
    Fit("sin", "sin(r) = r + r^3 P(r^2)", odd_tail(mp.sin), (0, 0.63), 0.5),
    Fit("cos", "cos(r) = 1 + r^2 P(r^2)", lambda z: (mp.cos(mp.sqrt(z)) - 1) / z, (0, 0.63), 0.3),
    Fit("tan", "tan(r) = r + r^3 P(r^2)", odd_tail(mp.tan), (0, 0.63), 0.3),
    Fit("asin", "asin(x) = x + x^3 P(x^2)", odd_tail(mp.asin), (0, 0.25), 0.6),
    Fit("atan", "atan(x) = x + x^3 P(x^2)", odd_tail(mp.atan), (0, 1), 0.3),
    Fit("sinh", "sinh(x) = x + x^3 P(x^2)", odd_tail(mp.sinh), (0, 1), 0.5),
    Fit("tanh", "tanh(x) = x + x^3 P(x^2)", odd_tail(mp.tanh), (0, 0.49), 0.3),
    Fit(
        "erf",
        "erf(x) = x + x P(x^2)",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        (0, 1),
        0.3,
    ),
    Fit(
        "erf_tail",
        "erfc(x) = 2^P(x - 1)",
        lambda t: mp.log(mp.erfc(t + 1), 2),
        (0, 3),
        3,
        ("float",),
    ),
    Fit("erfcx", "(1 + 2x) erfcx(x) = 1 + P((x - 4) / (x + 4))", scaled_erfc, (-1, 1), 0.4),
    Fit("erfinv", "erfinv(x) = x P(-log(1 - x^2))", erfinv_ratio, (0, 6.25), 0.4, ("float",)),
    Fit(
        "erfinv",
        "erfinv(x) = x P(-log(1 - x^2) - 3.125)",
        lambda w: erfinv_ratio(w + 3.125),
        (-3.125, 3.125),
        0.5,
        ("double",),
    ),
    Fit(
        "lgamma",
        "lgamma(2 + t) = (1 - euler) t + t^2 P(t)",
        log_gamma_tail,
        (-0.5, 0.5001),
        0.1,
        ("double",),
    ),
    Fit(
        "stirling",
        "The rest of Stirling's series is P(1 / x^2) / x",
        stirling_tail,
        (0, 0.015625),
        0.5,
        ("double",),
    ),
]


def chebyshev_nodes(fit: Fit, count: int) -> list[mp.mpf]:
    low, high = fit.interval
    return [low + (high - low) * (1 - mp.cospi((k + 0.5) / count)) / 2 for k in range(count)]


def coefficients(fit: Fit, precision: int) -> list[mp.mpf]:
    """Highest power first."""
    points = chebyshev_nodes(fit, 100)
    values = [fit.function(x) for x in points]
    for count in range(2, 40):
        nodes = chebyshev_nodes(fit, count)
        powers = mp.matrix([[x**k for k in reversed(range(count))] for x in nodes])
        found = list(mp.lu_solve(powers, [fit.function(x) for x in nodes]))
        error = max(abs(mp.polyval(found, x) - y) for x, y in zip(points, values, strict=True))
        if error * 2**precision <= fit.tolerance:
            return found
    raise ValueError(f"no polynomial fits {fit.name}")


def literal(value: mp.mpf, type_name: str) -> str:
    if type_name == "double":
        return repr(float(value))
    (rounded,) = struct.unpack("f", struct.pack("f", float(value)))
    return f"{rounded:.8e}f"


def main() -> None:
    print("// Written by fit_coefficients.py. Each table lists the highest power first.")
    print("#pragma once\n\nnamespace kp {\n\ntemplate <class Real>\nstruct Fits;")
    for type_name, precision in PRECISION.items():
        print(f"\ntemplate <>\nstruct Fits<{type_name}> {{")
        for fit in FITS:
            if type_name in fit.types:
                values = ", ".join(literal(c, type_name) for c in coefficients(fit, precision))
                print(f"/// {fit.meaning}, fitted on [{fit.interval[0]}, {fit.interval[1]}].")
                print(f"static constexpr {type_name} {fit.name}[] = {{{values}}};")
        print("};")
    print("\n}  // namespace kp")


if __name__ == "__main__":
    main()
