"""Turns what the build made into manylinux wheels."""

import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

from environments import GLIBC, MACHINE, REPOSITORY

PLATFORM = f"manylinux_{GLIBC.replace('.', '_')}_{MACHINE}"

CPU_METADATA = """\
Metadata-Version: 2.4
Name: kernelpack-cpu
Version: {version}
Summary: kernelpack's compiler for CPUs, with Clang. Install it as kernelpack[cpu].
Requires-Dist: kernelpack=={version}
"""

CPU_WHEEL = f"""\
Wheel-Version: 1.0
Generator: kernelpack
Root-Is-Purelib: false
Tag: py3-none-{PLATFORM}
"""


def copy_notices(folder: Path) -> None:
    shutil.copytree(REPOSITORY / "release/licenses", folder, dirs_exist_ok=True)
    shutil.copy(REPOSITORY / "THIRD_PARTY_NOTICES.md", folder)


def make_portable(wheel: Path, version: str) -> Path:
    """Gives the main wheel its platform, and has its extra `cpu` bring the other wheel."""
    _run("wheel", "unpack", "--dest", wheel.parent, wheel)
    wheel.unlink()
    contents = wheel.parent / f"kernelpack-{version}"
    information = contents / f"kernelpack-{version}.dist-info"

    _substitute(information / "WHEEL", f"linux_{MACHINE}$", PLATFORM)
    requirement = f'Requires-Dist: kernelpack-cpu=={version}; extra == "cpu"'
    _substitute(information / "METADATA", "^Provides-Extra: cpu$", rf"\g<0>\n{requirement}")
    return _pack(contents)


def make_cpu_wheel(component: Path, version: str) -> Path:
    """Moves the installed `component` to where find_cpu_worker, in src/system/home.cpp, looks."""
    contents = component.parent / "cpu-wheel" / "contents"
    home = contents / "kernelpack_cpu" / version
    home.parent.mkdir(parents=True)
    component.rename(home)
    # The command that this script stands for is in the other package.
    script = home / "libexec/kernelpack/cpu/bin/nvcc"
    _substitute(script, "/bin/kernelpack", "/../../kernelpack/bin/kernelpack")

    information = contents / f"kernelpack_cpu-{version}.dist-info"
    copy_notices(information / "licenses")
    notices = sorted(file.name for file in (information / "licenses").iterdir())
    listing = "".join(f"License-File: {name}\n" for name in notices)
    (information / "METADATA").write_text(CPU_METADATA.format(version=version) + listing)
    (information / "WHEEL").write_text(CPU_WHEEL)
    return _pack(contents)


def audit(wheel: Path) -> None:
    """Fails unless auditwheel finds that the wheel needs no more than its tag promises."""
    report = json.loads(_run("auditwheel", "show", "--json", wheel))
    allowed = re.fullmatch(r"manylinux_2_(\d+)_\w+", report["overall_tag"])
    if not allowed or int(allowed[1]) > int(GLIBC.split(".")[1]):
        sys.exit(f"{wheel.name} is not fit for {PLATFORM}:\n{json.dumps(report, indent=2)}")


def _run(module: str, *words: str | Path) -> str:
    command = [sys.executable, "-m", module, *words]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def _substitute(file: Path, pattern: str, replacement: str) -> None:
    text, count = re.subn(pattern, replacement, file.read_text("utf-8"), flags=re.MULTILINE)
    if count != 1:
        sys.exit(f"{file} should have {pattern} once, and has it {count} times.")
    file.write_text(text, "utf-8")


def _pack(contents: Path) -> Path:
    _run("wheel", "pack", "--dest-dir", contents.parent, contents)
    (wheel,) = contents.parent.glob("*.whl")
    return wheel
