"""Trains a small model that uses the installed library, under torch.compile."""

import argparse

import torch
from gated_norm import GatedNorm

FEATURES, WIDTH, STEPS = 8, 64, 200


class Model(torch.nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.expand = torch.nn.Linear(FEATURES, 2 * WIDTH)
        self.norm = GatedNorm(WIDTH)
        self.project = torch.nn.Linear(WIDTH, 1)

    def forward(self, inputs: torch.Tensor) -> torch.Tensor:
        x, gate = self.expand(inputs).chunk(2, dim=-1)
        return self.project(self.norm(x, gate)).squeeze(-1)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--device", default="cuda" if torch.cuda.is_available() else "cpu")
    torch.set_default_device(parser.parse_args().device)
    torch.manual_seed(0)

    model = Model()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    # With `fullgraph`, a graph break would be an error.
    compiled = torch.compile(model, fullgraph=True, dynamic=True)

    for step in range(STEPS + 1):
        inputs = torch.randn(100 + step, FEATURES)
        loss = torch.nn.functional.mse_loss(compiled(inputs), inputs[:, 0] * inputs[:, 1])
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        if step % 50 == 0:
            print(f"step {step}: loss {loss.item():.4f}")


if __name__ == "__main__":
    main()
