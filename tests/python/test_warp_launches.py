"""Warp's kernels as they run from a pack: tiles, graphs, failures and direct launches."""

import pytest
from warp_programs import ADD, SHOW, START, results

SAVING = """
x = wp.zeros(1, device="cpu")
wp.launch(add, 1, [x], device="cpu")
with wp.ScopedCapture("cpu", apic=True) as capture:
    wp.launch(add, 1, [x], device="cpu")
wp.capture_save(capture.graph, "graph", outputs={"x": x})
graph = wp.capture_load("graph", device="cpu")
wp.capture_launch(graph)
graph.get_param("x", x)
print("RESULTS", x.numpy().tolist())
"""


def test_a_graph_can_still_be_saved(programs):
    programs.write("app.py", f"{START}AMOUNT = 2.0{ADD}{SAVING}")
    assert results(programs.record("app.kpk", "app.py")) == [4]
    assert results(programs.replay("app.kpk", "app.py")) == [4]


FLEETING = """
def make(amount):
    @wp.kernel
    def add(x: wp.array(dtype=float)):
        x[0] += amount
    return add

import gc, weakref
first = make(1.0)
show(first)
watch = weakref.ref(first)
del first
show(make(2.0))
gc.collect()
print("RESULTS", [int(watch() is None)])
"""


def test_a_kernel_that_is_dropped_is_freed(programs):
    programs.write("app.py", START + SHOW + FLEETING)
    assert results(programs.record("app.kpk", "app.py")) == [1]
    assert results(programs.replay("app.kpk", "app.py")) == [1]


FFT = """
import numpy as np
SIZE = int(sys.argv[1])

@wp.kernel(enable_backward=True)
def transform(x: wp.array2d(dtype=wp.vec2), y: wp.array2d(dtype=wp.vec2)):
    row = wp.tile_load(x, shape=(1, SIZE))
    wp.tile_fft(row)
    wp.tile_store(y, row)

wp.set_device("cpu")
values = np.random.default_rng(1).random((1, SIZE, 2), np.float32)
x, y = (wp.array(values, dtype=wp.vec2, requires_grad=True) for _ in "xy")
with wp.Tape() as tape:
    wp.launch_tiled(transform, dim=1, inputs=[x, y], block_dim=32)
tape.backward(grads={y: wp.array(values, dtype=wp.vec2)})

signal = values.view(np.complex64).ravel()
for found, right in ((y, np.fft.fft(signal)), (x.grad, SIZE * np.fft.ifft(signal))):
    np.testing.assert_allclose(found.numpy().view(np.complex64).ravel(), right, atol=1e-3)
"""


@pytest.mark.parametrize("size", [64, 12])
def test_an_fft_has_its_scratch_memory(programs, size):
    programs.write("app.py", START + FFT)
    said = programs.record("app.kpk", "app.py", size).stderr
    assert ("own CPU code" in said) == (size == 12)
    programs.replay("app.kpk", "app.py", size)


HALVES = """
@wp.kernel
def add(total: wp.array(dtype=wp.float16)):
    wp.tile_atomic_add(total, wp.tile_ones(1, dtype=wp.float16))

total = wp.zeros(1, dtype=wp.float16, device="cpu")
wp.launch_tiled(add, dim=100, inputs=[total], block_dim=32, device="cpu")
print("RESULTS", total.numpy().tolist())
"""


def test_tiles_of_16_bit_floats_are_kernelpacks_code(programs):
    programs.write("app.py", START + HALVES)
    assert "own CPU code" not in programs.record("app.kpk", "app.py").stderr
    assert results(programs.replay("app.kpk", "app.py")) == [100]


FAILING = """
@wp.func_native("if (x > 1.0f) __builtin_trap();")
def stop_above_one(x: float): ...

@wp.kernel
def step(x: wp.array(dtype=float)):
    stop_above_one(x[0])
    x[0] += 1.0
"""


TRY_FAILING = """
import kernelpack as kp
kp.warp.use("lib.kpk")
import lib
wp.set_device("cpu")
x, failures = wp.zeros(1), 0
with wp.ScopedCapture() as capture:
    for _ in range(4):
        wp.launch(lib.step, 1, [x])
for run in (lambda: wp.capture_launch(capture.graph), lambda: wp.launch(lib.step, 1, [x])):
    try:
        run()
    except kp.DeviceError:
        failures += 1
x.zero_()
wp.launch(lib.step, 1, [x])
print("RESULTS", [failures, float(x.numpy()[0])])
"""


def test_a_kernels_failure_is_raised_from_launches_and_graphs(programs):
    programs.write("lib.py", START + FAILING)
    programs.kernelpack("build", "lib.py", "-o", "lib.kpk", "--target", "cpu")
    programs.write("app.py", START + TRY_FAILING)
    assert results(programs.python("app.py")) == [2, 1]


DIRECT = """
import json, sys
import warp as wp
import kernelpack as kp

wp.set_device(sys.argv[2])
saxpy = kp.Pack(sys.argv[1]).kernel("saxpy")

def taped(**keywords):
    x, y = wp.ones(1, **keywords), wp.zeros(1)
    with wp.Tape():
        saxpy[1](2.0, x, y)
    return y

def captured():
    x, y = wp.ones(1), wp.zeros(1)
    with wp.ScopedCapture() as capture:
        kp.Pack(sys.argv[1]).kernel("saxpy")[1](2.0, x, y)
    for _ in range(5):
        wp.capture_launch(capture.graph)
    return y

def outcome(use):
    try:
        return float(use().numpy()[0])
    except kp.UnsupportedError as error:
        return str(error).partition(" does not see")[0]

uses = (taped, lambda: taped(requires_grad=True), captured)
print("RESULTS", json.dumps([outcome(use) for use in uses]))
"""


def test_a_direct_launch_is_captured_or_refused(programs, warp_folder, device):
    done = programs.python("-c", DIRECT, warp_folder("newest") / "sim.kpk", device)
    assert results(done) == [2, "A wp.Tape", "Warp's capture on the CPU" if device == "cpu" else 10]
