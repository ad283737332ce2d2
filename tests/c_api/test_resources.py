"""Packs, keys, devices, memory, streams and variables."""

import ctypes
import itertools
import json
import shutil

import numpy as np
import pytest
from c_binding import Array, CError


def test_a_pack_lists_what_it_holds(c, pack):
    assert c.pack_list_modules(pack) == ["kernels"]
    assert c.pack_list_targets(pack, "kernels") == ["compute_75", "cpu"]
    assert {"saxpy", "echo<float>"} <= set(c.pack_list_kernels(pack, "kernels"))
    with pytest.raises(CError, match=r"NOT_FOUND: .*'kernel'.*kernels"):
        c.pack_list_kernels(pack, "kernel")


def test_a_damaged_pack_is_refused(c, pack, pack_file):
    c.pack_verify(pack)
    data = bytearray(pack_file.read_bytes())
    with pytest.raises(CError, match=r"CORRUPT: half"):
        c.pack_from_bytes(bytes(data), len(data) // 2, "half", 0)

    data[len(data) // 2] ^= 1
    with pytest.raises(CError, match=r"CORRUPT: the pack"):
        c.pack_verify(c.pack_from_bytes(bytes(data), len(data), None, 0))


def test_bytes_are_copied_unless_they_are_used_in_place(c, pack_file):
    data = np.fromfile(pack_file, np.uint8)
    copied = c.pack_from_bytes(data, data.size, None, 0)
    in_place = c.pack_from_bytes(data, data.size, None, c.PACK_IN_PLACE)
    data[:] = 0
    c.pack_verify(copied)
    with pytest.raises(CError, match=r"CORRUPT"):
        c.pack_verify(in_place)


def test_only_the_signers_key_opens_a_pack(c, kernelpack, pack_file, tmp_path):
    signed = shutil.copy(pack_file, tmp_path / "signed.kpk")
    for name in ("ours", "theirs"):
        kernelpack("keygen", "-o", tmp_path / name)
    kernelpack("sign", signed, "--key", tmp_path / "ours.key")
    ours = c.public_key_open(tmp_path / "ours.pub")
    theirs = c.public_key_parse((tmp_path / "theirs.pub").read_text())

    def from_bytes(file, key):
        return c.pack_from_bytes_signed(file.read_bytes(), file.stat().st_size, None, 0, key)

    for open_with in (c.pack_open_signed, from_bytes):
        assert c.pack_list_modules(open_with(signed, ours)) == ["kernels"]
        for file, key in [(signed, theirs), (pack_file, ours)]:
            with pytest.raises(CError, match=r"UNTRUSTED"):
                open_with(file, key)
        with pytest.raises(CError, match=r"`key` must not be NULL"):
            open_with(signed, None)

    with pytest.raises(CError, match=r"public key"):
        c.public_key_parse("nonsense")


def test_devices(c, pack, device, place):
    info = c.device_get_info(place)
    assert (info.id.decode(), info.index) == (device, 0)
    assert info.kind == (c.DEVICE_CPU if device == "cpu" else c.DEVICE_CUDA)
    assert info.target.startswith(b"cpu" if device == "cpu" else b"sm_")
    assert c.device_get(device) == place

    ids = c.device_list()
    assert ids[-1] == "cpu"
    assert c.device_best(None) == c.device_best(pack) == c.device_get(ids[0])
    with pytest.raises(CError, match=r"INVALID_ARGUMENT: Unknown device 'gpu'"):
        c.device_get("gpu")


@pytest.mark.parametrize("kind", ["DEVICE", "PINNED", "MANAGED"])
def test_memory_is_filled_written_sliced_and_read(c, place, kind):
    memory = c.memory_allocate(place, getattr(c, f"MEMORY_{kind}"), 6)
    whole = c.memory_get_info(memory)
    assert (whole.kind, whole.device, whole.size) == (getattr(c, f"MEMORY_{kind}"), place, 6)

    c.memory_fill(memory, ord("."), None)
    c.memory_write(memory, 2, b"ab", 2, None)
    part = c.memory_slice(memory, 1, 4)
    c.memory_release(memory)
    assert c.memory_get_info(part).address == whole.address + 1

    text = ctypes.create_string_buffer(4)
    c.memory_read(part, 0, text, 4, None)
    assert text.raw == b".ab."
    c.memory_release(part)


def test_memory_refuses_what_lies_outside_it(c, place, put):
    memory = put([1]).memory
    c.memory_write(memory, 4, None, 0, None)
    for message, call, *given in [
        ("do not lie within", c.memory_write, memory, 2, b"abc", 3, None),
        ("do not lie within", c.memory_slice, memory, 2**64 - 1, 2),
        ("`host` must not be NULL", c.memory_read, memory, 0, None, 4, None),
        ("sizes must be equal", c.memory_copy, memory, put([1, 2]).memory, None),
        ("`address` must not be NULL", c.memory_borrow, place, None, 4),
        ("no kp_memory_kind", c.memory_allocate, place, 3, 4),
        ("OUT_OF_MEMORY", c.memory_allocate, place, c.MEMORY_DEVICE, 2**60),
    ]:
        with pytest.raises(CError, match=message):
            call(*given)


def test_work_is_ordered_across_own_and_borrowed_streams(c, place, load, put):
    first, second = c.stream_create(place), c.stream_create(place)
    info = c.stream_get_info(second)
    borrowed = c.stream_borrow(info.device, info.native_handle)
    x, y = put([1, 2]), put([0, 0])
    pooled = c.memory_allocate_pooled(first, 8)

    start = c.event_record(first)
    c.memory_copy(pooled, x.memory, first)
    copied = c.event_record(first)
    c.stream_wait(borrowed, copied)
    source = c.argument("MEMORY", memory=pooled)
    c.launch(load("saxpy"), c.config(1, 2, stream=borrowed), 2, 3.0, source, y)
    c.stream_synchronize(second)

    assert y.get() == [3, 6]
    c.event_synchronize(copied)
    assert c.event_is_done(copied) == 1
    assert c.event_elapsed(start, copied) >= 0


def test_a_variable_is_described_written_and_read(c, pack, place, load, put):
    gains = c.variable_load(pack, "kernels", "gains", place)
    info = c.variable_get_info(gains)
    assert (info.name, info.size, info.flags) == (b"gains", 8, c.VARIABLE_CONSTANT)
    assert c.parameter_get_info(info.parameter).kind == c.PARAMETER_ARRAY

    c.variable_write(gains, c.describe([3, 0.5]))
    with pytest.raises(CError, match=r"The variable gains .* a list of 3"):
        c.variable_write(gains, c.describe([1, 2, 3]))

    x, held = put([2, 2]), np.zeros(2, np.float32)
    c.launch(load("amplify"), c.config(1, 2), x)
    c.memory_read(c.variable_get_memory(gains), 0, held, 8, None)
    assert (x.get(), held.tolist()) == ([6, 1], [3, 0.5])


@pytest.mark.parametrize("order", [*itertools.permutations(["pack", "variable", "stream"])])
def test_handles_are_released_in_any_order(c, pack_file, cpu, order):
    pack = c.pack_from_bytes(pack_file.read_bytes(), pack_file.stat().st_size, None, 0)
    handles = {
        "pack": pack,
        "variable": c.variable_load(pack, "kernels", "gains", cpu),
        "stream": c.stream_create(cpu),
    }
    kernel = c.kernel_load(pack, "amplify", cpu)
    gains = c.variable_get_memory(handles["variable"])
    event = c.event_record(handles["stream"])

    x = Array(c, cpu, [1, 1])
    for name in order:
        getattr(c, f"{name}_release")(handles[name])
        c.launch(kernel, c.config(1, 2), x)
    c.kernel_release(kernel)

    c.memory_copy(x.memory, gains, None)
    assert (x.get(), c.event_is_done(event)) == ([1, 2], 1)


def test_a_tuned_kernel_outlives_its_pack_and_loads_variants_later(c, project, place, put):
    variants = [
        {"name": "even", "defines": {"MARK": 2}, "block": 2, "size_multiple": 2},
        {"name": "any", "defines": {"MARK": 1}, "block": 1},
    ]
    project.write("variants.json", json.dumps({"k": variants}))
    source = "__global__ void k(int* out) { out[blockIdx.x * blockDim.x + threadIdx.x] += MARK; }"
    project.build(source, "--variants", "variants.json", target="compute_75,cpu")

    data = (project.folder / "k.kpk").read_bytes()
    pack = c.pack_from_bytes(data, len(data), None, 0)
    kernel = c.kernel_load_tuned(pack, "k", place)
    c.pack_release(pack)
    assert c.kernel_get_info(kernel).kind == c.KERNEL_TUNED

    def of_size(*size, dimensions=1, stream=None):
        return c.new("tuned_config", dimensions=dimensions, size=size, stream=stream)

    out = put([0] * 4, "int32")
    for size in (4, 4, 3, 3, 0, 0):
        c.launch(kernel, of_size(size), out)
    c.launch(kernel, of_size(3, stream=c.stream_create(place)), out)
    assert out.get() == [7, 7, 7, 4]

    variant = c.kernel_get_variant(kernel, of_size(4))
    assert (variant.name, variant.flags, variant.grid.x, variant.block.x) == (b"even", 0, 2, 2)
    for config in (of_size(4, dimensions=0), of_size(4, 2), of_size(4, dimensions=4)):
        with pytest.raises(CError, match=r"`dimensions` is .* from 1 to 3"):
            c.launch(kernel, config, out)
    with pytest.raises(CError, match=r"k is a tuned kernel.* kp_kernel_launch_tuned launches it"):
        c.launch(kernel, c.config(), out)
