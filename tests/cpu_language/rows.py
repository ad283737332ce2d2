"""Runs the cases in cases/ and summarises their rows. cases/rows.cuh says what a row is.

To record a case again after changing it, on a machine with an H100:

    python rows.py build/bin/kernelpack cases/NAME.cu...

That writes expected/NAME.txt, with one entry for each source line that makes rows: a digest of all
their bits, or for NEAR the first values.
"""

import hashlib
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

HERE = Path(__file__).resolve().parent
THREADS = 4096
MOST_ROWS = 200
NEAR_VALUES = 16


def run_case(run, case, folder, target="cpu", device="cpu", options=()):
    """The rows' line numbers and values. `run` takes the arguments of the kernelpack command."""
    pack, values, lines = folder / "case.kpk", folder / "values.npy", folder / "lines.npy"
    run("build", case, "-o", pack, "--target", target, "-w", *options)
    run(
        *("launch", pack, "check", "--device", device, "--grid", THREADS // 128, "--block", 128),
        f"out:{values}:uint64:{MOST_ROWS}x{THREADS}",
        f"out:{lines}:int32:{MOST_ROWS}",
        f"out:{folder / 'scratch.npy'}:uint64:{4 * THREADS}",
    )
    return np.trim_zeros(np.load(lines)), np.load(values)


def summarise(case, lines, values):
    """Pairs of a source line and what its rows hold, in the order of running."""
    shared = re.search(r'#include "(sixteen_bits.cuh)"', case.read_text())
    source = (case.with_name(shared[1]) if shared else case).read_text().splitlines()
    starts = np.flatnonzero(np.diff(lines, prepend=0))
    for start, rows in zip(starts, np.split(values[: len(lines)], starts[1:]), strict=True):
        text = source[lines[start] - 1].strip()
        if text.startswith("NEAR("):
            numbers = rows[0, :NEAR_VALUES].view(np.float64)
            yield text, " ".join(f"{number:.16g}" for number in numbers)
        else:
            yield text, hashlib.blake2b(rows.tobytes(), digest_size=6).hexdigest()


def expected_file(case):
    return HERE / "expected" / f"{case.stem}.txt"


def record(case, lines, values):
    entries = (f"{summary}\t{text}\n" for text, summary in summarise(case, lines, values))
    expected_file(case).write_text("".join(entries))


def agrees(text, got, want):
    if not text.startswith("NEAR("):
        return got == want
    tolerance = float(text.removeprefix("NEAR(").split(",")[0])
    got, want = np.array(got.split(), float), np.array(want.split(), float)
    return bool(np.all(np.abs(got - want) <= tolerance * np.maximum(np.abs(want), 1)))


def differences(case, lines, values):
    """The source lines whose rows are not what was recorded."""
    recorded = [entry.split("\t") for entry in expected_file(case).read_text().splitlines()]
    found = list(summarise(case, lines, values))
    assert [text for text, _ in found] == [text for _, text in recorded], "record the case again"
    pairs = zip(found, recorded, strict=True)
    return [text for (text, got), (want, _) in pairs if not agrees(text, got, want)]


def main(program, *cases):
    def run(*arguments):
        subprocess.run([program, *map(str, arguments)], check=True)

    for case in map(Path, cases):
        with tempfile.TemporaryDirectory() as folder:
            record(case, *run_case(run, case, Path(folder), "sm_90", "cuda:0"))


if __name__ == "__main__":
    main(*sys.argv[1:])
