"""Other releases of Warp, and other formats of a pack's index."""

import ast
import json
import re
from pathlib import Path

import pytest
from warp_programs import ADDING_SCRIPT, Programs, results

import kernelpack as kp


def test_a_pack_and_stubs_of_index_format_1_run(programs, kernelpack, build_folder):
    """They hold digests, identities and outlines, none of which may ever be made differently."""
    older = Programs(kernelpack, build_folder, programs.folder, "older")
    formats = Path(__file__).parents[1] / "formats"
    older.write("warp_index1.py", (formats / "warp_index1.stubs").read_text())
    assert results(older.use(formats / "warp_index1.kpk", "warp_index1.py")) == [9.5]


def test_another_release_of_warp_is_named(programs, kernelpack, build_folder):
    programs.write("src/app.py", ADDING_SCRIPT)
    programs.record("app.kpk", "src/app.py", 1)
    programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped")
    older = Programs(kernelpack, build_folder, programs.folder, "older")
    done = older.replay("app.kpk", "shipped/app.py", 1, status=1)
    assert re.search(r"built with Warp [\d.]+, and this is Warp 1\.13", done.stderr)


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ("del context.KernelHooks", "it has no context.KernelHooks"),
        (
            "context.Module.load = lambda self, where: 0",
            "its context.Module.load takes self, where",
        ),
    ],
)
def test_a_warp_that_does_not_fit_is_refused(programs, warp_folder, change, reason):
    code = f"from warp._src import context; {change}\nimport kernelpack as kp; kp.warp.use(%r)"
    done = programs.python("-c", code % str(warp_folder("newest") / "sim.kpk"), status=1)
    assert re.search(
        rf"UnsupportedError: Warp [\d.]+ cannot run a pack's kernels: {reason}", done.stderr
    )


def test_one_folder_touches_warps_private_names():
    package = Path(kp.warp.__file__).resolve().parents[1]
    private = {
        "_src",
        "adj",
        "user_overloads",
        "generic_parent",
        "hashers",
        "native_func",
        "runtime",
    }

    def touches(file):
        nodes = ast.walk(ast.parse(text := file.read_text()))
        return "warp._src" in text or any(getattr(node, "attr", None) in private for node in nodes)

    folders = {file.parent for file in package.rglob("*.py") if touches(file)}
    assert folders == {package / "warp/_private"}


def test_a_damaged_index_is_an_error(programs, warp_folder):
    image = kp.Pack(warp_folder("newest") / "sim.kpk").image("sim", "cpu")
    programs.write("app.py", "")
    for text, error in (("[", "CorruptError"), (json.dumps({"format": 2}), "format 2")):
        kp._core.set_warp_index(image, text, False)
        with kp.PackWriter(programs.folder / "bad.kpk") as writer:
            writer.add("sim", image)
        assert error in programs.use("bad.kpk", "app.py", status=1).stderr
