"""The CPU target against ISPC, Intel's OpenCL runtime, PoCL, plain loops and OpenBLAS.

The first three are installed from conda-forge into the build folder, by micromamba, mamba or conda.
KERNELPACK_PEERS names an environment to use instead, and KERNELPACK_BUILD_DIR another build.
"""

import argparse
import importlib
import os
import sys

from folders import BUILD
from settings import Settings

# Each is a module with a `main`.
SECTIONS = ["throughput"]
PEER_NAMES = ["ispc", "intel", "pocl", "loops", "openblas"]
THREAD_VARIABLES = [
    "KERNELPACK_THREADS",
    "OPENBLAS_NUM_THREADS",
    "POCL_CPU_MAX_CU_COUNT",
    "DPCPP_CPU_NUM_CUS",
]


def keep_to_one_core(core: int) -> None:
    """Libraries size their pools as they load, so this comes before any is imported."""
    os.sched_setaffinity(0, {core})
    os.environ.update(dict.fromkeys(THREAD_VARIABLES, "1"))


def main() -> None:
    cores = sorted(os.sched_getaffinity(0))
    keep_to_one_core(cores[-1])
    sys.path.insert(0, str(BUILD / "python"))
    from problems import KERNEL_NAMES

    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "names",
        nargs="*",
        metavar="NAME",
        help=f"sections ({', '.join(SECTIONS)}), kernels ({', '.join(KERNEL_NAMES)}) and peers"
        f" ({', '.join(PEER_NAMES)}). Of a kind that is not named all are run, but kernels or"
        " peers with no section mean throughput.",
    )
    parser.add_argument("--small", action="store_true", help="only the sizes inside the caches")
    options = parser.parse_args()
    if unknown := set(options.names) - {*SECTIONS, *KERNEL_NAMES, *PEER_NAMES}:
        parser.error(f"no section, kernel or peer is named {', '.join(unknown)}; see --help")

    def chosen(names: list[str]) -> list[str]:
        return [name for name in names if name in options.names]

    settings = Settings(
        kernels=chosen(KERNEL_NAMES) or KERNEL_NAMES,
        peers=chosen(PEER_NAMES) or PEER_NAMES,
        beyond_caches=not options.small,
        cores=cores,
    )
    for section in chosen(SECTIONS) or (["throughput"] if options.names else SECTIONS):
        importlib.import_module(section).main(settings)


if __name__ == "__main__":
    main()
