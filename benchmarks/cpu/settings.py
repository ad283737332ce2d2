"""What the command line chose."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Settings:
    kernels: list[str]
    peers: list[str]
    beyond_caches: bool
    verbose: bool
    # Those that the process could use before it was pinned to one.
    cores: list[int]
