"""The host's time for a launch with three arguments, against cuda.core's and CuPy's, on a GPU."""

import importlib.util
import statistics
import time

import numpy as np

import kernelpack as kp

SOURCE = """
extern "C" __global__ void axpy(float a, const float* x, float* y) {
  y[threadIdx.x] += a * x[threadIdx.x];
}
"""
THREADS = 32
# Few enough that the driver's queue never fills, so the GPU's own pace plays no part.
BATCH = 500
ROUNDS = 61


def make_launchers(device):
    """Each as its documentation has it, with whatever can be prepared made beforehand."""
    import cupy
    from cuda import core

    x, y = cupy.ones(THREADS, np.float32), cupy.zeros(THREADS, np.float32)
    a = np.float32(1)
    ours = kp.Module("axpy", SOURCE).axpy
    configured = ours[1, THREADS]
    raw = cupy.RawKernel(SOURCE, "axpy")

    core_device = core.Device()
    core_device.set_current()
    options = core.ProgramOptions(arch=device.target)
    core_kernel = core.Program(SOURCE, "c++", options).compile("cubin").get_kernel("axpy")
    stream = core_device.default_stream
    config = core.LaunchConfig(grid=1, block=THREADS)
    x_address, y_address = x.data.ptr, y.data.ptr

    launchers = {
        "kernelpack, CuPy arrays": lambda: configured(1.0, x, y),
        "  with kernel[grid, block]": lambda: ours[1, THREADS](1.0, x, y),
        "CuPy": lambda: raw((1,), (THREADS,), (a, x, y)),
        "cuda.core": lambda: core.launch(stream, config, core_kernel, a, x_address, y_address),
    }
    if importlib.util.find_spec("torch"):
        import torch

        x_tensor, y_tensor = torch.from_dlpack(x), torch.from_dlpack(y)
        launchers["kernelpack, PyTorch tensors"] = lambda: configured(1.0, x_tensor, y_tensor)
    return launchers, y


def median_times(launchers, device):
    """The microseconds of one call of each. They take turns, so that drift falls on all alike."""
    times = {name: [] for name in launchers}
    for _ in range(ROUNDS):
        for name, launch in launchers.items():
            start = time.perf_counter()
            for _ in range(BATCH):
                launch()
            times[name].append(1e6 * (time.perf_counter() - start) / BATCH)
            device.synchronize()
    return {name: statistics.median(taken) for name, taken in times.items()}


def main():
    device = kp.Device.best()
    if not device.is_gpu or not all(map(importlib.util.find_spec, ("cupy", "cuda"))):
        print("Launches from Python: skipped, since they need a GPU, CuPy and cuda.core.")
        return
    launchers, y = make_launchers(device)
    medians = median_times(launchers, device)
    if y[0] != ROUNDS * BATCH * len(launchers):
        raise SystemExit("Some launches did not run.")

    best_peer = min(medians["CuPy"], medians["cuda.core"])
    print(f"A launch from Python on {device.name} (target: at most 1 of the quicker peer)")
    for name, median in medians.items():
        print(f"{name:30}{median:6.2f} µs{median / best_peer:7.2f}")


if __name__ == "__main__":
    main()
