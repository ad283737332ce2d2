"""Arrays to and from NumPy, DLPack, files, streams and kernels."""

import gc
import importlib
import pickle
import weakref

import array_samples as samples
import numpy as np
import pytest
from array_samples import TYPES, assert_same

import kernelpack as kp


class OnlyDlpack:
    def __init__(self, array):
        self.__dlpack__ = array.__dlpack__
        self.__dlpack_device__ = array.__dlpack_device__


@pytest.mark.parametrize("dtype", TYPES)
def test_dlpack_shares_memory_both_ways(device, rng, dtype):
    host, array = samples.pair(device, rng, dtype, (4, 5))
    twin = kp.from_dlpack(OnlyDlpack(array))
    twin[1] = host[1] = 1
    assert_same(array, host)
    assert_same(kp.from_dlpack(OnlyDlpack(host.T)), host.T)
    np.testing.assert_array_equal(np.from_dlpack(array, device="cpu"), host, strict=True)


def test_numpy_shares_arrays_on_the_cpu():
    host = np.arange(12.0).reshape(3, 4)
    array = kp.asarray(host[::-1, 1::2], copy=False)
    array += 100
    assert host[0].tolist() == [0, 101, 2, 103]
    assert np.shares_memory(np.asarray(array), host)
    assert np.shares_memory(np.from_dlpack(array), host)
    assert not np.shares_memory(np.asarray(kp.asarray(host, copy=True)), host)
    assert isinstance(host + kp.asarray(host), kp.Array)


def test_borrowed_memory_lives_as_long_as_its_views():
    host = np.arange(5)
    alive = weakref.ref(host)
    exported = np.from_dlpack(kp.asarray(host)[1:])
    del host
    gc.collect()
    assert exported.tolist() == [1, 2, 3, 4]
    assert alive() is not None
    del exported
    gc.collect()
    assert alive() is None


def test_read_only_stays_read_only():
    host = np.arange(3)
    host.flags.writeable = False
    array = kp.asarray(host)
    with pytest.raises(kp.InvalidArgumentError, match="read-only"):
        array += 1
    assert not np.asarray(array).flags.writeable
    assert not np.from_dlpack(array).flags.writeable


def test_awkward_numpy_arrays_are_copied(device):
    records = np.array([(1, 2.5), (3, 4.5)], "u1,f8")
    for host in (records["f1"], np.arange(3, dtype=">i4"), np.ones((2,) * 9).T):
        assert_same(kp.asarray(host, device=device), host)
        with pytest.raises(kp.InvalidArgumentError, match="copy=False"):
            kp.asarray(host, copy=False)


def test_npy_files(device, rng, tmp_path):
    file = tmp_path / "données 1.npy"
    for dtype in TYPES:
        host, array = samples.pair(device, rng, dtype, samples.shape(rng))
        kp.save(file, array)
        assert_same(array, np.load(file))
        np.save(file, host.T)
        assert_same(kp.load(file, device=device), host.T)
    file.write_bytes(file.read_bytes()[:20])
    with pytest.raises(kp.CorruptError):
        kp.load(file, device=device)


def test_python_manners(device):
    array = kp.asarray([[1.5, 2]], dtype=np.float32, device=device)
    assert repr(array) == f"Array([[1.5, 2. ]], dtype=float32, device='{device}')"
    assert_same(pickle.loads(pickle.dumps(array)), array.to_numpy())
    assert array.dtype == kp.float32 == np.float32
    assert np.zeros(1, array.dtype).dtype == np.float32
    assert array.__array_namespace__() is kp
    assert (float(array[0, 0]), int(array[0, 1]), array.nbytes) == (1.5, 2, 8)


def test_the_package_has_every_public_name_of_the_modules():
    for module in ("creation", "elementwise", "manipulation", "reductions"):
        imported = importlib.import_module(f"kernelpack._arrays.{module}")
        for name, value in vars(imported).items():
            is_own = getattr(value, "__module__", "") == imported.__name__
            if is_own and not name.startswith("_") and name != "scan_kind":
                assert getattr(kp, name) is value


def test_operations_order_different_streams(device):
    first, second = kp.Stream(device), kp.Stream(device)
    size = 50_000_000 if device.is_gpu else 1000
    for value in range(5):
        x = kp.full(size, value, device=first)
        y = kp.ones(size, dtype=int, device=second) + x
        x.fill(-1)
        assert y.stream.handle == second.handle
        assert int(kp.sum(y)) == size * (value + 1)


@pytest.mark.parametrize("library", ["cupy", "torch"])
def test_gpu_libraries_share_memory(device, library):
    if not device.is_gpu:
        pytest.skip("is about GPU arrays")
    other = pytest.importorskip(library)
    ours = kp.arange(12, dtype="float32", device=device).reshape(3, 4).T
    theirs = other.from_dlpack(ours)
    theirs += 1
    kp.asarray(theirs)[0] = 0
    assert theirs.tolist() == ours.tolist() == [[0, 0, 0], [2, 6, 10], [3, 7, 11], [4, 8, 12]]
