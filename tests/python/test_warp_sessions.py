"""Small Warp programs, each for one thing about recording, replaying or using a pack."""

import ast
import json
import re
import textwrap
from pathlib import Path

import pytest
from warp_programs import Programs, results

import kernelpack as kp

START = """
import sys
import warp as wp
wp.set_module_options({"enable_backward": False})
"""

ADD = """
@wp.kernel
def add(x: wp.array(dtype=float)):
    x[wp.tid()] += AMOUNT
"""

SHOW = """
def show(*kernels):
    x = wp.zeros(1, device="cpu")
    for kernel in kernels:
        wp.launch(kernel, 1, [x], device="cpu")
    print("RESULTS", x.numpy().tolist())
"""

ADDING_SCRIPT = f"{START}AMOUNT = float(sys.argv[1]){ADD}{SHOW}show(add)"


@pytest.fixture
def programs(needs_warp, kernelpack, build_folder, tmp_path, request):
    return Programs(kernelpack, build_folder, tmp_path, getattr(request, "param", "newest"))


each_release = pytest.mark.parametrize("programs", ["newest", "older"], indirect=True)


def test_runs_are_appended_and_merged(programs):
    programs.write("src/app.py", ADDING_SCRIPT)
    programs.record("a.kpk", "src/app.py", 1)
    programs.record("a.kpk", "src/app.py", 2, flags=["--append"])
    programs.record("a.kpk", "src/app.py", 1, flags=["--append", "--target", "compute_80"])
    programs.record("b.kpk", "src/app.py", 3)
    programs.kernelpack("merge", "a.kpk", "b.kpk", "a.kpk", "-o", "all.kpk")
    programs.kernelpack("verify", "all.kpk")
    assert kp.Pack(programs.folder / "all.kpk").module_names == ["app", "app@2", "app@3"]

    programs.kernelpack("stubs", "all.kpk", "src", "-o", "shipped")
    for amount in (1, 2, 3):
        assert results(programs.replay("all.kpk", "shipped/app.py", amount)) == [amount]


@pytest.mark.parametrize("call", ["kp.replay('app.kpk')", "kp.warp.use('app.kpk')"])
def test_one_script_serves_recording_and_shipping(programs, call):
    programs.write("src/app.py", f"import kernelpack as kp; {call}\n{ADDING_SCRIPT}")
    programs.record("app.kpk", "src/app.py", 4)
    programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped")
    assert results(programs.python("shipped/app.py", 4)) == [4]
    assert results(programs.replay("app.kpk", "shipped/app.py", 4, may_compile=True)) == [4]


def test_a_recording_of_warps_cache_replays(programs):
    """Python's -E keeps kernelpack out, which leaves what the first release recorded."""
    programs.write("app.py", ADDING_SCRIPT)
    assert "2 Warp files" in programs.record("app.kpk", "-E", "app.py", 2).stderr
    done = programs.replay("app.kpk", "app.py", 2)
    assert (results(done), "kernelpack" in done.stderr) == ([2], False)
    assert "An older recording" in programs.use("app.kpk", "app.py", 2, status=1).stderr


def test_a_kernel_that_was_recorded_empty_is_no_stub(programs):
    programs.write("app.py", ADDING_SCRIPT.replace("x[wp.tid()] += AMOUNT", "pass"))
    for flags in ([], ["-E"]):
        programs.record("app.kpk", *flags, "app.py", 2)
        assert results(programs.replay("app.kpk", "app.py", 2)) == [0]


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


def test_the_application_needs_no_package_and_keeps_its_sitecustomize(programs):
    programs.write("site/sitecustomize.py", "import builtins; builtins.THEIRS = 5")
    programs.write("app.py", ADDING_SCRIPT.replace("sys.argv[1]", "THEIRS"))
    assert "1 Warp kernel" in programs.record("app.kpk", "app.py", PYTHONPATH="site").stderr
    assert results(programs.replay("app.kpk", "app.py", PYTHONPATH="site")) == [5]


def test_a_crash_and_a_child_lose_nothing(programs):
    child = (
        "import multiprocessing as m; p = m.get_context('spawn').Process(target=work); p.start()"
    )
    programs.write(
        "app.py",
        f"{START}AMOUNT = 1.0{ADD}{SHOW}def work(): show(add)\n"
        f"if __name__ == '__main__':\n {child}; p.join(); import os; os._exit(int(sys.argv[1]))",
    )
    assert "1 Warp kernel" in programs.record("app.kpk", "app.py", 3, status=3).stderr
    done = programs.replay("app.kpk", "app.py", 0, may_compile=True)
    assert (results(done), "kernelpack" in done.stderr) == ([1], False)


def test_two_libraries_have_a_pack_each_and_a_third_stays_warps(programs):
    for name, amount in (("first", 1.0), ("second", 20.0), ("third", 300.0)):
        programs.write(f"src/{name}.py", f"{START}AMOUNT = {amount}{ADD}")
    for name in ("first", "second"):
        programs.kernelpack("build", f"src/{name}.py", "-o", f"{name}.kpk", "--target", "cpu")
        programs.kernelpack("stubs", f"{name}.kpk", f"src/{name}.py", "-o", f"{name}-shipped")

    # The second is imported before its pack is in use.
    programs.write(
        "app.py",
        f"{START}{SHOW}sys.path[:0] = ['first-shipped', 'second-shipped', 'src']\n"
        "import kernelpack as kp; kp.warp.use('first.kpk'); import first, second, third\n"
        "kp.warp.use(kp.Pack('second.kpk')); show(first.add, second.add, third.add)",
    )
    done = programs.python("app.py")
    assert results(done) == [321]
    assert re.findall(r"Module (\w+) .*compiled", done.stdout) == ["third"]
    assert "KernelpackWarning" not in done.stderr
    assert "forbids" in programs.python("app.py", KERNELPACK_LOAD_ONLY="third", status=1).stderr


LOOP = """
KERNELS = []
for step in (1.0, 10.0):
    @wp.kernel
    def add(x: wp.array(dtype=float)):
        x[0] += wp.static(step)
    KERNELS.append(add)
"""


@each_release
def test_a_pack_that_comes_too_late_for_a_static_says_so(programs):
    programs.write("src/lib.py", START + LOOP)
    programs.kernelpack("build", "src/lib.py", "-o", "lib.kpk", "--target", "cpu")
    programs.kernelpack("stubs", "lib.kpk", "src", "-o", "shipped")
    use, load = "import kernelpack as kp; kp.warp.use('lib.kpk')\n", "import lib\n"
    programs.write("shipped/early.py", f"{START}{SHOW}{use}{load}show(*lib.KERNELS)")
    programs.write("shipped/late.py", f"{START}{SHOW}{load}{use}show(*lib.KERNELS)")
    assert results(programs.python("shipped/early.py")) == [11]
    assert "before importing it" in programs.python("shipped/late.py", status=1).stderr


def test_a_body_deleted_by_hand_never_gives_zeros(programs):
    programs.write("app.py", ADDING_SCRIPT)
    programs.record("app.kpk", "app.py", 1)
    programs.write("other.py", ADDING_SCRIPT.replace("x[wp.tid()] += AMOUNT", "pass"))
    assert "taken for a stub" in programs.replay("app.kpk", "other.py", 1, status=1).stderr


def test_a_constant_that_changes_behind_warps_back_is_reported(programs):
    later = ADD.replace("def add", "def later")
    changes = "show(add); AMOUNT = 5.0; show(later)"
    programs.write("app.py", f"{START}AMOUNT = 1.0{ADD}{later}{SHOW}{changes}")
    done = programs.record("app.kpk", "app.py")
    assert results(done) == [1]
    assert "later is no module: a value that it uses changed" in done.stderr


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


def test_a_key_is_required_inside_a_launcher_too(programs):
    programs.kernelpack("keygen", "-o", "acme")
    start = "import kernelpack as kp; kp.replay('app.kpk', key=kp.PublicKey.from_file('acme.pub'))"
    programs.write("app.py", f"{start}\n{ADDING_SCRIPT}")
    programs.record("app.kpk", "app.py", 2)
    use = "import kernelpack as kp; kp.warp.use('app.kpk', key=kp.PublicKey.from_file('acme.pub'))"
    assert "UntrustedError" in programs.python("-c", use, status=1).stderr

    programs.kernelpack("sign", "app.kpk", "--key", "acme.key")
    done = programs.replay("app.kpk", "app.py", 2, may_compile=True)
    assert (results(done), "kernelpack" in done.stderr) == ([2], False)


def test_a_pack_and_stubs_of_index_format_1_run(programs, kernelpack, build_folder):
    """They hold digests, identities and outlines, none of which may ever be made differently."""
    older = Programs(kernelpack, build_folder, programs.folder, "older")
    formats = Path(__file__).parents[1] / "formats"
    older.write("warp_index1.py", (formats / "warp_index1.stubs").read_text())
    assert results(older.use(formats / "warp_index1.kpk", "warp_index1.py")) == [9.5]


COMPUTED = """
def weight(i):
    return float(i + 1)
@wp.kernel
def add(x: wp.array(dtype=float)):
    for i in range(3):
        x[0] += wp.static(weight(i))
"""


@each_release
def test_an_edit_to_python_that_a_static_calls_is_noticed(programs):
    programs.write("app.py", f"{START}{COMPUTED}{SHOW}show(add)")
    programs.record("app.kpk", "app.py")
    assert results(programs.replay("app.kpk", "app.py")) == [6]
    programs.kernelpack("stubs", "app.kpk", "app.py", "-o", "shipped")
    assert results(programs.replay("app.kpk", "shipped/app.py")) == [6]

    programs.write("app.py", f"{START}{COMPUTED}{SHOW}show(add)".replace("i + 1", "i + 2"))
    assert results(programs.replay("app.kpk", "app.py", may_compile=True)) == [9]


FEM = """
import warp as wp
import warp.fem as fem

@fem.integrand
def slope(s: fem.Sample, u: fem.Field):
    return fem.grad(u, s)[0]

def make(gain):
    @fem.integrand
    def form(s: fem.Sample, domain: fem.Domain, u: fem.Field):
        same = u
        return gain * (domain(s)[1] + same(s) + slope(s, u))
    return form

wp.set_device("cpu")
grid = fem.Grid2D(res=wp.vec2i(2))
field = fem.make_polynomial_space(grid).make_field()
field.dof_values.fill_(1.0)
totals = [fem.integrate(make(gain), fem.Cells(grid), fields={"u": field}) for gain in (2.0, 4.0)]
print("RESULTS", [round(float(total), 4) for total in totals])
"""


@each_release
def test_integrands_are_recorded_and_stubbed(programs):
    programs.write("src/app.py", FEM)
    assert results(programs.record("app.kpk", "src/app.py")) == [3, 6]
    programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped")
    assert "fem.grad" not in (programs.folder / "shipped/app.py").read_text()
    assert results(programs.replay("app.kpk", "shipped/app.py")) == [3, 6]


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


def test_what_cannot_be_a_module_stays_in_warps_cache(programs):
    bad = "@wp.func_native('return wp::only_on_gpus(x);')\ndef odd(x: float) -> float: ...\n"
    bad = bad.replace(
        "return wp::only_on_gpus(x);", "\\n#ifdef __CUDACC__\\n#error no\\n#endif\\nreturn x;"
    )
    other = "@wp.kernel\ndef other(x: wp.array(dtype=float)):\n    x[0] += odd(2.0)\n"
    programs.write("src/app.py", f"{START}AMOUNT = 1.0{ADD}{bad}{other}{SHOW}show(add, other)")
    said = programs.record("app.kpk", "src/app.py", flags=["--target", "sm_80"]).stderr
    assert "Warp's other of app is left out: for sm_80" in said
    assert "app has Warp's own CPU code" in said

    said = programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped").stderr
    assert "The body stays (other was not built) of app.py:other" in said
    assert results(programs.replay("app.kpk", "shipped/app.py")) == [3]


def test_another_release_of_warp_is_named(programs, kernelpack, build_folder):
    programs.write("src/app.py", ADDING_SCRIPT)
    programs.record("app.kpk", "src/app.py", 1)
    programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped")
    older = Programs(kernelpack, build_folder, programs.folder, "older")
    done = older.replay("app.kpk", "shipped/app.py", 1, status=1)
    assert re.search(r"built with Warp [\d.]+, and this is Warp 1\.13", done.stderr)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("del context.KernelHooks", "it has no context.KernelHooks"),
        (
            "context.Module.load = lambda self, where: 0",
            "its context.Module.load takes self, where",
        ),
    ],
)
def test_a_warp_that_does_not_fit_is_refused(programs, warp_folder, change, reason):
    code = f"from warp._src import context; {change}\nimport kernelpack as kp; kp.warp.use(%r)"
    done = programs.python("-c", code % str(warp_folder("newest") / "sim.kpk"), status=1)
    assert re.search(
        rf"UnsupportedError: Warp [\d.]+ cannot run a pack's kernels: {reason}", done.stderr
    )


def test_one_file_touches_warps_private_names():
    package = Path(kp.warp.__file__).resolve().parents[1]
    private = {
        "_src",
        "adj",
        "user_overloads",
        "generic_parent",
        "hashers",
        "native_func",
        "runtime",
    }

    def touches(file):
        nodes = ast.walk(ast.parse(text := file.read_text()))
        return "warp._src" in text or any(getattr(node, "attr", None) in private for node in nodes)

    assert [file.name for file in package.rglob("*.py") if touches(file)] == ["_private.py"]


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


def test_a_damaged_index_is_an_error(programs, warp_folder):
    image = kp.Pack(warp_folder("newest") / "sim.kpk").image("sim", "cpu")
    programs.write("app.py", "")
    for text, error in (("[", "CorruptError"), (json.dumps({"format": 2}), "format 2")):
        kp._core.set_warp_index(image, text, False)
        with kp.PackWriter(programs.folder / "bad.kpk") as writer:
            writer.add("sim", image)
        assert error in programs.use("bad.kpk", "app.py", status=1).stderr


def test_bodies_of_every_layout_are_replaced(programs):
    source = textwrap.dedent('''\
        # -*- coding: latin-1 -*-
        import warp as wp
        class Holder:
        \t@wp.func
        \tdef one(x: float = 1.0) -> float: return x  # é
        @wp.kernel(enable_backward=False)
        def add(
            x: wp.array(dtype=float),  # in: and out
        ):  # secret
            # secret
            """Documented: é."""
            x[0] += Holder.one(
        2.0)

            # secret
        # The end''')
    programs.write("src/lib.py", source.encode("latin-1"))
    programs.kernelpack("build", "src/lib.py", "-o", "lib.kpk", "--target", "cpu")
    programs.kernelpack("stubs", "lib.kpk", "src", "-o", "shipped")

    stubbed = (programs.folder / "shipped/lib.py").read_bytes().decode("latin-1")
    assert re.sub(r"raise RuntimeError.*", "STUB", stubbed).splitlines()[4:] == [
        "\tdef one(x: float = 1.0) -> float:",
        "\t    STUB",
        "@wp.kernel(enable_backward=False)",
        "def add(",
        "    x: wp.array(dtype=float),  # in: and out",
        "):",
        '    """Documented: é."""',
        "    STUB",
        "# The end",
    ]
    programs.write("shipped/app.py", f"{START}{SHOW}import lib; show(lib.add)")
    assert results(programs.use("lib.kpk", "shipped/app.py")) == [2]
