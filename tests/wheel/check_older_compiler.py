"""The wheels and the archive, on Debian 11 with its g++."""

import shutil

import pytest
from environments import REPOSITORY
from roots import Machine, debian_11

CASES = REPOSITORY / "tests/programs/cases"

VERSIONS = """
#include <cstdio>
#include <glm/vec3.hpp>

__global__ void versions() {
  const glm::ivec3 seen(__GLIBC_MINOR__, _GLIBCXX_RELEASE, GLM_VERSION_MINOR);
  printf("%d %d %d", seen.x, seen.y, seen.z);
}

int main() {
  versions<<<1, 1>>>();
  return cudaDeviceSynchronize();
}
"""


@pytest.fixture(scope="module")
def machine(tmp_path_factory):
    machine = Machine(debian_11(), tmp_path_factory.mktemp("home"))
    machine.add_python("3.12")
    machine.pip_install("kernelpack[cpu]", "nvidia-cuda-cccl==13.0.*")
    machine.write("versions.cu", VERSIONS)
    return machine


def test_kernels_have_our_standard_headers_and_the_systems_others(machine):
    machine.kernelpack("build versions.cu -o versions.kpk --target cpu")
    launch = "launch versions.kpk versions --grid 1 --block 1"
    assert machine.kernelpack(launch) == "28 12 9"


def test_a_whole_program_has_the_systems_standard_headers(machine):
    toolkit = machine.run("kernelpack", "nvcc", "--print-toolkit").strip()
    assert machine.run(f"{toolkit}/bin/nvcc", "versions.cu", "-run") == "31 10 9"


@pytest.mark.parametrize("case", ["algorithms", "cublas", "curand", "openmp", "runtime_streams"])
def test_a_whole_program_prints_what_it_did_on_a_gpu(machine, case):
    source = (CASES / f"{case}.cu").read_text()
    flags = source.partition("\n")[0].removeprefix("// flags:").split()
    machine.write("main.cu", source)
    machine.run("kernelpack", "nvcc", "main.cu", *flags, "-o", case)
    # Before GCC 11, libgomp nests teams only when it is told to.
    assert machine.run(f"./{case}", OMP_NESTED="true") == (CASES / f"{case}.txt").read_text()


def test_c_finds_the_archive_through_pkg_config(tmp_path):
    machine = Machine(debian_11(), tmp_path)
    prefix = machine.unpack_archive()
    shutil.copytree(REPOSITORY / "examples/c", machine.home, dirs_exist_ok=True)
    machine.kernelpack("build saxpy.cu -o saxpy.kpk --target cpu")

    ask = ["pkg-config", "--cflags", "--libs", "kernelpack"]
    flags = machine.run(*ask, PKG_CONFIG_PATH="moved/lib/pkgconfig").split()
    machine.run("gcc", "main.c", *flags, "-o", "saxpy")
    assert machine.run("./saxpy", "saxpy.kpk", LD_LIBRARY_PATH=prefix / "lib") == "y[999] = 2997\n"
