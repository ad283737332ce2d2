"""`kernelpack build` on packages, and what it says of the kernels that need more than a file."""

import json

import numpy as np
import pytest
from gpu_tests import skip_for_another_gpu
from warp_programs import Programs, results

import kernelpack as kp

WARP = "import warp as wp\n"


def kernel(name, body="x[wp.tid()] += 1.0", options=""):
    header = f"@wp.kernel(enable_backward=False, {options})\ndef {name}(x: wp.array(dtype=float)):"
    return f"{header}\n    {body}\n"


def run(pack, name, dim=1):
    x = np.zeros(dim, np.float32)
    pack.kernel(name, "cpu")[dim](x)
    return x.tolist()


def test_a_package_is_built_with_all_below_it(programs):
    pytest.importorskip("numba_cuda")
    factory = "".join(f"    {line}\n" for line in kernel("made").splitlines())
    files = {
        "__init__.py": "",
        "__main__.py": "raise SystemExit('This is the program.')",
        "amounts.py": "AMOUNT = 2.0",
        "a/__init__.py": "",
        "a/kernels.py": f"{WARP}from ..amounts import AMOUNT\n{kernel('step', 'x[0] = AMOUNT')}",
        "no_init/kernels.py": WARP + kernel("step") + kernel("apart", options="module='lib.apart'"),
        "factories.py": f"{WARP}def make():\n{factory}    return made\n",
        "optional.py": "import a_module_that_nobody_has",
        "gpu.py": "from numba import cuda\n@cuda.jit('void(float32[:])')\ndef fill(x): x[0] = 1\n"
        "@cuda.jit\ndef untyped(x): x[0] = 1\n",
    }
    for name, text in files.items():
        programs.write(f"lib/{name}", text)
    said = programs.kernelpack("build", "-m", "lib", "-o", "a.kpk", "--target", "sm_80,cpu").stderr

    pack = kp.Pack(programs.folder / "a.kpk")
    assert pack.module_names == ["lib.a.kernels", "lib.apart", "lib.gpu", "lib.no_init.kernels"]
    assert (run(pack, "lib.a.kernels/step"), run(pack, "lib.no_init.kernels/step")) == ([2], [1])
    assert pack.targets("lib.gpu") == ["sm_80"]
    for warning in (
        "lib.factories makes these only as it runs, so they are left out: make.made",
        "lib.optional is left out: it imports a_module_that_nobody_has",
        "lib.gpu have no signature, so they are left out: untyped",
        "lib.gpu is not built for cpu",
    ):
        assert warning in said


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("nowhere", "", "There is no package nowhere"),
        ("lib/", "", "is no package's name"),
        ("lib", "", "There are no kernels to build in lib"),
        ("lib", "from . import missing", "cannot import name 'missing'"),
        ("lib", "import lib.missing", "No module named 'lib.missing'"),
    ],
)
def test_a_bad_package_is_an_error(programs, name, text, message):
    programs.write("lib/one.py", text)
    assert message in programs.kernelpack("build", "-m", name, "-o", "a.kpk", status=1).stderr
    assert not (programs.folder / "a.kpk").exists()


def test_a_file_may_hold_modules_with_different_options(programs):
    fast = "wp.get_module('fast').options['fast_math'] = True\n"
    programs.write("sim.py", WARP + fast + kernel("one") + kernel("two", options="module='fast'"))
    programs.kernelpack("build", "sim.py", "-o", "a.kpk", "--target", "cpu")
    pack = kp.Pack(programs.folder / "a.kpk")
    assert (run(pack, "sim/one"), run(pack, "fast/two")) == ([1], [1])
    assert [len(set(pack.image(name, "cpu").options)) for name in ("fast", "sim")] == [6, 5]


def test_closures_of_one_factory_are_all_built(programs):
    closure = "".join(f"    {line}\n" for line in kernel("add", "x[0] += gain").splitlines())
    held = "ten = make(10.0)\nOTHERS = {gain: make(gain) for gain in (2.0, 3.0)}"
    programs.write("sim.py", f"{WARP}def make(gain):\n{closure}    return add\n{held}")
    programs.kernelpack("build", "sim.py", "-o", "a.kpk", "--target", "cpu")
    pack = kp.Pack(programs.folder / "a.kpk")
    assert [run(pack, name) for name in ("ten", "add[gain=2.0]", "add[gain=3.0]")] == [
        [10],
        [2],
        [3],
    ]


def test_block_sizes_are_honoured_or_reported(programs):
    size = "x[wp.tid()] = float(wp.block_dim())"
    programs.write(
        "sim.py",
        WARP
        + kernel("plain", options="launch_bounds=(64, 1)")
        + kernel("assumed", size)
        + kernel("bounded", size, "launch_bounds=32"),
    )
    said = programs.kernelpack("build", "sim.py", "-o", "a.kpk", "--target", "sm_80,cpu").stderr
    assert "assumed depends on its block_dim, which is taken to be 256" in said
    assert "bounded" not in said

    pack = kp.Pack(programs.folder / "a.kpk")
    assert json.loads(pack.image("sim", "sm_80").kernel("plain").attributes["warp"])["block"] == 64
    assert run(pack, "plain", 300) == [1] * 300
    assert [run(pack, name) for name in ("assumed", "bounded")] == [[256], [32]]

    done = programs.kernelpack("build", "sim.py", "-o", "a.kpk", "--block-dim", 64, status=1)
    assert "bounded has launch_bounds of 32 threads" in done.stderr


CLUSTERED = f"""{WARP}
@wp.func_native('''
#if __CUDA_ARCH__ >= 900
unsigned size;
asm("mov.u32 %0, %%cluster_nctarank;" : "=r"(size));
return size;
#else
return 1;
#endif
''')
def cluster_size() -> int: ...
{kernel("measure", "x[wp.tid()] = float(cluster_size())", "cluster_dim=2")}
"""

LAUNCH_CLUSTERED = """
import json, sys
import warp as wp
import kernelpack as kp

kp.warp.use(sys.argv[1])
import clustered

def outcome(launch, dim):
    x = wp.zeros(dim, device="cuda:0")
    try:
        launch(dim, x)
    except (kp.Error, ValueError) as error:
        return "refused" if "cluster_dim" in str(error) else str(error)
    return float(x.numpy()[-1])

launches = (
    lambda dim, x: wp.launch(clustered.measure, dim, [x], device="cuda:0"),
    lambda dim, x: kp.Pack(sys.argv[1]).kernel("measure")[dim](x),
)
print("RESULTS", json.dumps([outcome(launch, dim) for launch in launches for dim in (512, 256)]))
"""


@pytest.fixture(scope="module")
def clustered(needs_warp, prebuilt, kernelpack, build_folder):
    def make(folder):
        programs = Programs(kernelpack, build_folder, folder)
        programs.write("clustered.py", CLUSTERED)
        for target in ("compute_80", "compute_90"):
            done = programs.kernelpack(
                "build", "clustered.py", "-o", f"{target}.kpk", "--target", target
            )
            programs.write(f"{target}.txt", done.stderr)

    return prebuilt("warp-clusters", make)


def test_a_target_without_clusters_is_reported(clustered):
    assert "no clusters in compute_80" in (clustered / "compute_80.txt").read_text()
    assert "cluster" not in (clustered / "compute_90.txt").read_text()


def test_clusters_run_or_are_refused(clustered, programs, gpu, gpu_target):
    if int(gpu_target.removeprefix("sm_")) < 90:
        skip_for_another_gpu("sm_90 or later, for clusters")
    programs.write("clustered.py", CLUSTERED)
    found = results(programs.python("-c", LAUNCH_CLUSTERED, clustered / "compute_90.kpk"))
    assert found == [2, "refused", 2, "refused"]
    found = results(programs.python("-c", LAUNCH_CLUSTERED, clustered / "compute_80.kpk"))
    assert found == ["refused"] * 4
