"""Numba kernels with 16-bit floats, linked code, times and grid sync build with no driver."""

import json
import re
import subprocess
from types import SimpleNamespace

import numpy as np
import pytest

import kernelpack as kp

KERNELS = {
    *("halves", "brain_floats", "linked_three_ways", "second_column", "deadlines", "store_time"),
    *("reverse_across_blocks", "fill"),
}
TARGETS = ["sm_90", "compute_80"]
TWICE = 'extern "C" __device__ float twice(float x) { return x + x; }'


@pytest.fixture(scope="module", params=["cubin", "ptx"])
def pack(request, numba_pack):
    return kp.Pack(numba_pack(request.param, "numba_features"))


@pytest.fixture
def cuda():
    pytest.importorskip("numba_cuda")
    return pytest.importorskip("numba.cuda")


@pytest.fixture
def undefined_in(nvcc, tmp_path):
    """Gives the functions that an image lacks. PTX is assembled first, as a driver would."""

    def find(image):
        cubin = tmp_path / "image.cubin"
        if image.type == "ptx":
            (tmp_path / "image.ptx").write_bytes(image.code)
            command = [nvcc.with_name("ptxas"), "-arch=sm_90", tmp_path / "image.ptx", "-o", cubin]
            subprocess.run(command, check=True)
        else:
            cubin.write_bytes(image.code)
        symbols = subprocess.check_output(["readelf", "--syms", "--wide", cubin], text=True)
        names = re.findall(r"FUNC .* UND (\S+)", symbols)
        return [name for name in names if not re.match("cnp|__cuda_syscall|malloc|free", name)]

    return find


def image_of(pack):
    return pack.image("numba_features", pack.targets("numba_features")[0])


def calling(declaration):
    def call(x):
        x[0] = declaration(x[0])

    return call


def test_a_module_of_all_kinds_lacks_nothing(pack, undefined_in):
    image = image_of(pack)
    assert {kernel.name for kernel in image.kernels} == KERNELS
    assert undefined_in(image) == []


def test_only_a_kernel_that_synchronises_its_grid_is_cooperative(pack):
    descriptions = {k.name: json.loads(k.attributes["numba"]) for k in image_of(pack).kernels}
    assert {each["format"] for each in descriptions.values()} == {1}
    assert descriptions["halves"].keys() == {"format", "parameters"}
    assert [name for name, each in descriptions.items() if each.get("cooperative")] == [
        "reverse_across_blocks"
    ]


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize(
    "options", [{}, {"debug": True}, {"line_info": True}, {"lto": True}], ids=str
)
def test_a_lone_kernel_lacks_nothing(cuda, undefined_in, target, options):
    def wait(x):
        cuda.cg.this_grid().sync()
        x[0] = 1

    def square(x):
        x[0] = x[0] * x[0]

    for function in (wait, square):
        image = kp.numba.compile(function, "void(float16[:])", target, **options)
        assert function.__name__ in [kernel.name for kernel in image.kernels]
        assert undefined_in(image) == []


def test_float16_is_inlined(cuda):
    def square(x):
        x[0] = x[0] * x[0]

    assert "-lto" in kp.numba.compile(square, "void(float16[:])", "sm_90").options
    ptx = kp.numba.compile(square, "void(float16[:])", "compute_80").ptx
    assert "mul.f16" in ptx
    assert not re.search(r"\bcall\b", ptx)


@pytest.mark.parametrize("target", TARGETS)
def test_numbas_objects_may_be_given_to_link(cuda, undefined_in, target):
    call = calling(cuda.declare_device("twice", "float32(float32)", abi="c"))
    image = kp.numba.compile(call, "void(float32[:])", target, link=cuda.CUSource(TWICE))
    assert undefined_in(image) == []


@pytest.mark.parametrize("target", TARGETS)
def test_a_function_that_nothing_defines_is_named(cuda, target):
    call = calling(cuda.declare_device("absent", "float32(float32)", abi="c"))
    with pytest.raises(kp.Error, match="absent is undefined"):
        kp.numba.compile(call, "void(float32[:])", target)


def test_linked_ptx_needs_a_cubin(cuda, undefined_in):
    def twice(x):
        return x + x

    ptx = kp.numba.compile(twice, "float32(float32)", "sm_80", device=True).ptx
    link = cuda.PTXSource(ptx.encode())
    call = calling(cuda.declare_device("twice", "float32(float32)", link=link, abi="c"))

    assert undefined_in(kp.numba.compile(call, "void(float32[:])", "sm_90")) == []
    with pytest.raises(kp.UnsupportedError, match="Use an sm_ target"):
        kp.numba.compile(call, "void(float32[:])", "compute_80")


def test_linked_source_finds_numbas_extra_headers(cuda, undefined_in, tmp_path, monkeypatch):
    (tmp_path / "twice.cuh").write_text(TWICE)
    monkeypatch.setattr(cuda.config, "CUDA_NVRTC_EXTRA_SEARCH_PATHS", str(tmp_path))
    link = cuda.CUSource("#include <twice.cuh>")
    call = calling(cuda.declare_device("twice", "float32(float32)", link=link, abi="c"))
    assert undefined_in(kp.numba.compile(call, "void(float32[:])", "sm_90")) == []


def test_a_kernel_that_allocates_gets_numbas_runtime(cuda, run_python):
    script = """if True:
        import numpy as np, kernelpack as kp
        def allocate(x): x[0] = np.ones(x.size).sum()
        print(kp.numba.compile(allocate, "void(float64[:])", "compute_80").ptx)"""
    ptx = run_python("-c", script, environment={"NUMBA_CUDA_ENABLE_NRT": "1"})
    assert set(re.findall(r"\.extern \.func +(?:\(.*\) )?(\w+)", ptx)) == {"malloc", "free"}


def test_a_setup_callback_is_refused(cuda):
    link = cuda.CUSource(TWICE, name="twice.cu", setup_callback=print)
    call = calling(cuda.declare_device("twice", "float32(float32)", link=link, abi="c"))
    with pytest.raises(kp.UnsupportedError, match="call links twice.cu, whose setup_callback"):
        kp.numba.compile(call, "void(float32[:])", "sm_90")


def test_a_captured_device_array_is_refused(cuda):
    table = offered(np.dtype("f4"), (4,), address=4096)

    def look_up(x):
        x[0] = table[1]

    with pytest.raises(kp.UnsupportedError, match="look_up uses a device array"):
        kp.numba.compile(look_up, "void(float32[:])", "sm_90")


def test_a_device_function_with_float16_is_refused(cuda):
    def square(x):
        return x * x

    with pytest.raises(kp.UnsupportedError, match="square needs other code.*16-bit"):
        kp.numba.compile(square, "float16(float16)", "sm_90", device=True)


def offered(dtype, shape, address):
    """GPU memory as an array of a type that CuPy lacks."""
    typestr = getattr(dtype, "str", dtype)
    interface = {"shape": shape, "typestr": typestr, "data": (address, False), "version": 3}
    return SimpleNamespace(__cuda_array_interface__=interface)


def test_16_bit_floats_compute(pack, gpu):
    x = gpu.put(np.float16([4, 9, 0.25]))
    pack.kernel("halves")[1, 3](1.5, x)
    assert x.get().tolist() == [3, 4.5, 0.75]

    bits = gpu.put((np.float32([2, -3]).view("u4") >> 16).astype("u2"))
    out = gpu.put(np.zeros(2, "f4"))
    pack.kernel("brain_floats")[1, 2](0.5, offered("<V2", (2,), bits.data.ptr), out)
    assert out.get().tolist() == [2, -0.5]


def test_linked_code_runs(pack, gpu):
    x = gpu.put(np.float32([1, 2]))
    pack.kernel("linked_three_ways")[1, 2](x)
    assert x.get().tolist() == [-13, -16]

    out = gpu.put(np.zeros(3, "i4"))
    pack.kernel("second_column")[1, 3](gpu.put(np.arange(6, dtype="i4")), out)
    assert out.get().tolist() == [1, 3, 5]


def test_times_compute(pack, gpu):
    start = np.datetime64("2024-02-28")
    waits = np.array([0, 90, "NaT"], "m8[s]")
    counts, out = gpu.put(waits.view("i8")), gpu.put(np.zeros(3, "i8"))

    pack.kernel("deadlines")[1, 3](start, offered(waits.dtype, (3,), counts.data.ptr), out)
    expected = np.array(["2024-02-29T00:00:00", "2024-02-29T00:01:30", "NaT"], "M8[ms]")
    assert out.get().tolist() == expected.view("i8").tolist()


def test_blocks_see_each_others_writes_after_a_grid_sync(pack, gpu):
    x, out = (gpu.put(np.full(32 * 64, -1, "i4")) for _ in range(2))
    pack.kernel("reverse_across_blocks")[32, 64](x, out)
    assert out.get().tolist() == list(reversed(range(32 * 64)))


def test_each_signature_runs(pack, gpu):
    for dtype in (np.float32, np.float64):
        out = gpu.put(np.zeros(2, dtype))
        pack.kernel("fill")[1, 2](0.1, out)
        assert out.get().tolist() == [dtype(0.1)] * 2
