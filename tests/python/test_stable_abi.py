"""The extension keeps to the stable ABI of Python 3.12, even when it is built for an older one."""

import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import numpy as np
import pytest

import kernelpack as kp

SOURCES = Path(__file__).parents[2] / "python/src"
PYTHON_NAME = re.compile(r"\b_?P[yY][A-Z_]\w*")

# What the extension uses of the additions that 3.12 made, which 3.11's headers cannot show.
NEW_IN_3_12 = {
    "PY_VECTORCALL_ARGUMENTS_OFFSET",
    "PyObject_Vectorcall",
    "PyObject_VectorcallMethod",
    "PyVectorcall_Call",
    "Py_TPFLAGS_HAVE_VECTORCALL",
}
# The limited headers define these, but as what they leave out.
UNUSABLE = {"PySequence_Fast_GET_ITEM", "PySequence_Fast_GET_SIZE", "PySequence_Fast_ITEMS"}


@pytest.fixture(scope="module")
def code():
    """The extension's source, without its comments and strings."""
    text = "".join(file.read_text() for file in sorted(SOURCES.glob("*.[ch]pp")))
    return re.sub(r"""//.*|"(\\.|[^"\\\n])*"|'(\\.|[^'\\\n])'""", "", text)


def limited_names():
    compiler = shutil.which("cc")
    headers = Path(sysconfig.get_path("include"))
    if not compiler or not (headers / "Python.h").exists() or sys.version_info < (3, 11):
        pytest.skip("needs a C compiler, and the headers of Python 3.11 or later")

    minor = min(sys.version_info.minor, 12)
    declared = subprocess.run(
        [compiler, "-E", "-dD", f"-DPy_LIMITED_API=0x03{minor:02x}0000", f"-I{headers}", "-"],
        input="#include <Python.h>\n#include <structmember.h>\n",
        capture_output=True,
        text=True,
        check=True,
    )
    return set(PYTHON_NAME.findall(declared.stdout)) | (NEW_IN_3_12 if minor < 12 else set())


def test_the_source_names_only_the_limited_api(code):
    used = set(PYTHON_NAME.findall(code))
    assert used >= NEW_IN_3_12
    assert used - (limited_names() - UNUSABLE) == set()
    assert re.findall(r"(?:->|\.)(?:ob|tp)_\w+", code) == []


def test_the_source_avoids_what_nanobind_does_differently_there(code):
    """attributes.hpp has what to use instead."""
    assert re.findall(r"nb::hasattr|nb::getattr\((?:[^(),]|\([^()]*\))*,[^(),]*,", code) == []


def test_a_launch_computes_an_interface_once_and_silently(basics, monkeypatch):
    asked, printed = [], []
    monkeypatch.setattr(sys, "unraisablehook", printed.append)
    y = np.ones(1, np.float32)

    class OnHost:
        @property
        def __cuda_array_interface__(self):
            asked.append("GPU")
            raise TypeError("It is not on a GPU.")

        @property
        def __array_interface__(self):
            asked.append("host")
            return y.__array_interface__

    basics.saxpy[1, 1](1, 2.0, np.ones(1, np.float32), OnHost())
    assert (y[0], asked, printed) == (3, ["GPU", "host"], [])


@pytest.mark.parametrize("kind", [kp.Kernel, kp.TunedKernel])
def test_an_uninitialised_kernel_takes_no_subscript(kind):
    with pytest.raises(TypeError, match="uninitialised"):
        kind.__new__(kind)[1, 1]


def test_launch_counts_more_arguments_than_it_has_room_for(basics):
    with pytest.raises(TypeError, match="takes 4 arguments, but got 100"):
        basics.saxpy.launch(*range(100), grid=1, block=1, device="cpu")
