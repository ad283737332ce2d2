"""Runs parent.cubin from the current folder. It needs a GPU but no Warp."""

import sys

import numpy as np

import kernelpack as kp

COUNT = 1000
DURATION = 0.5


def upload(values: np.ndarray) -> kp.Memory:
    memory = kp.Memory("cuda", values.nbytes)
    memory.write(values)
    return memory


def main() -> int:
    velocities = np.random.default_rng(1).standard_normal((COUNT, 3), dtype=np.float32)
    energy = upload(np.float32([0]))
    simulate = kp.Module.from_file("parent.cubin").simulate
    simulate[1, 1](upload(velocities), COUNT, upload(np.float32([DURATION])), energy)

    found = energy.read(np.empty(1, np.float32))[0]
    expected = np.sum(np.square(velocities + np.array([0, -8 * DURATION, 0]))) / 2
    print(f"The kinetic energy is {found:.2f}, and NumPy says {expected:.2f}.")
    return 0 if np.isclose(found, expected, rtol=1e-4) else 1


if __name__ == "__main__":
    sys.exit(main())
