"""Building through nvcc: when it is chosen, what it gives, and how that is cached."""

import json
import shutil
import signal

import pytest
from project import Project

STORE = "\n__global__ void k(int* out) { *out = VALUE; }\n"
MAIN = "int main() { k<<<1, 1>>>(nullptr); }\n"


@pytest.fixture(autouse=True)
def needs_nvcc(nvcc):
    pass


def build(project, text, *flags, **options):
    """Gives "compiled 1" or "cached 1", with the value that the kernel stores."""
    done = project.build(text + STORE + MAIN, "--json", *flags, target="sm_90", **options)
    how = "cached" if json.loads(done.stdout)["cached"] else "compiled"
    return f"{how} {project.stored_constant()}"


def compiler(project):
    return project.images()["sm_90"]["compiler"].split()[0]


def test_nvrtc_comes_first_and_either_can_be_asked_for(project):
    project.build(STORE, "-DVALUE=1", target="sm_90")
    assert compiler(project) == "NVRTC"
    assert project.build(STORE, "-DVALUE=1", "--compiler", "nvcc").stderr == ""
    assert compiler(project) == "nvcc"
    project.build(STORE + MAIN, "-DVALUE=1", "--compiler=nvrtc", target="sm_90", status=1)


def test_without_a_host_compiler_only_host_code_is_refused(project):
    options = {"target": "sm_90", "env": {"NVCC_CCBIN": "no-such-compiler"}}
    project.build(STORE, "-DVALUE=2", **options)
    message = project.build(STORE + MAIN, "-DVALUE=2", status=1, **options).stderr
    assert "need nvcc, and its host compiler was not found" in message


def test_a_caller_that_ignores_its_children_can_build(project):
    def ignore_children():
        signal.signal(signal.SIGCHLD, signal.SIG_IGN)

    assert build(project, "#define VALUE 3", preexec_fn=ignore_children) == "compiled 3"


def test_the_bytes_are_the_same_from_any_folder(kernelpack, project, tmp_path):
    project.write("include/check.h", "__device__ inline void check(int x) { assert(x); }")
    project.write("system/more.h", "__device__ inline void more(int x) { assert(x > 1); }")
    source = """\ufeff#include <cassert>\r
        #include "check.h"\r
        #include <more.h>\r
        namespace { __device__ int count; }\r
        static __global__ void k(int* out) { check(count++); more(*out); printf(__DATE__); }\r
        """
    other = Project(kernelpack, shutil.copytree(project.folder, tmp_path / "a"))
    for place in (project, other):
        flags = ("-I", place.folder / "include", "-isystem", "system", "--no-cache")
        place.build(source + MAIN, *flags, target="sm_90,compute_80")
    assert (project.folder / "k.kpk").read_bytes() == (other.folder / "k.kpk").read_bytes()
    ptx = project.run("inspect", "k.kpk", "--ptx", "k").stdout
    assert "__kp" not in ptx
    assert ", ".join(map(str, b"<isystem0>/more.h")) in ptx


@pytest.mark.parametrize(
    ("text", "new_header"),
    [
        ('#include "value.h"', "second/value.h"),
        ('#include "value.h"', "value.h"),
        ("#include <value.h>", "first/value.h"),
        ("#define NAME <value.h>\n#include NAME", "first/value.h"),
        ("#include <outer/outer.h>", "second/outer/value.h"),
        ("#include <cwchar>\n#include <value.h>", "first/cwchar"),
        ("#if __has_include(<new.h>)\n#include <new.h>\n#endif\n#include <value.h>", "first/new.h"),
        ("#define HAS(x) __has_include(x)\n#define NEW <new.h>\n"
         "#if HAS(NEW)\n#include NEW\n#endif\n#include <value.h>", "second/new.h"),
    ],
)  # fmt: skip
def test_edited_shadowing_and_new_headers_are_noticed(project, text, new_header):
    project.write("second/value.h", "#ifndef VALUE\n#define VALUE 1\n#endif")
    project.write("second/outer/outer.h", '#include "value.h"')
    arguments = (project, text, "-Ifirst", "-Isecond")
    private = {"env": {"KERNELPACK_CACHE_DIR": project.folder / "cache"}}
    assert build(*arguments, **private) == "compiled 1"
    assert build(*arguments, **private) == "cached 1"
    project.write(new_header, "#define VALUE 2")
    assert build(*arguments, **private) == "compiled 2"


def test_a_header_test_that_cannot_be_followed_is_not_cached(project):
    text = "#define TEXT(x) #x\n#if !__has_include(TEXT(new.h))\n#define VALUE 3\n#endif"
    assert [build(project, text), build(project, text)] == ["compiled 3"] * 2


def test_another_host_compiler_is_a_miss_only_for_nvcc(project):
    wrapper = project.write("bin/gcc", f'#!/bin/sh\nexec {shutil.which("gcc")} "$@"\n')
    wrapper.chmod(0o755)
    other = {"env": {"NVCC_CCBIN": wrapper}}
    assert build(project, "#define VALUE 4") == "compiled 4"
    assert build(project, "#define VALUE 4", **other) == "compiled 4"

    project.build(STORE, "-DVALUE=4", target="sm_90")
    done = project.build(STORE, "-DVALUE=4", "--json", target="sm_90", **other)
    assert json.loads(done.stdout)["cached"] == 1


def test_nothing_of_the_users_reaches_a_shell_and_the_environment_has_no_say(project):
    project.write("$(touch x) `touch x`/value.h", "#define VALUE sizeof(TEXT)")
    flags = ('-DTEXT="$(touch x),`a`"', "-I$(touch x) `touch x`")
    variables = {"NVCC_APPEND_FLAGS": "-DVALUE=wrong --bad", "CPATH": project.folder / "other"}
    project.write("other/cuda_runtime.h", "#error")
    assert build(project, "#include <value.h>", *flags, env=variables) == "compiled 15"
    assert not list(project.folder.rglob("x"))


def test_messages_name_the_users_lines_and_none_of_ours(project):
    header = project.write("include/bad.h", "\n__device__ int f() { return missing; }")
    message = project.build(
        "#include <vector>\n#include <bad.h>" + STORE, "-Iinclude", target="sm_90", status=1
    ).stderr
    assert f"{header}(2): error" in message
    assert "k.cu(3): error" in message
    assert "__kp" not in message

    source = "__global__ void k(int* out) {\n\nint unused; }\n" + MAIN
    assert project.build(source, target="sm_90").stderr.startswith("k.cu(3): warning")
    message = project.build("\n#include <absent.h>" + STORE + MAIN, target="sm_90", status=1).stderr
    assert "k.cu:2:10: fatal error: absent.h" in message


def test_a_header_without_an_end_is_refused(project):
    message = project.build('#include "/dev/zero"\n' + MAIN, target="sm_90", status=1).stderr
    assert "memory" in message or "/dev/zero" in message


@pytest.mark.parametrize("flag", ["-G", "-lineinfo", "-dlto", "-rdc", "-std=c++11"])
def test_name_expressions_and_signatures_survive_each_way_of_compiling(project, device, flag):
    source = """
        struct Kind { using type = int; };
        template <class K> static __global__ void k(typename K::type* out) { *out = 42; }
        int main() {}"""
    project.build(source, "--name-expr", "k<Kind>", "-w", flag, target="sm_90")
    [kernel] = project.images()["sm_90"]["kernels"]
    assert kernel["signature"] == "k<Kind>(int* out)"
    if device != "cpu":
        assert project.values(device, "k<Kind>") == [42]


@pytest.mark.parametrize("kind", ["ptx", "cubin", "ltoir", "fatbin"])
def test_compile_and_link_take_whole_files(project, device, kind):
    project.write("k.cu", "__device__ int f();\n#define VALUE f()" + STORE + MAIN)
    project.write("f.cu", "#include <string>\n__device__ int f() { return 42; }")
    project.run("compile", "f.cu", "-rdc", "-o", f"f.{kind}", "--target", "sm_90", "-MF", "f.d")
    assert "/string" in (project.folder / "f.d").read_text()
    project.run("link", "k.cu", f"f.{kind}", "-o", "k.kpk", "--target", "sm_90")
    assert project.names() == ["k"]
    if device != "cpu":
        assert project.values(device) == [42]


def test_ltoir_is_made_for_a_target_with_features_of_its_own(project):
    project.write("k.cu", "#define VALUE 1" + STORE + MAIN)
    project.run("compile", "k.cu", "-o", "k.ltoir", "--target", "sm_90a")
    project.run("link", "k.ltoir", "-o", "k.cubin", "--target", "sm_90a")
    assert [k["name"] for k in project.images(file="k.cubin")["sm_90a"]["kernels"]] == ["k"]
