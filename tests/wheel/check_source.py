"""Installs from a git URL, with LLVM and without. Each builds the whole project."""

import sys
from urllib.parse import quote

from environments import REPOSITORY
from roots import SAXPY, SUM
from venvs import Environment

BUILD = ["kernelpack", "build", "saxpy.cu", "-o", "app.kpk", "--target"]


def install(folder, **variables):
    environment = Environment(folder, sys.executable)
    requirement = f"kernelpack[cuda,cpu] @ git+file://localhost{quote(str(REPOSITORY))}"
    environment.run("pip", "install", requirement, **variables)
    (folder / "saxpy.cu").write_text(SAXPY)
    return environment


def test_with_llvm_the_cpu_compiler_is_within_the_package(tmp_path):
    environment = install(tmp_path)
    assert "kernelpack-cpu" not in environment.run("pip", "list").replace("_", "-")
    environment.run(*BUILD, "sm_90,cpu")
    assert environment.run("python", "-c", SUM) == "10.0\n"


def test_without_llvm_it_says_what_it_left_out(tmp_path):
    environment = install(tmp_path, CMAKE_ARGS="-DKERNELPACK_LLVM_CONFIG=/nonexistent")
    environment.run(*BUILD, "sm_90")

    note = "built without llvm-config of LLVM 19, so it has no CPU compiler"
    assert note in environment.run(*BUILD, "cpu", status=1)
    assert note in environment.run("kernelpack", "doctor")
    assert note in environment.run("python", "-c", SUM, status=1, CUDA_VISIBLE_DEVICES="")
