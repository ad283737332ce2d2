"""Finds the best variants for one device, and stores them in the library's pack."""

import argparse
from pathlib import Path

import torch

import kernelpack as kp

PACK = Path(__file__).parent / "gated_norm/kernels.kpk"


def tune(rows: int, columns: int) -> None:
    size = rows, columns
    x, gate, grad_y = torch.randn(3, *size)
    y, grad_x, grad_gate = torch.zeros(3, *size)
    weight, grad_weight, scale = torch.randn(columns), torch.zeros(columns), torch.ones(rows)

    print(kp.tune(PACK, "forward", size, *size, 1e-6, x, gate, weight, y, scale))
    gradients = grad_y, grad_x, grad_gate, grad_weight
    print(kp.tune(PACK, "backward", size, *size, x, gate, weight, scale, *gradients))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    parser.add_argument("--rows", type=int, default=4096)
    parser.add_argument("--columns", type=int, nargs="+", default=[64, 1024, 8192])
    settings = parser.parse_args()

    torch.set_default_device(settings.device)
    for columns in settings.columns:
        tune(settings.rows, columns)


if __name__ == "__main__":
    main()
