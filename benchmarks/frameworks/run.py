"""Times PyTorch, Triton and JAX programs cold, while recorded, on their own warm caches, replayed,
and from PyTorch's `save_cache_artifacts`. The programs are the clients of tests/record.

python benchmarks/frameworks/run.py [--kernelpack PROGRAM] [--rounds N] [--only PROGRAM...]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

HERE = Path(__file__).resolve().parent
CLIENTS = HERE.parents[1] / "tests/record/gpu_clients"
QUICK_RUNS_PER_ROUND = 3


class Program(NamedTuple):
    script: str
    arguments: tuple[str, ...] = ()
    needs_gpu: bool = False
    uses_inductor: bool = False


PROGRAMS = {
    "transformer": Program("transformer_client.py", uses_inductor=True),
    "max-autotune": Program(
        "transformer_client.py", ("max-autotune",), needs_gpu=True, uses_inductor=True
    ),
    "extension": Program("extension_client.py"),
    "triton": Program("tuned_triton_client.py", needs_gpu=True),
    "jax": Program("jax_client.py"),
}

#: JAX keeps no cache unless it is told to. The others keep theirs under HOME or TMPDIR.
KEEPING_EVERYTHING = {
    "JAX_PERSISTENT_CACHE_MIN_COMPILE_TIME_SECS": "0",
    "JAX_PERSISTENT_CACHE_MIN_ENTRY_SIZE_BYTES": "-1",
    "TRITON_CACHE_AUTOTUNING": "1",
    "TORCH_NO_COMPILER_WRAPPER": "1",
}


def has_gpu(python: Path) -> bool:
    probe = [str(python), "-c", "import torch; assert torch.cuda.is_available()"]
    return subprocess.run(probe, capture_output=True).returncode == 0


def choose_python() -> Path:
    """The set-up keeps the frameworks in an environment of their own, with a JAX for CPUs."""
    own, apart = Path(sys.executable), Path(sys.prefix, "frameworks/bin/python")
    return apart if apart.exists() and not has_gpu(own) else own


class Stopwatch:
    def __init__(self, python: Path, scratch: Path) -> None:
        self.times: dict[str, list[float]] = defaultdict(list)
        self._python = python
        self._scratch = scratch

    def new_home(self) -> str:
        return tempfile.mkdtemp(dir=self._scratch)

    def run(self, title: str, command: list[str], home: str) -> None:
        variables = {**os.environ, **KEEPING_EVERYTHING, "HOME": home, "TMPDIR": home}
        variables["JAX_COMPILATION_CACHE_DIR"] = f"{home}/jax"
        variables["PATH"] += f":{self._python.parent}"
        for name in ("XDG_CACHE_HOME", "PYTHONDONTWRITEBYTECODE"):
            variables.pop(name, None)

        start = time.perf_counter()
        done = subprocess.run(command, env=variables, capture_output=True, text=True)
        self.times[title].append(time.perf_counter() - start)
        if done.returncode != 0:
            sys.exit(done.stderr)


def measure(kernelpack: str, python: Path, program: Program, rounds: int, scratch: Path) -> None:
    script = [str(CLIENTS / program.script), *program.arguments]
    plain = [str(python), *script]
    pack, artifacts = scratch / "app.kpk", scratch / "artifacts"
    recording = [kernelpack, "record", "-o", str(pack), "--", *plain]
    replay = [kernelpack, "run", "--strict", str(pack), "--", *plain]
    with_artifacts = [str(python), str(HERE / "with_artifacts.py")]

    # This first run also leaves the framework's files compiled, and in the system's cache.
    watch = Stopwatch(python, scratch)
    saving = [*with_artifacts, "save", str(artifacts), *script]
    watch.run("first", saving if program.uses_inductor else plain, watch.new_home())

    for index in range(rounds):
        warm_home = watch.new_home()
        slow = [("cold", plain, warm_home), ("recording", recording, watch.new_home())]
        for title, command, home in slow if index % 2 == 0 else reversed(slow):
            watch.run(title, command, home)
        for _ in range(QUICK_RUNS_PER_ROUND):
            watch.run("warm", plain, warm_home)
            watch.run("replay", replay, watch.new_home())
        if program.uses_inductor:
            loading = [*with_artifacts, "load", str(artifacts), *script]
            watch.run("artifacts", loading, watch.new_home())

    del watch.times["first"]
    report(watch.times, [pack, artifacts] if program.uses_inductor else [pack])


def report(times: dict[str, list[float]], files: list[Path]) -> None:
    median = {title: statistics.median(values) for title, values in times.items()}
    for title, values in times.items():
        print(f"{title:10} {median[title]:7.2f} s   ({min(values):.2f} to {max(values):.2f})")
    print(f"recording / cold {median['recording'] / median['cold']:6.2f}   target: at most 1.10")
    print(f"replay / warm    {median['replay'] / median['warm']:6.2f}   target: at most 1.05")
    if "artifacts" in median:
        print(f"artifacts / warm {median['artifacts'] / median['warm']:6.2f}   with compilers here")
    print(
        ", ".join(f"{file.name} {file.stat().st_size / 1e6:.2f} MB" for file in files), flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelpack", default="build/bin/kernelpack")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", nargs="+", choices=PROGRAMS, default=list(PROGRAMS))
    arguments = parser.parse_args()

    python = choose_python()
    on_gpu = has_gpu(python)
    for name in arguments.only:
        if PROGRAMS[name].needs_gpu and not on_gpu:
            print(f"\nSKIPPED, as there is no GPU: {name}")
            continue
        print(f"\n{name}, on the {'GPU' if on_gpu else 'CPU'}")
        with tempfile.TemporaryDirectory() as scratch:
            measure(arguments.kernelpack, python, PROGRAMS[name], arguments.rounds, Path(scratch))


if __name__ == "__main__":
    main()
