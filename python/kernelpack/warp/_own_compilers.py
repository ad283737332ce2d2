"""Builds with the compilers inside Warp, for what only they can do."""

from __future__ import annotations

import os
import shutil
import subprocess
import tempfile
from pathlib import Path

from kernelpack.errors import CompileError, LinkError, NotFoundError
from kernelpack.warp import _private
from kernelpack.warp._generate import Generated
from kernelpack.warp._targets import architecture_of

# What Warp's loader would supply.
_HOST_SUPPORT = """
extern "C" {
int _wp_isfinite(double x) { return __builtin_isfinite(x); }
int _wp_isnan(double x) { return __builtin_isnan(x); }
int _wp_isinf(double x) { return __builtin_isinf(x); }
void _wp_assert(const char* message, const char* file, unsigned line) {
  __builtin_printf("%s:%u: assertion failed: %s\\n", file, line, message);
  __builtin_trap();
}
}
"""


def build_for_gpu(name: str, generated: Generated, target: str) -> bytes:
    """PTX or a cubin. MathDx gives LTO-IR that a linker older than Warp's own would refuse."""
    options = generated.options | {"output_arch": architecture_of(target)}
    suffix = target[-1] if target[-1].isalpha() else ""
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "module.cu")
        output = source.with_suffix(".ptx" if target.startswith("compute_") else ".cubin")
        source.write_text(generated.source, encoding="utf-8")
        try:
            _private.compile_for_gpu(
                str(source), str(output), options, generated.ltoirs, generated.fatbins, suffix
            )
        except Exception as error:
            raise CompileError(f"Warp cannot compile {name} for {target}: {error}") from error
        return output.read_bytes()


def build_host_library(name: str, generated: Generated) -> bytes:
    """Warp's CPU code for any processor of this architecture, as a shared object."""
    linker = shutil.which(os.environ.get("CC", "cc"))
    if linker is None:
        raise NotFoundError(
            f"Linking Warp's CPU code for {name} needs cc. Install it with: sudo apt install gcc"
        )
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "module.cpp")
        source.write_text(generated.source + _HOST_SUPPORT, encoding="utf-8")
        try:
            _private.compile_for_cpu(str(source), str(source.with_suffix(".o")), generated.options)
        except Exception as error:
            raise CompileError(f"Warp cannot compile {name} for the CPU: {error}") from error
        command = [linker, "-shared", "-s", "-Wl,-z,defs", "-o", "module.so", "module.o", "-lm"]
        linked = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=False)
        if linked.returncode != 0:
            raise LinkError(f"Warp's CPU code for {name} does not link alone:\n{linked.stderr}")
        return source.with_suffix(".so").read_bytes()
