"""What cuRAND's device API gives. Run this on a GPU to write curand_answers.npz again."""

from pathlib import Path

import numpy as np

import kernelpack as kp

ENGINES = ["Philox", "Xorwow", "Mrg32k3a"]
# Seed, subsequence and offset.
POSITIONS = [(0, 0, 0), (42, 3, 1001), (2**64 - 5, 2**40 + 1, 2**50 + 2)]
STORED = Path(__file__).with_suffix(".npz")


def ask_curand(engine, position, count):
    module = kp.Module("curand_reference", Path(__file__).with_name("curand_reference.cu"))
    rows = kp.empty((6, count), device="cuda")
    getattr(module, engine)[1, 1](rows, count, kp.asarray(position, dtype="uint64", device="cuda"))
    return rows.to_numpy()


if __name__ == "__main__":
    np.savez(STORED, **{name: [ask_curand(name, at, 16) for at in POSITIONS] for name in ENGINES})
