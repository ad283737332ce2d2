"""Compiling and caching a CUB kernel, beside bare NVRTC."""

import subprocess

subprocess.run(["build/benchmarks/compile/compile_benchmark"], check=True)
