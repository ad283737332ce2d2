"""Clusters, dependent launches, tensor maps and occupancy, from a pack."""

import gc
import threading
from pathlib import Path

import numpy as np
import pytest
from gpu_tests import skip_for_another_gpu

import kernelpack as kp

SOURCE = Path(__file__).parent / "kernels/hopper.cu"
TILE = (8, 32)


@pytest.fixture(scope="session")
def hopper(gpu, gpu_target, prebuilt):
    if int(gpu_target.removeprefix("sm_")) < 90:
        skip_for_another_gpu("sm_90 or later")

    def make(folder):
        kp.build_pack(SOURCE, folder / "hopper.kpk", gpu_target)

    return kp.Pack(prebuilt(f"hopper-{gpu_target}", make) / "hopper.kpk").module("hopper")


@pytest.fixture
def cupy(gpu):
    return gpu.cupy


def test_nvrtc_builds_them_with_the_toolkits_headers(project):
    project.run("build", SOURCE, "-o", "hopper.kpk", "--target", "sm_90a", "--compiler", "nvrtc")
    listing = project.run("inspect", "hopper.kpk").stdout
    assert "through_maps(CUtensorMap_st from, CUtensorMap_st to, float* unswizzled)" in listing
    assert "consume(" in listing and "sums_of_16(" in listing


def test_the_cpu_names_what_it_cannot_do(basics):
    x, y = np.ones(4, np.float32), np.ones(4, np.float32)
    with pytest.raises(kp.UnsupportedError, match="thread block clusters.*the CPU"):
        basics.saxpy.launch(4, 1.0, x, y, grid=2, block=2, cluster=2)
    with pytest.raises(kp.UnsupportedError, match="The CPU has no occupancy"):
        basics.saxpy.occupancy(32, device="cpu")
    with pytest.raises(kp.UnsupportedError, match="tensor map.*the CPU"):
        kp.TensorMap(x, [4])
    assert (y == 1).all()


def test_hints_and_a_suggested_block_serve_on_both_devices(basics, place):
    suggested = basics.saxpy.suggest_block(most_threads=100, device=place.device)
    assert 1 <= suggested.block <= 100 and suggested.grid >= 1

    x, y = place.put(np.ones(999, np.float32)), place.put(np.ones(999, np.float32))
    shape = {"grid": kp.blocks(999, suggested.block), "block": suggested.block}
    basics.saxpy.launch(999, 2.0, x, y, **shape, cluster=1, programmatic=True, shared_carveout=50)
    assert (place.get(y) == 3).all()


@pytest.mark.parametrize(
    ("name", "given", "cluster"),
    [
        ("cluster_sums", 2, (2, 1)),
        ("cluster_sums", (4, 2), (4, 2)),
        ("cluster_sums", 16, (16, 1)),
        ("sums_of_16", None, (16, 1)),
        ("sums_of_16", 16, (16, 1)),
        ("sums_of_any", 8, (8, 1)),
    ],
)
def test_blocks_read_their_clusters_shared_memory(hopper, cupy, name, given, cluster):
    numbers = np.random.default_rng(0).integers(1000, size=(4, 32), dtype=np.int32)
    sums = cupy.zeros_like(cupy.asarray(numbers))
    getattr(hopper, name).launch(cupy.asarray(numbers), sums, grid=(32, 4), block=64, cluster=given)

    x, y = cluster
    expected = numbers.reshape(4 // y, y, 32 // x, x).sum((1, 3)).repeat(y, 0).repeat(x, 1)
    np.testing.assert_array_equal(sums.get(), expected)


@pytest.mark.parametrize(
    ("name", "grid", "cluster", "message"),
    [
        ("cluster_sums", 64, 64, "cluster of 64 blocks.*at most"),
        ("sums_of_16", 24, None, "multiple of the cluster, 16,1,1"),
        ("sums_of_16", 16, 2, "its __cluster_dims__ is 16,1,1"),
        ("sums_of_any", 16, None, "without a cluster"),
    ],
)
def test_a_wrong_cluster_is_named(hopper, cupy, name, grid, cluster, message):
    numbers = cupy.zeros(64, np.int32)
    with pytest.raises(kp.InvalidArgumentError, match=message):
        getattr(hopper, name).launch(numbers, numbers, grid=grid, block=32, cluster=cluster)


def test_threads_launch_one_kernel_with_different_settings(hopper, cupy):
    kernel, ones = hopper.cluster_sums, cupy.ones(16, np.int32)
    sums = {cluster: cupy.zeros((200, 16), np.int32) for cluster in (1, 2, 8, 16)}

    def work(cluster):
        for row in sums[cluster]:
            kernel.launch(
                ones, row, grid=16, block=32, cluster=cluster, shared_carveout=6 * cluster
            )

    threads = [threading.Thread(target=work, args=[cluster]) for cluster in sums]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert all((rows == cluster).all() for cluster, rows in sums.items())


@pytest.mark.parametrize(("programmatic", "expected"), [(False, 10), (True, 20)])
def test_a_dependent_kernel_starts_early_and_still_sees_the_result(
    hopper, cupy, programmatic, expected
):
    started, value, out = (cupy.zeros(1, np.int32) for _ in range(3))
    produce, consume = hopper.produce, hopper.consume
    consume[1, 1](started, value, out)  # Loading it would wait for the first kernel.
    started.fill(0)

    produce[1, 1](started, value, 10**9 if programmatic else 10**7)
    consume.launch(started, value, out, grid=1, block=1, programmatic=programmatic)
    assert out.get() == expected


def test_occupancy_tells_the_largest_cooperative_grid(basics, cupy):
    roomy, cramped = (basics.saxpy.occupancy(128, shared_bytes=size) for size in (0, 60_000))
    assert roomy.fraction == 1 and roomy.active_clusters is None
    assert 0 < cramped.blocks_per_multiprocessor < roomy.blocks_per_multiprocessor

    y = cupy.zeros(1, np.float32)
    shape = {"block": 128, "shared_bytes": 60_000, "cooperative": True}
    basics.saxpy.launch(0, 0.0, y, y, grid=cramped.active_blocks, **shape)
    with pytest.raises(kp.DeviceError, match="COOPERATIVE_LAUNCH_TOO_LARGE"):
        basics.saxpy.launch(0, 0.0, y, y, grid=cramped.active_blocks + 1, **shape)

    suggested = basics.saxpy.suggest_block(shared_bytes_per_thread=400)
    reached = basics.saxpy.occupancy(suggested.block, shared_bytes=400 * suggested.block)
    assert reached.active_blocks == suggested.grid > 0


def test_occupancy_counts_clusters(hopper):
    given, own = hopper.cluster_sums.occupancy(256, cluster=16), hopper.sums_of_16.occupancy(256)
    assert given.active_clusters == own.active_clusters > 0
    assert own.active_blocks == 16 * own.active_clusters
    with pytest.raises(kp.InvalidArgumentError, match="cluster of 64 blocks"):
        hopper.cluster_sums.occupancy(256, cluster=64)


@pytest.mark.parametrize("form", ["parameters", "struct", "variable"])
def test_tiles_load_and_store_through_swizzled_maps(hopper, cupy, form):
    # The tiles overhang both edges, and the rows of both arrays have gaps.
    values = np.random.default_rng(0).random((20, 100), np.float32)
    source = kp.TensorMap(cupy.asarray(values)[:, :90], TILE, swizzle=128, read_only=True)
    padded, unswizzled = cupy.full((24, 96), -1, np.float32), cupy.ones((24, 96), np.float32)
    target = kp.TensorMap(padded[:20, :92], TILE, swizzle=128, l2_promotion=128)
    gc.collect()
    cupy.full((20, 100), 7, np.float32)  # It would take the source's memory, were that free.

    shape = (3, 3), TILE[::-1]
    if form == "parameters":
        hopper.through_maps[shape](source, target, unswizzled)
    elif form == "struct":
        hopper.through_struct[shape]({"from": source, "to": target, "unswizzled": unswizzled})
    else:
        hopper.variable("constant_from", "cuda").write(source)
        hopper.through_variable[shape](target, unswizzled)

    loaded = np.pad(values[:, :90], [(0, 4), (0, 6)])
    np.testing.assert_array_equal(unswizzled.get(), loaded)
    stored = loaded[:20, :92] + np.arange(20, dtype=np.float32)[:, None] % 8
    np.testing.assert_array_equal(padded.get(), np.pad(stored, (0, 4), constant_values=-1))


def test_a_map_fills_with_nan_and_rounds_to_tf32(hopper, cupy):
    values = cupy.full((8, 16), 1 + 2**-20, np.float32)
    source = kp.TensorMap(values, TILE, swizzle=128, nan_fill=True, tf32=True)
    target, seen = (
        kp.TensorMap(cupy.empty(TILE, np.float32), TILE, swizzle=128),
        cupy.empty(TILE, np.float32),
    )
    hopper.through_maps[1, TILE[::-1]](source, target, seen)
    assert (seen[:, :16] == 1).all() and cupy.isnan(seen[:, 16:]).all()


def test_a_tensors_map_follows_its_stream_and_tells_autograd(hopper):
    torch = pytest.importorskip("torch")
    x, y, seen = (torch.zeros(TILE, device="cuda") for _ in range(3))
    source = kp.TensorMap(x, TILE, swizzle=128, read_only=True)
    target = kp.TensorMap(y, TILE, swizzle=128)
    launch, scratch = hopper.through_maps[1, TILE[::-1]], kp.Memory("cuda", 1024)
    launch(source, target, seen)
    torch.cuda.synchronize()

    with torch.cuda.stream(torch.cuda.Stream()):
        torch.cuda._sleep(50_000_000)
        x.fill_(5)
        versions = x._version, y._version
        launch(source, target, scratch)
        assert y[:, 0].tolist() == list(range(5, 13))
    assert (x._version, y._version) == (versions[0], versions[1] + 1)

    y.set_(torch.zeros(TILE, device="cuda"))
    with pytest.raises(kp.InvalidArgumentError, match=r"\(to\).*moved or reshaped"):
        launch(source, target, seen)


def test_a_graph_replays_clusters_and_maps(hopper, cupy):
    x, y, seen = (cupy.zeros(TILE, np.float32) for _ in range(3))
    ones, sums = cupy.ones(16, np.int32), cupy.zeros(16, np.int32)
    with cupy.cuda.Stream() as stream:
        stream.begin_capture()
        maps = (kp.TensorMap(array, TILE, swizzle=128) for array in (x, y))
        hopper.through_maps[1, TILE[::-1]](*maps, seen)
        hopper.cluster_sums.launch(ones, sums, grid=16, block=32, cluster=16)
        graph = stream.end_capture()

        x.fill(3)
        graph.launch(stream)
        assert (seen == 3).all() and (y[7] == 10).all() and (sums == 16).all()
