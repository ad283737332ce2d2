"""The examples in C and Rust, built as their users would against an installation."""

import os
import shlex
import shutil
import subprocess
from pathlib import Path

EXAMPLES = Path(__file__).parents[2] / "examples"


def output_of(*command, status=0, **variables):
    environment = os.environ | {name: str(value) for name, value in variables.items()}
    done = subprocess.run(command, capture_output=True, text=True, env=environment)
    assert done.returncode == status, done.stdout[-4000:] + done.stderr[-4000:]
    return done.stderr if status else done.stdout


def test_c_and_rust_use_a_moved_installation(build_folder, tmp_path):
    output_of("cmake", "--install", build_folder, "--prefix", tmp_path / "installed")
    prefix = (tmp_path / "installed").rename(tmp_path / "moved here")

    # No library can be found, so none of those that the C++ package links with is needed.
    build = tmp_path / "build"
    bare = (f"-DCMAKE_FIND_ROOT_PATH={build}", "-DCMAKE_FIND_ROOT_PATH_MODE_LIBRARY=ONLY")
    output_of(
        "cmake", "-GNinja", EXAMPLES / "c", "-B", build, f"-DCMAKE_PREFIX_PATH={prefix}", *bare
    )
    output_of("cmake", "--build", build)

    flags = shlex.split(
        output_of(
            "pkg-config",
            "--cflags",
            "--libs",
            "kernelpack",
            PKG_CONFIG_PATH=prefix / "lib/pkgconfig",
        )
    )
    strict = ("-std=c99", "-pedantic-errors", "-Wall", "-Wextra", "-Werror")
    output_of("gcc", *strict, EXAMPLES / "c/main.c", *flags, "-o", tmp_path / "in_c")

    rustc = ("rustc", "--edition=2021", "--deny=warnings", "-L", prefix / "lib")
    output_of(*rustc, EXAMPLES / "rust/main.rs", "-o", tmp_path / "in_rust")

    # A program needs nothing but the library, under its versioned name.
    library = shutil.copy(prefix / "lib/libkernelpack.so.1", tmp_path)
    shutil.rmtree(prefix)
    for program in (build / "saxpy_in_c", tmp_path / "in_c", tmp_path / "in_rust"):
        found = {"LD_LIBRARY_PATH": Path(library).parent}
        assert output_of(program, build / "saxpy.kpk", **found) == "y[999] = 2997\n"
        assert "Cannot open absent.kpk" in output_of(program, "absent.kpk", status=1, **found)
