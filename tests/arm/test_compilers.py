"""The compilers on Arm, and recordings that go from one processor to the other."""

import platform
import shutil
import subprocess
from pathlib import Path

import pytest

TESTS = Path(__file__).parents[1]

SIGN_OF_CHAR = """#include "base.h"
extern "C" __global__ void k(int* out) { *out = BASE + (char(-1) < 0); }"""

# Only a program for Arm can be recorded there. What it makes does not matter.
ARMS_GCC = """#include <unistd.h>
int main(int, char** words) { return execv(words[0] = (char*)"/usr/bin/gcc", words); }"""

REPLAYS_BY_ITSELF = """#include <dlfcn.h>
#include <kernelpack/kernelpack.h>
int main(int, char** words) {
  if (kp_replay_start("app.kpk", 0, nullptr, nullptr) != KP_OK) return 2;
  if (dlopen(words[1], RTLD_NOW) != dlopen("libnvrtc.so.13", RTLD_NOW)) return 3;
  return ((int (*)())dlsym(dlopen(words[2], RTLD_NOW), "main"))();
}"""

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")


@pytest.fixture
def link_for_arm(arm_root):
    def link(program, *inputs):
        target = ["--target=aarch64-linux-gnu", f"--sysroot={arm_root}", "-fuse-ld=lld"]
        program.parent.mkdir(exist_ok=True)
        subprocess.run(["clang++-19", *target, *inputs, "-o", program], check=True)
        return program

    return link


def test_nvrtc_builds_a_pack_and_its_headers_are_followed(project, on_arm, arm_toolkit):
    variables = {"KERNELPACK_CUDA_PATH": arm_toolkit}
    for base in (100, 200):
        project.write("base.h", f"#define BASE {base}\n")
        on_arm.build(SIGN_OF_CHAR, "--depfile", "k.d", target="sm_90,compute_75", env=variables)

        assert project.stored_constant() == base + 1
        assert "base.h" in (project.folder / "k.d").read_text()
        assert project.images().keys() == {"sm_90", "compute_75"}


def test_either_host_builds_the_same_pack_for_both(project, on_arm, whole_run_only):
    project.write("base.h", "#define BASE 100\n")
    packs = []
    for host in (project, on_arm):
        assert (
            '"compiled": 2' in host.build(SIGN_OF_CHAR, "--json", target="cpu,cpu_aarch64").stdout
        )
        packs.append((project.folder / "k.kpk").read_bytes())

    assert packs[0] == packs[1]
    assert project.values("cpu") == on_arm.values("cpu") == [101]


def test_a_toolkit_for_x86_is_named_as_such(on_arm, doctor, whole_run_only):
    toolkit = {"KERNELPACK_CUDA_PATH": Path(doctor["CUDA include folder"]).parent}
    said = on_arm.run("doctor", env=toolkit).stdout
    assert "is for x86_64, and this processor is aarch64" in said


def test_a_program_is_recorded_and_replayed(
    on_arm, run_on_arm, link_for_arm, arm_build, arm_toolkit
):
    libraries = arm_toolkit / "lib"
    inputs = [TESTS / "record/compile_and_link.cpp", f"-I{arm_toolkit}/include"]
    inputs += [libraries / "libnvrtc.so.13", libraries / "libnvJitLink.so.13"]
    program = link_for_arm(on_arm.folder / "client", *inputs)

    found = {"LD_LIBRARY_PATH": libraries}
    plain = run_on_arm(program, env=found).stdout
    assert "_Z5scaleIfEvPT_" in plain
    recorded = on_arm.run("record", "-o", "app.kpk", "--", program, env=found)
    assert "1 NVRTC compile and 1 nvJitLink link" in recorded.stderr

    # Without that variable, the real libraries are out of reach.
    replayed = on_arm.run("run", "app.kpk", "--", program)
    assert (replayed.stdout, replayed.stderr) == (plain, "")

    # A program that starts the replay itself has its `dlopen` replaced instead.
    plugin = link_for_arm(on_arm.folder / "client.so", "-shared", "-fPIC", *inputs)
    host = link_for_arm(
        on_arm.folder / "host",
        on_arm.write("host.cpp", REPLAYS_BY_ITSELF),
        f"-I{TESTS.parent}/include",
        arm_build / "lib/libkernelpack.so",
        f"-Wl,-rpath,{arm_build}/lib",
    )
    replayed = run_on_arm(host, libraries / "libnvrtc.so.13", plugin, cwd=on_arm.folder)
    assert (replayed.stdout, replayed.stderr) == (plain, "")


def test_host_code_is_replayed_only_on_the_processor_that_made_it(project, on_arm, link_for_arm):
    project.write("one.c", "int one(void) { return 1; }\n")
    compile_it = ["--", "gcc", "-c", "one.c"]
    project.run("record", "-o", "x86.kpk", *compile_it)
    (project.folder / "one.o").unlink()

    refusal = on_arm.run("run", "x86.kpk", *compile_it, status=1).stderr
    assert "it was made on x86_64, and this processor is aarch64" in refusal
    assert not (project.folder / "one.o").exists()

    gcc = link_for_arm(project.folder / "arm/gcc", project.write("gcc.cpp", ARMS_GCC))
    on_arm.run("record", "-o", "arm.kpk", "--", gcc, *compile_it[2:])
    (project.folder / "one.o").unlink()
    on_arm.run("run", "arm.kpk", *compile_it)
    assert (project.folder / "one.o").exists()
    refusal = project.run("run", "arm.kpk", *compile_it, status=1).stderr
    assert "it was made on aarch64, and this processor is x86_64" in refusal


def test_native_code_is_not_given_to_an_older_model(on_arm, link_for_arm, whole_run_only):
    gcc = link_for_arm(on_arm.folder / "arm/gcc", on_arm.write("gcc.cpp", ARMS_GCC))
    on_arm.write("one.c", "int one(void) { return 1; }\n")
    words = ["-march=native", "-c", "one.c"]
    on_arm.run("record", "-o", "app.kpk", "--", gcc, *words, env={"QEMU_CPU": "neoverse-n1"})

    replay = ["run", "app.kpk", "--", "gcc", *words]
    on_arm.run(*replay, env={"QEMU_CPU": "max"})
    refusal = on_arm.run(*replay, env={"QEMU_CPU": "cortex-a53"}, status=1).stderr
    assert "on a processor that has asimddp, " in refusal


def test_of_nvccs_work_only_device_code_goes_to_the_other(project, on_arm, nvcc, whole_run_only):
    project.write("k.cu", "__global__ void k(int* out) { *out = 1; }\n")
    cubin, host_object = (["nvcc", phase, "-arch=sm_80", "k.cu"] for phase in ("-cubin", "-c"))
    project.run("record", "-o", "app.kpk", "--", nvcc, *cubin[1:])
    project.run("record", "-o", "app.kpk", "--append", "--", nvcc, *host_object[1:])
    expected = shutil.move(project.folder / "k.cubin", project.folder / "expected")

    on_arm.run("run", "app.kpk", "--", *cubin)
    assert (project.folder / "k.cubin").read_bytes() == expected.read_bytes()
    assert "made on x86_64" in on_arm.run("run", "app.kpk", "--", *host_object, status=1).stderr


def test_nvcc_for_an_arm_host_gives_kernels_a_signed_char(project, nvcc, whole_run_only):
    if (host_compiler := shutil.which("aarch64-linux-gnu-g++")) is None:
        pytest.skip("needs g++-aarch64-linux-gnu")
    project.write("base.h", "#include <limits.h>\n#define BASE (CHAR_MAX * 10)\n")
    # nvcc would look for the headers in targets/sbsa-linux.
    flags = ["--compiler=nvcc", "-ccbin", host_compiler, f"-I{nvcc.parents[1]}/include"]
    project.build(SIGN_OF_CHAR, *flags, target="compute_75")
    assert project.stored_constant() == 1271
