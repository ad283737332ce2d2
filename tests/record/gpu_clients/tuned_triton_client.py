"""Sums whose rounding depends on the tuning, both with and without a hook in their configs."""

import torch
import triton
import triton.language as tl
from reporting import show, show_version


@triton.jit
def sum_rows(x_pointer, sums_pointer, width, block: tl.constexpr):
    row = x_pointer + tl.program_id(0) * width
    partial = tl.zeros((block,), tl.float32)
    for start in range(0, width, block):
        partial += tl.load(row + start + tl.arange(0, block))
    tl.store(sums_pointer + tl.program_id(0), tl.sum(partial))


def tuned(pre_hook):
    configs = [
        triton.Config({"block": block}, num_warps=warps, pre_hook=pre_hook)
        for block in (128, 256, 512, 1024)
        for warps in (2, 4, 8)
    ]
    return triton.autotune(configs, key=["width"])(sum_rows)


show_version("triton")
torch.manual_seed(0)
x = torch.rand(512, 4096, device="cuda")
sums = torch.empty(len(x), device="cuda")
for name, pre_hook in {"plain": None, "hooked": lambda arguments: sums.zero_()}.items():
    kernel = tuned(pre_hook)
    kernel[(len(x),)](x, sums, x.shape[1])
    show(f"{name} {kernel.best_config}", sums.cpu().numpy(), x.sum(1).cpu().numpy())
