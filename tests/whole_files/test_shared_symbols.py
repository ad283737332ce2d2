"""With -rdc, files that each have kernels are one program."""

import numpy as np
import pytest

import kernelpack as kp

COMMON = """
template <int N> __global__ void both(int* out) { *out = N; }
template __global__ void both<5>(int*);
static __device__ int own = OWN;
static __global__ void which(int* out) { *out = own; }
"""
FIRST = f"""#define OWN 1
{COMMON}
__device__ int total;
__device__ int twice(int);
__global__ void add(int* out) {{ *out = total += twice(3); }}
"""
SECOND = f"""#define OWN 2
{COMMON}
extern __device__ int total;
__device__ int twice(int x) {{ return 2 * x; }}
__global__ void report(int* out) {{ *out = total; }}
"""


def build(project, target, *flags, status=0, **sources):
    files = [project.write(f"{name}.cu", text) for name, text in sources.items()]
    words = ("build", *files, "-rdc=true", "-w", "-o", "k.kpk", "--target", target, *flags)
    return project.run(*words, status=status)


def result(pack, name, device):
    out = kp.zeros(1, dtype="int32", device=device)
    pack.kernel(name, device)[1, 1](out)
    return int(np.asarray(out.to_device("cpu"))[0])


def test_files_share_functions_and_variables_and_keep_their_statics(project, nvcc, device, target):
    assert build(project, target, a=FIRST, b=SECOND).stderr == ""
    assert project.names(module=0) == ["add", "both<5>", "which"]
    assert project.names(module=1) == ["both<5>", "report", "which"]
    assert project.names("variables", module=1) == ["own", "total"]

    pack = kp.Pack(project.folder / "k.kpk")
    names = ("add", "add", "report", "a/which", "b/which", "both")
    assert [result(pack, name, device) for name in names] == [6, 12, 12, 1, 2, 5]
    assert result(kp.Pack(project.folder / "k.kpk"), "report", device) == 0


def test_nvrtc_alone_links_a_shared_program(project, device, target):
    second = SECOND.replace("own", "own_b").replace("which", "which_b")
    assert build(project, target, "--compiler", "nvrtc", a=FIRST, b=second).stderr == ""
    pack = kp.Pack(project.folder / "k.kpk")
    names = ("add", "add", "report", "which", "which_b")
    assert [result(pack, name, device) for name in names] == [6, 12, 12, 1, 2]


def test_statics_that_nvrtc_cannot_tell_apart_are_named(project):
    done = build(project, "sm_90", "--compiler", "nvrtc", a=FIRST, b=SECOND, status=1)
    assert "Two files have a static" in done.stderr


def test_the_default_targets_take_a_shared_program(project, nvcc):
    build(project, "sm_80,sm_90,compute_80,cpu", a=FIRST, b=SECOND)
    assert project.names(module=1) == ["both<5>", "report", "which"]


def test_files_that_define_the_same_kernel_stay_apart(project, device, target):
    first, second = (f"__global__ void k(int* out) {{ *out = {value}; }}" for value in (1, 2))
    assert "share no variables" in build(project, target, a=first, b=second).stderr
    assert [project.values(device, name) for name in ("a/k", "b/k")] == [[1], [2]]


@pytest.mark.parametrize("target", ["sm_90", "cpu"])
def test_a_conflict_among_files_that_need_each_other_is_the_error(project, target):
    message = build(
        project, target, a=FIRST, b=SECOND, c=SECOND.replace("2 * x", "3 * x"), status=1
    ).stderr
    assert "b.cu" in message
    assert "c.cu" in message
