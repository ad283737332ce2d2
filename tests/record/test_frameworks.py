"""Real frameworks, as far as they go with no GPU. check_on_gpu.py does the rest."""

import json
import os
import shutil
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

import pytest


def script(name, package):
    if find_spec(package) is None:
        pytest.skip(f"needs {package}")
    return [sys.executable, Path(__file__).with_name("compile_paths") / f"with_{name}.py"]


def snapshot(folder):
    return {path: path.stat().st_mtime_ns for path in folder.rglob("*")}


@pytest.fixture(autouse=True)
def findable_toolkit(app, toolkit):
    app.variables["CUDA_HOME"] = str(toolkit.root)


@pytest.fixture
def needs_cuda_13(toolkit):
    if toolkit.nvrtc.suffix != ".13":
        pytest.skip("needs CUDA 13, which the framework's wheel is for")


def replay_by_environment(app, toolkit, command, **more):
    """As docs/recording.md says, from a copy of the stand-ins."""
    shipped = app.folder.parent / "toolkit"
    shutil.copytree(app.program.parents[1] / "libexec/kernelpack/toolkit", shipped)
    app.kernelpack("extract", "app.kpk", "-o", shipped / "lib64")
    variables = {
        "KERNELPACK_REPLAY": app.folder / "app.kpk",
        "LD_PRELOAD": shipped / "lib64" / toolkit.nvrtc.name,
        "CUDA_HOME": shipped,
        "PATH": shipped / "bin",
        **more,
    }
    return app.execute(*app.hidden, "env", *(f"{k}={v}" for k, v in variables.items()), *command)


def test_cuda_core_and_cuda_bindings(app):
    command = script("cuda_python", "cuda")
    recorded = app.record_command(*command)
    assert "2 NVRTC compiles and 1 nvJitLink link" in recorded.stderr
    replayed = app.replay_command(*command)
    assert (replayed.stdout, replayed.stderr) == (recorded.stdout, "")


@pytest.mark.usefixtures("needs_cuda_13")
def test_cupy_is_recorded_over_a_warm_cache_which_is_left_alone(app, toolkit):
    command = script("cupy", "cupy")
    cache = app.folder / "cache"
    app.execute(*command, CUPY_CACHE_DIR=cache)
    warm = snapshot(cache)
    assert warm
    recorded = app.record_command(*command, CUPY_CACHE_DIR=cache)
    assert "Recorded 2 NVRTC compiles" in recorded.stderr
    replayed = app.replay_command(*command, CUPY_CACHE_DIR=cache)
    assert (replayed.stdout, replayed.stderr) == (recorded.stdout, "")
    assert snapshot(cache) == warm
    unlaunched = replay_by_environment(app, toolkit, command, CUPY_CACHE_DIR=app.folder / "cold")
    assert unlaunched.stdout == recorded.stdout


def test_pycuda_with_the_users_own_header(app, toolkit, monkeypatch):
    for unbuilt in Path(sys.prefix).glob("pycuda-*/"):  # scripts/setup unpacks it there.
        monkeypatch.syspath_prepend(unbuilt)
        app.variables["PYTHONPATH"] = str(unbuilt)
    command = [*script("pycuda", "pycuda"), app.folder / "include"]
    app.write({"include/value.h": "#define VALUE 1"})
    recorded = app.record_command(*command)
    assert "Recorded 1 nvcc compile" in recorded.stderr
    shutil.rmtree(app.folder / "include")
    replayed = app.replay_command(*command)
    assert (replayed.stdout, replayed.stderr) == (recorded.stdout, "")
    unlaunched = replay_by_environment(app, toolkit, command, PYCUDA_DISABLE_CACHE=1)
    assert unlaunched.stdout == recorded.stdout


def kernel_in(cubin, entry_name):
    """A kernel's machine code, which must be filed under its name in both of the cubin's tables."""
    symbols = subprocess.run(["readelf", "-sW", cubin], capture_output=True, text=True).stdout
    assert any("FUNC" in line and line.endswith(" " + entry_name) for line in symbols.splitlines())
    code = subprocess.run(
        ["readelf", "-x", f".text.{entry_name}", cubin], capture_output=True
    ).stdout
    assert b"0x00000000" in code
    return code[code.index(b"0x00000000") :]


@pytest.mark.usefixtures("needs_cuda_13")
def test_numba_kernels_may_first_run_in_another_order_or_on_another_gpu(app, redis):
    command = script("numba", "numba_cuda")

    def kernels(done):
        names = dict(line.split() for line in done.stdout.splitlines())
        return names, {key: kernel_in(app.folder / f"{key}.cubin", names[key]) for key in names}

    order = ["optimised", "separate", "double", "triple"]
    done = app.record_command(*command, *order, flags=["--target", "sm_90"], PYTHONHASHSEED=1)
    old_names, recorded = kernels(done)
    assert recorded["double"] != recorded["triple"]
    done = app.replay_command(*command, 97, *order[::-1], PYTHONHASHSEED=2)
    new_names, replayed = kernels(done)
    assert "kernelpack" not in done.stderr
    assert all(new_names[key] != old_names[key] for key in order)
    assert replayed == recorded

    done = app.replay_command(*command, "optimised", GPU="90")
    assert "kernelpack" not in done.stderr
    assert kernels(done)[1]["optimised"]
    assert app.inspect("optimised.cubin")["modules"][0]["images"][0]["target"] == "sm_90"

    # NVVM's answer is a hit with other names, and the link of it is a miss.
    done = app.replay_command(*command, 7, "registers", fallback=True)
    assert "The pack missed 1 request." in done.stderr
    assert kernels(done)[1]["registers"]

    # Other ranks get its compiles and links from a shared store, under names of their own.
    app.record_command("true", pack="empty.kpk")
    sharing = {"pack": "empty.kpk", "fallback": True, "KERNELPACK_REMOTE": redis.url}
    app.replay_command(*command, "optimised", "double", **sharing)
    done = app.replay_command(*command, 31, "double", "optimised", **sharing)
    assert "real compiler" not in done.stderr
    assert kernels(done)[1] == {key: recorded[key] for key in ("optimised", "double")}


def test_warp_on_the_cpu(app):
    command = script("warp", "warp")
    cache = app.folder / "cache"
    recorded = app.record_command(*command, 3, WARP_CACHE_PATH=cache)
    assert "(compiled)" in recorded.stdout
    assert "Recorded 1 Warp kernel in" in recorded.stderr

    replayed = app.replay_command(*command, 3, WARP_CACHE_PATH=cache)
    assert "(compiled)" not in replayed.stdout
    assert "result [3. 6.]" in replayed.stdout
    assert "kernelpack" not in replayed.stderr
    assert not cache.exists()

    refused = app.kernelpack("run", "--strict", "app.kpk", "--", *command, 4, status=1)
    assert "(compiled)" not in refused.stdout
    assert "The pack missed 1 request" in refused.stderr


def test_a_cache_is_restored_without_source_and_with_its_paths_mended(app):
    """With files like Triton's, and no adapter."""
    compile_kernel = """mkdir -p "$TRITON_CACHE_DIR/$1"
        cd "$TRITON_CACHE_DIR/$1" && echo code >$1.cubin &&
        echo source >$1.ttir && echo "[\\"$PWD/$1.cubin\\"]" >__grp__$1.json"""
    app.record_command("sh", "-c", compile_kernel, "sh", "add")
    assert sorted(app.inspect()["recorded_files"]) == [
        "Triton/add/__grp__add.json",
        "Triton/add/add.cubin",
    ]
    read = 'cat "$(tr -d \'[]"\' <"$TRITON_CACHE_DIR/add/__grp__add.json")"'
    assert app.replay_command("sh", "-c", read).stdout == "code\n"
    done = app.replay_command("sh", "-c", compile_kernel, "sh", "multiply")
    assert "has no multiply for Triton" in done.stderr

    app.kernelpack("extract", "app.kpk", "-o", "out")
    (cubin,) = json.loads((app.folder / "out/Triton/add/__grp__add.json").read_text())
    assert Path(cubin).read_text() == "code\n"
    shutil.rmtree(app.folder / "out/Triton")
    os.symlink(app.folder, app.folder / "out/Triton")
    assert "outside" in app.kernelpack("extract", "app.kpk", "-o", "out", status=1).stderr
