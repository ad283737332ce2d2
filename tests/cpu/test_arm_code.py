"""What is built for Arm, as far as that shows without running it. tests/arm runs it."""

import re
import subprocess

import pytest

BOTH = "cpu,cpu_aarch64"
FILL = 'extern "C" __global__ void k(int* out) { out[threadIdx.x] = 7; }'


def instructions(project, body):
    """Those of the SIMD variants of a kernel `k(float* x, int* flags)`."""
    project.write("k.cu", f'extern "C" __global__ void k(float* x, int* flags) {{ {body} }}')
    project.run("compile", "k.cu", "-o", "k.so", "--target", "cpu_aarch64")
    listing = subprocess.check_output(["llvm-objdump-19", "-d", project.folder / "k.so"], text=True)
    assert "elf64-littleaarch64" in listing
    variants = re.findall(r"<k\.neonx\d+>:\n(.*?)\n\n", listing + "\n", re.DOTALL)
    assert variants
    return re.sub(r"[ \t]+", " ", "\n".join(variants))


def test_threads_become_lanes_of_neon(project):
    code = instructions(project, "x[threadIdx.x] = x[threadIdx.x] * flags[0] + 1;")
    assert re.search(r"fmla v\d+\.4s", code)
    assert "dmb" not in code


@pytest.mark.parametrize(
    ("body", "wanted"),
    [
        ("x[threadIdx.x] = atomicInc((unsigned*)flags, 9);", ["ldaxr", "stlxr"]),
        ("atomicAdd(x + flags[threadIdx.x], 1.f);", ["ldaxr", "stlxr"]),
        ("x[threadIdx.x] = 1; __threadfence(); flags[0] = 1;", [r"dmb ish\n"]),
        ("x[threadIdx.x] = 1; *(volatile int*)flags = 1;", [r"dmb ish\n"]),
        ("if (((volatile int*)flags)[threadIdx.x]) x[threadIdx.x] += 1;", ["dmb ishld"]),
    ],
    ids=["counter", "scattered sums", "fence", "volatile write", "volatile read"],
)
def test_memory_keeps_its_order(project, body, wanted):
    code = instructions(project, body)
    assert [each for each in wanted if not re.search(each, code)] == []
    assert not re.search(r"\b(ldxr|stxr)\b", code)


def test_a_device_takes_its_own_image(project):
    project.build(FILL, target=f"sm_90,{BOTH}")
    assert list(project.images()) == ["cpu", "cpu_aarch64", "sm_90"]
    assert project.values("cpu", count=3, block=3) == [7, 7, 7]


def test_another_processors_image_is_not_taken(project):
    project.build(FILL, target="cpu_aarch64")
    error = project.launch("cpu", status=1).stderr
    assert "has no code for cpu in the module k; it holds cpu_aarch64" in error


def test_a_library_is_not_packed_for_another_processor(project):
    project.write("k.cu", FILL)
    project.run("compile", "k.cu", "-o", "k.so", "--target", "cpu_aarch64")
    project.run("build", "k.so", "-o", "k.kpk", "--target", "cpu_aarch64")
    assert list(project.images()) == ["cpu_aarch64"]

    error = project.run("build", "k.so", "-o", "other.kpk", "--target", "cpu", status=1).stderr
    assert "k.so was built for cpu_aarch64. Build its source for cpu." in error
