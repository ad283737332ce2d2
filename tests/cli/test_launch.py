"""`kernelpack launch` and the .npy files that it reads and writes."""

import json
import random

import numpy as np
import pytest

SOURCE = """
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
__global__ void copy_bytes(int n, const void* from, unsigned char* to) { memcpy(to, from, n); }
__global__ void spread(float4 v, long long big, double* out) {
  out[0] = v.x; out[1] = v.w; out[2] = big;
}
"""
ONE = ("--grid", 1, "--block", 1)


@pytest.fixture(scope="module")
def pack(kernelpack, tmp_path_factory):
    folder = tmp_path_factory.mktemp("pack")
    (folder / "k.cu").write_text(SOURCE)
    kernelpack("build", "k.cu", "-o", "k.kpk", "--target", "sm_90,compute_80,cpu", cwd=folder)
    return folder / "k.kpk"


@pytest.fixture
def launch(kernelpack, pack, tmp_path):
    np.save(tmp_path / "x.npy", np.arange(6, dtype=np.float32))
    np.save(tmp_path / "y.npy", np.ones((2, 3), np.float32))
    return lambda *words, **options: kernelpack("launch", pack, *words, cwd=tmp_path, **options)


def test_repeats_start_from_the_same_arrays(launch, tmp_path, device):
    shape = ("--grid", 2, "--block", "4,1", "--device", device)
    done = launch("saxpy", *shape, "--repeat", 5, "--json", 6, -2, "in:x.npy", "inout:y.npy")
    assert json.loads(done.stdout)["median_ms"] > 0
    assert np.load(tmp_path / "y.npy").tolist() == [[1, -1, -3], [-5, -7, -9]]


def test_vectors_large_integers_and_odd_paths(launch, tmp_path, device):
    launch("spread", *ONE, "--device", device, "-.5,0,0,inf", -(2**40), "out:a: é.npy:float64:3x1")
    assert np.load(tmp_path / "a: é.npy").tolist() == [[-0.5], [np.inf], [-(2**40)]]


@pytest.mark.parametrize("seed", range(12))
def test_any_layout_of_npy_arrives_in_c_order(launch, tmp_path, seed):
    choose = random.Random(seed)
    dtype = np.dtype(
        choose.choice("<>") + choose.choice(["u1", "i2", "f2", "i8", "f4", "c8", "c16"])
    )
    shape = [choose.randint(1, 4) for _ in range(choose.randint(0, 4))]
    array = np.arange(np.prod(shape)).reshape(shape).astype(dtype, order=choose.choice("CF"))
    with open(tmp_path / "a.npy", "wb") as file:
        np.lib.format.write_array(file, array, version=choose.choice([(1, 0), (2, 0), (3, 0)]))
    launch("copy_bytes", *ONE, array.nbytes, "inout:a.npy", f"out:b.npy:uint8:{array.nbytes}")
    assert np.load(tmp_path / "b.npy").tobytes() == array.astype(dtype.newbyteorder("<")).tobytes()
    np.testing.assert_array_equal(np.load(tmp_path / "a.npy"), array)


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("saxpi", *ONE), 1, "Did you mean saxpy?"),
        (("saxpy", *ONE, 6, 1, "in:x.npy"), 1, "takes 4 arguments, but got 3"),
        (("saxpy", *ONE, 6.5, 1, "in:x.npy", "inout:y.npy"), 1, "Argument 1 (n)"),
        (("saxpy", *ONE, 2**31, 1, "in:x.npy", "inout:y.npy"), 1, "cannot hold"),
        (("saxpy", *ONE, 6, "one", "in:x.npy", "inout:y.npy"), 2, "'one' is not a number"),
        (("saxpy", *ONE, 6, 1, "in:x.npy", "out:y.npy:float64:6"), 1, "an array of float64"),
        (("saxpy", *ONE, 6, 1, "in:x.npy", "out:y.npy:float:6"), 2, "Unknown element type"),
        (("saxpy", *ONE, 6, 1, "in:x.npy", "out:y.npy:float32:-1"), 2, "A shape is like"),
        (("saxpy", *ONE, 6, 1, "in:x.npy", f"out:y.npy:float32:{2**40}x{2**40}"), 1, "memory"),
        (("saxpy", *ONE, 6, 1, "in:none.npy", "inout:y.npy"), 1, "none.npy"),
        (("saxpy", *ONE, 6, 1, "inout:y.npy", "inout:./y.npy"), 2, "twice"),
        (("saxpy", "--grid", 0, "--block", 1, 6, 1, "in:x.npy", "inout:y.npy"), 1, "grid of 0"),
        (("saxpy", "--grid", "1,2,3,4", "--block", 1), 2, "X[,Y[,Z]]"),
        (("saxpy", "--block", 1), 2, "--grid is required"),
        (("saxpy", *ONE, "--device", "gpu"), 2, "Unknown device"),
    ],
)
def test_a_refused_launch_leaves_the_files(launch, tmp_path, words, status, message):
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    assert message in launch(*words, status=status).stderr
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda data: b"", "empty"),
        (lambda data: b"1,2,3\n", "not a .npy file"),
        (lambda data: data[:40], "cut short"),
        (lambda data: data[:-1], "needs 24 bytes of data, and it has 23"),
        (lambda data: data.replace(b"<f4", b"|O8"), "holds |O8"),
        (lambda data: data.replace(b"(6,)", b"(-6)"), "shape"),
        (lambda data: data.replace(b"False", b"Maybe"), "fortran_order"),
    ],
)
def test_a_malformed_npy_is_refused_by_name(launch, tmp_path, change, message):
    (tmp_path / "x.npy").write_bytes(change((tmp_path / "x.npy").read_bytes()))
    done = launch("saxpy", *ONE, 6, 1, "in:x.npy", "inout:y.npy", status=1)
    assert "x.npy" in done.stderr
    assert message in done.stderr


def test_a_cluster_and_a_carve_out_reach_the_launch(launch):
    words = ("--grid", 2, "--block", 4, "--device", "cpu", 6, 2, "in:x.npy", "inout:y.npy")
    launch("saxpy", "--cluster", 1, "--shared-carveout", 50, *words)
    assert "thread block clusters" in launch("saxpy", "--cluster", 2, *words, status=1).stderr
    assert "percentage" in launch("saxpy", "--shared-carveout", 101, *words, status=2).stderr
