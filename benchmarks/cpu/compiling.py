"""How long kernels take to compile: beside PoCL, and as they grow."""

import ctypes
import os
import resource
import subprocess
import tempfile
import time
import uuid
from contextlib import suppress
from pathlib import Path

import opencl
import opencl_ports
import ours
import peers
import timing
from problem import Problem
from problems import problems
from settings import Settings
from targets import report

BESIDE_POCL = ["saxpy", "matmul", "transpose"]
TRIES = 3
GROWTH_BOUND = 15
PATIENCE_SECONDS = 30
PR_SET_CHILD_SUBREAPER = 36


def adopt_orphans() -> None:
    """The command exits just before its compiling worker, whose time would count for no one."""
    if ctypes.CDLL(None).prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0):
        raise OSError("the benchmark cannot adopt the compiler's workers, to count their time")


def processor_seconds() -> float:
    """Of this process and the programs that it has run, once they have ended."""
    with suppress(ChildProcessError):
        while True:
            os.wait()
    children = resource.getrusage(resource.RUSAGE_CHILDREN)
    return time.process_time() + children.ru_utime + children.ru_stime


def build_ms(text: str, tries: int = TRIES) -> float:
    with tempfile.TemporaryDirectory() as name:
        source = Path(name) / "timed.cu"
        source.write_text(text)

        def build() -> None:
            ours.build(source, source.with_suffix(".kpk"), timeout=PATIENCE_SECONDS)

        return min(timing.elapsed_ms(build, processor_seconds) for _ in range(tries))


def pocl_ms(text: str, problem: Problem) -> float:
    """PoCL finishes a build in the first launch, and a new name keeps it from its cache."""
    pocl = opencl.runtime("pocl")
    source = f"{opencl_ports.translate(text)}\nconstant int try_{uuid.uuid4().hex} = 0;"
    start = processor_seconds()
    launch = pocl.prepare(pocl.build(source, opencl.build_options(problem)), problem)
    launch()
    return (processor_seconds() - start) * 1e3 - timing.elapsed_ms(launch)


def beside_pocl(problem: Problem) -> None:
    kernels = opencl_ports.KERNEL.finditer((problem.family / "kernels.cu").read_text())
    text = next(match[0] for match in kernels if match[1] == problem.kernel)
    own, theirs = build_ms(text), min(pocl_ms(text, problem) for _ in range(TRIES))
    what = f"Compiling {problem.kernel}: {own:.0f} ms, over PoCL's {theirs:.0f} ms"
    report(what, own / theirs, most=1)


def long_kernel(step: str, count: int) -> str:
    steps = "\n".join(step.replace("STEP", str(number + 1)) for number in range(count))
    return f"""extern "C" __global__ void k(int n, const float* x, float* y) {{
  __shared__ float s[256];
  int t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
  float sum = x[i];
  {steps}
  y[i] = sum;
}}"""


STAGE = """
  for (int j = t; j < n; j += 256) {
    sum += sum > STEP ? x[j + STEP] * sum : sqrtf(x[j]);
  }
  s[t] = sum;
  __syncthreads();
  if (t > STEP) {
    sum += s[t - STEP];
  }
  __syncthreads();"""

# What a kernel repeats, and how often the shorter one does. The longer has ten times as many.
REPEATED = {
    "early returns": ("if (x[i + STEP] < 0) { y[i] = STEP; return; }", 100),
    "loads": ("sum += x[i + STEP];", 100),
    "loops with barriers": (STAGE, 3),
}


def growth(name: str, step: str, count: int) -> None:
    short = build_ms(long_kernel(step, count))
    what = f"Compiling {10 * count} {name}"
    try:
        long = build_ms(long_kernel(step, 10 * count), tries=1)
    except subprocess.TimeoutExpired:
        what += f": stopped after {PATIENCE_SECONDS} s, where {count} take {short:.0f} ms"
        print(f"{what:<80}   at most {GROWTH_BOUND:<6}MISSED")
        return
    report(
        f"{what}: {long:.0f} ms, over {short:.0f} ms for {count}", long / short, most=GROWTH_BOUND
    )


def main(settings: Settings) -> None:
    adopt_orphans()
    if "pocl" in settings.peers and peers.available("pocl"):
        for problem in problems([kernel for kernel in BESIDE_POCL if kernel in settings.kernels]):
            beside_pocl(problem)
    for name, (step, count) in REPEATED.items():
        growth(name, step, count)
