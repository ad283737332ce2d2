"""What the command for Arm makes of packs that were built here."""

import numpy as np
import pytest

TINY = 'extern "C" __global__ void k(float x, float* out) { *out = x * x; }'

RACY = """extern "C" __global__ void k(int shift, int* out) {
  __shared__ int tile[128];
  tile[threadIdx.x] = threadIdx.x;
  if (shift != 64) __syncthreads();
  out[threadIdx.x] = tile[(threadIdx.x + shift) % 128];
}"""


def launch(project, *arguments, block=1, **options):
    shape = ("--device", "cpu", "--grid", 1, "--block", block)
    return project.run("launch", "k.kpk", "k", *shape, *arguments, **options)


@pytest.mark.parametrize(("flag", "square"), [("--ftz=false", 2.0**-140), ("--ftz=true", 0)])
def test_one_pack_serves_both_and_flushes_as_it_was_built(project, on_arm, flag, square):
    project.build(TINY, flag, target="cpu,cpu_aarch64")
    for machine in (project, on_arm):
        launch(machine, 2.0**-70, "out:out.npy:float32:1")
        assert np.load(project.folder / "out.npy").tolist() == [square]


def test_code_for_x86_and_its_instruction_sets_are_refused(project, on_arm):
    project.build(TINY, target="cpu")
    assert "cpu_aarch64" in launch(on_arm, 1, "out:out.npy:float32:1", status=1).stderr

    project.build(TINY, target="cpu_aarch64")
    wrong = {"KERNELPACK_CPU_ISA": "avx2"}
    refusal = launch(on_arm, 1, "out:out.npy:float32:1", env=wrong, status=1).stderr
    assert "KERNELPACK_CPU_ISA is 'avx2', but this processor has: baseline, neon" in refusal


def test_races_are_found_in_neon_code(project, on_arm):
    project.build(RACY, "--cpu-races", target="cpu_aarch64")
    out = "out:out.npy:int32:128"
    launch(on_arm, 32, out, block=128)
    assert np.load(project.folder / "out.npy").tolist() == [(i + 32) % 128 for i in range(128)]
    assert "race" in launch(on_arm, 64, out, block=128, status=1).stderr
