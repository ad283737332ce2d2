"""What needs a process of its own: the fake driver, and replay."""

import shutil
import subprocess
import sys
from pathlib import Path

import pytest

SUPPORT = Path(__file__).parents[1] / "support"
PRELUDE = f"""
import ctypes, sys
sys.path.append({str(SUPPORT)!r})
from c_binding import *
c = Library(sys.argv[1])

def attempt(call, *given):
    try:
        call(*given)
    except CError as error:
        print(error)
"""

WITH_DRIVER = """
driver = ctypes.CDLL(sys.argv[2])
def show(name):
    function = getattr(driver, name)
    function.restype = ctypes.c_char_p
    print(function().decode())

gpu, pack = c.device_get("cuda"), c.pack_open(sys.argv[3])
kernel = c.kernel_load(pack, "saxpy", gpu)
arguments = [-1, 2.0, None, c.argument("POINTER", address=0)]
"""

COMPILE = """
def compile(source):
    nvrtc, program = ctypes.CDLL(sys.argv[2]), ctypes.c_void_p()
    nvrtc.nvrtcCreateProgram(ctypes.byref(program), source, b"k.cu", 0, None, None)
    return nvrtc.nvrtcCompileProgram(program, 0, None) == 0
"""


def lines_of(script, *words, **options):
    command = [sys.executable, "-c", PRELUDE + script, *words]
    done = subprocess.run(command, capture_output=True, text=True, timeout=300, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout.splitlines()


@pytest.fixture
def with_driver(build_folder, pack_file):
    files = [build_folder / "lib/libkernelpack.so", build_folder / "tests/fake_driver/libcuda.so.1"]
    return lambda script: lines_of(WITH_DRIVER + script, *files, pack_file)


def test_every_setting_reaches_the_driver(with_driver):
    plain, arguments, extended, occupancy, elsewhere = with_driver("""
config = c.new("launch_config", grid=(4, 3, 2), block=(5, 6, 7), shared_bytes=64)
c.launch(kernel, config, *arguments)
show("fake_last_launch")
show("fake_last_arguments")

config.flags = c.LAUNCH_COOPERATIVE | c.LAUNCH_SHARED_CARVEOUT
config.cluster, config.shared_carveout = (2, 1, 1), 50
c.launch(kernel, config, *arguments)
show("fake_last_launch")

answer = c.kernel_get_occupancy(kernel, config)
print(answer.active_blocks / answer.active_clusters, 0 < answer.fraction <= 1)
attempt(c.launch, kernel, config, *arguments[:3], Array(c, c.device_get("cpu"), [0]))
""")
    assert plain.endswith("grid 4,3,2, block 5,6,7, 64 shared bytes")
    assert arguments == "ffffffff 00000040 0000000000000000 0000000000000000"
    assert extended.endswith("64 shared bytes together, cluster 2,1,1, carve-out 50")
    assert occupancy == "2.0 True"
    assert "must be on cuda:0, like the kernel, but is on cpu" in elsewhere


def test_a_launch_may_start_early(with_driver, project):
    project.build("__global__ void k() {}", target="sm_90")
    (launch,) = with_driver(f"""
kernel = c.kernel_load(c.pack_open({str(project.folder / "k.kpk")!r}), "k", gpu)
c.kernel_launch(kernel, c.config(flags=c.LAUNCH_PROGRAMMATIC), None, 0)
show("fake_last_launch")
""")
    assert launch.endswith("0 shared bytes, early")


def test_releases_leave_nothing_of_the_driver_but_a_foreign_stream(with_driver):
    foreign, trace, left, faults = with_driver("""
own, foreign = c.stream_create(gpu), ctypes.c_void_p()
assert driver.cuStreamCreate(ctypes.byref(foreign), 0) == 0
borrowed = c.stream_borrow(gpu, foreign)
memory, event = c.memory_allocate_pooled(own, 4), c.event_record(own)
print(foreign.value)

driver.fake_take_trace()
c.launch(kernel, c.config(stream=borrowed), *arguments)
show("fake_take_trace")

c.stream_release(own), c.stream_release(borrowed), c.pack_release(pack), c.kernel_release(kernel)
c.memory_release(memory), c.event_release(event)
c.device_synchronize(gpu)
show("fake_live_objects")
show("fake_take_faults")
""")
    assert (trace, left, faults) == (f"launch on {foreign}", "1 stream", "")


def test_a_winner_is_used_and_an_outdated_one_is_told_to_the_handler(
    with_driver, build_folder, project
):
    project.write("variants.json", '{"k": [{"name": "only", "block": 1}]}')
    source = "__global__ void k(int* out) {}"
    project.build(source, "--variants", "variants.json", target="sm_90")
    (project.folder / "k.kpk").rename(project.folder / "better.kpk")
    project.build(source, "--variants", "variants.json", target="compute_75")
    fake = {"LD_LIBRARY_PATH": build_folder / "tests/fake_driver"}
    project.run(
        "tune", "k.kpk", "k", "--size", 1, "--device", "cuda", "out:out.npy:int32:1", env=fake
    )
    project.run("merge", "k.kpk", "better.kpk", "-o", "merged.kpk")

    tuned, warning, outdated = with_driver(f"""
@ctypes.CFUNCTYPE(None, ctypes.c_char_p, ctypes.c_void_p)
def handler(message, context):
    print(context, message.decode())

c.set_warning_handler(handler, 7)
for name in ("k.kpk", "merged.kpk"):
    kernel = c.kernel_load_tuned(c.pack_open(Path({str(project.folder)!r}, name)), "k", gpu)
    variant = c.kernel_get_variant(kernel, c.new("tuned_config", dimensions=1, size=(1,)))
    print(variant.flags == c.VARIANT_WINNER)
""")
    assert (tuned, outdated) == ("True", "False")
    assert warning.startswith("7 ") and "measured for other code" in warning


def test_replay_finds_libexec_beside_a_moved_library(kernelpack, build_folder, doctor, tmp_path):
    prefix = tmp_path / "moved é"
    toolkit = "libexec/kernelpack/toolkit"
    shutil.copytree(build_folder / toolkit, prefix / toolkit)
    (prefix / "lib").mkdir()
    library = shutil.copy(build_folder / "lib/libkernelpack.so.1", prefix / "lib")
    nvrtc = doctor["NVRTC"].split(", ")[1]

    recorded = PRELUDE + COMPILE + "assert compile(b'__global__ void k() {}')"
    kernelpack(
        "record",
        "-o",
        "app.kpk",
        "--",
        sys.executable,
        "-c",
        recorded,
        library,
        nvrtc,
        cwd=tmp_path,
    )
    kernelpack("keygen", "-o", tmp_path / "key")

    script = """
attempt(c.replay_start_signed, "app.kpk", 0, c.public_key_open("key.pub"))
variables = dict(each.split("=", 1) for each in c.replay_start("app.kpk", c.REPLAY_STRICT))
print("KERNELPACK_REPLAY" in variables)
print(compile(b'__global__ void k() {}'), compile(b'__global__ void other() {}'))
print(len(c.replay_list_misses()), "moved é/libexec" in Path("/proc/self/maps").read_text())
attempt(c.replay_start, "app.kpk", c.REPLAY_FALLBACK)
"""
    unsigned, *middle, again = lines_of(COMPILE + script, library, nvrtc, cwd=tmp_path)
    assert unsigned.startswith("UNTRUSTED")
    assert middle == ["True", "True False", "1 True"]
    assert again.startswith("INVALID_ARGUMENT: This process already replays")
