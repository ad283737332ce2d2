"""Runs the examples of the guides.

A block that begins with a comment naming a file is that file. Shell blocks are run, and so are
Python blocks, which share their variables; those marked `gpu` are left out where there is none.
"""

import importlib.util
import os
import re
import sys
from pathlib import Path

import pytest
from gpu_tests import skip_for_another_gpu

import kernelpack as kp

DOCS = Path(__file__).parents[2] / "docs"


@pytest.mark.gpu
@pytest.mark.parametrize(
    ("guide", "needed"),
    [
        ("python", "numpy"),
        ("launches", "numpy"),
        ("warp", "warp"),
        ("warp-applications", "warp"),
        ("numba", "numba_cuda"),
        ("tuning", "numpy"),
        ("operators", "torch"),
    ],
)
def test_a_guide_runs(guide, needed, run_python, build_folder, tmp_path):
    if not importlib.util.find_spec(needed):
        pytest.skip(f"needs {needed}")
    device = kp.Device.best()
    if guide == "launches" and device.is_gpu and int(device.target.removeprefix("sm_")) < 90:
        skip_for_another_gpu("sm_90 or later")
    runnable = ["python", "python gpu"] if device.is_gpu else ["python"]
    steps = ["import subprocess"]
    for language, code in re.findall(
        r"(?ms)^```([\w ]*)\n(.*?)^```$", (DOCS / f"{guide}.md").read_text()
    ):
        if file := re.match(r"(?:#|//) (\w+\.\w+)\n", code):
            (tmp_path / file[1]).write_text(code)
        elif language == "sh":
            steps.append(f"subprocess.run(['sh', '-ec', {code!r}], check=True)")
        elif language in runnable:
            steps.append(code)
    assert any("assert" in text for text in [*steps, *map(Path.read_text, tmp_path.iterdir())])
    (tmp_path / "guide.py").write_text("\n".join(steps))
    path = f"{build_folder / 'bin'}:{Path(sys.executable).parent}:{os.environ['PATH']}"
    run_python("guide.py", cwd=tmp_path, environment={"PATH": path})
