"""Checks on a GPU that each framework replays bit for bit, moved and with the toolkit hidden.

    python tests/record/check_on_gpu.py build/bin/kernelpack [CLIENT...]

Each script of gpu_clients/ runs by itself, which warms its framework's cache; is recorded; and is
replayed from another folder without its headers, with Python's environment in another place too.
Frameworks that are not installed are skipped.
"""

import os
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor, as_completed
from importlib.util import find_spec
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
HIDDEN = [sys.executable, HERE / "hide_toolkit.py", "--host"]


class Client(NamedTuple):
    package: str
    #: Can pose as a later GPU, which the pack can only answer with PTX that it built itself.
    poses: bool = False
    #: Compiles through a private route, so it must go on working beside the real compilers.
    needs_toolkit: bool = False
    #: Has a whole compiler inside it. That it was not used shows as a run with no misses.
    self_contained: bool = False
    #: Chooses its kernels by timing them, so a plain run need not agree with the recorded one.
    tunes: bool = False
    #: The script and its arguments, if they are not just the client's name.
    command: tuple[str, ...] = ()


CLIENTS = {
    "pycuda": Client("pycuda", poses=True),
    "cupy": Client("cupy", poses=True),
    "numba": Client("numba_cuda", poses=True),
    "cuda_core": Client("cuda.core"),
    "jiterator": Client("torch"),
    "triton": Client("triton"),
    "warp": Client("warp", self_contained=True),
    "cudnn": Client("torch", needs_toolkit=True),
    "extension": Client("torch", poses=True),
    "tuned_triton": Client("triton", tunes=True),
    "transformer": Client("torch", tunes=True),
    "max_autotune": Client("torch", tunes=True, command=("transformer_client.py", "max-autotune")),
    "jax": Client("jax", self_contained=True, tunes=True),
}


class CheckFailed(Exception):
    pass


def environment_of(home):
    """That of a user whose caches, and whose temporary folder, are all in `home`."""
    home.mkdir(exist_ok=True)
    variables = {**os.environ, "HOME": str(home), "TMPDIR": str(home)}
    variables.pop("XDG_CACHE_HOME", None)
    variables["PATH"] += os.pathsep + os.path.dirname(sys.executable)  # For ninja.
    return variables


def at_customer(scratch):
    """The start of a command with no compilers in reach, and the Python that it can then run."""
    if sys.prefix == sys.base_prefix:
        return HIDDEN, Path(sys.executable)
    place = scratch / "installed"
    return [*HIDDEN, "--move", sys.prefix, place], place / "bin/python"


def run(command, folder, **variables):
    variables = {**environment_of(folder.parent), **variables}
    done = subprocess.run(command, cwd=folder, env=variables, capture_output=True, text=True)
    if done.returncode != 0 or "The pack missed" in done.stderr:
        raise CheckFailed(f"{' '.join(map(str, command))}\n{done.stdout}{done.stderr[-6000:]}")
    return done


def results(done):
    return [line for line in done.stdout.splitlines() if line.startswith("result ")]


def check(kernelpack, name, scratch):
    client = CLIENTS[name]
    script = client.command or [f"{name}_client.py"]
    first, moved = scratch / "developer/app", scratch / "customer/moved app"
    shutil.copytree(HERE / "gpu_clients", first)
    runs = {} if client.tunes else {"plain": run([sys.executable, *script], first)}
    targets = ["--target", "compute_80"] if client.poses else []
    record = [kernelpack, "record", "-o", "app.kpk", *targets, "--", sys.executable, *script]
    recorded = run(record, first)

    shutil.copytree(first, moved, ignore=shutil.ignore_patterns("include", "__pycache__"))
    shutil.rmtree(first.parent)
    hidden, python = ([], Path(sys.executable)) if client.needs_toolkit else at_customer(scratch)
    path = os.pathsep.join([os.environ["PATH"], str(python.parent)])
    replay = [*hidden, kernelpack, "run", "--strict", "app.kpk", "--", python, *script]
    runs["replayed"] = run(replay, moved, PATH=path, OTHER_ORDER="1")
    if client.poses:
        runs["replayed as sm_120"] = run(replay, moved, PATH=path, POSE_AS="120")
    for title, done in runs.items():
        if not results(recorded) or sorted(results(done)) != sorted(results(recorded)):
            raise CheckFailed(f"recorded:\n{recorded.stdout}{title}:\n{done.stdout}")

    if hidden and not client.self_contained:
        bare = {**environment_of(scratch / "nobody"), "PATH": path}
        alone = subprocess.run([*hidden, python, *script], cwd=moved, env=bare, capture_output=True)
        if alone.returncode == 0:
            raise CheckFailed("It also runs without the pack, so the toolkit was not hidden.")
    versions = [line for line in recorded.stdout.splitlines() if line.startswith("version ")]
    summary = recorded.stderr[recorded.stderr.rfind("kernelpack: Recorded") :].strip()
    return f"{len(results(recorded))} results identical; {', '.join(versions)}\n  {summary}"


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
        checks = [pool.submit(report, kernelpack, name) for name in sys.argv[2:] or CLIENTS]
        for finished in as_completed(checks):
            good, text = finished.result()
            print(text, flush=True)
            passed = passed and good
    sys.exit(0 if passed else 1)


if __name__ == "__main__":
    main()
