"""A clean Python environment on this machine."""

import os
import subprocess

# These would bring in another kernelpack, or another toolkit than the environment's wheels.
OUTSIDE = ("CUDA_HOME", "CUDA_PATH", "PYTHONPATH")


class Environment:
    def __init__(self, folder, python):
        self.folder = folder
        self.run(python, "-m", "venv", "venv")

    def run(self, program, *words, status=0, **variables):
        inherited = {name: value for name, value in os.environ.items() if name not in OUTSIDE}
        inherited["PATH"] = f"{self.folder / 'venv/bin'}:{inherited['PATH']}"
        done = subprocess.run(
            [self.folder / "venv/bin" / program, *words],
            cwd=self.folder,
            env=inherited | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def package(self, name):
        (folder,) = self.folder.glob(f"venv/lib/*/site-packages/{name}")
        return folder
