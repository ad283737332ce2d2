"""Writers that are killed, file systems that stumble, and packs that ask for too much."""

import hashlib
import os
import random
import resource
import shutil
import stat
import struct
import subprocess
import time

import pytest

KERNEL = "__global__ void k(int* x) { *x = 1; }"
BUILD = ("build", "k.cu", "-o", "k.kpk", "--target", "sm_90")
KILLS = int(os.environ.get("KERNELPACK_KILLS", "8"))


@pytest.fixture
def run(kernelpack, tmp_path):
    (tmp_path / "k.cu").write_text(KERNEL)
    return lambda *words, **options: kernelpack(*words, cwd=tmp_path, **options)


@pytest.mark.parametrize(
    "command",
    [
        BUILD,
        ("merge", "old.kpk", "other.kpk", "-o", "k.kpk"),
        ("record", "-o", "k.kpk", "--append", "--", "nvcc", "--cubin", "-arch", "sm_90", "k.cu"),
    ],
    ids=lambda command: command[0],
)
def test_a_killed_writer_leaves_the_old_pack_or_the_new(run, build_folder, tmp_path, command):
    if "nvcc" in command and not shutil.which("nvcc"):
        pytest.skip("needs nvcc")
    run("build", "k.cu", "-o", "old.kpk", "--target", "sm_80")
    run("build", "k.cu", "-o", "other.kpk", "--target", "sm_86")
    old, pack = (tmp_path / "old.kpk").read_bytes(), tmp_path / "k.kpk"
    env = {"KERNELPACK_CACHE_DIR": str(tmp_path / "cache"), "TMPDIR": str(tmp_path)}

    def start_afresh():
        shutil.rmtree(tmp_path / "cache", ignore_errors=True)
        pack.write_bytes(old)

    start_afresh()
    start = time.monotonic()
    run(*command, env=env)
    whole = time.monotonic() - start
    new = run("inspect", pack).stdout

    moments = random.Random(1)
    for _ in range(KILLS):
        start_afresh()
        program = build_folder / "bin/kernelpack"
        writer = subprocess.Popen([program, *command], cwd=tmp_path, env=os.environ | env)
        # The writing comes last, so that is where most kills fall.
        time.sleep(whole * moments.triangular(0, 1.1, 0.95))
        writer.kill()
        writer.wait()
        run("verify", pack)
        assert pack.read_bytes() == old or run("inspect", pack).stdout == new
        if command == BUILD:
            assert run(*command, env=env).stderr == ""
            assert run("inspect", pack).stdout == new


@pytest.mark.parametrize("error", ["EBUSY", "ESTALE"])
def test_a_network_file_systems_passing_errors_are_tried_again(run, build_folder, tmp_path, error):
    if not shutil.which("strace"):
        pytest.skip("needs strace")
    run(*BUILD)
    expected = (tmp_path / "k.kpk").read_bytes()
    calls = "pwrite64,linkat,rename,fdatasync"
    inject = ["strace", "-o", "trace", f"--inject={calls}:error={error}:when=1+2"]
    env = os.environ | {"KERNELPACK_CACHE_DIR": "cache"}
    command = [*inject, build_folder / "bin/kernelpack", *BUILD]
    done = subprocess.run(command, cwd=tmp_path, env=env, capture_output=True, check=True)
    assert done.stderr == b""
    assert (tmp_path / "trace").read_text().count("INJECTED") > 4
    assert (tmp_path / "k.kpk").read_bytes() == expected
    assert '"cached": 1' in run(*BUILD, "--json", env=env).stdout


def test_an_unusable_home_costs_one_warning(run):
    env = {"HOME": "/proc/nobody", "XDG_CACHE_HOME": "", "KERNELPACK_CACHE_DIR": ""}
    assert run(*BUILD, "--target", "sm_80", env=env).stderr.count("warning") == 1


def test_the_cache_is_private(run, tmp_path):
    run(*BUILD, env={"KERNELPACK_CACHE_DIR": tmp_path / "a/cache"}, umask=0)
    modes = {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path / "a").rglob("*")}
    assert modes == {0o700, 0o600}


def digest(data):
    return hashlib.blake2b(data, digest_size=32).digest()


def with_changed_page(pack, change):
    """Changes the one page of a pack, and its digests to match, as docs/format.md has them."""
    [root_offset] = struct.unpack_from("<Q", pack, 16)
    root = pack[root_offset:]
    places = (struct.unpack_from("<2Q", root, at) for at in range(0, len(root) - 15, 8))
    page_offset = next(offset for offset, size in places if offset + size == root_offset and size)
    page = pack[page_offset:root_offset]
    root = root.replace(digest(page), digest(change(page)))
    header = pack[:32] + digest(root) + pack[64:160]
    return header + digest(header) + pack[192:page_offset] + change(page) + root


def test_a_part_past_the_limit_is_refused_within_a_gigabyte(run, tmp_path):
    def claim_a_terabyte(page):
        size = page.index(struct.pack("<Q", 192)) + 16
        return page[:size] + struct.pack("<Q", 1 << 40) + page[size + 8 :]

    run(*BUILD)
    pack = tmp_path / "k.kpk"
    pack.write_bytes(with_changed_page(pack.read_bytes(), claim_a_terabyte))
    done = run(
        "verify",
        pack,
        status=1,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30)),
    )
    assert "a part of 1.0 TiB, and the limit is 512.0 MiB" in done.stderr


@pytest.mark.parametrize(
    ("target", "depth", "refusal"),
    [("sm_90", 10_001, "than the limit of 10000"), ("cpu", 201, "nested too deeply")],
)
def test_includes_past_the_limit_are_refused(run, tmp_path, target, depth, refusal):
    for level in range(depth):
        (tmp_path / f"{level}.h").write_text(f'#include "{level + 1}.h"')
    (tmp_path / f"{depth}.h").touch()
    (tmp_path / "k.cu").write_text('#include "0.h"')
    assert refusal in run("build", "k.cu", "-o", "k.kpk", "--target", target, status=1).stderr


def test_a_name_in_a_pack_cannot_leave_the_folder(run, tmp_path):
    (tmp_path / "k.cu").rename(tmp_path / "aaaaaaaa.cu")
    run("build", "aaaaaaaa.cu", "-o", "k.kpk", "--target", "sm_90")
    pack = tmp_path / "k.kpk"
    escape = with_changed_page(pack.read_bytes(), lambda page: page.replace(b"a" * 8, b"../../up"))
    pack.write_bytes(escape)
    run("extract", pack, "-o", "deep/out")
    written = [path.relative_to(tmp_path).parent for path in tmp_path.rglob("*.cubin")]
    assert list(map(str, written)) == ["deep/out"]


def test_signatures(run, tmp_path):
    run(*BUILD)
    for name in ("ours", "theirs"):
        run("keygen", "-o", name)
    assert stat.S_IMODE((tmp_path / "ours.key").stat().st_mode) == 0o600
    assert "never replaced" in run("keygen", "-o", "ours", status=1).stderr

    def refusal(key):
        return run("verify", "k.kpk", "--key", key, status=1).stderr

    assert "is not signed" in refusal("ours.pub")
    assert "is not a secret key" in run("sign", "k.kpk", "--key", "ours.pub", status=1).stderr
    run("sign", "k.kpk", "--key", "ours.key")
    run("verify", "k.kpk", "--key", "ours.pub")
    assert "another key" in refusal("theirs.pub")
    assert (tmp_path / "ours.key").read_text().split()[1] not in refusal("ours.key")

    pack = tmp_path / "k.kpk"
    forged = with_changed_page(
        pack.read_bytes(), lambda page: page.replace(b"/listing", b"/lusting")
    )
    pack.write_bytes(forged)
    run("verify", "k.kpk")
    assert "has been altered" in refusal("ours.pub")
