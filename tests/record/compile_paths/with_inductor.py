"""Compiles a function's forward and backward passes for the CPU, raised to the given power."""

import sys

import torch

power = int(sys.argv[1])
x = torch.arange(32.0, requires_grad=True)
total = torch.compile(lambda x: (x**power + x).sum())(x)
total.backward()
print(total.item(), x.grad.sum().item())
