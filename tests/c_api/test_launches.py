"""Signatures and launches of CUDA kernels."""

import ctypes
import itertools
import math
import struct
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from c_binding import Array, CError, resized


def test_a_signature_tells_parameters_and_their_members(c, load, place, device):
    kernel = load("scale")
    info = c.kernel_get_info(kernel)
    assert (info.kind, info.name, info.device) == (c.KERNEL_CUDA, b"scale", place)
    assert (info.signature_count, bool(info.native_handle)) == (1, device != "cpu")
    signature = c.kernel_get_signature(kernel, 0)
    assert signature.declaration == b"scale(Scaling scaling, Either either)"

    scaling, either = (
        c.kernel_get_parameter(kernel, 0, i) for i in range(signature.parameter_count)
    )
    assert c.parameter_get_info(either).flags == c.PARAMETER_OPAQUE
    count = c.parameter_get_info(scaling).member_count
    members = [c.parameter_get_info(c.parameter_get_member(scaling, i)) for i in range(count)]
    assert [(m.name, m.kind, m.offset, m.size, m.flags) for m in members] == [
        (b"factors", c.PARAMETER_STRUCT, 0, 8, 0),
        (b"offsets", c.PARAMETER_ARRAY, 8, 4, 0),
        (b"values", c.PARAMETER_POINTER, 16, 8, c.PARAMETER_WRITABLE),
    ]
    assert (members[1].dimensions, ctypes.c_int64.from_address(members[1].shape).value) == (1, 2)
    assert (members[2].type_name, members[2].scalar_type) == (b"float*", c.SCALAR_FLOAT32)

    for message, call, *given in [
        ("scale has 1 signature", c.kernel_get_signature, kernel, 1),
        ("has 2 parameters", c.kernel_get_parameter, kernel, 0, 2),
        ("Scaling has 3 recorded members", c.parameter_get_member, scaling, 3),
        ("NOT_FOUND: .*saxpy", load, "saxpi"),
    ]:
        with pytest.raises(CError, match=message):
            call(*given)


def test_own_memory_and_foreign_pointers(c, load, put):
    x, y = put([1, 2, 3]), put([10, 20, 30])
    address = c.memory_get_info(x.memory).address
    foreign = c.argument("POINTER", address=address + 4, flags=c.ARGUMENT_READ_ONLY)
    c.launch(load("saxpy"), c.config(2, 1), 2, 2, foreign, y)
    assert y.get() == [14, 26, 30]


def test_dynamic_shared_memory_and_a_cooperative_launch(c, load, put):
    x = put([1, 2, 3], "int32")
    c.launch(load("reverse"), c.config(1, 3, shared_bytes=60_000, flags=c.LAUNCH_COOPERATIVE), x)
    assert x.get() == [3, 2, 1]


def test_a_struct_is_given_by_name_in_order_or_as_bytes(c, load, put):
    x, half = put([1]), struct.pack("f", 0.5)
    whole = struct.pack("2f2hP", 0, 2, 0, 1, c.memory_get_info(x.memory).address)
    by_name = {"values": x, "offsets": [0, 1], "factors": {"x": 0, "y": 2}}
    for scaling in (by_name, [[0, 2], [0, 1], x], whole):
        c.launch(load("scale"), c.config(), scaling, half)
    assert x.get() == [18.5]

    with pytest.raises(CError, match=r"\(scaling.offsets\[1\]\) .* cannot hold the integer 40000"):
        c.launch(load("scale"), c.config(), [[0, 2], [0, 40000], x], half)


def test_a_struct_is_passed_as_it_was_at_the_launch(c, pack, cpu):
    counter = np.ones(1, np.int32)
    before = c.argument("BYTES", address=counter.ctypes.data, size=4)
    after = c.argument("POINTER", address=counter.ctypes.data, size=4)
    c.launch(c.kernel_load(pack, "count_blocks", cpu), c.config(64), before, after)
    assert counter[0] == 65


def test_a_wrong_launch_is_refused_and_runs_nothing(c, load, put):
    saxpy, x = load("saxpy"), put([1])
    endless = c.arguments(c.argument("LIST", count=1))
    endless[0].items = ctypes.addressof(endless)

    def with_last(argument):
        return c.config(), 1, 1.0, x, argument

    for message, (config, *values) in {
        r"takes 4 arguments, but got 1": (c.config(), 1),
        r"a grid of 1,0,0": (c.new("launch_config", grid=(1,), block=(1, 1, 1)), 1, 1.0, x, x),
        r"a cluster of 2,0,0": (c.config(2, cluster=(2,)), 1, 1.0, x, x),
        r"needs the flag KP_LAUNCH_SHARED": (c.config(shared_carveout=5), 1, 1.0, x, x),
        r"`stream` is not a handle": (c.config(stream=x.memory), 1, 1.0, x, x),
        r"\(n\) .* is int, but got the floating-point": (c.config(), 1.0, 1.0, x, x),
        r"\(y\) .* an array of int32": with_last(put([1], "int32")),
        r"read-only": with_last(x.argument(flags=c.ARGUMENT_READ_ONLY)),
        r"arguments\[3\]: `kind` is 0": with_last(c.new("argument")),
        r"no kp_scalar_type": with_last(x.argument(scalar_type=44)),
        r"`memory` must not be NULL": with_last(c.argument("MEMORY")),
        r"`memory` is set, but this KP_ARGUMENT_POINTER": with_last(x.argument("POINTER")),
        r"`real` is set, but this KP_ARGUMENT_INTEGER": with_last(c.argument("INTEGER", real=1)),
        r"`name` is set": with_last(x.argument(name=b"y")),
        r"one element of float32 has 4": with_last(x.argument(size=400)),
        r"spans at least 8 bytes": with_last(x.view(2)),
        r"`shape` must not be NULL": with_last(x.argument("VIEW", count=1)),
        r"at most 8 dimensions": with_last(x.view(*[1] * 9)),
        r"needs the `scalar_type` or `size`": with_last(x.view(1, scalar_type=0)),
        r"not both": with_last(x.view(1, address=256)),
        r"needs a `memory` or": with_last(c.argument("VIEW", size=4, shape=[1], count=1)),
        r"`address` must not be NULL": with_last(c.argument("BYTES", size=8)),
        r"items\[0\]: `name` must not": with_last(c.argument("MEMBERS", items=[1], count=1)),
        r"LIMIT: .* nest 32 deep": with_last(endless[0]),
        r"LIMIT: .* 65536 items": with_last(c.argument("LIST", items=[1], count=2**40)),
    }.items():
        with pytest.raises(CError, match=message):
            c.launch(saxpy, config, *values)

    with pytest.raises(CError, match=r"`arguments` must not be NULL"):
        c.kernel_launch(saxpy, c.config(), None, 4)
    with pytest.raises(CError, match=r"`config` must not be NULL"):
        c.kernel_launch(saxpy, None, None, 0)
    with pytest.raises(CError, match=r"saxpy is a CUDA kernel"):
        c.launch(saxpy, c.new("warp_config"))
    assert x.get() == [1]


@pytest.mark.parametrize(
    ("name", "kind", "fields", "expected"),
    [
        ("signed char", "INTEGER", {"integer": -128}, struct.pack("b", -128)),
        ("unsigned long", "UNSIGNED", {"unsigned_integer": 2**64 - 1}, b"\xff" * 8),
        ("Mode", "INTEGER", {"integer": -2}, struct.pack("h", -2)),
        ("__half", "REAL", {"real": 0.1}, struct.pack("e", 0.1)),
        ("float", "REAL", {"real": 0.1}, struct.pack("f", 0.1)),
        ("double", "REAL", {"real": 0.1}, struct.pack("d", 0.1)),
        ("double", "REAL", {"real": 0.1, "scalar_type": 12}, struct.pack("d", np.float32(0.1))),
    ],
)
def test_a_number_arrives_as_its_parameters_type(c, load, put, name, kind, fields, expected):
    out = put([0] * len(expected), "uint8")
    c.launch(load(f"echo<{name}>"), c.config(), c.argument(kind, **fields), out)
    assert bytes(out.get()) == expected


def test_a_vector_after_a_narrow_number_may_be_changed_by_the_kernel(c, project, place, put):
    body = "v.w += n; out[threadIdx.x] = v;"
    source = f"__global__ void k(char n, float4 v, float4* out) {{ {body} }}"
    project.build(source, target="compute_75,cpu")
    out = put([0] * 8)
    kernel = c.kernel_load(c.pack_open(project.folder / "k.kpk"), "k", place)
    c.launch(kernel, c.config(1, 2), 10, [1.0, 2.0, 3.0, 4.0], out)
    assert out.get() == [1, 2, 3, 14] * 2


def test_a_kernel_with_many_parameters(c, project, place, put):
    numbers = "".join(f"int p{i}, " for i in range(40))
    source = f"__global__ void k({numbers}int* out) {{ *out = p0 + p39; }}"
    project.build(source, target="compute_75,cpu")
    out = put([0], "int32")
    kernel = c.kernel_load(c.pack_open(project.folder / "k.kpk"), "k", place)
    c.launch(kernel, c.config(), *range(1, 41), out)
    assert out.get() == [41]


def assorted_arguments(c, memory):
    edges = [2**bits + step for bits in (0, 7, 15, 16, 31, 63) for step in (-1, 0)]
    types = [c.SCALAR_NONE, c.SCALAR_BOOL, c.SCALAR_INT16, c.SCALAR_INT32, c.SCALAR_FLOAT32]
    for stated in types:
        for edge in edges:
            yield c.argument("UNSIGNED", unsigned_integer=edge, scalar_type=stated)
            yield c.argument("INTEGER", integer=min(edge, 2**63 - 1), scalar_type=stated)
            yield c.argument("INTEGER", integer=-1 - min(edge, 2**63 - 1), scalar_type=stated)
        for real in (0.1, -0.0, 3.4028235e38, 3.5e38, math.inf, math.nan):
            yield c.argument("REAL", real=real, scalar_type=stated)
        for size in (4, 8):
            yield c.argument("BYTES", address=b"12345678", size=size, scalar_type=stated)

    elements = [c.SCALAR_NONE, c.SCALAR_UINT8, c.SCALAR_FLOAT16, c.SCALAR_FLOAT32]
    for stated, size, flags in itertools.product(elements, (0, 2, 4), (0, 1)):
        fields = {"scalar_type": stated, "size": size, "flags": flags}
        yield c.argument("MEMORY", memory=memory, **fields)
        yield from (c.argument("POINTER", address=address, **fields) for address in (0, 257, 258))


def assorted_wholes(c, x):
    yield from ([], [1.5], [1.5, 2.5], [1.5, 4e38], [1.5, 2.5, 3.5])
    yield from ({"x": 1.5, "y": 2.5}, {"y": 1.5, "x": 2.5}, {"x": 1.5, "z": 2.5})
    yield [c.argument("REAL", name=b"x"), 2.5]
    for tags, counter, values in itertools.product(
        ([-1, 2], [1, 128], [1], b"ab", {"": 1, " ": 2}),
        ([7], {"value": 7}, b"abcd", 7),
        (x, None, x.argument(flags=c.ARGUMENT_READ_ONLY)),
    ):
        yield [tags, counter, values]
        yield {"tags": tags, "counter": counter, "values": values}


def test_the_direct_launch_agrees_with_the_one_that_converts(c, pack, cpu):
    """Arguments of another release's size are never taken directly."""
    out = np.zeros(16, np.uint8)
    last = c.argument("POINTER", address=out.ctypes.data)
    x = Array(c, cpu, [0])
    cases = [*assorted_arguments(c, x.memory), *map(c.describe, assorted_wholes(c, x))]
    config = c.config()

    def outcome(kernel, argument, size):
        out[:] = 0
        array = resized(argument, size).raw + resized(last, size).raw
        return c.raw.kp_kernel_launch(kernel, ctypes.byref(config), array, 2, None), out.tobytes()

    for name in (name for name in c.pack_list_kernels(pack, "kernels") if "echo" in name):
        kernel = c.kernel_load(pack, name, cpu)
        direct = [outcome(kernel, case, ctypes.sizeof(case)) for case in cases]
        assert direct == [outcome(kernel, case, ctypes.sizeof(case) + 8) for case in cases], name
        assert {status for status, _ in direct} == {c.OK, c.ERROR_INVALID_ARGUMENT}


@pytest.mark.parametrize("flag", ["--cpu-checked", "--cpu-races"])
def test_a_checked_kernel_knows_the_extent_of_borrowed_memory(c, project, cpu, flag):
    project.build("__global__ void k(int* out) { out[threadIdx.x] = 7; }", flag, target="cpu")
    kernel = c.kernel_load(c.pack_open(project.folder / "k.kpk"), "k", cpu)
    host = np.zeros(3, np.int32)
    borrowed = c.argument("MEMORY", memory=c.memory_borrow(cpu, host, 8))

    c.launch(kernel, c.config(1, 2), borrowed)
    with pytest.raises(CError, match=r"DEVICE: .* out-of-bounds write"):
        c.launch(kernel, c.config(1, 3), borrowed)
    assert host.tolist() == [7, 7, 0]


def test_threads_share_a_kernel_and_each_gets_its_own_errors(c, load, put):
    saxpy, ones = load("saxpy"), put([1])

    def work(number):
        total = put([0])
        for _ in range(50):
            c.launch(saxpy, c.config(), 1, float(number), ones, total)
            with pytest.raises(CError, match=f"a grid of {-number},"):
                c.launch(saxpy, c.config(-number), 1, 1.0, ones, total)
        return total.get()[0]

    with ThreadPoolExecutor(4) as threads:
        assert list(threads.map(work, range(1, 5))) == [50, 100, 150, 200]
