"""Where the project was built, and where the benchmark keeps what it installs and builds."""

import os
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("KERNELPACK_BUILD_DIR", HERE.parents[1] / "build")).resolve()
KEPT = BUILD / "benchmarks/cpu"
PEERS = Path(os.environ.get("KERNELPACK_PEERS", KEPT / "peers"))
