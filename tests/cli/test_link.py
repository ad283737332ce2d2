"""`kernelpack compile`, `link` and `header`, also with nvcc's own files."""

import json
import shutil
import subprocess

import numpy as np
import pytest

CALLER = (
    '__device__ float f(float);\nextern "C" __global__ void k(float a, float* x) { *x = f(a); }'
)
FUNCTION = "__device__ float f(float a) { return 2 * a; }"


@pytest.fixture
def run(kernelpack, tmp_path):
    (tmp_path / "k.cu").write_text(CALLER)
    (tmp_path / "f.cu").write_text(FUNCTION)
    return lambda *words, **options: kernelpack(*words, cwd=tmp_path, **options)


@pytest.fixture
def nvcc(tmp_path):
    if not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    return lambda *words: subprocess.run(["nvcc", *words], cwd=tmp_path, check=True)


def kernels_of(run, file):
    [module] = json.loads(run("inspect", file, "--json").stdout)["modules"]
    return {i["target"]: [k["signature"] for k in i["kernels"]] for i in module["images"]}


@pytest.mark.parametrize(
    ("kind", "signature"),
    [
        ("ptx", "k(float a, float* x)"),
        ("cubin", "k(float a, float* x)"),
        ("fatbin", "k(float a, float* x)"),
        ("ltoir", "k(float, <64-bit integer>)"),
    ],
)
def test_separate_compiles_link(run, kind, signature):
    run("compile", "k.cu", "-rdc", "-o", f"k.{kind}", "--target", "sm_90")
    run("compile", "f.cu", "-o", f"f.{kind}", "--target", "sm_90")
    run("link", f"k.{kind}", f"f.{kind}", "-o", "all.cubin", "--target", "sm_90")
    assert kernels_of(run, "all.cubin") == {"sm_90": [signature]}
    done = run("link", f"k.{kind}", "-o", "none.cubin", "--target", "sm_90", status=1)
    assert "f(float) [_Z1ff] is undefined" in done.stderr


def test_a_linked_file_launches(run, tmp_path, device):
    file, target = ("all.so", "cpu") if device == "cpu" else ("all.cubin", "native")
    run("link", "k.cu", "f.cu", "-dlto", "-o", file, "--target", target)
    run("launch", file, "k", "--grid", 1, "--block", 1, 21, "out:x.npy:float32:1")
    assert np.load(tmp_path / "x.npy") == 42


def test_objects_and_libraries_from_nvcc_link(run, nvcc, tmp_path):
    nvcc("-dc", "-arch=sm_90", "f.cu")
    subprocess.run(["ar", "rc", "libf.a", "f.o"], cwd=tmp_path, check=True)
    for file in ("f.o", "libf.a"):
        run("link", "k.cu", file, "-o", "all.cubin", "--target", "sm_90")
        assert kernels_of(run, "all.cubin") == {"sm_90": ["k(float a, float* x)"]}
    done = run("link", "k.cu", "f.cu", "f.o", "-o", "all.cubin", "--target", "sm_90", status=1)
    assert "conflicting definitions, in f.cu and in f.o" in done.stderr


def test_a_fatbin_from_nvcc_goes_into_a_pack(run, nvcc, tmp_path):
    (tmp_path / "g.cu").write_text(
        "struct Big { char bytes[5000]; };\n"
        'extern "C" __global__ void g(short s, Big big, char* x) { *x = big.bytes[s]; }'
    )
    nvcc("-fatbin", "-gencode", "arch=compute_80,code=[sm_80,compute_80]", "g.cu")
    run("build", "g.fatbin", "-o", "g.kpk", "--target", "sm_80,sm_90")
    assert kernels_of(run, "g.kpk") == {
        "sm_80": ["g(<2 bytes>, <5000 bytes>, <8 bytes>)"],
        "sm_90": ["g(<16-bit integer>, <5000 bytes aligned to 1>, <64-bit integer>)"],
    }


def test_ptx_saved_on_windows_keeps_its_types(run, tmp_path):
    run("compile", "k.cu", "-rdc", "-o", "k.ptx", "--target", "compute_80")
    ptx = (tmp_path / "k.ptx").read_bytes()
    (tmp_path / "K.PTX").write_bytes(b"\xef\xbb\xbf" + ptx.replace(b"\n", b"\r\n"))
    run("link", "K.PTX", "f.cu", "-o", "k.cubin", "--target", "sm_90")
    assert kernels_of(run, "k.cubin") == {"sm_90": ["k(float a, float* x)"]}


def test_edited_ptx_is_read_as_it_now_is(run, tmp_path):
    run("compile", "k.cu", "-rdc", "-o", "k.ptx", "--target", "compute_80")
    ptx = (tmp_path / "k.ptx").read_text().replace(".entry k(", ".entry renamed(")
    (tmp_path / "k.ptx").write_bytes(b"\xef\xbb\xbf" + ptx.replace("\n", "\r\n").encode() + b"\0")
    assert kernels_of(run, "k.ptx") == {"compute_80": ["renamed(float, <64-bit integer>)"]}


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (("-o", "f.txt", "--target", "sm_90"), 2, "extension"),
        (("-o", "f.ptx"), 2, "--target is required"),
        (("-o", "f.ptx", "--target", "sm_80,sm_90"), 2, "holds one target"),
        (("-o", "f.cubin", "--target", "compute_80"), 1, "needs an sm_ target"),
        (("-o", "f.ptx", "--target", "cpu"), 1, "not ptx"),
    ],
)
def test_outputs_that_cannot_be_are_refused(run, words, status, message):
    assert message in run("compile", "f.cu", *words, status=status).stderr


@pytest.mark.usefixtures("gpu")
def test_the_example_launches_ptx_from_the_device(run, build_folder, tmp_path):
    pack = build_folder / "examples/device_launch/triangle.kpk"
    run("launch", pack, "fill_triangle", "--grid", 1, "--block", 64, 64, "out:r.npy:float32:64x64")
    row, column = np.indices((64, 64))
    np.testing.assert_array_equal(np.load(tmp_path / "r.npy"), np.tril(2 * column + 100 * row))
