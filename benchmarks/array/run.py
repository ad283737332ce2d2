"""Runs compare.py with the package in the build folder."""

import os
import sys
from pathlib import Path

if __name__ == "__main__":
    script = Path(__file__).resolve().with_name("compare.py")
    os.environ["PYTHONPATH"] = str(script.parents[2] / "build/python")
    os.execv(sys.executable, [sys.executable, script, *sys.argv[1:]])
