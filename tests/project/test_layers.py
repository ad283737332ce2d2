"""The lint rule that holds the layout."""

import subprocess
import sys
from pathlib import Path

import pytest

RULE = Path(__file__).parents[2] / "scripts/check_layers.py"


@pytest.mark.parametrize(
    ("file", "include", "objection"),
    [
        ("src/pack/a.cpp", '"core/names.hpp"', None),
        ("src/pack/a.cpp", "<array>", None),
        ("src/runtime/cpu/a.cpp", "<sys/mman.h>", None),
        ("python/src/a.cpp", '"compile/build_pack.hpp"', None),
        ("src/core/a.hpp", '"pack/archive.hpp"', "comes after"),
        ("src/core/a.hpp", '"../pack/archive.hpp"', "path from src/"),
        ("src/record/engine/a.cpp", '"compile/step.hpp"', "stand without"),
        ("src/cli/a.cpp", '"cpu_compiler/backend.hpp"', "program of its own"),
        ("src/runtime/cuda/a.cpp", "<unistd.h>", "call the OS"),
        ("include/kernelpack/a.hpp", '"system/file.hpp"', "public header"),
        ("src/runtime/cpu/a.cpp", "<immintrin.h>", "knows processors"),
        ("src/runtime/cpu/a.cpp", "<array>\n#ifdef __aarch64__", "knows processors"),
        ("src/system/processor/a.hpp", "<arm_neon.h>", None),
        ("src/new/a.cpp", "<vector>", "needs a place"),
    ],
)
def test_an_include_is_judged_by_its_layer(tmp_path, file, include, objection):
    (tmp_path / "src").mkdir()
    (tmp_path / file).parent.mkdir(parents=True)
    (tmp_path / file).write_text(f"#include {include}\n")

    result = subprocess.run([sys.executable, RULE, tmp_path], capture_output=True, text=True)

    assert result.returncode == (objection is not None)
    assert (objection or "") in result.stderr
