"""The cost of a launch and of a program's start, beside programs that use no kernelpack."""

import subprocess

subprocess.run(["build/benchmarks/runtime/runtime_benchmark"], check=True)
