"""Building recordings for other GPUs, and answering with what fits."""

import ctypes
import re
import shutil

SOURCE = """#include <value.h>
extern "C" __global__ void fill(int* x) { *x = VALUE + __CUDA_ARCH__; }
"""
HEADERS = {"include/value.h": '#include "../shared/base.h"', "shared/base.h": "#define VALUE 12345"}


def for_target(target, source=SOURCE):
    return {"source": source, "options": [f"-arch={target}", "-Iinclude"]}


def test_a_request_gets_the_best_code_that_runs_there(app):
    app.write(HEADERS)
    app.record(for_target("sm_90"), flags=["--target", "sm_80,sm_86,compute_89"])
    assert not any(item["has_source"] for item in app.inspect()["recordings"])

    answers = {"sm_80": "sm_80", "sm_89": "sm_86", "sm_90a": "sm_90", "sm_120": "compute_89"}
    results = app.replay(*map(for_target, answers), for_target("sm_75")).results
    expected = app.plain(*map(for_target, answers.values())).results
    assert results[:3] == expected[:3]
    assert results[3]["cubin"] == results[3]["ptx"] == expected[3]["ptx"]
    assert "only for" in results[4]["log"]


def test_code_for_one_architecture_does_not_answer_a_request_for_portable_code(app):
    app.write(HEADERS)
    app.record(for_target("sm_90a"))
    assert "only for sm_90a" in app.replay(for_target("sm_90")).results[0]["log"]


def test_retarget_builds_from_the_pack_alone_and_strip_removes_the_source(app):
    app.write(HEADERS)
    expected = app.plain(for_target("sm_80"), for_target("sm_90")).results
    app.record(for_target("sm_90"), flags=["--keep-source"])
    shutil.rmtree(app.folder / "include")
    app.write({"shared/base.h": "#define VALUE 0"})

    done = app.kernelpack("retarget", "app.kpk", "-o", "app.kpk", "--target", "sm_80,sm_90")
    assert "with 1 new recording." in done.stderr
    app.kernelpack("strip", "app.kpk", "-o", "bare.kpk")
    app.kernelpack("verify", "bare.kpk")
    assert not any(item["has_source"] for item in app.inspect("bare.kpk")["recordings"])
    assert app.replay(for_target("sm_80"), for_target("sm_90"), pack="bare.kpk") == (expected, "")

    done = app.kernelpack("retarget", "bare.kpk", "-o", "new.kpk", "--target", "sm_86", status=1)
    assert "--keep-source" in done.stderr
    assert not (app.folder / "new.kpk").exists()


def unpacked(pack):
    """A pack's bytes, followed by those of each zstd frame in it."""
    zstd = ctypes.CDLL("libzstd.so.1")
    stored = pack.read_bytes()
    buffer = ctypes.create_string_buffer(1 << 20)
    contents = [stored]
    for magic in re.finditer(rb"\x28\xb5\x2f\xfd", stored):
        frame = stored[magic.start() :]
        size = zstd.ZSTD_findFrameCompressedSize(frame, ctypes.c_size_t(len(frame)))
        size = zstd.ZSTD_decompress(
            buffer, ctypes.c_size_t(len(buffer)), frame, ctypes.c_size_t(size)
        )
        contents.append(buffer.raw[: max(size, 0)])
    return b"".join(contents)


def test_a_pack_holds_source_and_paths_only_when_asked(app):
    app.write({"include/value.h": "#define VALUE 1 // a secret in a header\n#warning careful"})
    source = SOURCE + "__device__ void f() { int unused; /* a secret in a warning */ }"
    call = {
        "source": source,
        "name": str(app.folder / "kernel.cu"),
        "options": ["-arch=sm_90", f"-I{app.folder}/include"],
    }
    assert "a secret in a warning" in app.record(call, pack="plain.kpk").results[0]["log"]
    app.record(call, pack="more.kpk", flags=["--target", "sm_80"])
    app.record(call, pack="full.kpk", flags=["--keep-source"])
    app.kernelpack("strip", "full.kpk", "-o", "stripped.kpk")

    secrets = [b"secret in a header", b"secret in a warning", b"*x = VALUE", bytes(app.folder)]
    for name in ("plain", "more", "full", "stripped"):
        content = unpacked(app.folder / f"{name}.kpk")
        assert [secret in content for secret in secrets] == [name == "full"] * 4, name


def test_a_recording_that_does_not_build_for_a_target_is_reported(app):
    picky = "#if __CUDA_ARCH__ < 900\n#error Hopper only\n#endif\n__global__ void picky() {}"
    plain = "__global__ void plain() {}"
    app.record(for_target("sm_90", picky), for_target("sm_90", plain), flags=["--keep-source"])
    done = app.kernelpack("retarget", "app.kpk", "-o", "app.kpk", "--target", "sm_80", status=1)
    assert "(picky) was not built for sm_80" in done.stderr
    assert "Hopper only" in done.stderr
    results = app.replay(for_target("sm_80", picky), for_target("sm_80", plain)).results
    assert "only for sm_90" in results[0]["log"]
    assert results[1]["cubin target"] == "sm_80"


def test_the_cpu_is_no_target_for_a_compile(app):
    app.write(HEADERS)
    done = app.record(for_target("sm_90"), flags=["--target", "cpu,sm_80"])
    assert "Only Warp's kernels are built for cpu" in done.messages
    assert app.replay(for_target("sm_80")).results == app.plain(for_target("sm_80")).results
