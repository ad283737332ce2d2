"""Times a CuPy script cold, on its own warm cache, while recorded and while replayed.

python benchmarks/record/run.py [--kernelpack PROGRAM] [--rounds N] [--only SCRIPT]
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

APPLICATION = [sys.executable, str(Path(__file__).with_name("cupy_application.py"))]
GPU_SCRIPTS = ["arithmetic", "simulation"]
QUICK_RUNS_PER_ROUND = 4


def timed(command: list[str], cache: Path) -> tuple[float, subprocess.CompletedProcess[str]]:
    # The driver has a cache of its own, for NVRTC too, which would make a cold run warm.
    variables = {**os.environ, "CUPY_CACHE_DIR": str(cache), "CUDA_CACHE_DISABLE": "1"}
    start = time.perf_counter()
    done = subprocess.run(command, env=variables, capture_output=True, text=True)
    seconds = time.perf_counter() - start
    if done.returncode != 0 or "missed" in done.stderr:
        sys.exit(done.stderr)
    return seconds, done


def measure(kernelpack: str, script: str, rounds: int, scratch: Path) -> dict[str, list[float]]:
    pack = str(scratch / "app.kpk")
    application = [*APPLICATION, script]
    commands = {
        "cold": application,
        "recording": [kernelpack, "record", "-o", pack, "--", *application],
        "warm": application,
        "replay": [kernelpack, "run", pack, "--", *application],
    }
    times: dict[str, list[float]] = {name: [] for name in commands}
    outputs = set()
    for index in range(rounds):
        slow = ["cold", "recording"] if index % 2 == 0 else ["recording", "cold"]
        for name in slow + ["warm", "replay"] * QUICK_RUNS_PER_ROUND:
            seconds, done = timed(commands[name], scratch / f"cache{index}")
            times[name].append(seconds)
            outputs.add(done.stdout)
            if name == "recording" and index == 0:
                print(done.stdout.strip())
                print(done.stderr.strip().replace(pack, "a pack"))
    if len(outputs) != 1:
        sys.exit(f"The runs disagree: {outputs}")
    return times


def report(times: dict[str, list[float]]) -> None:
    median = {name: statistics.median(values) for name, values in times.items()}
    for name, values in times.items():
        print(f"{name:10} {median[name]:7.3f} s   ({min(values):.3f} to {max(values):.3f})")
    print(f"recording / cold {median['recording'] / median['cold']:6.2f}   target: at most 1.05")
    print(f"replay / warm    {median['replay'] / median['warm']:6.2f}   target: at most 1.0")
    print(f"cold / replay    {median['cold'] / median['replay']:6.2f}   target: at least 8")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kernelpack", default="build/bin/kernelpack")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--only", choices=GPU_SCRIPTS)
    arguments = parser.parse_args()
    probe = [sys.executable, "-c", "import cupy; assert cupy.cuda.is_available()"]
    has_gpu = subprocess.run(probe, capture_output=True).returncode == 0
    if not has_gpu:
        print("SKIPPED, as there is no GPU: arithmetic, simulation")
    chosen = [arguments.only] if arguments.only else GPU_SCRIPTS
    for script in chosen if has_gpu else ["compile_only"]:
        print(f"\n{script}")
        with tempfile.TemporaryDirectory() as scratch:
            report(measure(arguments.kernelpack, script, arguments.rounds, Path(scratch)))


if __name__ == "__main__":
    main()
