"""The packs that this process uses for Warp's kernels, and the loading of their code."""

from __future__ import annotations

import dataclasses
import json
import os
import tempfile
from typing import Any

from kernelpack import _core
from kernelpack.errors import CorruptError, DeviceError, NotFoundError, UnsupportedError
from kernelpack.warp import _private
from kernelpack.warp._index import Definition, Entry, read_indexes
from kernelpack.warp._private import Runnable
from kernelpack.warp._targets import FIRST_WITH_CLUSTERS, architecture_of, target_of


class _Part:
    """One module of a pack. What it loads stays until the process ends, as graphs may hold it."""

    def __init__(self, pack: _core.Pack, name: str) -> None:
        self.pack = pack
        self.name = name
        self._on_gpus: dict[Any, tuple[Any, int]] = {}

    def describe(self, stem: str, device: _private.Device) -> dict[str, Any]:
        """Raises NotFoundError if there is no code for the device."""
        text = _core.warp_description(self.pack.module(self.name), target_of(device), stem)
        return dict(json.loads(text))

    def cpu_hooks(self, described: dict[str, Any]) -> tuple[Any, Any]:
        """With what they live as long as."""
        module, symbol = self.pack.module(self.name), described["forward"]["symbol"]
        forward = _core.WarpEntryPoint(module, symbol, False)
        backward = _core.WarpEntryPoint(module, symbol, True) if _backward(described) else None
        hooks = _private.cpu_hooks(forward.address, backward.address if backward else None)
        return hooks, (forward, backward)

    def gpu_hooks(self, name: str, described: dict[str, Any], device: _private.Device) -> Any:
        if device.context not in self._on_gpus:
            self._on_gpus[device.context] = self._load(device)
        handle, architecture = self._on_gpus[device.context]

        # As in Warp, a GPU that has no clusters runs the kernel without.
        cluster = described.get("cluster", 1) if device.arch >= FIRST_WITH_CLUSTERS else 1
        if cluster > 1 and architecture < FIRST_WITH_CLUSTERS:
            raise UnsupportedError(
                f"{name} has a cluster_dim of {cluster}, which its code in {self.pack.name} lacks. "
                f"Rebuild with --target {target_of(device)}."
            )
        ways = (described["forward"], _backward(described))
        entries = [(way["symbol"], way["shared_bytes"]) if way else None for way in ways]
        return _private.gpu_hooks(handle, device, entries, cluster)

    def _load(self, device: _private.Device) -> tuple[Any, int]:
        """Warp loads it, as the context may be one of Warp's own making."""
        image = self.pack.module(self.name).image(target_of(device))
        with tempfile.TemporaryDirectory() as folder:
            file = os.path.join(folder, f"module.{image.type}")
            with open(file, "wb") as output:
                output.write(image.code)
            handle = _private.load_on_gpu(file, device)
        if handle is None:
            raise DeviceError(
                f"The {image.target} code of the module {self.name} in {self.pack.name} does not "
                f"load on {device}. Its driver may be older than {image.compiler}."
            )
        return handle, architecture_of(image.target)


def _backward(described: dict[str, Any]) -> Any:
    return described.get("backward") or described.get("indirect_backward")


@dataclasses.dataclass(eq=False)
class Packed:
    """A kernel in a pack."""

    entry: Entry
    part: _Part
    _runnables: dict[Any, Runnable] = dataclasses.field(default_factory=dict)

    def takes(self, block: int, device: _private.Device) -> bool:
        """On the CPU, only threads that work together see Warp's block size."""
        if self.entry.blocks == "exactly":
            return block == self.entry.block
        return self.entry.blocks == "any" or device.is_cpu or block <= self.entry.block

    def load(self, kernel: _private.Kernel, device: _private.Device, block: int) -> Runnable:
        """Raises NotFoundError if its code does not suit the device."""
        if device.context in self._runnables:
            return self._runnables[device.context]

        described = self.part.describe(self.entry.stem, device)
        if described["native"] and self.entry.blocks == "exactly" and block != 1:
            raise NotFoundError("Its CPU code is Warp's own, for blocks of one thread.")
        if not _private.takes_dimensions(kernel, described["dimensions"]):
            raise CorruptError(f"The index of {self.part.name} does not fit {self.entry.name}.")

        if device.is_cpu:
            hooks, owner = self.part.cpu_hooks(described)
        else:
            hooks, owner = self.part.gpu_hooks(self.entry.name, described, device), self.part
        digest = bytes.fromhex(self.entry.identity) + self.entry.block.to_bytes(16, "little")
        runnable = Runnable(hooks, self.entry.stem, digest, owner)
        return self._runnables.setdefault(device.context, runnable)


class Catalog:
    def __init__(self) -> None:
        self.kernels: dict[str, list[Packed]] = {}
        """By identity."""
        self.families: dict[str, list[Packed]] = {}
        self.definitions: dict[str, Definition] = {}
        """By digest."""
        self.named: dict[tuple[str, str], dict[str, Definition]] = {}
        """The same, by module and name."""
        self.versions: dict[str, set[str]] = {}
        """Those of Warp that each pack was built with."""

    def add(self, pack: _core.Pack) -> bool:
        """Says whether the pack has any of Warp's kernels."""
        indexes = read_indexes(pack)
        for module, index in indexes.items():
            part = _Part(pack, module)
            self.versions.setdefault(pack.name, set()).add(index.version)
            for entry in index.kernels:
                packed = Packed(entry, part)
                self.kernels.setdefault(entry.identity, []).append(packed)
                self.families.setdefault(entry.family, []).append(packed)
            for digest, definition in index.definitions.items():
                self.definitions.setdefault(digest, definition)
                self.named.setdefault((definition.module, definition.name), {})[digest] = definition
        return bool(indexes)


catalog = Catalog()
