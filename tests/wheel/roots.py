"""Root file systems of older machines, and commands that see nothing but one of them."""

import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

from environments import MACHINE, REPOSITORY, TOOLS, WORK, conda_environment

DIST = REPOSITORY / "dist"
WHEELHOUSE = WORK / "wheelhouse"
HOME = "/home/a user é"

SAXPY = """
extern "C" __global__ void saxpy(int n, float a, const float* x, float* y) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < n) y[i] += a * x[i];
}
"""

SUM = """
import numpy as np, kernelpack as kp
print(float(kp.sum(kp.asarray(np.arange(5.0), device="cpu"))))
"""


def python_of(version):
    return conda_environment(f"test{version}", [f"python {version}.*"]) / "bin/python"


def bare_system(folder):
    """glibc 2.28, the other two libraries that manylinux promises and NumPy needs, and a shell."""
    tools = conda_environment("tools", TOOLS)
    (sysroot,) = tools.glob("*/sysroot")
    shutil.copytree(sysroot / "lib64", folder / "lib64", symlinks=True)
    for name in ("libgcc_s.so.1", "libstdc++.so.6"):
        shutil.copy(tools / "lib" / name, folder / "lib64")

    shell = conda_environment("shell", ["bash", "coreutils"])
    (folder / "bin").mkdir()
    for name, program in {"sh": "bash", "readlink": "readlink"}.items():
        (folder / "bin" / name).symlink_to(shell / "bin" / program)
    return folder, [shell]


def debian_11():
    """glibc 2.31 and g++ 10, which is older than the compiler that built the wheels."""
    folder = WORK / "bullseye"
    if not (folder / "usr/bin/g++").exists():
        shutil.rmtree(folder, ignore_errors=True)
        options = ["--variant=minbase", "--include=g++,libglm-dev,pkg-config"]
        subprocess.run(["debootstrap", *options, "bullseye", folder], check=True)
    return folder, []


class Machine:
    """A system that is read-only, with a home of its own and no network."""

    def __init__(self, system, home):
        self.root, self.visible = system[0], list(system[1])
        self.home = home
        self.path = ["/usr/bin", "/bin"]

    def write(self, name, text):
        (self.home / name).parent.mkdir(parents=True, exist_ok=True)
        (self.home / name).write_text(text)

    def run(self, *command, status=0, **variables):
        mounts = ["--proc", "/proc", "--dev", "/dev", "--tmpfs", "/tmp", "--bind", self.home, HOME]
        for name in ("bin", "etc", "lib", "lib64", "usr"):
            mounts += ["--ro-bind-try", self.root / name, f"/{name}"]
        for folder in self.visible:
            mounts += ["--ro-bind", folder, folder]

        variables = {"HOME": HOME, "PATH": ":".join(self.path), "PYTHONUTF8": "1"} | variables
        done = subprocess.run(
            [shutil.which("bwrap"), "--unshare-net", *mounts, "--chdir", HOME, *command],
            env=variables,
            capture_output=True,
            text=True,
            timeout=1200,
        )
        assert done.returncode == status, done.stdout + done.stderr
        return done.stdout + done.stderr

    def kernelpack(self, line, **options):
        return self.run("kernelpack", *line.split(), **options)

    def add_python(self, version):
        self.version = version
        python = python_of(version)
        self.visible += [python.parents[1], DIST, WHEELHOUSE]
        WHEELHOUSE.mkdir(exist_ok=True)
        self.run(python, "-m", "venv", "venv")
        self.path.insert(0, f"{HOME}/venv/bin")

    def pip_install(self, *requirements):
        """The packages of others are fetched outside, and all are installed inside."""
        platforms = [f"manylinux_2_{minor}" for minor in range(28, 4, -1)] + ["manylinux2014"]
        download = [sys.executable, "-m", "pip", "download", "--quiet", "--only-binary=:all:"]
        download += [f"--platform={name}_{MACHINE}" for name in platforms]
        download += ["--python-version", self.version, "--find-links", DIST, "--dest", WHEELHOUSE]
        subprocess.run([*download, *requirements], check=True)
        for copy in WHEELHOUSE.glob("kernelpack*"):
            copy.unlink()

        places = ["--no-index", "--find-links", DIST, "--find-links", WHEELHOUSE]
        self.run("python", "-m", "pip", "install", "--no-compile", *places, *requirements)

    def unpack_archive(self):
        """Gives the installation's folder, as the machine names it."""
        (file,) = DIST.glob("*.tar.gz")
        with tarfile.open(file) as tar:
            tar.extractall(self.home)
        (self.home / file.name.removesuffix(".tar.gz")).rename(self.home / "moved")
        self.path.insert(0, f"{HOME}/moved/bin")
        return Path(HOME) / "moved"
