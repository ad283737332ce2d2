"""A kernel's fault is an error that says where it happened, not a crash."""

from pathlib import Path

import numpy as np
import pytest
from instruction_sets import INSTRUCTION_SETS

SOURCE = Path(__file__).parent / "kernels/faults.cu"

# The selector, the first index past the end, and what the report says of it.
OVERRUNS = {
    "buffer": (0, 16, "write of 4 bytes at offset 64 in a buffer of 64 bytes"),
    "shared": (1, 4, "read of 4 bytes at offset 16 in a variable of 16 bytes"),
    "dynamic": (2, 8, "atomic operation of 4 bytes"),
    "local": (3, 4, "write of 4 bytes at offset 16 in a variable of 16 bytes"),
    "variable": (4, 8, "read of 4 bytes at offset 32 in a variable of 32 bytes"),
    "heap": (5, 3, "write of 4 bytes at offset 12 in an allocation of 12 bytes"),
}


def line_of(marker):
    lines = SOURCE.read_text().splitlines()
    (number,) = (n for n, line in enumerate(lines, 1) if line.endswith(f"// {marker}"))
    return f"faults.cu:{number}:"


@pytest.mark.parametrize("kind", OVERRUNS)
def test_checked_mode_finds_the_first_bad_index(build, kind):
    which, end, report = OVERRUNS[kind]

    def touch(index, status):
        pack, data = build(SOURCE, "--cpu-checked"), np.zeros(16, np.int32)
        return pack.launch("touch", 2, 8, data, which, index, shared=32, status=status).stderr

    touch(end - 1, status=0)
    message = touch(end, status=1)
    for part in ("touch", line_of(kind), report, "thread (5,0,0) of block (1,0,0)"):
        assert part in message
    assert line_of(kind) in touch(-100_000_000, status=1)


# The selector, the last harmless argument, the first thread to fail with the next, and the report.
STRAYS = {
    "member": (0, 36, 45, "read of 4 bytes at offset 512 in a buffer of 512 bytes"),
    "gathered": (1, 0, 16, "read of 4 bytes at offset 64 in a buffer of 64 bytes"),
    "either": (2, 10, 45, "write of 4 bytes at offset 64 in a buffer of 64 bytes"),
    "freed": (3, 0, 45, "write of 4 bytes at address"),
}


@pytest.mark.parametrize("instruction_set", INSTRUCTION_SETS)
@pytest.mark.parametrize("kind", STRAYS)
def test_checked_mode_finds_one_thread_among_many(build, kind, instruction_set):
    which, last, thread, report = STRAYS[kind]
    pack, options = build(SOURCE, "--cpu-checked"), {"env": INSTRUCTION_SETS[instruction_set]}
    assert pack.describe("stray")["form"] == "simd"
    arrays = [np.zeros(size, np.int32) for size in (128, 16, 64)]

    pack.launch("stray", 1, 64, *arrays, which, last, **options)
    message = pack.launch("stray", 1, 64, *arrays, which, last + 1, status=1, **options).stderr
    for part in (line_of(kind), report, f"thread ({thread},0,0)"):
        assert part in message


@pytest.mark.parametrize("instruction_set", INSTRUCTION_SETS)
def test_assert_and_trap_name_the_thread(build, instruction_set):
    pack, options = build(SOURCE), {"env": INSTRUCTION_SETS[instruction_set]}
    data = np.zeros(64, np.int32)
    pack.launch("insist", 1, 64, data, **options)
    data[43] = 3
    message = pack.launch("insist", 1, 64, data, status=1, **options).stderr
    assert line_of("assert") in message
    assert "thread (43,0,0)" in message

    pack.launch("give_up", 1, 64, 64, **options)
    message = pack.launch("give_up", 1, 64, 37, status=1, **options).stderr
    assert f"{line_of('trap')} trap, in thread (37,0,0)" in message


def test_runaway_recursion(build):
    out = np.zeros(2, np.int32)
    build(SOURCE).launch("recurse", 1, 1, out, 1000)
    assert out[1] == 1001
    assert "stack overflow" in build(SOURCE).launch("recurse", 1, 1, out, 10**8, status=1).stderr


@pytest.mark.parametrize("name", ["KERNELPACK_CPU_ISA", "KERNELPACK_THREADS"])
def test_bad_setting(build, name):
    done = build(SOURCE).launch("give_up", 1, 1, 1, status=1, env={name: "many"})
    assert f"{name} is 'many'" in done.stderr


def test_undefined_function_is_refused_by_line(kernelpack, tmp_path):
    source = tmp_path / "lost.cu"
    source.write_text("__device__ int lost(int);\n__global__ void k(int* x) { *x = lost(*x); }\n")
    done = kernelpack("build", source, "-o", tmp_path / "x.kpk", "--target", "cpu", status=1)
    assert "lost.cu:2: 'lost(int)' is not defined" in done.stderr
