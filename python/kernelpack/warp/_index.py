"""The index by which `wp.launch` finds a pack's kernels. Each image of a module has a copy."""

from __future__ import annotations

import dataclasses
import json
from collections.abc import Iterable, Mapping
from typing import Any, TypeVar

from kernelpack import _core
from kernelpack.errors import CorruptError, UnsupportedError

FORMAT = 1

_Record = TypeVar("_Record", "Definition", "Entry")


@dataclasses.dataclass
class Definition:
    """One `def` of a kernel or function. It is known by the digest of its body."""

    module: str
    name: str
    is_kernel: bool
    outline: list[str]
    captured: list[str]
    """The variables of its closure."""
    place: list[int] | None
    """Which of the functions of its name in one scope it is, and how many those are."""
    repeats: bool
    """It is in a function or a loop."""
    bytecode: dict[str, str]
    """A digest, by Python's cache tag."""
    kept: str
    """Why its body must stay, if it must."""


@dataclasses.dataclass
class Entry:
    """One kernel, or one overload of it."""

    identity: str
    name: str
    family: str
    """The Warp module that it is of."""
    stem: str
    block: int
    blocks: str
    """The block sizes that it takes: "any", "at_most" or "exactly" `block`."""
    check: str
    """A digest of its generated source, where the identity may miss a change."""


@dataclasses.dataclass
class Index:
    version: str
    """Warp's."""
    kernels: list[Entry]
    definitions: dict[str, Definition]


def encode(version: str, kernels: Iterable[Entry], definitions: Mapping[str, Definition]) -> str:
    index = Index(version, list(kernels), dict(definitions))
    content = {"format": FORMAT, **dataclasses.asdict(index)}
    return json.dumps(content, separators=(",", ":"), sort_keys=True)


def read_indexes(pack: _core.Pack) -> dict[str, Index]:
    """By module."""
    texts = _core.warp_indexes(pack).items()
    return {module: _decode(text, f"{module} of {pack.name}") for module, text in texts}


def _decode(text: str, place: str) -> Index:
    try:
        content = json.loads(text)
        if content["format"] != FORMAT:
            raise UnsupportedError(
                f"The module {place} has a Warp index of format {content['format']}, and this "
                f"kernelpack reads format {FORMAT}. Upgrade kernelpack, or rebuild the pack."
            )
        definitions = content["definitions"].items()
        return Index(
            content["version"],
            [_read(Entry, kernel) for kernel in content["kernels"]],
            {digest: _read(Definition, definition) for digest, definition in definitions},
        )
    except (KeyError, TypeError, AttributeError, json.JSONDecodeError, RecursionError) as error:
        raise CorruptError(f"The Warp index of {place} is damaged: {error!r}.") from error


def _read(kind: type[_Record], content: dict[str, Any]) -> _Record:
    """It passes over the keys of later releases."""
    return kind(*(content[field.name] for field in dataclasses.fields(kind)))
