"""The Python examples in the guides run."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import kernelpack as kp


@pytest.mark.parametrize(
    ("page", "name", "shape"), [("arrays", "squares", (2,)), ("random", "points", (1024, 5))]
)
def test_examples(page, name, shape, tmp_path, monkeypatch):
    text = (Path(__file__).parents[2] / f"docs/{page}.md").read_text(encoding="utf-8")
    script = "\n".join(re.findall(r"```python\n(.*?)```", text, re.DOTALL))
    # A process of its own, since a Recorder begins with every module used so far.
    command = [sys.executable, "-c", f"{script}\nassert {name}.shape == {shape}"]
    monkeypatch.setenv("PYTHONPATH", str(Path(kp.__file__).parents[1]))
    subprocess.run(command, cwd=tmp_path, check=True)
