"""Runs the Python package's benchmarks, each in a process of its own."""

import os
import subprocess
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent
FRAMEWORKS_PYTHON = HERE.parents[1] / ".venv/frameworks/bin/python"

if __name__ == "__main__":
    environment = os.environ | {"PYTHONPATH": str(HERE.parents[1] / "build/python")}
    for script in ("warp_on_cpu.py", "warp_applications.py", "launch_cost.py"):
        subprocess.run([sys.executable, HERE / script], env=environment, check=True)

    # PyTorch has an environment of its own, except on a machine that came with it.
    python = FRAMEWORKS_PYTHON if FRAMEWORKS_PYTHON.exists() else sys.executable
    subprocess.run([python, HERE / "operator_cost.py"], env=environment, check=True)
