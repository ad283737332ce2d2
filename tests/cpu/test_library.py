"""The shared library that is stored in a pack."""

import re
import shutil
import subprocess
from pathlib import Path

import numpy as np
import pytest

SOURCE = Path(__file__).parent / "kernels/progress.cu"
SMALL = 'extern "C" __global__ void k(float* x) { x[threadIdx.x] = x[threadIdx.x] * x[0] + 1; }'


def test_same_bytes_from_any_folder(kernelpack, tmp_path):
    libraries = []
    for name in ("first", "second"):
        folder = tmp_path / name
        folder.mkdir()
        shutil.copy(SOURCE, folder)
        words = ("compile", folder / SOURCE.name, "-o", folder / "x.so", "--target", "cpu")
        kernelpack(*words, env={"KERNELPACK_CACHE_DIR": folder})
        libraries.append((folder / "x.so").read_bytes())
    assert libraries[0] == libraries[1]
    assert tmp_path.name.encode() not in libraries[0]


@pytest.mark.parametrize("options", [(), ("-lineinfo",), ("-G",)], ids=str)
def test_contents(kernelpack, build, options, tmp_path):
    pack = build(SMALL, *options)
    x = np.arange(40, dtype=np.float32)
    pack.launch("k", 1, 1, x)
    assert x[:3].tolist() == [1, 1, 2]

    library = tmp_path / "x.so"
    kernelpack("compile", pack.folder / "case.cu", "-o", library, "--target", "cpu", *options)
    listing = subprocess.check_output(["readelf", "-WdS", "--dyn-syms", library], text=True)
    assert re.findall(r"Shared library: \[(.*)\]", listing) == ["libm.so.6"]
    assert re.findall(r"GLOBAL +DEFAULT +\d+ (\w+)", listing) == ["kernelpack_library"]
    assert b"xorwow" not in library.read_bytes()  # Nor any other table that it does not read.
    assert (".debug_line" in listing) == bool(options)


def test_simple_form_with_lines(build):
    """Each loop over threads is a function, and needs a description of its own."""
    source = """extern "C" __global__ void k(int* x, int n) {
      __shared__ int sums[64];
      sums[threadIdx.x] = 0;
      for (int i = threadIdx.x; i < n; i += blockDim.x) sums[threadIdx.x] += x[i];
      __syncthreads();
      x[threadIdx.x] = sums[blockDim.x - 1 - threadIdx.x];
    }"""
    x = np.arange(1000, dtype=np.int32)
    want = [x[t::50].sum() for t in reversed(range(50))]
    build(source, "--cpu-form", "simple", "-lineinfo").launch("k", 1, 50, x, x.size)
    assert x[:50].tolist() == want
