"""Many machines behind one Redis, which this starts, and packs with many entries."""

import json
import os
import statistics
import subprocess
import tempfile
import time
from pathlib import Path

BUILD = Path("build").resolve()
PORT = "46379"
CUB_KERNEL = """#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
__global__ void sums(int* x) {
  __shared__ cub::BlockReduce<int, 128>::TempStorage for_reduce;
  __shared__ cub::BlockScan<int, 128>::TempStorage for_scan;
  const int sum = cub::BlockReduce<int, 128>(for_reduce).Sum(x[threadIdx.x]);
  cub::BlockScan<int, 128>(for_scan).ExclusiveSum(sum, x[threadIdx.x]);
}"""


def start_machine(sources: list[Path], *flags: str) -> subprocess.Popen[bytes]:
    """Builds with an empty cache of its own."""
    home = Path(tempfile.mkdtemp(dir=sources[0].parent))
    variables = {
        "KERNELPACK_REMOTE": f"redis://127.0.0.1:{PORT}",
        "KERNELPACK_CACHE_DIR": str(home),
    }
    words = ["build", *map(str, sources), "-o", str(home / "app.kpk"), "--target=sm_90", "--json"]
    command = [str(BUILD / "bin/kernelpack"), *words, *flags]
    return subprocess.Popen(command, env=os.environ | variables, stdout=subprocess.PIPE)


def compiles_of(machine: subprocess.Popen[bytes]) -> int:
    return int(json.loads(machine.communicate()[0])["compiled"])


def median_seconds(source: Path, expected_compiles: int, *flags: str) -> float:
    times = []
    for _ in range(5):
        start = time.perf_counter()
        if compiles_of(start_machine([source], *flags)) != expected_compiles:
            raise RuntimeError("The store was not as the trial needs it.")
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def share(folder: Path) -> None:
    sources = [folder / f"k{i}.cu" for i in range(20)]
    for i, source in enumerate(sources):
        source.write_text(f"__global__ void k{i}(int* x) {{ *x = {i}; }}")
    machines = [start_machine(sources) for _ in range(32)]
    print(f"32 processes, 20 cold kernels: {sum(map(compiles_of, machines))} compiles")

    cub = folder / "sums.cu"
    cub.write_text(CUB_KERNEL)
    compiles_of(start_machine([cub]))
    hit, compiled = median_seconds(cub, 0), median_seconds(cub, 1, "--no-cache")
    print(f"A remote hit {1e3 * hit:.1f} ms, a compile {1e3 * compiled:.0f} ms", end=": ")
    print(f"{compiled / hit:.1f} times", flush=True)


def main() -> None:
    redis = ["redis-server", "--bind", "127.0.0.1", "--port", PORT, "--save", ""]
    with (
        tempfile.TemporaryDirectory() as folder,
        subprocess.Popen(redis, stdout=subprocess.PIPE) as server,
    ):
        try:
            if not any(b"Ready to accept" in line for line in server.stdout or ()):
                raise RuntimeError(f"Redis does not start on port {PORT}.")
            share(Path(folder))
        finally:
            server.kill()
    benchmarks = BUILD / "benchmarks"
    subprocess.run([benchmarks / "fleet/pack_scale", benchmarks / "runtime/saxpy.kpk"], check=True)


if __name__ == "__main__":
    main()
