import fcntl
import importlib.util
import os
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from warp_programs import OLDER_WARP, Programs

import kernelpack as kp

HERE = Path(__file__).parent
GPU_TARGET = next((device.target for device in kp.Device.all() if device.is_gpu), "sm_80")


class Place:
    """A device, and how the tests get NumPy arrays there and back, strides and all."""

    def __init__(self, device):
        self.device = device
        self.cupy = pytest.importorskip("cupy") if device != "cpu" else None

    def put(self, value):
        if isinstance(value, dict):
            return {name: self.put(field) for name, field in value.items()}
        if not isinstance(value, np.ndarray) or self.cupy is None:
            return value
        return _GpuArray(value, self.device) if value.dtype.names else self._to_cupy(value)

    def get(self, array):
        return array if isinstance(array, np.ndarray) else array.get()

    def _to_cupy(self, array):
        low, high = np.lib.array_utils.byte_bounds(array)
        memory = self.cupy.cuda.alloc(high - low)
        memory.copy_from_host(low, high - low)
        first = memory + (array.ctypes.data - low)
        return self.cupy.ndarray(array.shape, array.dtype, first, array.strides)


class _GpuArray:
    """Structs on a GPU, offered through __cuda_array_interface__ alone."""

    def __init__(self, array, device):
        self._like = array
        self._memory = kp.Memory(device, array.nbytes)
        self._memory.write(array)
        self.__cuda_array_interface__ = {
            "shape": array.shape,
            "typestr": array.dtype.str,
            "data": (self._memory.address, False),
            "version": 3,
        }

    def get(self):
        return self._memory.read(np.empty_like(self._like))


@pytest.fixture(scope="session")
def gpu(gpu):
    return Place("cuda:0")


@pytest.fixture(params=["cpu", pytest.param("gpu", marks=pytest.mark.gpu)])
def place(request):
    return Place("cpu") if request.param == "cpu" else request.getfixturevalue("gpu")


@pytest.fixture(scope="session")
def gpu_target():
    return GPU_TARGET


@pytest.fixture(scope="session")
def prebuilt(tmp_path_factory):
    """Gives the folder that `make(folder)` has filled.

    With KERNELPACK_TEST_PACKS those folders are kept and reused, so that a GPU machine with no
    LLVM or Warp can test what another machine has built.
    """

    # The processes of one parallel run have their folders side by side, and build each thing once.
    run = tmp_path_factory.getbasetemp()
    shared = run.parent if "PYTEST_XDIST_WORKER" in os.environ else run
    root = Path(os.environ.get("KERNELPACK_TEST_PACKS", shared / "packs"))
    root.mkdir(parents=True, exist_ok=True)

    def get(name, make):
        with open(root / f"{name}.lock", "w") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            if not (root / name).exists():
                staging = tmp_path_factory.mktemp(name)
                make(staging)
                shutil.move(staging, root / name)
        return root / name

    return get


@pytest.fixture(scope="session")
def basics_file(prebuilt):
    def make(folder):
        kp.build_pack(HERE / "kernels/basics.cu", folder / "basics.kpk", "compute_80,cpu")

    return prebuilt("basics", make) / "basics.kpk"


@pytest.fixture(scope="session")
def basics(basics_file):
    return kp.Pack(basics_file).module("basics")


@pytest.fixture(scope="session")
def run_python():
    """Runs another Python that imports the same kernelpack, and gives its output."""

    def run(*arguments, path=(), cwd=None, environment=None):
        folders = [*path, Path(kp.__file__).parent.parent, HERE]
        variables = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, folders))}
        done = subprocess.run(
            [sys.executable, *map(str, arguments)],
            env=variables | (environment or {}),
            cwd=cwd,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def warp_folder(request, prebuilt, run_python):
    """Gives what in_warp.py makes with the "newest" or the "older" release of Warp."""

    def get(release):
        def make(folder):
            request.getfixturevalue("needs_warp")
            if release == "older" and not OLDER_WARP.is_dir():
                pytest.skip(f"needs warp-lang 1.13 in {OLDER_WARP}")
            source = Path(shutil.copy(HERE / "kernels/warp_sim.py", folder / "sim.py"))
            path = [OLDER_WARP] if release == "older" else []
            run_python("-B", HERE / "in_warp.py", source, "compute_80,cpu", folder, path=path)
            source.unlink()

        return prebuilt(f"warp-{release}", make)

    return get


@pytest.fixture(scope="session")
def needs_warp():
    if not importlib.util.find_spec("warp"):
        pytest.skip("needs warp-lang")


@pytest.fixture
def programs(needs_warp, kernelpack, build_folder, tmp_path, request):
    return Programs(kernelpack, build_folder, tmp_path, getattr(request, "param", "newest"))


@pytest.fixture(scope="session")
def numba_pack(prebuilt):
    """Gives the pack of a file in kernels/, as a "cubin" or as "ptx"."""

    def get(kind, stem="numba_kernels"):
        target = GPU_TARGET if kind == "cubin" else "compute_80"

        def make(folder):
            pytest.importorskip("numba_cuda")
            kp.build_pack(HERE / f"kernels/{stem}.py", folder / "numba.kpk", target)

        return prebuilt(f"{stem}-{target}", make) / "numba.kpk"

    return get
