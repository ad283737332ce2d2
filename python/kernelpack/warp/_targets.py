"""Targets, as Warp's devices and architectures name them."""

from __future__ import annotations

import re

from kernelpack._targets import host_cpu
from kernelpack.warp._private import Device

FIRST_WITH_CLUSTERS = 90


def target_of(device: Device) -> str:
    return host_cpu() if device.is_cpu else f"sm_{device.arch}"


def architecture_of(target: str) -> int:
    return int(re.sub(r"\D", "", target))
