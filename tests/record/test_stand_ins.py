"""The libraries themselves, and programs in C++."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

RUN_TIME_LIBRARIES = r"lib(c|m|dl|rt|pthread|gcc_s|stdc\+\+)\.so.*|ld-linux.*"


@pytest.fixture(scope="module")
def stand_ins(build_folder):
    return build_folder / "libexec/kernelpack/toolkit"


def output_of(*command):
    return subprocess.run(command, capture_output=True, text=True, check=True).stdout


def exports(library):
    lines = output_of("nm", "--dynamic", "--defined-only", library).splitlines()
    return {line.split()[2] for line in lines if line.split()[1] != "A"}


def test_stand_ins_need_only_the_run_time_libraries(stand_ins):
    libraries = list(stand_ins.glob("lib64/*"))
    assert len(libraries) == 7
    for library in libraries:
        needed = re.findall(r"NEEDED.*\[(.*)\]", output_of("readelf", "--dynamic", library))
        assert needed
        assert all(re.fullmatch(RUN_TIME_LIBRARIES, name) for name in needed), library


@pytest.mark.parametrize("name", ["nvrtc", "nvvm", "nvJitLink"])
def test_stand_ins_export_all_their_compilers_names_and_no_others(stand_ins, toolkit, name):
    real = min(toolkit.root.glob(f"**/lib*/lib{name}.so*"))
    soname = re.search(r"SONAME.*\[(.*)\]", output_of("readelf", "--dynamic", real))[1]
    assert exports(real) <= exports(stand_ins / "lib64" / soname)
    for library in stand_ins.glob(f"lib64/lib{name}.so.*"):
        assert all(symbol.lstrip("_").startswith(name) for symbol in exports(library))


@pytest.fixture(scope="module")
def program(toolkit, tmp_path_factory):
    """Linked with the real libraries, which it finds by its run path."""
    path = tmp_path_factory.mktemp("program") / "compile_and_link"
    source = Path(__file__).with_name("compile_and_link.cpp")
    paths = [f"-I{toolkit.root / 'include'}", f"-Wl,-rpath,{toolkit.nvrtc.parent}"]
    output_of("c++", source, "-o", path, *paths, toolkit.nvrtc, toolkit.nvjitlink)
    return path


def test_a_linked_program_replays(app, program):
    plain = app.plain_command(program).stdout
    assert "_Z5scaleIfEvPT_" in plain
    assert "1 NVRTC compile and 1 nvJitLink link" in app.record_command(program).stderr
    replayed = app.replay_command(program)
    assert (replayed.stdout, replayed.stderr) == (plain, "")


def test_the_toolkit_is_really_out_of_reach(app, program, needs_hiding):
    assert "cannot open shared object" in app.execute(*app.hidden, program, status=127).stderr


@pytest.mark.parametrize("folder", ["toolkit", "a toolkit"])
def test_the_documented_environment_replays_with_no_launcher(app, program, stand_ins, folder):
    plain = app.record_command(program).stdout
    shipped = shutil.copytree(stand_ins, app.folder.parent / folder) / "lib64"
    nvrtc, nvjitlink = app.toolkit.nvrtc.name, app.toolkit.nvjitlink.name
    if " " in folder:
        variables = [f"LD_PRELOAD={nvrtc}:{nvjitlink}", f"LD_LIBRARY_PATH={shipped}"]
    else:
        variables = [f"LD_PRELOAD={shipped / nvrtc}:{shipped / nvjitlink}"]
    command = [*app.hidden, "env", *variables]
    assert app.execute(*command, "KERNELPACK_REPLAY=app.kpk", program).stdout == plain
    done = app.execute(*command, "KERNELPACK_REPLAY=gone.kpk", program, status=1)
    assert "Cannot open gone.kpk" in done.stderr


def test_a_library_is_found_by_any_of_its_names(app, toolkit):
    call = {"source": "__global__ void named() {}"}
    recorded = app.record(call, TEST_NVRTC=toolkit.nvrtc.name, LD_LIBRARY_PATH=toolkit.nvrtc.parent)
    for name in ("libnvrtc.so", toolkit.nvrtc.name, f"/gone/lib/{toolkit.nvrtc.name}.0.88"):
        assert app.replay(call, TEST_NVRTC=name) == (recorded.results, "")


def test_nvvm_is_recorded_from_a_file_with_no_version_in_its_name(app, toolkit):
    bare = shutil.copy(min(toolkit.root.glob("**/lib*/libnvvm.so*")), app.folder / "libnvvm.so")
    ask = (
        "import ctypes as c, sys; major, minor = c.c_int(), c.c_int(); "
        "c.CDLL(sys.argv[1]).nvvmVersion(c.byref(major), c.byref(minor)); print(major.value)"
    )
    recorded = app.record_command(sys.executable, "-c", ask, bare)
    assert int(recorded.stdout) > 0
    bare.unlink()
    for name in (bare, "libnvvm.so", "libnvvm.so.4"):
        assert app.replay_command(sys.executable, "-c", ask, name).stdout == recorded.stdout
