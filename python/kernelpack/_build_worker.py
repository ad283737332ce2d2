"""Does the work of `kernelpack stubs`, and of `build` when there are Python sources.

src/cli/python_sources.cpp starts this, and reads its report.
"""

from __future__ import annotations

import argparse
import os
import sys
import traceback
import warnings
from pathlib import Path

from kernelpack._packs import build_pack
from kernelpack.errors import Error, KernelpackWarning
from kernelpack.warp._stubs import write_stubs

_FRAMEWORK_EXTRAS = ("warp", "numba")


def _parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser()
    for name in ("--report", "--pack"):
        parser.add_argument(name, type=Path, required=True)
    parser.add_argument("--stubs", type=Path)
    for name in ("--source", "--package"):
        parser.add_argument(name, action="append", default=[])
    for name in ("--target", "--flag"):
        parser.add_argument(name, action="append")
    for name in ("-j", "--timeout", "--block-dim"):
        parser.add_argument(name, type=int)
    for name in ("--no-cache", "--no-listings"):
        parser.add_argument(name, action="store_true")
    return parser.parse_args()


def _build(job: argparse.Namespace) -> list[tuple[str, object]]:
    if job.package:
        sys.path.insert(0, os.getcwd())  # As with `python -m`.
        sys.dont_write_bytecode = True
    summary = build_pack(
        job.source,
        job.pack,
        job.target,
        listings=not job.no_listings,
        packages=job.package,
        cache=not job.no_cache,
        jobs=job.j,
        timeout=job.timeout,
        flags=job.flag,
        block_dim=job.block_dim,
    )
    counts = [("compiled", summary.compiled), ("cached", summary.cached), ("log", summary.log)]
    return [*counts, *(("header", file) for file in [*summary.headers, *_users_modules()])]


def _stub(job: argparse.Namespace) -> list[tuple[str, object]]:
    return [("log", write_stubs(job.pack, Path(job.source[0]), job.stubs))]


def _users_modules() -> list[str]:
    """The files that have been imported, but for Python's own and installed packages."""
    files = (
        getattr(module, "__dict__", {}).get("__file__") for module in list(sys.modules.values())
    )
    installed = (sys.prefix, sys.base_prefix, os.path.dirname(__file__))
    return sorted(file for file in files if file and not file.startswith(installed))


def _describe_failure(error: BaseException) -> str:
    if isinstance(error, Error):
        return str(error)
    if isinstance(error, ModuleNotFoundError) and error.name in _FRAMEWORK_EXTRAS:
        return (
            f"The source imports {error.name}, which {sys.executable} lacks. Install it with: "
            f"pip install 'kernelpack[{error.name}]', or set KERNELPACK_PYTHON to another Python."
        )
    frames = traceback.extract_tb(error.__traceback__)
    theirs = [frame for frame in frames if not frame.filename.startswith(os.path.dirname(__file__))]
    lines = traceback.format_list(theirs) + traceback.format_exception_only(error)
    return f"A Python source failed as it was imported:\n{''.join(lines).rstrip()}"


def main() -> None:
    job = _parse_arguments()
    sys.argv = (job.source + job.package)[:1]
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", KernelpackWarning)
        try:
            outcome = _stub(job) if job.stubs else _build(job)
        except (Exception, SystemExit) as error:
            outcome = [("error", _describe_failure(error))]
    report = [*dict.fromkeys(("warning", str(warning.message)) for warning in caught), *outcome]
    job.report.write_bytes(os.fsencode("".join(f"{label}\0{text}\0" for label, text in report)))
