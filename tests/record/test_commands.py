"""How `record` and `run` treat their command and their pack."""

import signal
import subprocess
import sys

import pytest


def numbered(number):
    return {"source": f"__global__ void kernel{number}() {{}}", "options": ["-arch=compute_80"]}


def names(app, pack="app.kpk"):
    return [item["name"] for item in app.inspect(pack)["recordings"]]


@pytest.fixture(params=["record", "run"])
def launcher(request, app):
    app.record_command("true")
    return [
        app.program,
        *{"record": ["record", "-o"], "run": ["run"]}[request.param],
        "app.kpk",
        "--",
    ]


def test_streams_and_exit_status_pass_through(app, launcher):
    command = [*launcher, "sh", "-c", "cat; echo aside >&2; exit 7"]
    done = subprocess.run(command, cwd=app.folder, input="in", capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (7, "in")
    assert done.stderr.startswith("aside\n")


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGUSR1])
def test_signals_reach_the_command(app, launcher, number):
    script = f"""import signal, sys
signal.signal({number}, lambda *_: sys.exit(42))
print(flush=True)
while True: __import__("time").sleep(0.01)"""
    command = [*launcher, sys.executable, "-S", "-c", script]
    with subprocess.Popen(command, cwd=app.folder, stdout=subprocess.PIPE) as process:
        process.stdout.readline()
        process.send_signal(number)
        assert process.wait(60) == 42


def test_a_missing_program_is_an_error(app, launcher):
    assert "Cannot run no-such-thing" in app.execute(*launcher, "no-such-thing", status=1).stderr


def test_what_was_compiled_before_a_crash_is_kept(app):
    app.record(numbered(1), {"call": "signal", "number": signal.SIGKILL}, status=-signal.SIGKILL)
    assert names(app) == ["kernel.cu (kernel1)"]


def test_a_command_that_fails_at_once_leaves_the_old_pack(app):
    app.record(numbered(1))
    assert "was not written" in app.record_command("false", status=1).stderr
    assert names(app) == ["kernel.cu (kernel1)"]


def test_a_bad_pack_is_refused_before_the_command_runs(app):
    app.write({"app.kpk": "not a pack"})
    for words in (
        ["run", "app.kpk"],
        ["record", "--append", "-o", "app.kpk"],
        ["record", "-o", "no/a"],
    ):
        assert "kernelpack: error" in app.kernelpack(*words, "--", "touch", "ran", status=1).stderr
    assert not (app.folder / "ran").exists()
    assert (app.folder / "app.kpk").read_text() == "not a pack"


def test_an_altered_recording_is_never_given(app):
    app.record(numbered(1))
    pack = app.folder / "app.kpk"
    original = pack.read_bytes()
    frames = [at for at in range(len(original)) if original.startswith(b"\x28\xb5\x2f\xfd", at)]
    assert len(frames) >= 2
    for at in frames:
        pack.write_bytes(original[: at + 20] + bytes([original[at + 20] ^ 1]) + original[at + 21 :])
        (result,) = app.replay(numbered(1)).results
        assert result["status"] != 0
        assert "app.kpk" in result["log"]


def test_threads_and_child_processes_are_followed(app):
    threads = {"call": "threads", "calls": [numbered(number) for number in (1, 2, 3, 1)]}
    ranks = ["sh", "-c", '"$@" >0 & "$@" >1 & "$@" >2; wait; cat 0 1 2', "sh", *app.client(threads)]
    recorded = app.record_command(*ranks)
    assert "Recorded 3 NVRTC compiles" in recorded.stderr
    replayed = app.replay_command(*ranks)
    assert (replayed.stdout, replayed.stderr) == (recorded.stdout, "")


def test_many_launchers_may_append_at_once(app):
    start = [app.program, "record", "--append", "-o", "app.kpk", "--"]
    ranks = [
        subprocess.Popen([*start, *app.client(numbered(rank))], cwd=app.folder, env=app.variables)
        for rank in range(4)
    ]
    assert [rank.wait() for rank in ranks] == [0] * 4
    assert names(app) == [f"kernel.cu (kernel{rank})" for rank in range(4)]


def test_merge_joins_recordings_and_modules_and_strip_drops_listings(app):
    first = app.record(numbered(1), numbered(2), pack="first.kpk").results
    second = app.record(numbered(2), numbered(3), pack="second.kpk").results
    app.write({"step.cu": "__global__ void step() {}", "other/step.cu": "__global__ void two() {}"})
    app.kernelpack("build", "step.cu", "-o", "step.kpk", "--target", "sm_80")
    app.kernelpack("merge", "first.kpk", "step.kpk", "second.kpk", "-o", "first.kpk")
    app.kernelpack("strip", "first.kpk", "-o", "app.kpk")

    app.kernelpack("verify", "app.kpk")
    assert app.replay(*map(numbered, (1, 2, 3))) == (first + second[1:], "")
    listings = [
        app.inspect(pack)["modules"][0]["images"][0]["has_ptx"] for pack in ("first.kpk", "app.kpk")
    ]
    assert listings == [True, False]

    app.kernelpack("build", "other/step.cu", "-o", "other.kpk", "--target", "sm_80")
    assert (
        "step" in app.kernelpack("merge", "app.kpk", "other.kpk", "-o", "app.kpk", status=1).stderr
    )
    assert len(names(app)) == 3


def test_inspect_and_extract_show_recordings(app):
    app.record(numbered(1))
    assert (
        "NVRTC compile  kernel.cu (kernel1)  compute_80  ptx"
        in app.kernelpack("inspect", "app.kpk").stdout
    )
    app.kernelpack("extract", "app.kpk", "-o", "out")
    (ptx,) = (app.folder / "out/recordings").glob("kernel-*.compute_80.ptx")
    assert ".entry _Z7kernel1v" in ptx.read_text()


def test_a_private_route_goes_to_the_real_compiler_and_is_reported(app):
    call = {"call": "private", "source": "__global__ void fused() {}"}
    plain = app.plain(call)
    assert plain.results[0]["status"] == 0
    recorded = app.record(call, numbered(1))
    assert recorded.results[:1] == plain.results
    assert "__nvrtcCPEx" in recorded.messages
    done = app.kernelpack("run", "app.kpk", "--", *app.client(call))
    assert app.outcome(done) == (plain.results, "")


def test_an_installed_compiler_is_not_used_unasked(app):
    app.record_command("true")
    done = app.kernelpack("run", "app.kpk", "--", *app.client(numbered(1)))
    assert "It holds nothing from NVRTC" in app.outcome(done).results[0]["log"]


def test_kernelpacks_own_compiles_are_left_alone(app):
    app.write({"step.cu": "__global__ void left_alone() {}"})
    app.record(numbered(1))
    build = [app.program, "build", "step.cu", "-o", "step.kpk", "--target", "sm_80"]
    assert "missed" not in app.kernelpack("run", "app.kpk", "--", *build).stderr


def test_the_session_is_removed_and_may_be_anywhere(app):
    (app.folder / "temporary files").mkdir()
    show = ["sh", "-c", 'echo "$KERNELPACK_SESSION"; "$@"', "sh", *app.client(numbered(1))]
    session = app.record_command(*show, TMPDIR=app.folder / "temporary files").stdout.split("\n")[0]
    assert len(names(app)) == 1
    assert session.startswith("/")
    assert not (app.folder / session).exists()
