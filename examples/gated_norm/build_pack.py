"""Builds the library's pack. This is the only step that needs a compiler, and it needs no GPU."""

import argparse
from pathlib import Path

import kernelpack as kp

HERE = Path(__file__).parent


def variant(threads: int, rows: int) -> kp.Variant:
    """The size is (rows, columns), and a block takes so many whole rows."""
    defines = {"THREADS": threads, "ROWS": rows}
    return kp.Variant(f"{rows}x{threads}", defines=defines, block=threads, tile=(rows, None))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--target", default="sm_80,sm_90,compute_80,cpu")

    # The first of each list runs on a device that was never tuned.
    variants = {
        "forward": [variant(threads, 1) for threads in (256, 64, 1024)],
        "backward": [variant(256, 8), variant(256, 1), variant(64, 1), variant(1024, 16)],
    }
    pack = HERE / "gated_norm/kernels.kpk"
    kp.build_pack(HERE / "gated_norm.cu", pack, parser.parse_args().target, variants=variants)


if __name__ == "__main__":
    main()
