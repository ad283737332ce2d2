"""The host's time for an eager call of a PyTorch operator, against a Triton kernel's, on a GPU."""

import torch
import triton
import triton.language as tl
from launch_cost import BATCH, ROUNDS, SOURCE, THREADS, median_times

import kernelpack as kp


@triton.jit
def triton_axpy(a, x, y, threads: tl.constexpr):
    i = tl.arange(0, threads)
    tl.store(y + i, tl.load(y + i) + a * tl.load(x + i))


def make_launchers(x, y):
    kernel = kp.Module("axpy", SOURCE).axpy
    axpy = kp.torch.wrap(kernel)
    parameter = x.clone().requires_grad_()
    return {
        "Triton": lambda: triton_axpy[(1,)](1.0, x, y, THREADS),
        "kp.torch.wrap": lambda: axpy[1, THREADS](1.0, x, y),
        "  recorded by autograd": lambda: axpy[1, THREADS](1.0, parameter, y.detach()),
        "  through torch.ops": lambda: axpy.overload([1], [THREADS], 1.0, x, y),
        "The kernel alone": lambda: kernel[1, THREADS](1.0, x, y),
    }


def main():
    device = kp.Device.best()
    if not device.is_gpu:
        print("Operators: skipped, since they need a GPU.")
        return
    x, y = torch.ones(THREADS, device="cuda"), torch.zeros(THREADS, device="cuda")
    launchers = make_launchers(x, y)
    medians = median_times(launchers, device)
    if y[0] != ROUNDS * BATCH * len(launchers):
        raise SystemExit("Some launches did not run.")

    print(f"An eager call on {device.name} (target: at most 1 of Triton {triton.__version__})")
    for name, median in medians.items():
        print(f"{name:30}{median:6.2f} µs{median / medians['Triton']:7.2f}")


if __name__ == "__main__":
    main()
