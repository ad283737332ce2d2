"""`kernelpack build`, `inspect`, `verify` and `extract`."""

import json
import os
import pty
import resource
import shutil
import subprocess

import numpy as np
import pytest

SAXPY = """
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] = a * x[i] + y[i];
}
"""


def write_project(folder):
    (folder / "src").mkdir(parents=True)
    (folder / "include").mkdir()
    (folder / "include/checked.h").write_text(
        "#include <cassert>\n__device__ inline int checked(int i) { assert(i >= 0); return i; }\n"
    )
    (folder / "src/a.cu").write_text(
        "// A secret remark.\n#include <checked.h>\n"
        "namespace { __device__ int hidden; }\n"
        "template <class T> __global__ void fill(T* x) { x[checked(hidden++)] = VALUE; }\n"
    )
    (folder / "src/b.cu").write_text(SAXPY)


def build_project(kernelpack, folder, *more, cwd):
    sources = [os.path.relpath(folder / "src" / name, cwd) for name in ("a.cu", "b.cu")]
    done = kernelpack(
        *("build", *sources, "-o", folder / "app.kpk", "--target", "sm_90,compute_80,cpu"),
        *("-I", folder / "include", "-DVALUE=3", "--name-expr", "fill<float>", "--json", *more),
        cwd=cwd,
    )
    return json.loads(done.stdout)


def test_code_does_not_depend_on_what_its_worker_compiled_before(kernelpack, tmp_path):
    source = SAXPY + "__global__ void divide(__int128* x) { x[0] /= x[1]; }"
    for name in ("first.cu", "second.cu"):
        (tmp_path / name).write_text(source)

    def second_of(*sources):
        flags = ("--target", "cpu,sm_90", "--no-cache", "-j1")
        kernelpack("build", *sources, "-o", "app.kpk", *flags, cwd=tmp_path)
        kernelpack("extract", "app.kpk", "-o", "out", cwd=tmp_path)
        return [
            (tmp_path / "out" / f"second.{end}").read_bytes() for end in ("cpu.so", "sm_90.cubin")
        ]

    assert second_of("second.cu") == second_of("first.cu", "second.cu")


def test_a_pack_is_the_same_from_any_folder_and_holds_no_source_or_path(
    kernelpack, tmp_path, cuda_version
):
    if cuda_version < (12, 9):
        pytest.skip("needs an NVRTC that takes a seed for its symbols")
    first, second = tmp_path / "first", tmp_path / "sécond place/deeper"
    for folder in (first, second):
        write_project(folder)
    cold = {"compiled": 6, "cached": 0}
    assert build_project(kernelpack, first, cwd=first / "src") == cold
    assert build_project(kernelpack, second, "--no-cache", "-j", "1", cwd=tmp_path) == cold
    assert (first / "app.kpk").read_bytes() == (second / "app.kpk").read_bytes()
    assert build_project(kernelpack, second, cwd=second) == {"compiled": 0, "cached": 6}
    assert (first / "app.kpk").read_bytes() == (second / "app.kpk").read_bytes()

    kernelpack("verify", first / "app.kpk")
    kernelpack("extract", first / "app.kpk", "-o", tmp_path / "out")
    files = sorted((tmp_path / "out").iterdir())
    assert [file.name for file in files[:3]] == ["a.compute_80.ptx", "a.cpu.so", "a.sm_90.cubin"]
    for file in files:
        assert os.fsencode(tmp_path) not in file.read_bytes()
        assert b"secret remark" not in file.read_bytes()


def test_inspect_shows_what_was_built(kernelpack, tmp_path):
    (tmp_path / "k.cu").write_text(SAXPY)
    kernelpack("build", "k.cu", "-o", "k.kpk", "--use_fast_math", cwd=tmp_path)
    [module] = json.loads(kernelpack("inspect", tmp_path / "k.kpk", "--json").stdout)["modules"]
    images = {image["target"]: image for image in module["images"]}
    assert list(images) == ["cpu", "sm_80", "sm_90", "compute_80"]
    assert images["cpu"]["kernels"][0]["form"] == "simd"
    assert "--use_fast_math" in images["sm_90"]["options"]
    table = kernelpack("inspect", tmp_path / "k.kpk").stdout
    assert "saxpy(int n, float a, const float* x, float* y)  simd form" in table
    ptx = kernelpack("inspect", tmp_path / "k.kpk", "--ptx", "k", "--target", "sm_90").stdout
    assert ".target sm_90" in ptx
    assert "fma.rn.ftz.f32" in ptx


def test_glm_works_on_every_target(kernelpack, tmp_path, device):
    if not os.path.isdir("/usr/include/glm"):
        pytest.skip("needs libglm-dev")
    (tmp_path / "glm").symlink_to("/usr/include/glm")
    (tmp_path / "k.cu").write_text(
        "#include <glm/glm.hpp>\n#include <glm/gtc/matrix_transform.hpp>\n"
        "__global__ void turn(glm::vec4* p) {\n"
        "  *p = glm::rotate(glm::mat4(1), glm::radians(90.f), glm::vec3(0, 0, 1)) *\n"
        "       glm::vec4(glm::normalize(glm::vec3(3, 4, 0)), 1);\n}\n"
    )
    kernelpack("build", "k.cu", "-I.", "-o", "k.kpk", "--target", "sm_90,cpu", cwd=tmp_path)
    launch = ("launch", "k.kpk", "turn", "--grid", 1, "--block", 1, "--device", device)
    kernelpack(*launch, "out:p.npy:float32:4", cwd=tmp_path)
    np.testing.assert_allclose(np.load(tmp_path / "p.npy"), [-0.8, 0.6, 0, 1], atol=1e-6)


def test_relocatable_sources_without_kernels_are_linked_in(kernelpack, tmp_path):
    (tmp_path / "k.cu").write_text("__device__ int f();\n__global__ void k(int* x) { *x = f(); }")
    (tmp_path / "f.cu").write_text("__device__ int f() { return 5; }")
    kernelpack("build", "k.cu", "f.cu", "-rdc", "-o", "k.kpk", cwd=tmp_path)
    kernelpack("launch", "k.kpk", "k", "--grid", 1, "--block", 1, "out:x.npy:int32:1", cwd=tmp_path)
    assert np.load(tmp_path / "x.npy") == 5


@pytest.mark.parametrize(
    ("source", "words", "status", "message"),
    [
        ("\n\nwrong;", ["--target", "sm_90"], 1, "k.cu(3)"),
        ("\n\nwrong;", ["--target", "cpu"], 1, "k.cu:3"),
        ("", ["--target", "sm_90"], 1, "no kernel in k.cu"),
        ("__device__ void f() {}", ["--target", "cpu"], 1, "no kernel in k.cu"),
        ('#include "k.cu"', ["--target", "sm_90"], 1, "k.cu"),
        ('#include "/dev/zero"', ["--target", "sm_90"], 1, "/dev/zero is not a regular file"),
        (SAXPY, ["--target", "sm_9"], 2, "Unknown target 'sm_9'"),
        (SAXPY, ["--target", "sm_990"], 1, "cannot build for sm_990"),
        (SAXPY, ["--fast"], 2, "Unknown option --fast"),
        (SAXPY, ["missing.cu"], 1, "missing.cu"),
        (SAXPY, ["./k.cu"], 1, "Two modules are named k"),
        (SAXPY, ["--name-expr", "nothing<int>", "--target", "sm_90"], 1, "nothing"),
        (SAXPY, ["-o", "k.cu"], 2, "is an input"),
    ],
)
def test_a_failed_build_leaves_the_output(kernelpack, tmp_path, source, words, status, message):
    (tmp_path / "k.cu").write_text(source)
    (tmp_path / "k.kpk").write_text("before")
    done = kernelpack("build", "k.cu", "-o", "k.kpk", *words, status=status, cwd=tmp_path)
    assert message in done.stderr
    assert {file.name: file.read_text() for file in tmp_path.iterdir()} == {
        "k.cu": source,
        "k.kpk": "before",
    }


def test_a_source_past_the_limit_is_refused_unread(kernelpack, tmp_path):
    with open(tmp_path / "k.cu", "wb") as file:
        file.truncate(1 << 40)
    done = kernelpack("build", "k.cu", "-o", "k.kpk", status=1, cwd=tmp_path)
    assert "the limit is 64.0 MiB" in done.stderr


def test_debug_information_and_ignored_options_are_reported(kernelpack, tmp_path):
    (tmp_path / "k.cu").write_text(SAXPY)
    words = ("build", "k.cu", "-o", "k.kpk", "--target", "sm_90,cpu")
    assert kernelpack(*words, cwd=tmp_path).stderr == ""
    for _ in ("compiled", "cached"):
        messages = kernelpack(*words, "-lineinfo", "--maxrregcount=32", cwd=tmp_path).stderr
        assert "this machine's paths" in messages
        assert "max_registers (--maxrregcount) has no effect on Clang" in messages


def test_progress_shows_on_a_terminal(build_folder, tmp_path):
    (tmp_path / "k.cu").write_text(SAXPY)
    ours, theirs = pty.openpty()
    words = ["build", "k.cu", "-o", "k.kpk", "--target", "sm_80,sm_90", "-j", "1"]
    subprocess.run(
        [build_folder / "bin/kernelpack", *words], stderr=theirs, cwd=tmp_path, check=True
    )
    assert b"[1/2] k.cu for sm_80" in os.read(ours, 4096)


def test_processes_that_race_compile_once(build_folder, tmp_path):
    (tmp_path / "k.cu").write_text(SAXPY)
    command = [build_folder / "bin/kernelpack", "build", "k.cu", "--target", "sm_90", "--json"]
    env = {**os.environ, "KERNELPACK_CACHE_DIR": str(tmp_path / "cache")}
    racers = [
        subprocess.Popen([*command, "-o", "k.kpk"], cwd=tmp_path, env=env, stdout=subprocess.PIPE)
        for _ in range(32)
    ]
    assert sum(json.loads(racer.communicate()[0])["compiled"] for racer in racers) == 1


def test_the_log_says_why_something_compiled(kernelpack, tmp_path):
    (tmp_path / "k.cu").write_text('#include "h.h"' + SAXPY)
    env = {"KERNELPACK_LOG": "info", "KERNELPACK_CACHE_DIR": tmp_path / "cache"}
    for header, reason in [("", "has nothing"), ("", "found in"), ("\n", "h.h has changed")]:
        (tmp_path / "h.h").write_text(header)
        done = kernelpack(
            "build", "k.cu", "-o", "k.kpk", "--target", "sm_90", env=env, cwd=tmp_path
        )
        assert reason in done.stderr
    assert json.loads(kernelpack("cache", "stats", "--json", env=env).stdout)["entries"] > 0
    assert json.loads(kernelpack("cache", "clear", "--json", env=env).stdout)["entries"] == 0


def test_the_log_says_which_source_or_option_changed(project):
    env = {"KERNELPACK_LOG": "info", "KERNELPACK_CACHE_DIR": project.folder / "cache"}

    def reason(source, *flags):
        return project.build(source, *flags, target="sm_90", env=env).stderr.partition("because ")[
            2
        ]

    reason(SAXPY, "-DN=4")
    assert reason(SAXPY + "\n", "-DN=4") == "k.cu has changed\n"
    assert (
        reason(SAXPY + "\n", "-DN=8") == "-DN=8 is a new option and -DN=4 is no longer an option\n"
    )


def test_a_full_disk_costs_the_cache_one_warning_and_the_output_nothing(kernelpack, tmp_path):
    (tmp_path / "k.cu").write_text(SAXPY)
    (tmp_path / "k.kpk").write_text("before")
    done = kernelpack(
        *("build", "k.cu", "-o", "k.kpk", "--target", "sm_80,sm_90"),
        status=1,
        cwd=tmp_path,
        env={"KERNELPACK_CACHE_DIR": tmp_path / "cache"},
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500, 500)),
    )
    assert done.stderr.count("without the cache") == 1
    assert "Cannot write k.kpk" in done.stderr
    assert (tmp_path / "k.kpk").read_text() == "before"


def traced_calls(command, folder):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    trace = ["strace", "-f", "-o", "trace", "-e", "trace=%file,%process,mmap", "-y"]
    subprocess.run([*trace, *command], cwd=folder, check=True)
    return (folder / "trace").read_text().splitlines()


def assert_no_compiler(calls):
    assert sum("execve(" in call for call in calls) == 1
    assert not [
        c for c in calls if "fork(" in c or ("clone" in c and "(" in c and "THREAD" not in c)
    ]
    mapped = [call.lower() for call in calls if "mmap(" in call]
    assert any("libc.so" in call for call in mapped)
    for library in ("nvrtc", "nvvm", "nvjitlink", "llvm", "clang"):
        assert not [call for call in mapped if library in call]


def test_a_cache_hit_starts_no_process_and_loads_no_compiler(kernelpack, build_folder, tmp_path):
    (tmp_path / "k.cu").write_text(SAXPY)
    words = ["build", "k.cu", "-o", "k.kpk"]
    kernelpack(*words, cwd=tmp_path)
    assert_no_compiler(traced_calls([build_folder / "bin/kernelpack", *words], tmp_path))


def test_running_a_pack_starts_no_process_loads_no_compiler_and_writes_only_its_output(
    kernelpack, build_folder, tmp_path
):
    (tmp_path / "k.cu").write_text("__global__ void k(int* x) { x[blockIdx.x] = 1; }")
    kernelpack("build", "k.cu", "-o", "k.kpk", "--target", "cpu", cwd=tmp_path)
    launch = ["launch", "k.kpk", "k", "--grid", "4096", "--block", "1", "out:x.npy:int32:4096"]
    calls = traced_calls([build_folder / "bin/kernelpack", *launch], tmp_path)
    assert_no_compiler(calls)
    assert sum("O_WRONLY" in call or "O_RDWR" in call or "mkdir" in call for call in calls) == 1
    assert np.load(tmp_path / "x.npy").all()


def test_cccl_is_found_among_cuda_12s_headers_but_not_among_the_c_librarys(kernelpack, tmp_path):
    (tmp_path / "include/cub").mkdir(parents=True)
    (tmp_path / "include/cub/cub.cuh").write_text("#define FROM_CUB 1\n")
    (tmp_path / "k.cu").write_text(
        "#include <cub/cub.cuh>\n__global__ void k(int* x) { *x = FROM_CUB; }"
    )
    words = ("build", "k.cu", "-o", "k.kpk", "--target", "cpu", "--no-cache")
    options = {"cwd": tmp_path, "env": {"KERNELPACK_CUDA_PATH": tmp_path}}
    kernelpack(*words, **options)
    (tmp_path / "include/stdio.h").touch()
    assert "'cub/cub.cuh' file not found" in kernelpack(*words, status=1, **options).stderr
