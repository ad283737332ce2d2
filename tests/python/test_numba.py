"""Numba's functions are built with no GPU, and launched with no Numba."""

import importlib.util
import math
import sys

import numpy as np
import pytest

import kernelpack as kp

CALLER = """
extern "C" __device__ float rate(float);
extern "C" __global__ void apply(float* x) { x[threadIdx.x] = rate(x[threadIdx.x]); }
"""

needs_numba = pytest.mark.skipif(
    not importlib.util.find_spec("numba_cuda"), reason="needs numba-cuda"
)


def rate(x):
    return math.sqrt(x) / (x + x)


def rates(values):
    x = values[0]
    values[0] = math.sqrt(x) / (x + x)


def compile_rate(device, target="compute_80", **options):
    if device:
        return kp.numba.compile(rate, "float32(float32)", target, device=True, **options)
    return kp.numba.compile(rates, "void(float32[:])", target, **options)


@pytest.fixture(scope="module", params=["cubin", "ptx"])
def pack_file(request, numba_pack):
    return numba_pack(request.param)


@needs_numba
@pytest.mark.parametrize("device", [False, True], ids=["kernel", "device function"])
@pytest.mark.parametrize(
    ("options", "sign", "flag"),
    [
        ({"use_fast_math": True}, "div.approx.ftz.f32", "-ftz=1"),
        ({"line_info": True}, ".loc", "-generate-line-info"),
        ({"debug": True}, ".target sm_80, debug", "-g"),
        ({"optimization_level": 0}, "bra.uni", "-opt=0"),
    ],
)
def test_each_option_reaches_the_compiler(device, options, sign, flag):
    plain, changed = compile_rate(device), compile_rate(device, **options)
    assert sign in changed.ptx
    assert sign not in plain.ptx
    assert flag in changed.options
    assert flag not in plain.options


@needs_numba
def test_a_cubin_keeps_the_ptx_that_it_was_built_from():
    image = compile_rate(False, "sm_90a", use_fast_math=True)
    assert (image.type, image.target) == ("cubin", "sm_90a")
    assert ".target sm_90a" in image.ptx
    assert "div.approx.ftz.f32" in image.ptx
    assert image.kernel("rates").resources.registers > 0


@pytest.fixture(scope="module", params=[False, True], ids=["ptx", "lto"])
def linked_with_cuda(request, gpu_target):
    pytest.importorskip("numba_cuda")
    function = compile_rate(True, gpu_target, lto=request.param)
    assert function.type == ("ltoir" if request.param else "ptx")
    return kp.Linker(gpu_target, lto=request.param).add(CALLER).add(function).link()


def test_a_python_function_links_into_a_cuda_kernel(linked_with_cuda):
    assert [kernel.name for kernel in linked_with_cuda.kernels] == ["apply"]


def test_a_python_function_runs_in_a_cuda_kernel(linked_with_cuda, gpu):
    x = gpu.put(np.float32([4, 16]))
    kp.Module.from_images("linked", [linked_with_cuda]).apply[1, 2](x)
    assert x.get().tolist() == [0.25, 0.125]


@needs_numba
@pytest.mark.parametrize(
    ("error", "message", "arguments"),
    [
        (kp.UnsupportedError, "GPU-only", (rates, "void(float32[:])", "cpu")),
        (kp.InvalidArgumentError, "1 parameters.* 2", (rates, "void(int32, int32)", "sm_80")),
        (kp.InvalidArgumentError, "no Numba signature", (rates, "void(flaot32)", "sm_80")),
        (kp.CompileError, "(?s)rates.*getitem", (rates, "void(int32)", "sm_80")),
    ],
)
def test_what_cannot_be_built_is_refused(error, message, arguments):
    with pytest.raises(error, match=message):
        kp.numba.compile(*arguments)


def test_a_missing_numba_gives_the_install_line(monkeypatch):
    for name in ("numba_cuda", "numba.cuda.core.sigutils"):
        monkeypatch.setitem(sys.modules, name, None)
    with pytest.raises(kp.NotFoundError, match=r"pip install 'kernelpack\[numba\]'"):
        compile_rate(False)


def test_a_pack_has_the_python_names_and_is_gpu_only(pack_file):
    pack = kp.Pack(pack_file)
    image = pack.image("numba_kernels", pack.targets("numba_kernels")[0])
    assert {kernel.name for kernel in image.kernels} == {"scale_squares", "mix", "call_cuda"}
    for kernel in (pack.kernel("call_cuda"), pack.module("numba_kernels").call_cuda):
        with pytest.raises(kp.UnsupportedError, match="call_cuda is a Numba kernel.*GPU-only"):
            kernel[1, 1](np.ones(1, np.float32))


def test_strided_arrays_and_scalars_arrive(pack_file, gpu):
    pack = kp.Pack(pack_file)
    x = np.arange(60, dtype=np.float32).reshape(6, 10)[::-2, 1:6].T
    out = gpu.put(np.zeros(x.shape))
    pack.kernel("scale_squares")[(2, 1), (4, 4)](0.5, gpu.put(x), out)
    assert np.array_equal(out.get(), 0.5 * x**2 + 15)

    with pytest.raises(kp.InvalidArgumentError, match="'out'.*not contiguous"):
        pack.kernel("scale_squares")[1, 1](0.5, gpu.put(x), out.T)
    with pytest.raises(kp.InvalidArgumentError, match="'x'.*float64"):
        pack.kernel("scale_squares")[1, 1](0.5, out, out)

    mixed = gpu.put(np.zeros(1, np.complex128))
    pack.kernel("mix")[1, 1](True, (-3, 0.5), 1 + 2j, mixed)
    assert mixed.get()[0] == -2.75 - 6j


def test_a_kernel_calls_cuda_where_numba_cannot_be_imported(pack_file, gpu, run_python):
    script = (
        "import sys\n"
        "sys.modules['numba'] = sys.modules['numba_cuda'] = None\n"
        "import cupy, kernelpack as kp\n"
        "x = cupy.asarray([1, 2, 3, 4], 'float32')\n"
        "kp.Pack(sys.argv[1]).kernel('call_cuda')[1, 2](x[::2])\n"
        "print(x.get().tolist())\n"
    )
    assert run_python("-c", script, pack_file).strip() == "[0.5, 2.0, 1.5, 4.0]"
