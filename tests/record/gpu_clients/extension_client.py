"""An extension in C++ and CUDA, which ninja builds. With no GPU its kernel is only linked."""

import os
from pathlib import Path

import torch
from reporting import INCLUDE, POSE_AS, X, show, show_version
from torch.utils import cpp_extension

major, minor = torch.cuda.get_device_capability() if torch.cuda.is_available() else (9, 0)
os.environ["TORCH_CUDA_ARCH_LIST"] = f"{int(POSE_AS or 10 * major + minor) / 10}+PTX"

show_version("torch")
sources = sorted(map(str, Path(__file__).with_name("extension").iterdir()))
cpp_extension.load("cubics", sources, extra_include_paths=[INCLUDE], is_python_module=False)
for device in ["cpu", "cuda"] if torch.cuda.is_available() else ["cpu"]:
    x = torch.tensor(X, device=device)
    torch.ops.cubics.in_place(x)
    show(device, x.cpu().numpy(), X**3 - 2)
