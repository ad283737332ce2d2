import json
import os
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import pytest

HERE = Path(__file__).parent


class Toolkit(NamedTuple):
    root: Path
    nvrtc: Path
    nvjitlink: Path


class Ran(NamedTuple):
    results: list
    messages: str


@pytest.fixture(scope="session")
def toolkit():
    for root in (os.environ.get("CUDA_HOME"), "/usr/local/cuda"):
        for nvrtc in Path(root or "/nowhere").resolve().glob("lib*/libnvrtc.so.1[23]"):
            return Toolkit(
                nvrtc.parents[1], nvrtc, nvrtc.with_name("libnvJitLink.so" + nvrtc.suffix)
            )
    pytest.skip("needs a CUDA toolkit")


@pytest.fixture(scope="session")
def hidden():
    """The start of a command that runs with the toolkit out of reach, where that can be done."""
    command = [sys.executable, HERE / "hide_toolkit.py"]
    return command if subprocess.run([*command, "true"]).returncode == 0 else []


@pytest.fixture
def needs_hiding(hidden):
    if not hidden:
        pytest.skip("needs a mount namespace")


class Application:
    """Runs commands in a folder of its own: plainly, recorded, and replayed with no toolkit."""

    def __init__(self, kernelpack, hidden, folder, toolkit):
        self.program = kernelpack
        self.hidden = hidden
        self.folder = folder
        self.toolkit = toolkit
        self.variables = {
            **os.environ,
            "PATH": f"{toolkit.root / 'bin'}:{os.environ['PATH']}",
            "TEST_NVRTC": str(toolkit.nvrtc),
            "TEST_NVJITLINK": str(toolkit.nvjitlink),
        }

    def write(self, files):
        for name, text in files.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(text.encode())

    def execute(self, *command, status=0, **variables):
        done = subprocess.run(
            list(map(str, command)),
            cwd=self.folder,
            env={**self.variables, **{name: str(value) for name, value in variables.items()}},
            capture_output=True,
            text=True,
            timeout=600,
        )
        assert status in (None, done.returncode), done.stdout + done.stderr
        return done

    def plain_command(self, *command):
        """The NVRTC of a wheel finds its companion library only on the loader's path."""
        return self.execute(*command, LD_LIBRARY_PATH=self.toolkit.nvrtc.parent)

    def kernelpack(self, *words, **options):
        return self.execute(self.program, *words, **options)

    def record_command(self, *command, flags=(), pack="app.kpk", **options):
        return self.kernelpack("record", "-o", pack, *flags, "--", *command, **options)

    def replay_command(self, *command, pack="app.kpk", fallback=False, **options):
        start = (
            [self.program, "run", "--fallback"] if fallback else [*self.hidden, self.program, "run"]
        )
        return self.execute(*start, pack, "--", *command, **options)

    def replay_bare(self, *command, flags=(), hiding=(), pack="app.kpk", **options):
        """With the host's compilers out of reach too."""
        start = [*self.hidden, "--host", *hiding] if self.hidden else []
        return self.execute(*start, self.program, "run", *flags, pack, "--", *command, **options)

    def move(self, *left_behind):
        """Goes on in another folder, without what matches those patterns."""
        moved = self.folder.with_name(f"moved {self.folder.name}")
        shutil.copytree(self.folder, moved, ignore=shutil.ignore_patterns(*left_behind))
        shutil.rmtree(self.folder)
        self.folder = moved

    def inspect(self, pack="app.kpk"):
        return json.loads(self.kernelpack("inspect", pack, "--json").stdout)

    # The same for client.py, which takes a list of calls.

    @staticmethod
    def client(*calls):
        return [sys.executable, "-S", HERE / "client.py", json.dumps(calls)]

    @staticmethod
    def outcome(done):
        return Ran(json.loads(done.stdout or "null"), done.stderr)

    def plain(self, *calls):
        return self.outcome(self.plain_command(*self.client(*calls)))

    def record(self, *calls, **options):
        return self.outcome(self.record_command(*self.client(*calls), **options))

    def replay(self, *calls, **options):
        return self.outcome(self.replay_command(*self.client(*calls), **options))


@pytest.fixture
def app(build_folder, hidden, tmp_path, toolkit):
    folder = tmp_path / "an app é"
    folder.mkdir()
    return Application(build_folder / "bin/kernelpack", hidden, folder, toolkit)
