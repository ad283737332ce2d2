"""Runs a script with PyTorch's own way to ship a cache.

python with_artifacts.py save|load FILE SCRIPT [ARGUMENT...]
"""

import runpy
import sys
from pathlib import Path

import torch


def main() -> None:
    action, file = sys.argv[1], Path(sys.argv[2])
    sys.argv = sys.argv[3:]
    sys.path.insert(0, str(Path(sys.argv[0]).parent))

    if action == "load":
        torch.compiler.load_cache_artifacts(file.read_bytes())
    runpy.run_path(sys.argv[0], run_name="__main__")
    if action == "save":
        file.write_bytes(torch.compiler.save_cache_artifacts()[0])


if __name__ == "__main__":
    main()
