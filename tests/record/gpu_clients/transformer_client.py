"""A compiled transformer, for inference and for training. Its argument is torch.compile's mode."""

import sys

import torch
from reporting import show, show_version
from torch import nn

ON_GPU = torch.cuda.is_available()
DEVICE = "cuda" if ON_GPU else "cpu"
MODE = sys.argv[1] if len(sys.argv) > 1 else "default"
# Tuning the larger model, and for inference too, would take five minutes.
IS_TUNED = MODE == "max-autotune"
LAYERS, WIDTH, HEADS, TOKENS = (2, 256, 4, 128) if ON_GPU and not IS_TUNED else (1, 32, 2, 16)


class Block(nn.Module):
    """Its attention is spelled out, since the fused one's gradients change from run to run."""

    def __init__(self):
        super().__init__()
        self.norms = nn.ModuleList([nn.LayerNorm(WIDTH), nn.LayerNorm(WIDTH)])
        self.project = nn.Linear(WIDTH, 3 * WIDTH)
        self.mix = nn.Sequential(
            nn.Linear(WIDTH, 4 * WIDTH), nn.GELU(), nn.Linear(4 * WIDTH, WIDTH)
        )

    def forward(self, x):
        heads = self.project(self.norms[0](x)).unflatten(-1, (3, HEADS, -1))
        queries, keys, values = heads.permute(2, 0, 3, 1, 4)
        weights = torch.tanh(queries @ keys.mT / WIDTH**0.5).softmax(-1)
        x = x + (weights @ values).transpose(1, 2).flatten(2)
        return x + self.mix(self.norms[1](x))


def infer(model, x):
    with torch.no_grad():
        return model(x).cpu().numpy()


def train(model, x):
    model.zero_grad()
    model(x).square().mean().backward()
    return torch.cat([weight.grad.flatten() for weight in model.parameters()]).cpu().numpy()


show_version("torch")
torch.manual_seed(0)
if ON_GPU:
    torch.set_float32_matmul_precision("high")
model = nn.Sequential(*(Block() for _ in range(LAYERS))).to(DEVICE)
compiled = torch.compile(model, mode=MODE)
x = torch.randn(4, TOKENS, WIDTH, device=DEVICE)
for work in [train] if IS_TUNED else [infer, train]:
    result, expected = work(compiled, x), work(model, x)
    scale = abs(expected).max()
    show(work.__name__, result / scale, expected / scale, tolerance=5e-3)
