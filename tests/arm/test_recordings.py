"""What one processor recorded, and the other must not take."""

import platform

import pytest

pytestmark = pytest.mark.skipif(platform.machine() != "x86_64", reason="needs an x86-64 host")

KERNEL = "__global__ void k(int* out) { *out = 1; }\n"


def test_a_frameworks_library_is_restored_only_on_its_own_processor(project, arm_build):
    fill = """mkdir -p "$TRITON_CACHE_DIR/add" && cd "$TRITON_CACHE_DIR/add" &&
        head -c 4096 "$1" >arm.so && head -c 4096 /bin/sh >x86.so"""
    project.run(
        "record", "-o", "app.kpk", "--", "sh", "-c", fill, "sh", arm_build / "bin/kernelpack"
    )
    assert "Triton/add/arm.so" in project.run("inspect", "app.kpk", "--json").stdout

    listing = project.run("run", "app.kpk", "--", "sh", "-c", 'ls "$TRITON_CACHE_DIR/add"').stdout
    assert listing == "x86.so\n"


def test_host_code_is_not_retargeted_on_the_other(project, on_arm, nvcc, whole_run_only):
    project.write("k.cu", KERNEL)
    project.run("record", "-o", "app.kpk", "--keep-source", "--", nvcc, "-c", "-arch=sm_80", "k.cu")

    said = on_arm.run("retarget", "app.kpk", "-o", "new.kpk", "--target", "sm_90", status=1).stderr
    assert "it has host code, and was recorded on x86_64" in said


def test_a_shared_store_keeps_them_apart(project, on_arm, nvcc, redis, whole_run_only):
    project.write("k.cu", KERNEL)
    project.run("record", "-o", "app.kpk", "--", nvcc, "-cubin", "-arch=sm_80", "k.cu")

    counts = []
    for host in (project, project, on_arm):
        host.run("cache", "seed", "app.kpk", env={"KERNELPACK_REMOTE": redis.url})
        counts.append(len(redis("KEYS", "*")))
    assert counts == [1, 1, 2]
