"""Checks on a GPU that each framework replays bit for bit, moved and with the toolkit hidden.

    python tests/record/check_on_gpu.py build/bin/kernelpack [CLIENT...]

Each script of gpu_clients/ runs by itself, which warms its framework's cache; is recorded; and is
replayed from another folder without its headers. Frameworks that are not installed are skipped.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
HIDDEN = [sys.executable, HERE / "hide_toolkit.py"]


class Client(NamedTuple):
    package: str
    #: Can pose as a later GPU, which the pack can only answer with PTX that it built itself.
    poses: bool = False
    #: Compiles through a private route, so it must go on working beside the real compilers.
    needs_toolkit: bool = False
    #: Has a whole compiler inside it. That it was not used shows as a run with no misses.
    self_contained: bool = False


CLIENTS = {
    "pycuda": Client("pycuda", poses=True),
    "cupy": Client("cupy", poses=True),
    "numba": Client("numba_cuda", poses=True),
    "cuda_core": Client("cuda.core"),
    "jiterator": Client("torch"),
    "triton": Client("triton"),
    "warp": Client("warp", self_contained=True),
    "cudnn": Client("torch", needs_toolkit=True),
}


class CheckFailed(Exception):
    pass


def run(command, folder, **variables):
    variables = {**os.environ, "HOME": str(folder.parent), **variables}
    variables.pop("XDG_CACHE_HOME", None)
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode != 0 or "The pack missed" in done.stderr:
        raise CheckFailed(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr[-6000:]}")
    return done


def results(done):
    return [line for line in done.stdout.splitlines() if line.startswith("result ")]


def check(kernelpack, name, scratch):
    client = CLIENTS[name]
    script = [sys.executable, f"{name}_client.py"]
    first, moved = scratch / "developer/app", scratch / "customer/moved app"
    shutil.copytree(HERE / "gpu_clients", first)
    plain = run(script, first)
    targets = ["--target", "compute_80"] if client.poses else []
    recorded = run([kernelpack, "record", "-o", "app.kpk", *targets, "--", *script], first)

    shutil.copytree(first, moved, ignore=shutil.ignore_patterns("include", "__pycache__"))
    shutil.rmtree(first.parent)
    hidden = [] if client.needs_toolkit else HIDDEN
    replay = [*hidden, kernelpack, "run", "app.kpk", "--", *script]
    runs = {"recorded": recorded, "replayed": run(replay, moved, OTHER_ORDER="1")}
    if client.poses:
        runs["replayed as sm_120"] = run(replay, moved, POSE_AS="120")
    for title, done in runs.items():
        if not results(plain) or sorted(results(done)) != sorted(results(plain)):
            raise CheckFailed(f"plain:\n{plain.stdout}{title}:\n{done.stdout}")

    if hidden and not client.self_contained:
        bare = {**os.environ, "HOME": str(scratch / "nobody")}
        alone = subprocess.run([*hidden, *script], cwd=moved, env=bare, capture_output=True)
        if alone.returncode == 0:
            raise CheckFailed("It also runs without the pack, so the toolkit was not hidden.")
    versions = [line for line in plain.stdout.splitlines() if line.startswith("version ")]
    summary = recorded.stderr[recorded.stderr.rfind("kernelpack: Recorded") :].strip()
    return f"{len(results(plain))} results identical; {', '.join(versions)}\n  {summary}"


def report(kernelpack, name):
    if find_spec(CLIENTS[name].package.split(".")[0]) is None:
        return True, f"{name}: SKIPPED, not installed"
    with tempfile.TemporaryDirectory() as scratch:
        try:
            return True, f"{name}: passed, {check(kernelpack, name, Path(scratch))}"
        except CheckFailed as failure:
            return False, f"{name}: FAILED\n{failure}"


def main():
    kernelpack = Path(sys.argv[1]).resolve()
    passed = True
    with ThreadPoolExecutor() as pool:
        for good, text in pool.map(lambda name: report(kernelpack, name), sys.argv[2:] or CLIENTS):
            print(text, flush=True)
            passed = passed and good
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
