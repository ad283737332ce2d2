"""Builds of several steps with the toolkit's programs."""

import shutil
import subprocess

import pytest

pytestmark = pytest.mark.usefixtures("nvcc")

FILES = {
    "kernel.cu": """#include "value.h"
__device__ int scaled(int);
extern "C" __global__ void fill(int* x) { *x = scaled(VALUE); }
""",
    "parts/scaled.cu": "__device__ int scaled(int x) { return 3 * x; }\n",
    "host.cpp": 'extern "C" int answer() { return 42; }\n',
    "include/value.h": "#define VALUE 12345\n",
}
BUILT = ("*.o", "*.d", "*.so", "*.cubin", "*.ptx")


def shell(text, *arguments):
    return ["sh", "-ec", text, "sh", *arguments]


def targets_in(file):
    """ptxas notes its options in each cubin."""
    return {name for name in ("sm_80", "sm_90") if f"-arch {name}".encode() in file.read_bytes()}


@pytest.mark.parametrize(
    "flags",
    [
        "-MD -MF kernel.d",
        "--generate-dependencies-with-compile --dependency-output kernel.d",
        "-MMD",
    ],
)
def test_rules_name_the_headers_where_they_now_are(app, flags):
    app.write(FILES)
    build = shell(f'nvcc {flags} -I"$PWD/include" -ptx kernel.cu -o kernel.ptx')
    app.record_command(*build)
    assert "include/value.h" in (app.folder / "kernel.d").read_text()
    app.move(*BUILT)
    app.replay_bare(*build)
    header = str(app.folder / "include/value.h").replace(" ", "\\ ")
    assert (app.folder / "kernel.d").read_text() == f"kernel.ptx: kernel.cu \\\n {header}\n"


def test_several_sources_and_an_options_file(app):
    app.write({**FILES, "flags": '\ufeff-I "include"\r\n-rdc=true\r\n', "out/keep": ""})
    command = ["nvcc", "-optf", "flags", "-ptx", "-odir", "out", "kernel.cu", "parts/scaled.cu"]
    assert "Recorded 2 nvcc compiles" in app.record_command(*command).stderr
    app.move(*BUILT)
    app.replay_bare(*command)
    assert "12345" in (app.folder / "out/kernel.ptx").read_text()
    assert "scaled" in (app.folder / "out/scaled.ptx").read_text()

    app.write({"flags": "-Iinclude -rdc=true -DMORE"})
    assert "now with -DMORE" in app.replay_bare(*command, status=1).stderr


def test_a_target_rebuilds_the_objects_and_every_link_that_follows(app, toolkit):
    app.write(FILES)
    build = """nvcc -arch=$1 -dc -Xcompiler -fPIC -Iinclude kernel.cu parts/scaled.cu
        nvcc -arch=$1 -dlink -Xcompiler -fPIC kernel.o scaled.o -o linked.o
        c++ -fPIC -c host.cpp
        c++ -shared host.o kernel.o scaled.o linked.o -L"$2" -lcudart_static -o library.so"""
    libraries = toolkit.nvrtc.parent
    app.record_command(*shell(build, "sm_90", libraries), flags=["--keep-source"])
    app.move(*BUILT, "include")
    done = app.kernelpack("retarget", "app.kpk", "-o", "app.kpk", "--target", "sm_80")
    assert "with 4 new recordings" in done.stderr
    app.kernelpack("strip", "app.kpk", "-o", "app.kpk")

    for asked, given in {"sm_90": "sm_90", "sm_80": "sm_80", "sm_86": "sm_80"}.items():
        app.replay_bare(*shell(build, asked, "/gone"), flags=["--strict"])
        assert targets_in(app.folder / "library.so") == {given}
        subprocess.run(["ldd", "-r", app.folder / "library.so"], check=True, capture_output=True)


def test_a_link_is_found_though_its_object_was_built_again(app):
    """nvcc's objects differ from one compile to the next, and a pack keeps one of them."""
    app.write({"kernel.cu": "__global__ void idle() {}", "host.cpp": FILES["host.cpp"]})
    compile_kernel = "nvcc -c -Xcompiler -fPIC kernel.cu"
    first = shell(f"{compile_kernel}; c++ -shared kernel.o -o first.so")
    second = shell(f"{compile_kernel}; c++ -shared -fPIC kernel.o host.cpp -o second.so")
    app.record_command(*first)
    app.record_command(*second, flags=["--append"])
    app.replay_bare(*first)
    app.replay_bare(*second)


def test_ptxas_and_nvlink(app):
    app.write(FILES)
    app.execute("nvcc", "-ptx", "-rdc=true", "-Iinclude", "kernel.cu", "parts/scaled.cu")
    build = """for x in kernel scaled; do ptxas -c -v --gpu-name=$1 $x.ptx -o $x.cubin; done
        nvlink -arch $1 kernel.cubin scaled.cubin -o linked.cubin; ptxas --version"""
    recorded = app.record_command(*shell(build, "sm_90"))
    assert "1 nvlink call and 2 ptxas calls" in recorded.stderr
    expected = (app.folder / "linked.cubin").read_bytes()
    app.move("*.cubin")

    replayed = app.replay_bare(*shell(build, "sm_90"))
    assert (app.folder / "linked.cubin").read_bytes() == expected
    assert replayed.stdout == recorded.stdout
    assert "Compiling entry function 'fill'" in replayed.stderr
    assert "now with --gpu-name=sm_80" in app.replay_bare(*shell(build, "sm_80"), status=1).stderr


def test_a_host_compiler_that_only_nvcc_ran_is_named_again(app):
    app.write(FILES)
    build = shell('nvcc ${CC:+-ccbin "$CC"} -ptx -rdc=true parts/scaled.cu')
    app.record_command(*build, CC=shutil.which("gcc"))
    assert app.replay_bare(*build).stderr == ""


def test_cuda_home_leads_to_the_recorded_nvcc(app):
    app.write({**FILES, "runtime only/include/cuda_runtime.h": ""})
    build = shell('"$CUDA_HOME/bin/nvcc" -ptx -rdc=true parts/scaled.cu')
    app.record_command(*build, CUDA_HOME=app.toolkit.root)
    app.move(*BUILT)
    replay = [app.program, "run", "app.kpk", "--", *build]
    app.execute(*app.hidden, "env", f"CUDA_HOME={app.folder / 'runtime only'}", *replay)
    assert "scaled" in (app.folder / "scaled.ptx").read_text()
