"""The cases of tests/kernels: sources that say how to launch them, with an H100's output."""

import shutil
from pathlib import Path

import numpy as np

FOLDER = Path(__file__).parents[1] / "kernels"
CASES = sorted(FOLDER.glob("*/*.cu"))


def expected_form(case):
    return "simple" if case.stem == "warp_lock" else "simd"


def _setting(case, line):
    return case.read_text().splitlines()[line].split(":", 1)[1]


def run_case(kernelpack, case, pack, device, environment):
    """The outputs by name. They are made in the pack's folder."""
    shutil.copytree(FOLDER / "inputs", pack.parent, dirs_exist_ok=True)
    words = ("launch", pack, *_setting(case, 0).split(), "--device", device)
    kernelpack(*words, cwd=pack.parent, env=environment)

    outputs = {}
    for name in np.load(case.with_suffix(".npz")):
        file = pack.parent / f"{name}.npy"
        outputs[name] = np.load(file)
        file.unlink()
    return outputs


def assert_as_on_gpu(case, outputs):
    tolerance = float(_setting(case, 1))
    for name, want in np.load(case.with_suffix(".npz")).items():
        got = outputs[name]
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        if tolerance == 0:
            np.testing.assert_array_equal(got, want)
        else:
            exact = want.astype(np.float64)
            scale = np.maximum(np.abs(exact), np.sqrt(np.mean(exact**2)))
            assert np.max(np.abs(got - exact) / scale) <= tolerance


def assert_same_bits(outputs, others):
    for name, output in outputs.items():
        np.testing.assert_array_equal(others[name].view(np.uint8), output.view(np.uint8), name)
