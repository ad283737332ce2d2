"""Times array operations beside NumPy on the CPU, and beside PyTorch and CuPy on a GPU.

Every library is called from Python and allocates its own results. The libraries take turns, and
each figure is the median of the turns.
"""

import argparse
import os
import statistics
import subprocess
import sys
import tempfile
import time

import numpy as np

import kernelpack as kp

TURNS = 7
# The least speed over the best peer that any case should have.
CPU_TARGET, GPU_TARGET = 1.0, 0.95
# Each case is an expression in the library `xp`, and the bytes that it must move for each element.
HEADLINE = {
    "fill": ("fill(out, 1.5)", 4),
    "a+b": ("a + b", 12),
    "sum": ("xp.sum(a)", 4),
    "cumsum": ("cumsum(a, 0)", 8),
    "uniform": ("uniform(n)", 4),
}
OTHERS = {
    "exp": ("xp.exp(a)", 8),
    "a<b": ("a < b", 9),
    "add a row": ("matrix + b[:4096]", 8),
    "add to 4 columns": ("a.reshape(-1, 4) + b[:4]", 8),
    "add transposed": ("matrix.T + b.reshape(4096, -1)", 12),
    "to float64": ("xp.asarray(a, dtype=xp.float64)", 12),
    "max": ("xp.max(a)", 4),
    "dot": ("xp.dot(a, b)", 8),
    "sum of rows": ("xp.sum(matrix, 1)", 4),
    "sum of columns": ("xp.sum(matrix, 0)", 4),
    "cumsum of rows": ("cumsum(matrix, 1)", 8),
    "normal": ("normal(n)", 4),
}
FIRST_USE = {
    "kernelpack": "import kernelpack as kp; x = kp.empty(1000, dtype='float32', device='cuda'); "
    "x.fill(1); kp.random.Philox(1, device='cuda').uniform(1000, dtype='float32'); "
    "x.device.synchronize()",
    "CuPy": "import cupy; x = cupy.empty(1000, 'float32'); x.fill(1); "
    "cupy.random.default_rng(1).random(1000, 'float32'); x.device.synchronize()",
}


def names_for(xp, n, uniform, normal, cumsum, fill=lambda x, value: x.fill(value)):
    a = uniform(n)
    return {**locals(), "b": uniform(n), "out": uniform(n), "matrix": a.reshape(-1, 4096)}


def our_names(device, n):
    philox = kp.random.Philox(1, device=device)
    return names_for(
        kp,
        n,
        lambda n: philox.uniform(n, dtype=kp.float32),
        lambda n: philox.normal(n, dtype=kp.float32),
        kp.cumulative_sum,
    )


def numpy_like_names(xp, n):
    generator = xp.random.default_rng(1)
    return names_for(
        xp,
        n,
        lambda n: generator.random(n, dtype=xp.float32),
        lambda n: generator.standard_normal(n, dtype=xp.float32),
        xp.cumsum,
    )


def torch_names(torch, n):
    return names_for(
        torch,
        n,
        lambda n: torch.rand(n, device="cuda"),
        lambda n: torch.randn(n, device="cuda"),
        torch.cumsum,
        torch.Tensor.fill_,
    )


def seconds_each(device, expression, libraries):
    """All three libraries queue their work on the default stream, so its events time them all."""
    code = compile(expression, expression, "eval")
    stream = kp.Stream.default_on(device)
    calls = 10 if device.is_gpu else 1
    times = {library: [] for library in libraries}
    for _ in range(TURNS):
        for library, names in libraries.items():
            eval(code, names)
            start = stream.record()
            for _ in range(calls):
                eval(code, names)
            times[library].append(stream.record().milliseconds_since(start) / calls / 1e3)
    return {library: statistics.median(turns) for library, turns in times.items()}


def compare(device, libraries, cases):
    n = libraries["kernelpack"]["n"]
    copy = 8 * n / seconds_each(device, "xp.copy(a)", {"": libraries["kernelpack"]})[""] / 1e9
    print(f"\n{device.name}, {n:,} floats, in GB/s. A copy moves {copy:,.1f}.")
    print(f"{'':18}", *(f"{library:>10}" for library in libraries), "  to best peer  of a copy")
    ratios = {}
    for case, (expression, size) in cases.items():
        times = seconds_each(device, expression, libraries)
        ours, *peers = rates = [size * n / seconds / 1e9 for seconds in times.values()]
        ratios[case] = ours / max(peers)
        print(
            f"{case:18}",
            *(f"{rate:10,.1f}" for rate in rates),
            f"{ratios[case]:14.2f} {ours / copy:10.0%}",
        )
    mean = statistics.geometric_mean(ratios[case] for case in HEADLINE)
    print(f"Geometric mean of the first five: {mean:.2f} times the best peer.")
    worst = min(ratios, key=ratios.get)
    target = GPU_TARGET if device.is_gpu else CPU_TARGET
    verdict = "met" if ratios[worst] >= target else "MISSED"
    print(f"Worst: {worst}, at {ratios[worst]:.3f}. The target is {target:.2f}: {verdict}.")


def time_first_use():
    """From the start of a process to its first fill and uniform, with every cache empty."""
    times = {library: [] for library in FIRST_USE}
    for _ in range(3):
        for library, script in FIRST_USE.items():
            with tempfile.TemporaryDirectory() as cache:
                environment = {**os.environ, "CUPY_CACHE_DIR": cache, "CUDA_CACHE_DISABLE": "1"}
                start = time.perf_counter()
                # The driver's work at exit is no part of starting.
                command = [sys.executable, "-c", f"{script}; print(flush=True)"]
                with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE) as child:
                    child.stdout.readline()
                    times[library].append(time.perf_counter() - start)
                if child.returncode != 0:
                    sys.exit(f"{library} failed.")
    ours, cupy = (statistics.median(turns) for turns in times.values())
    print(
        f"\nFirst fill and uniform: {ours:.3f} s; cold CuPy {cupy:.3f} s; {cupy / ours:.1f} times."
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", choices=["cpu", "cuda"], help="by default, both")
    parser.add_argument("--headline", action="store_true", help="only the first five cases")
    options = parser.parse_args()
    cases = HEADLINE if options.headline else HEADLINE | OTHERS
    if options.device != "cuda":
        cpu, n = kp.Device.cpu(), 2**24
        compare(cpu, {"kernelpack": our_names(cpu, n), "NumPy": numpy_like_names(np, n)}, cases)
    if options.device == "cpu":
        return
    if not kp.Device.best().is_gpu:
        print("\nThe GPU's figures are skipped: there is no GPU.")
        return
    import cupy
    import torch

    time_first_use()
    gpu, n = kp.Device.cuda(), 2**28
    peers = {"PyTorch": torch_names(torch, n), "CuPy": numpy_like_names(cupy, n)}
    compare(gpu, {"kernelpack": our_names(gpu, n), **peers}, cases)


if __name__ == "__main__":
    main()
