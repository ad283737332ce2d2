"""Where the kernels are, where the project was built, and where the peers are kept."""

import os
import re
from pathlib import Path

HERE = Path(__file__).resolve().parent
BUILD = Path(os.environ.get("KERNELPACK_BUILD_DIR", HERE.parents[1] / "build")).resolve()
# The peers' environments, and what they have built.
PEERS = Path(os.environ.get("KERNELPACK_PEERS", BUILD / "peers"))

# Each kernel's folder, which has its CUDA source and its ports.
FAMILIES = {
    kernel: source.parent
    for source in sorted(HERE.glob("kernels/*/kernels.cu"))
    for kernel in re.findall(r"__global__ void (\w+)", source.read_text())
}
