"""nvcc's flags, as build systems pass them."""

import pytest

STORE = "__global__ void k(int* out) { *out = VALUE; }"


def test_the_command_line_that_cmake_writes(project, device):
    project.write("a folder/value.h", "#define VALUE (FIRST + SECOND + sizeof(TEXT))")
    project.write("includes.rsp", '\ufeff-isystem "a folder"\r\n-DTEXT=\\"a,b\\"\r\n')
    project.write("k.cu", "#include <value.h>\n" + STORE)
    done = project.run(
        *("build", "-forward-unknown-to-host-compiler", "--options-file", "includes.rsp"),
        *("--generate-code=arch=compute_90,code=[compute_90,sm_90]", "--target", "cpu"),
        *("-Xcompiler=-fPIC,-DFIRST=30", "-Xcompiler", "-Wall -D SECOND=8", "-march=native", "-g"),
        *("-Wall", "-Werror", "-Wno-deprecated-gpu-targets", "-Werror=all-warnings"),
        *("--extended-lambda", "--expt-relaxed-constexpr", "-lcublas", "-L", "/nowhere"),
        *("-Xcudafe", "--diag_suppress=177", "--threads", "0", "--default-stream", "per-thread"),
        *("-MD", "-MT", "k.o", "-MF", "k.d", "-x", "cu", "-c", "k.cu", "-o", "k.kpk"),
    )
    assert done.stderr == ""
    assert list(project.images()) == ["cpu", "sm_90", "compute_90"]
    assert project.stored_constant() == 42
    assert project.values(device) == [42]
    rule = (project.folder / "k.d").read_text()
    assert rule.startswith("k.o:")
    assert "a\\ folder/value.h" in rule


def test_a_cubin_comes_from_the_virtual_target_that_gencode_names(project, device):
    project.write("k.cu", STORE)
    codes = ("-gencode", 'arch=compute_80,code="sm_90"', "-gencode=arch=compute_75,code=sm_75")
    project.run("build", "k.cu", "-o", "k.kpk", "-DVALUE=__CUDA_ARCH__", *codes)
    assert list(project.images()) == ["sm_75", "sm_90"]
    assert project.stored_constant() == 800
    if device != "cpu":
        assert project.values(device) == [800]


@pytest.mark.parametrize("compiler", ["nvrtc", "nvcc"])
def test_flags_for_the_assembler_and_for_warnings_take_effect(project, request, compiler):
    if compiler == "nvcc":
        request.getfixturevalue("nvcc")
    source = "__global__ void k(int* out) { int unused; int list[] = {LIST}; *out = sizeof list; }"
    flags = ("--compiler", compiler, "-DLIST=1,2")
    project.build(source, *flags, "-Xptxas", "-O1,-dlcm=cg", target="sm_90")
    assert {"-Xptxas=-O1", "-Xptxas=-dlcm=cg"} < set(project.images()["sm_90"]["options"])
    assert project.stored_constant() == 8
    strict = ("-Werror", "all-warnings")
    assert "unused" in project.build(source, *flags, *strict, target="sm_90", status=1).stderr


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["-gencode", "arch=compute_90,code=sm_80"], "-gencode takes"),
        (["-gencode", "sm_90"], "-gencode takes"),
        (["-Xcompiler", "-O2,-funsigned-char"], "-funsigned-char changes the layout"),
        (["-x", "c++"], "-x takes only cu"),
        (["-fPIC"], "Unknown option -fPIC"),
        (["--options-file", "absent.rsp"], "absent.rsp"),
    ],
)
def test_what_cannot_take_effect_is_refused(project, flags, message):
    done = project.build(STORE, "-DVALUE=1", *flags, status=None)
    assert done.returncode != 0
    assert message in done.stderr
