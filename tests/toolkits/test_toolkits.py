"""Toolkits that are new, old or incomplete, and finding headers with whichever is at hand."""

import json
import shutil
from pathlib import Path

import pytest
from project import Project

STORE = "\n__global__ void k(int* out) { *out = VALUE; }\n"


@pytest.fixture
def nvrtc(doctor):
    return Path(doctor["NVRTC"].split(", ")[1])


@pytest.fixture
def forwarding(project, make_library, nvrtc):
    """The variables of a toolkit whose NVRTC forwards its calls, and says that it is `version`."""

    def make(version):
        folder = project.folder / "toolkit/lib"
        source = Path(__file__).with_name("forwarding_nvrtc.c")
        make_library(folder / nvrtc.name, source, f"-DVERSION={version[0]}{version[1]}")
        built_ins = max(
            nvrtc.parent.glob("libnvrtc-builtins.so.*.*"), key=lambda path: len(path.name)
        )
        (folder / "libnvrtc-builtins.so.{}.{}".format(*version)).symlink_to(built_ins)
        return {"KERNELPACK_CUDA_PATH": folder.parent, "REAL_NVRTC": nvrtc}

    return make


def test_headers_are_found_where_nvcc_would_find_them(project):
    project.write("include/far.h", "#define FAR 40")
    project.write("near.h", "#define NEAR 0")
    project.write("sub/near.h", "#define NEAR 2")
    source = '#include "near.h"\n#if __has_include(<far.h>)\n#include <far.h>\n#endif'
    project.write("sub/k.cu", source + STORE)
    flags = ("-Iinclude", "-DVALUE=FAR+NEAR", "--compiler=nvrtc")
    project.run("build", "sub/k.cu", "-o", "k.kpk", "--target", "sm_90", *flags)
    assert project.stored_constant() == 42


def test_two_checkouts_share_no_stale_hit(kernelpack, tmp_path):
    for value in (1, 2):
        checkout = Project(kernelpack, tmp_path / str(value))
        checkout.write("value.h", f"#define VALUE {value}")
        checkout.build('#include "value.h"' + STORE, "--compiler=nvrtc", target="sm_90")
        assert checkout.stored_constant() == value


def test_an_nvrtc_that_cannot_be_traced_is_right_and_never_cached(
    project, forwarding, cuda_version
):
    variables = forwarding(cuda_version)
    project.write("include/far.h", "#include <cfloat>\n#define FAR (FLT_MANT_DIG + sizeof(uint))")
    for value in (1, 2):
        project.write("near.h", f"#define VALUE (FAR + {value})")
        source = '#include "near.h"\n#include <far.h>' + STORE
        done = project.build(source, "-Iinclude", "--json", target="sm_90", env=variables)
        assert json.loads(done.stdout)["cached"] == 0
        assert "cannot see which headers NVRTC" in done.stderr
        assert project.stored_constant() == 28 + value
    assert "cannot be traced" in project.run("doctor", env=variables).stdout


def test_a_toolkit_that_is_too_old_is_named_or_passed_over(project, forwarding, nvrtc):
    variables = forwarding((12, 4))
    library = project.folder / "toolkit/lib" / nvrtc.name
    library.rename(library.with_name("libnvrtc.so.12"))
    done = project.build(STORE, "-DVALUE=3", target="sm_90", status=1, env=variables)
    assert "NVRTC 12.4 is too old" in done.stderr
    assert "NVRTC 12.4 is too old" in project.run("doctor", env=variables).stdout

    variables["KERNELPACK_CUDA_PATH"] = f"{library.parents[1]}:{nvrtc.parents[1]}"
    project.build(STORE, "-DVALUE=3", target="sm_90", env=variables)
    assert project.stored_constant() == 3


def test_an_nvjitlink_that_is_too_old_is_never_called(project, make_library, nvrtc):
    source = "int nvJitLinkVersion(int* a, int* b) { *a = 12; *b = 4; return 0; }"
    make_library(project.folder / "old/lib/libnvJitLink.so.12", project.write("old.c", source))
    variables = {"KERNELPACK_CUDA_PATH": f"{project.folder / 'old'}:{nvrtc.parents[1]}"}
    done = project.build(STORE, "-DVALUE=3", "-dlto", target="sm_90", status=1, env=variables)
    assert "nvJitLink 12.4 is too old" in done.stderr


def test_an_nvrtc_without_its_built_ins_is_named(project, forwarding):
    variables = forwarding((13, 9))
    (project.folder / "toolkit/lib/libnvrtc-builtins.so.13.9").unlink()
    done = project.build(STORE, "-DVALUE=3", target="sm_90", status=1, env=variables)
    for text in (done.stderr, project.run("doctor", env=variables).stdout):
        assert "NVRTC 13.9 is incomplete" in text


def test_a_toolkit_without_its_headers_is_named(project, nvrtc):
    (project.folder / "toolkit").mkdir()
    (project.folder / "toolkit/lib").symlink_to(nvrtc.parent)
    variables = {"KERNELPACK_CUDA_PATH": project.folder / "toolkit"}
    done = project.build("#include <cub/cub.cuh>", target="sm_90", status=1, env=variables)
    assert "is incomplete" in done.stderr
    assert "nvidia-cuda-cccl" in done.stderr


def test_an_nvcc_without_its_stages_is_named(project, nvcc):
    folder = project.folder / "toolkit/bin"
    folder.mkdir(parents=True)
    for name in ("nvcc", "nvcc.profile"):
        shutil.copy(nvcc.with_name(name), folder)
    variables = {"KERNELPACK_CUDA_PATH": folder.parent}
    done = project.build(STORE, "-DVALUE=3", target="sm_90", status=1, env=variables)
    for text in (done.stderr, project.run("doctor", env=variables).stdout):
        assert "is incomplete: it lacks cicc" in text


def test_ltoir_from_a_later_toolkit_is_named_with_both_versions(project, doctor):
    linker = doctor["nvJitLink"].split(",")[0]
    if tuple(map(int, linker.split("."))) >= (13, 5):
        pytest.skip("needs a toolkit before 13.5")
    project.write("k.cu", STORE)
    project.run("compile", "k.cu", "-DVALUE=1", "-o", "k.ltoir", "--target", "sm_90")
    code = bytearray((project.folder / "k.ltoir").read_bytes())
    code[5], code[7] = 67, 131  # The versions of the container and the IR that CUDA 13.5 writes.
    (project.folder / "k.ltoir").write_bytes(code)
    done = project.run("link", "k.ltoir", "-o", "k.cubin", "--target", "sm_90", status=1)
    assert f"from CUDA 13.5 or later, which nvJitLink {linker}" in done.stderr


def test_precompiled_headers_and_cccl_stay_out_of_messages_and_listings(project, cuda_version):
    if cuda_version < (12, 8):
        pytest.skip("needs CUDA 12.8")
    source = """#include <math.h>
        #include <cub/block/block_reduce.cuh>
        #include <cuda/std/cmath>
        __device__ int mine;
        extern "C" __global__ void k(int* out) {
          __shared__ cub::BlockReduce<int, 32>::TempStorage storage;
          *out = cub::BlockReduce<int, 32>(storage).Sum(mine);
        }"""
    assert project.build(source, "--pch", "--compiler=nvrtc", target="sm_90").stderr == ""
    assert project.names("variables") == ["mine"]
