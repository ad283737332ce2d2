"""RMS normalisation with a SiLU gate, as one kernel, on a GPU or the CPU."""

from pathlib import Path

import torch

import kernelpack as kp

_pack = kp.Pack(Path(__file__).with_name("kernels.kpk"))
_operator = kp.torch.wrap(
    _pack.tuned_kernel("forward"),
    backward=_pack.tuned_kernel("backward"),
    name="gated_norm::forward",
)


def gated_norm(
    x: torch.Tensor, gate: torch.Tensor, weight: torch.Tensor, epsilon: float = 1e-6
) -> torch.Tensor:
    """`rms_norm(x) * weight * silu(gate)` over the last dimension, in float32."""
    if gate.shape != x.shape or weight.shape != x.shape[-1:]:
        raise ValueError(f"The shapes {x.shape}, {gate.shape} and {weight.shape} do not match.")

    rows, columns = x.shape[:-1].numel(), x.shape[-1]
    inputs = x.contiguous(), gate.contiguous(), weight.contiguous()
    y, scale = x.new_empty(x.shape), x.new_empty(rows)
    _operator[rows, columns](rows, columns, epsilon, *inputs, y, scale)
    return y


class GatedNorm(torch.nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.weight = torch.nn.Parameter(torch.ones(width))

    def forward(self, x: torch.Tensor, gate: torch.Tensor) -> torch.Tensor:
        return gated_norm(x, gate, self.weight)
