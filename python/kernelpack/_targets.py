"""What the names of targets say."""

from __future__ import annotations

from collections.abc import Iterable

from kernelpack._core import Device


def is_cpu(target: str) -> bool:
    return target in ("cpu", "cpu_aarch64")


def cpus_among(targets: Iterable[str]) -> list[str]:
    return [target for target in targets if is_cpu(target)]


def gpus_among(targets: Iterable[str]) -> list[str]:
    return [target for target in targets if not is_cpu(target)]


def host_cpu() -> str:
    """The target of this machine's processor."""
    return Device.cpu().target
