import shutil

import pytest

SOURCE = """#define HEADER "value.h"
#include HEADER
extern "C" __global__ void fill(int* x) { *x = VALUE; }
"""
FILES = {"kernel.cu": SOURCE, "include/value.h": "#define VALUE 12345"}


def nvcc(target):
    return ["nvcc", "--cubin", "-arch", target, "-Iinclude", "kernel.cu"]


def take(path):
    content = path.read_bytes()
    path.unlink()
    return content


@pytest.mark.usefixtures("nvcc")
def test_nvcc_is_recorded_rebuilt_and_replayed(app, toolkit):
    app.write(FILES)
    cubin = app.folder / "kernel.cubin"
    app.execute(*nvcc("sm_80"))
    expected = take(cubin)
    app.record_command(toolkit.root / "bin/nvcc", *nvcc("sm_90")[1:], flags=["--keep-source"])
    recorded = take(cubin)
    shutil.rmtree(app.folder / "include")
    app.kernelpack("retarget", "app.kpk", "-o", "app.kpk", "--target", "sm_80,compute_80")

    app.replay_command(*nvcc("sm_90"))
    assert take(cubin) == recorded
    app.replay_command(*nvcc("sm_80"))
    assert take(cubin) == expected
    app.replay_command(*nvcc("sm_120"))
    assert b".target sm_80" in take(cubin)
    assert app.replay_command("nvcc", "--version").stdout == app.execute("nvcc", "--version").stdout

    app.write({"include/value.h": "#define VALUE 2"})
    assert "value.h is not as it was" in app.replay_command(*nvcc("sm_90"), status=1).stderr
    app.write(FILES)
    done = app.replay_command(*nvcc("sm_90"), NVCC_APPEND_FLAGS="-G", status=1)
    assert "now with -G" in done.stderr
    assert not cubin.exists()


def test_a_failure_replays_with_its_status_and_messages(app):
    app.write({"kernel.cu": "#include <missing.h>"})
    plain = app.execute(*nvcc("sm_80"), status=1)
    assert "#include <missing.h>" in plain.stderr
    app.record_command(*nvcc("sm_80"), status=1)
    assert app.replay_command(*nvcc("sm_80"), status=1).stderr == plain.stderr


def test_preprocessed_source_is_not_stored_and_cannot_be_mistaken(app):
    app.write(FILES)
    command = ["nvcc", "--preprocess", "-Iinclude", "kernel.cu", "--compiler-options", "-P"]
    assert "*x = 12345" in app.record_command(*command).stdout
    replayed = app.replay_command(*command).stdout
    assert replayed.startswith("#error kernelpack")
    assert "12345" not in replayed


def test_a_command_that_cannot_be_followed_runs_and_is_reported(app):
    app.write(FILES)
    done = app.record_command("nvcc", "--cuda", "-Iinclude", "kernel.cu", "-o", "kernel.ii")
    assert "void fill(" in (app.folder / "kernel.ii").read_text()
    assert "cannot be recorded, because of --cuda" in done.stderr


@pytest.mark.usefixtures("nvcc")
def test_the_temporary_folder_may_have_spaces_and_commas(app):
    app.write({**FILES, "scratch, é/keep": ""})
    command = ["nvcc", "-E", "-Iinclude", "kernel.cu"]
    assert "*x = 12345" in app.record_command(*command, TMPDIR=app.folder / "scratch, é").stdout
    assert ["value.h"] in [item["headers"] for item in app.inspect()["recordings"]]
