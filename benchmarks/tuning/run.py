"""What choosing a tuned variant adds to a launch, from C++ and from Python."""

import itertools
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

BUILD = Path(__file__).resolve().parents[2] / "build"
sys.path.insert(0, str(BUILD / "python"))

import kernelpack as kp  # noqa: E402

ELEMENTS = 32
BATCH = 512
ROUNDS = 301


def compare(what, pack, device, x, y, count):
    """Against the same variants as plain kernels, whose grids are made beforehand."""
    tuned = pack.tuned_kernel("saxpy")
    sizes = [(ELEMENTS, width) for width in range(1, count + 1)]
    names = (tuned.choice(size, device).variant.name for size in sizes)
    plain = [(pack.kernel(f"saxpy/saxpy/{name}/saxpy"), (1, int(name))) for name in names]
    contenders = [[(tuned, size) for size in sizes], plain]

    times = [[], []]
    for turn in range(2 * ROUNDS):
        side = (turn + turn // 2) % 2  # Each goes first in every other round.
        launches = list(itertools.islice(itertools.cycle(contenders[side]), BATCH))
        device.synchronize()
        start = time.perf_counter()
        for kernel, subscript in launches:
            kernel[subscript](ELEMENTS, 2.0, x, y)
        times[side].append(1e3 * (time.perf_counter() - start) / BATCH)

    ours, peer = map(statistics.median, times)
    label = f"{device.id}, Python: {what}"
    print(f"{label:40} {ours:10.4g} ms   {'a plain launch':26} {peer:10.4g} ms", end="")
    print(f"   ratio {ours / peer:.4g}")


def compare_on(device, built):
    x, y = (kp.Memory(device, 4 * ELEMENTS) for _ in range(2))
    for memory in (x, y):
        memory.write(np.ones(ELEMENTS, np.float32))

    with tempfile.TemporaryDirectory() as folder:
        file = shutil.copy(built, folder)
        for power in range(8):
            kp.tune(file, "saxpy", (ELEMENTS, 2**power), ELEMENTS, 2.0, x, y)
        compare("one size", kp.Pack(file), device, x, y, 1)
        compare("64 sizes in turn", kp.Pack(file), device, x, y, 64)


if __name__ == "__main__":
    print("Choosing a variant (target: a ratio under 1.05)", flush=True)
    subprocess.run([BUILD / "benchmarks/tuning/tuning_benchmark"], check=True)
    for each in dict.fromkeys(("cpu", kp.Device.best().id)):
        compare_on(kp.Device(each), BUILD / "benchmarks/tuning/tuned_saxpy.kpk")
