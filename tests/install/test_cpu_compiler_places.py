"""How the CPU compiler is found and started, and what is said when it or g++ is absent."""

import os
import subprocess

import pytest

WORKER = "libexec/kernelpack/kernelpack-cpu-compiler"


@pytest.fixture
def source(tmp_path):
    (tmp_path / "k.cu").write_text("__global__ void k() {}")
    return tmp_path / "k.cu"


def build_words(source):
    return ["build", source, "-o", source.with_suffix(".kpk"), "--target", "cpu"]


def write_worker(root, commands):
    (root / WORKER).parent.mkdir(parents=True)
    (root / WORKER).write_text(f"#!/bin/sh\n{commands}\n")
    (root / WORKER).chmod(0o755)


def test_only_the_wheel_of_the_same_version_is_used(kernelpack, doctor, source, tmp_path):
    version = doctor["kernelpack"]
    home = {"KERNELPACK_HOME": tmp_path / "kernelpack"}
    write_worker(tmp_path / "kernelpack_cpu/0.0.1", "exit 41")
    message = kernelpack(*build_words(source), status=1, env=home).stderr
    assert f"pip install 'kernelpack[cpu]=={version}'" in message

    write_worker(tmp_path / "kernelpack_cpu" / version, "exit 42")
    assert "status 42" in kernelpack(*build_words(source), status=1, env=home).stderr


def test_a_build_that_left_it_out_says_why(kernelpack, source, tmp_path):
    note = tmp_path / "libexec/kernelpack/no-cpu-compiler.txt"
    note.parent.mkdir(parents=True)
    note.write_text("There was no LLVM.")
    for words in (build_words(source), ["nvcc", source]):
        done = kernelpack(*words, status=1, env={"KERNELPACK_HOME": tmp_path}, cwd=tmp_path)
        assert "There was no LLVM." in done.stderr


def test_a_whole_program_names_the_missing_host_compiler(kernelpack, source, tmp_path):
    done = kernelpack("nvcc", source, status=1, env={"PATH": tmp_path}, cwd=tmp_path)
    assert "g++ was not found" in done.stderr


def test_a_worker_inherits_no_file_where_linux_lacks_close_range(build_folder, source, tmp_path):
    write_worker(tmp_path, 'readlink /proc/$$/fd/* > "$LISTING"')
    older_linux = ["strace", "-fo", tmp_path / "trace", "-e", "inject=close_range:error=ENOSYS"]
    variables = {"KERNELPACK_HOME": tmp_path, "LISTING": tmp_path / "listing"}
    with open(tmp_path / "inherited", "w") as file:
        subprocess.run(
            [*older_linux, build_folder / "bin/kernelpack", *build_words(source)],
            env=os.environ | variables,
            pass_fds=[file.fileno()],
            capture_output=True,
            timeout=60,
        )

    assert "(INJECTED)" in (tmp_path / "trace").read_text()
    assert "socket:" in (tmp_path / "listing").read_text()
    assert str(tmp_path / "inherited") not in (tmp_path / "listing").read_text()
