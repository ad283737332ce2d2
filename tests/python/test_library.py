"""Programs, linkers, modules and packs, in Python's habits."""

import ast
import shutil
import warnings
from pathlib import Path

import numpy as np
import pytest

import kernelpack as kp

FILL = 'extern "C" __global__ void fill(int* out) { out[threadIdx.x] = VALUE; }'


def filled(module):
    out = np.zeros(1, np.int32)
    module.fill[1, 1](out)
    return out[0]


def test_a_program_takes_keywords_and_gives_text():
    with kp.Program(FILL, "sm_80", defines={"VALUE": 41}, flags=["-lineinfo"]) as program:
        image = program.compile("ptx")
        assert (program.backend, program.log) == ("NVRTC", "")
        assert program.handle != 0
    assert "41;" in image.ptx
    assert ".loc" in image.ptx
    assert image.code.decode() == image.ptx
    (parameter,) = image.kernel("fill").parameters
    assert (parameter.kind, parameter.dtype, parameter.writable) == ("pointer", "int32", True)
    program.close()
    with pytest.raises(kp.Error, match="closed"):
        program.compile()


def test_a_linker_takes_images_sources_and_paths(tmp_path):
    helper = tmp_path / "hélper file.cu"
    helper.write_text("__device__ int twice(int x) { return 2 * x; }")
    caller = "extern __device__ int twice(int); __global__ void k(int* x) { *x = twice(*x); }"
    image = kp.Program(caller, "sm_80", relocatable=True).compile("ptx")
    with kp.Linker("sm_80") as linker:
        assert linker.add(image).add(helper).link().kernel("k").resources.registers > 0
    with pytest.raises(kp.LinkError, match="twice"):
        kp.Linker("sm_80").add(image).link()


@pytest.mark.parametrize(
    ("error", "message", "action"),
    [
        (
            kp.CompileError,
            r"bad.cu\(1\)",
            lambda: kp.Program(kp.Source("int x = y;", "bad.cu"), "sm_80").compile(),
        ),
        (kp.InvalidArgumentError, "line_info", lambda: kp.Program(FILL, "sm_80", lineinfo=True)),
        (kp.InvalidArgumentError, "sm_x", lambda: kp.Program(FILL, "sm_x")),
        (kp.InvalidArgumentError, "cubin", lambda: kp.Source(b"", type="cubim")),
        (kp.InvalidArgumentError, "version", lambda: kp.Module("m", lambda: FILL)),
        (kp.InvalidArgumentError, "build_pack", lambda: kp.Module("m", "sim.py")),
        (kp.NotFoundError, "missing.kpk", lambda: kp.Pack("missing.kpk")),
        (kp.CorruptError, "the pack", lambda: kp.Pack.from_bytes(b"not a pack" * 99)),
        (kp.InvalidArgumentError, "tpu", lambda: kp.Device("tpu")),
    ],
)
def test_errors_have_classes(error, message, action):
    with pytest.raises(error, match=message):
        action()


def test_an_ignored_option_is_a_python_warning():
    def compile_with_a_cpu_option():
        kp.Program(FILL, "sm_80", defines="VALUE=1", cpu_checked=True).compile()

    with pytest.warns(kp.KernelpackWarning, match="cpu.checked") as caught:
        compile_with_a_cpu_option()
    assert caught[0].filename == __file__
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        with pytest.raises(kp.KernelpackWarning):
            compile_with_a_cpu_option()


def test_a_module_is_compiled_then_shipped_by_name(tmp_path, run_python):
    source = tmp_path / "filler.cu"
    source.write_text(FILL)
    folder = tmp_path / "kernels"
    # In a process of its own, since a recorder takes all that a process has used.
    script = (
        "import kernelpack as kp\n"
        "options = dict(cache_dir='kernels', stable_names=True, defines=['VALUE=5'])\n"
        "with kp.Recorder('used.kpk') as recorder:\n"
        "    kp.Module('filler', 'filler.cu', **options).kernel('fill', 'cpu')\n"
        "    print(recorder.module_names)\n"
    )
    assert run_python("-c", script, cwd=tmp_path).strip() == "['filler']"
    source.unlink()
    assert filled(kp.Module("filler", cache_dir=folder)) == 5
    assert filled(kp.Module("filler", source, load_only=True, packs=[tmp_path / "used.kpk"])) == 5


def test_generated_source_is_asked_for_only_on_a_miss(tmp_path):
    calls = []

    def generate():
        calls.append(1)
        return FILL.replace("VALUE", "6")

    for _ in range(2):
        assert filled(kp.Module("generated", generate, version="1", cache_dir=tmp_path)) == 6
    assert len(calls) == 1
    with pytest.raises(ZeroDivisionError):
        filled(kp.Module("failing", lambda: 1 / 0, version="1", cache_dir=tmp_path))


def test_requests_are_built_with_progress(tmp_path):
    requests = [kp.Request(FILL, target, defines="VALUE=1") for target in ("sm_80", "compute_75")]
    steps = []
    built = kp.build(requests, cache_dir=tmp_path, progress=lambda *step: steps.append(step[:2]))
    assert steps[-1] == (2, 2)
    assert [answer.image.type for answer in built] == ["cubin", "ptx"]
    assert all(answer.cached for answer in kp.build(requests, cache_dir=tmp_path))
    assert kp.cache_stats(tmp_path).entries > 0
    assert kp.prune_cache(tmp_path, cache_size=1).entries == 0
    assert kp.make_fatbin([answer.image for answer in built]).type == "fatbin"


def test_a_pack_describes_itself(basics_file):
    pack = kp.Pack.from_bytes(basics_file.read_bytes())
    pack.verify()
    assert pack.module_names == ["basics"]
    assert "basics" in pack
    assert sorted(pack.targets("basics")) == ["compute_80", "cpu"]
    assert ".entry saxpy" in pack.image("basics", "compute_80").ptx
    saxpy = pack.kernel("saxpy", "cpu")
    assert saxpy.declarations() == ["saxpy(int n, float a, const float* x, float* y)"]
    assert saxpy.info().form == "simd"
    with pytest.raises(LookupError, match="saxpy"):
        pack.kernel("sapxy")


def test_a_key_admits_only_a_signed_pack(basics_file, tmp_path):
    key = kp.PublicKey(str(kp.generate_keys(tmp_path / "maker")))
    file = Path(shutil.copy(basics_file, tmp_path))
    with pytest.raises(kp.UntrustedError):
        kp.Pack(file, key=key)
    with pytest.raises(kp.UntrustedError):
        kp.Pack.from_bytes(file.read_bytes(), key=key)
    kp.sign_pack(file, tmp_path / "maker.key")
    assert "basics" in kp.Pack(file, key=kp.PublicKey.from_file(tmp_path / "maker.pub"))


def test_a_failed_block_leaves_the_old_pack(basics_file, tmp_path):
    file = Path(shutil.copy(basics_file, tmp_path))
    with pytest.raises(ZeroDivisionError), kp.PackWriter(file) as writer:
        writer.add("other", kp.Pack(basics_file).image("basics", "cpu"))
        raise ZeroDivisionError
    assert file.read_bytes() == basics_file.read_bytes()


def test_running_a_pack_imports_little(basics_file, run_python):
    script = (
        "import array, sys, kernelpack as kp\n"
        "y = array.array('f', [1])\n"
        "kp.Pack(sys.argv[1]).kernel('saxpy')[1, 1](1, 2, y, y)\n"
        "print(y[0], *sorted(m for m in sys.modules if m.startswith(('kernelpack', 'numpy'))))\n"
    )
    printed = run_python("-c", script, basics_file).split()
    assert printed[0] == "3.0"
    assert [name.partition(".")[2] for name in printed[1:]] == ["", "_arrays", "_core", "errors"]


def test_the_stub_has_every_name():
    """`ninja python_stubs` brings it up to date."""
    stub = ast.parse(Path(kp.__file__).with_name("_core.pyi").read_text())

    def names_in(node):
        return {child.name for child in node.body if hasattr(child, "name")}

    def public(names):
        return {name for name in names if not name.startswith("_")}

    assert public(names_in(stub)) == public(vars(kp._core))
    for node in stub.body:
        if isinstance(node, ast.ClassDef):
            assert public(names_in(node)) == public(vars(getattr(kp._core, node.name)))
