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
def nvcc(nvcc, tmp_path):
    return lambda *words: subprocess.run([nvcc, *words], cwd=tmp_path, check=True)


def lz4_flags():
    """An nvcc that has no choice of compression uses LZ4."""
    usage = subprocess.run(["nvcc", "--help"], capture_output=True, text=True).stdout
    return ["--compress-mode=speed"] if "--compress-mode" in usage else []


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
def test_separate_compiles_link(run, kind, signature, cuda_version):
    run("compile", "k.cu", "-rdc", "-o", f"k.{kind}", "--target", "sm_90")
    run("compile", "f.cu", "-o", f"f.{kind}", "--target", "sm_90")
    run("link", f"k.{kind}", f"f.{kind}", "-o", "all.cubin", "--target", "sm_90")
    assert kernels_of(run, "all.cubin") == {"sm_90": [signature]}
    done = run("link", f"k.{kind}", "-o", "none.cubin", "--target", "sm_90", status=1)
    named = "f(float) [_Z1ff] is undefined" if cuda_version >= (12, 8) else "_Z1ff"
    assert named in done.stderr


def test_a_linked_file_launches(run, tmp_path, device):
    file, target = ("all.so", "cpu") if device == "cpu" else ("all.cubin", "native")
    run("link", "k.cu", "f.cu", "-dlto", "-o", file, "--target", target)
    run("launch", file, "k", "--grid", 1, "--block", 1, 21, "out:x.npy:float32:1")
    assert np.load(tmp_path / "x.npy") == 42


@pytest.fixture(params=["zstd", "lz4", "ltoir"])
def files_from_nvcc(request, nvcc, tmp_path):
    """Each way in which nvcc and the host's tools deliver f, with the name that errors give it."""
    flags = {
        "zstd": ["-arch=sm_90"],
        "lz4": ["-arch=sm_90", *lz4_flags()],
        "ltoir": ["-gencode=arch=compute_90,code=lto_90"],
    }[request.param]
    (tmp_path / "e.cu").write_text("__device__ int e() { return 1; }")
    nvcc("-dc", *flags, "e.cu", "f.cu")
    nvcc("-fatbin", "-rdc=true", *flags, "f.cu")
    shutil.copy(tmp_path / "f.o", tmp_path / "f_with_a_long_name.o")
    subprocess.run(["ar", "rc", "libf.a", "e.o", "f_with_a_long_name.o"], cwd=tmp_path, check=True)
    subprocess.run(["ld", "-r", "-o", "both.o", "e.o", "f.o"], cwd=tmp_path, check=True)
    plain = {name: name for name in ("f.o", "f.fatbin", "both.o")}
    return {**plain, "libf.a": "libf.a(f_with_a_long_name.o)"}


def test_nvccs_files_link_and_hide_no_conflict(run, tmp_path, files_from_nvcc):
    (tmp_path / "other.cu").write_text(FUNCTION.replace("2", "3"))
    for file, shown in files_from_nvcc.items():
        run("link", "k.cu", file, "-o", "all.cubin", "--target", "sm_90")
        assert kernels_of(run, "all.cubin") == {"sm_90": ["k(float a, float* x)"]}
        done = run(
            "link", "k.cu", file, "other.cu", "-o", "no.cubin", "--target", "sm_90", status=1
        )
        assert "f(float) [_Z1ff] has conflicting definitions" in done.stderr
        assert f"in {shown}" in done.stderr
        assert "in other.cu" in done.stderr


def test_objects_and_libraries_that_cannot_be_linked_are_refused(run, nvcc, tmp_path):
    nvcc("-c", "-arch=sm_90", "f.cu")
    subprocess.run(["ar", "rc", "libf.a", "f.o"], cwd=tmp_path, check=True)
    (tmp_path / "cut.a").write_bytes((tmp_path / "libf.a").read_bytes()[:-100])
    (tmp_path / "cut.o").write_bytes((tmp_path / "f.o").read_bytes()[:-100])
    (tmp_path / "text.a").write_text("text")
    (tmp_path / "text.o").write_text("text")
    for file, cause in {
        "f.o": "has no device code to link",
        "cut.a": "is damaged",
        "cut.o": "is damaged",
        "text.a": "is not a library",
        "text.o": "is not an object",
    }.items():
        done = run("link", "k.cu", file, "-o", "no.cubin", "--target", "sm_90", status=1)
        assert f"{file} {cause}" in done.stderr


@pytest.mark.parametrize("lz4", [False, True])
def test_a_fatbin_from_nvcc_goes_into_a_pack(run, nvcc, tmp_path, lz4):
    (tmp_path / "g.cu").write_text(
        "struct Big { char bytes[5000]; };\n"
        'extern "C" __global__ void g(short s, Big big, char* x) { *x = big.bytes[s]; }'
    )
    flags = lz4_flags() if lz4 else []
    nvcc("-fatbin", *flags, "-gencode", "arch=compute_80,code=[sm_80,compute_80]", "g.cu")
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


@pytest.mark.parametrize(
    "flags", [(), ("-G",), ("-Xptxas", "-O2")], ids=["plain", "debug", "options"]
)
def test_a_fatbin_whose_members_are_compressed_together_is_read(
    run, nvcc, tmp_path, cuda_version, flags
):
    if cuda_version < (13, 5):
        pytest.skip("needs an nvcc that has --concat")
    (tmp_path / "g.cu").write_text("__global__ void g(float* x) { *x = 1; }")
    codes = [f"-gencode=arch=compute_{n},code=[sm_{n},compute_{n}]" for n in (80, 90)]
    nvcc("-fatbin", "--concat", *codes, *flags, "g.cu")
    targets = ("sm_80", "sm_90", "compute_80", "compute_90")
    assert kernels_of(run, "g.fatbin") == {target: ["g(float*)"] for target in targets}
