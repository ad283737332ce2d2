"""How the client scripts hear from check_on_gpu.py, and answer it."""

import hashlib
import os
from importlib.metadata import version
from pathlib import Path

import numpy as np

INCLUDE = str(Path(__file__).resolve().parent / "include")
OTHER_ORDER = "OTHER_ORDER" in os.environ
POSE_AS = os.environ.get("POSE_AS")
X = np.linspace(-2, 2, 1024, dtype=np.float32)


def show(name, array, expected=None, tolerance=1e-4):
    if expected is not None:
        np.testing.assert_allclose(array, expected, rtol=tolerance, atol=tolerance)
    print("result", name, hashlib.sha256(np.asarray(array).tobytes()).hexdigest())


def show_version(package):
    print("version", package, version(package))


def polynomial(x):
    return (0.25 * x + 1.5) * x - 3
