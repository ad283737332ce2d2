"""The CPU target against ISPC, Intel's OpenCL runtime, PoCL, plain loops and OpenBLAS.

The first three are installed from conda-forge into the build folder, by micromamba, mamba or conda.
KERNELPACK_PEERS names another folder for them, and KERNELPACK_BUILD_DIR another build.
"""

import argparse
import importlib
import os
import sys
from collections.abc import Iterable

import peers
from folders import BUILD, FAMILIES
from settings import Settings

# Each section's module and function.
SECTIONS = {
    "throughput": ("throughput", "main"),
    "simple": ("forms", "simple"),
    "checked": ("forms", "checked"),
    "races": ("forms", "races"),
    "launch": ("scaling", "launch_cost"),
    "scaling": ("scaling", "two_cores"),
    "compiling": ("compiling", "main"),
}
PEER_NAMES = ["ispc", "intel", "pocl", "loops", "openblas"]
THREAD_VARIABLES = [
    "KERNELPACK_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POCL_CPU_MAX_CU_COUNT",
    "DPCPP_CPU_NUM_CUS",
]


def parse_command_line() -> tuple[list[str], Settings]:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"sections ({', '.join(SECTIONS)}), kernels ({', '.join(FAMILIES)}) and peers"
        f" ({', '.join(PEER_NAMES)}). Of a kind that is not named all are run, but kernels or"
        " peers with no section mean throughput.",
    )
    parser.add_argument("--small", action="store_true", help="only the sizes inside the caches")
    parser.add_argument("--verbose", action="store_true", help="the time of every build of a peer")
    options = parser.parse_intermixed_args()
    if unknown := set(options.names) - {*SECTIONS, *FAMILIES, *PEER_NAMES}:
        parser.error(f"no section, kernel or peer is named {', '.join(unknown)}; see --help")

    def chosen(names: Iterable[str]) -> list[str]:
        return [name for name in names if name in options.names]

    sections = chosen(SECTIONS) or (["throughput"] if options.names else [*SECTIONS])
    return sections, Settings(
        kernels=chosen(FAMILIES) or [*FAMILIES],
        peers=chosen(PEER_NAMES) or PEER_NAMES,
        beyond_caches=not options.small,
        verbose=options.verbose,
        cores=sorted(os.sched_getaffinity(0)),
    )


def prepare_process(settings: Settings) -> None:
    """Libraries size their pools of threads as they load, so this comes before any is imported."""
    peers.load_cpp_library()
    os.sched_setaffinity(0, settings.cores[-1:])
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))

    os.environ["PYTHONPATH"] = str(BUILD / "python")
    sys.path.insert(0, os.environ["PYTHONPATH"])
    sys.stdout.reconfigure(line_buffering=True)


def main() -> None:
    sections, settings = parse_command_line()
    prepare_process(settings)
    for section in sections:
        print(f"\n-- {section} --")
        module, function = SECTIONS[section]
        getattr(importlib.import_module(module), function)(settings)


if __name__ == "__main__":
    main()
