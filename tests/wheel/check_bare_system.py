"""The wheels and the archive, on a system with glibc 2.28 and no compiler, header or toolkit."""

import re
import shutil

import pytest
from environments import REPOSITORY
from roots import HOME, SAXPY, SUM, Machine, bare_system

PYTHON_TESTS = REPOSITORY / "tests/python"

ARRAYS = "import numpy as np; np.save('x', np.ones(1000, 'f')); np.save('y', np.ones(1000, 'f'))"

LAUNCH = """
import numpy as np
import kernelpack as kp

n, x, y = 1000, np.load("x.npy"), np.load("y.npy")
saxpy = kp.Pack("app.kpk").kernel("saxpy")
saxpy[kp.blocks(n, 256), 256](n, 2.0, x, y)
print(y[-1])
"""

WITH_HOST_CODE = """
#include <unistd.h>
#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <iostream>
#include <random>
#include <thread>
#include <cub/block/block_reduce.cuh>
#ifndef __CUDA_ARCH__
#include <format>
#endif

__global__ void largest(int a, int b) {
  const std::array<int, 2> pair = {a, b};
  const int total = cub::BlockReduce<int, 32>().Sum(std::max(pair[0], pair[1]));
  if (threadIdx.x == 0) printf("%d with glibc 2.%d\\n", total, __GLIBC_MINOR__);
}

int main() {
  std::cout << std::filesystem::current_path() << std::mt19937()() << getpid() << errno;
  largest<<<1, 32>>>(1, 2);
}
"""


@pytest.fixture(scope="module")
def system(tmp_path_factory):
    return bare_system(tmp_path_factory.mktemp("system"))


def install(system, home, version, *requirements):
    machine = Machine(system, home)
    machine.add_python(version)
    machine.pip_install(*requirements)
    machine.write("saxpy.cu", SAXPY)
    return machine


@pytest.fixture(scope="module")
def whole(system, tmp_path_factory):
    return install(system, tmp_path_factory.mktemp("whole"), "3.13", "kernelpack[cuda,cpu,warp]")


@pytest.fixture(scope="module")
def main_only(system, tmp_path_factory):
    return install(system, tmp_path_factory.mktemp("main"), "3.12", "kernelpack")


def run_readme(machine, targets):
    machine.run("kernelpack", "build", "saxpy.cu", "-o", "app.kpk", "--target", targets)
    listing = machine.run("kernelpack", "inspect", "app.kpk")
    assert all(target in listing for target in targets.split(","))

    machine.run("python", "-c", ARRAYS)
    launch = "launch app.kpk saxpy --grid 4 --block 256 1000 2.0 in:x.npy inout:y.npy"
    machine.kernelpack(launch)
    assert machine.run("python", "-c", LAUNCH) == "5.0\n"


def test_the_system_is_bare(main_only):
    look = "import os; print(os.confstr('CS_GNU_LIBC_VERSION'), os.path.exists('/usr'))"
    assert main_only.run("python", "-c", look) == "glibc 2.28 False\n"


def test_the_readme_builds_for_every_target_and_runs(whole):
    run_readme(whole, "sm_80,sm_90,compute_80,cpu,cpu_aarch64")


@pytest.mark.parametrize("version", ["3.10", "3.11"])
def test_the_wheels_of_older_pythons_do_too(system, tmp_path, version):
    run_readme(install(system, tmp_path, version, "kernelpack[cpu]"), "cpu")


def test_a_file_may_include_the_standard_headers(whole):
    whole.write("host.cu", WITH_HOST_CODE)
    whole.kernelpack("build host.cu -o host.kpk --target cpu")
    launch = "launch host.kpk largest --grid 1 --block 32 3 4"
    assert whole.kernelpack(launch) == "128 with glibc 2.28\n"


def test_a_compile_is_recorded_and_replayed_where_there_is_no_compiler(whole, main_only):
    for machine in (whole, main_only):
        shutil.copy(PYTHON_TESTS / "nvrtc_client.py", machine.home)
    (library,) = whole.home.glob("venv/lib/*/site-packages/nvidia/cu13/lib/libnvrtc.so.13")
    client = ["python", "nvrtc_client.py", f"{HOME}/{library.relative_to(whole.home)}"]
    digest, origin = whole.run(*client).split()
    assert origin == "compiled"

    whole.run("kernelpack", "record", "-o", "client.kpk", "--", *client)
    shutil.copy(whole.home / "client.kpk", main_only.home)
    client[-1] = "libnvrtc.so.13"
    assert f"{digest} replayed" in main_only.run("kernelpack", "run", "client.kpk", "--", *client)
    assert f"{digest} replayed" in main_only.run(*client, "client.kpk")


def test_a_warp_application_is_recorded_and_runs_without_its_source(whole):
    guide = (REPOSITORY / "docs/warp-applications.md").read_text()
    whole.write("src/app.py", re.search(r"(?s)```python\n(.*?)```", guide)[1])

    whole.kernelpack("record -o warp.kpk --target sm_90,cpu -- python src/app.py")
    whole.kernelpack("stubs warp.kpk src -o shipped")
    assert "atomic_add" not in (whole.home / "shipped/app.py").read_text()
    whole.kernelpack("run warp.kpk -- python shipped/app.py")


def test_a_whole_program_says_that_it_needs_a_compiler(whole):
    assert "Install g++" in whole.kernelpack("nvcc saxpy.cu", status=1)


def test_arrays_need_only_the_main_wheel(main_only):
    assert main_only.run("python", "-c", SUM) == "10.0\n"


def test_missing_compilers_give_install_lines(main_only):
    shutil.copy(PYTHON_TESTS / "kernels/warp_sim.py", main_only.home)
    build = ["kernelpack", "build", "-o", "no.kpk", "--target"]
    assert "pip install" in main_only.run(*build, "sm_90", "saxpy.cu", status=1)
    assert "kernelpack[warp]" in main_only.run(*build, "sm_90", "warp_sim.py", status=1)

    line = "pip install 'kernelpack[cpu]=="
    assert line in main_only.run(*build, "cpu", "saxpy.cu", status=1)
    assert line in main_only.kernelpack("nvcc --print-toolkit", status=1)
    assert line in main_only.kernelpack("doctor")


def test_the_cpu_compiler_of_another_version_is_not_used(whole):
    (folder,) = whole.home.glob("venv/lib/*/site-packages/kernelpack_cpu/*")
    older = folder.rename(folder.with_name("0.0.1"))
    try:
        assert "kernelpack[cpu]" in whole.kernelpack("doctor")
    finally:
        older.rename(folder)


def test_the_archive_needs_no_python(system, tmp_path):
    machine = Machine(system, tmp_path)
    machine.unpack_archive()
    machine.write(
        "hello.cu", '#include <cstdio>\n__global__ void hello(int n) { printf("%d", n); }'
    )

    machine.kernelpack("build hello.cu -o hello.kpk --target cpu")
    assert machine.kernelpack("launch hello.kpk hello --grid 1 --block 2 7") == "77"
