"""Arrays need no compiler, and a program carries only the parts that it uses."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

PARTS = ["core", "elementwise", "indexing", "random", "reduce", "scan"]


@pytest.fixture
def packs(build_folder):
    return {part: build_folder / f"libexec/kernelpack/arrays/{part}.kpk" for part in PARTS}


@pytest.fixture
def run_without_compilers(build_folder, packs, tmp_path):
    """Runs Python with a copy of the package that has the given parts, and no other program."""

    def run(parts, *arguments):
        package = tmp_path / "python/kernelpack"
        unwanted = shutil.ignore_patterns("bin", "libexec")
        shutil.copytree(build_folder / "python/kernelpack", package, ignore=unwanted)
        folder = package / "libexec/kernelpack/arrays"
        folder.mkdir(parents=True)
        for part in parts:
            shutil.copy(packs[part], folder)
        environment = {
            **os.environ,
            "PATH": "",
            "PYTHONPATH": str(package.parent),
            "KERNELPACK_BUILD_DIR": str(tmp_path),
            "KERNELPACK_CUDA_PATH": str(tmp_path / "no toolkit"),
        }
        command = [sys.executable, *arguments]
        done = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


def test_the_comparisons_with_numpy_pass_with_no_compiler_in_reach(run_without_compilers):
    files = [
        Path(__file__).with_name(f"test_{name}.py")
        for name in ("creation", "elementwise", "reductions", "random")
    ]
    quick = "cpu and not (test_binary or test_long or this_gpu) or test_binary[cpu-pow]"
    report = run_without_compilers(
        PARTS, "-m", "pytest", "-q", "-p", "no:cacheprovider", "-k", quick, *files
    )
    assert " passed" in report


def test_python_runs_with_some_parts_and_without_numpy(run_without_compilers):
    script = """if True:
        import sys, kernelpack as kp
        x = kp.zeros(4, dtype=kp.float32, device="cpu")
        x[:] = kp.random.Philox(1, device="cpu").uniform(4)
        assert "numpy" not in sys.modules
        module = kp.Module("m", "__global__ void k() {}")
        for attempt in (lambda: kp.sum(x), lambda: module.k[1, 1]()):
            try:
                attempt()
            except kp.Error as error:
                print(repr(error))
    """
    missing_part, missing_compiler = run_without_compilers(
        ["core", "random"], "-c", script
    ).splitlines()
    assert "reduce.kpk" in missing_part
    assert "NotFoundError" in missing_compiler


def test_a_program_is_linked_with_only_the_parts_that_it_uses(build_folder, packs):
    program = build_folder / "tests/only_random"
    done = subprocess.run([program], env={}, capture_output=True, text=True, check=True)
    assert done.stdout == "6627e8d5\n"
    code = program.read_bytes()
    assert [part for part, pack in packs.items() if pack.read_bytes() in code] == ["core", "random"]


def test_the_packs_are_small(packs):
    assert sum(pack.stat().st_size for pack in packs.values()) < 8_000_000
