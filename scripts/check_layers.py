"""Holds the layout of docs/architecture.md: who may include whom, call the OS or know the CPU."""

import re
import sys
from collections.abc import Iterator
from pathlib import Path

# Each includes only from those before it, and from the public headers.
LAYERS = [
    "system",
    "core",
    "binary",
    "pack",
    "runtime",
    "frameworks",
    "store",
    "toolchain",
    "compile",
    "cpu_compiler",
    "cpu_cuda",
    "nvcc",
    "record",
    "array",
    "c_api",
    "cli",
]
PROGRAMS = ("cpu_compiler", "cli")  # Nothing else can link with these.
KEPT_APART = {("record", "compile")}

MAY_CALL_THE_OS = ("src/system/", "src/record/stand_ins/", "src/runtime/cpu/")
OS_HEADER = re.compile(
    r"(sys|linux|asm|net|netinet|arpa)/.*|csignal|"
    r"(dirent|dlfcn|fcntl|grp|link|malloc|netdb|poll|pthread|pwd|sched|semaphore|signal|spawn"
    r"|stdio_ext|termios|ucontext|unistd)\.h"
)

MAY_KNOW_THE_PROCESSOR = (
    "src/system/processor/",
    "include/kernelpack/target.hpp",  # `host_cpu`, as a public header includes no internal one.
    "src/cpu_compiler/simple/dispatcher/",  # It goes into kernels' libraries, for every target.
)
OF_ONE_PROCESSOR = re.compile(
    r"<(\w*intrin|cpuid|arm_\w+)\.h>|\b(__(x86_64|amd64|aarch64)__|__(SSE|AVX|ARM_)\w*"
    r"|__builtin_(ia32|cpu|arm|aarch64|neon)_\w+|_mm\d*_\w+(?=\()|__m\d{3}\w*|gnu::target)"
)

# This is compiled as users' kernels are, and never by the host's compiler.
DEVICE_CODE = (
    "src/cpu_compiler/include/",
    "src/cpu_compiler/compiler_include/",
    "src/cpu_compiler/frontend/library/",
)
INCLUDE = re.compile(r'\s*#\s*include\s*[<"]([^>"]+)[>"]')


def objection(file: str, header: str) -> str | None:
    """Why `file`, a path from the project's root, may not include `header`."""
    if OS_HEADER.fullmatch(header) and not file.startswith(MAY_CALL_THE_OS):
        return "only src/system, the stand-ins and the CPU executor call the OS"
    if ".." in header.split("/"):
        return "headers are named by their path from src/"

    theirs, slash, _ = header.partition("/")
    root, ours = file.split("/")[:2]
    if not slash or theirs not in LAYERS or (root, ours) == ("src", theirs):
        return None
    if root == "include":
        return "a public header includes no internal one"
    if theirs in PROGRAMS:
        return f"src/{theirs} is a program of its own"
    if root == "src" and LAYERS.index(theirs) > LAYERS.index(ours):
        return f"src/{theirs} comes after src/{ours}"
    if (ours, theirs) in KEPT_APART:
        return f"src/{ours} must stand without src/{theirs}"
    return None


def find_breaches(project: Path) -> Iterator[str]:
    folders = {path.name for path in (project / "src").iterdir() if path.is_dir()}
    if unknown := folders.difference(LAYERS):
        yield f"src/{min(unknown)} needs a place among the LAYERS of {Path(__file__).name}"
        return

    for root in ("include", "src", "python/src"):
        for path in sorted((project / root).rglob("*")):
            file = path.relative_to(project).as_posix()
            if path.suffix not in (".c", ".cpp", ".h", ".hpp") or file.startswith(DEVICE_CODE):
                continue
            for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
                if (include := INCLUDE.match(line)) and (why := objection(file, include[1])):
                    yield f"{file}:{number}: {include[1]}: {why}"
                word = OF_ONE_PROCESSOR.search(line.partition("//")[0])
                if word and not file.startswith(MAY_KNOW_THE_PROCESSOR):
                    yield f"{file}:{number}: {word[0]}: only src/system/processor knows processors"


if __name__ == "__main__":
    sys.exit("\n".join(find_breaches(Path(sys.argv[1] if sys.argv[1:] else "."))) or None)
