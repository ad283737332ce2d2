"""An application that is written for Warp alone runs from a pack, with and without its source."""

import ast
import compileall
import json
import shutil

import pytest
from warp_programs import HERE, Programs, results

import kernelpack as kp

EXPECTED = {
    "launches": [
        [3.5, 3.25, 5.5, 5.25, 7.5, 7.25, 9.5, 9.25],
        [[0, 1, 2, 3, 4], [10, 11, 12, 13, 14]],
    ],
    "command": [[1.25], [11.25, 21.25]],
    "tape": [[200.5], [100, 2000]],
    "indirect": [[15]],
    "graph": [[17.5]],
    "streams": [[1.25]],
    "generics": [[0.2], [15]],
    "functions": [[4]],
    "objects": [[3, 1], [2, 2, 1], [1]],
    "factories": [[8, 12, 2, 4.25, 1, -1, 7, 10, 16, -4]],
}


def expected(device, blocks=(32, 64)):
    """On the CPU, Warp gives each block one thread."""
    totals = [64 if device == "cpu" else 64 * block for block in blocks]
    return EXPECTED | {"tile_kernels": [x for total in totals for x in ([2016, 6112], [total])]}


@pytest.fixture(scope="module", params=["newest", "older"])
def release(request):
    return request.param


@pytest.fixture(scope="module")
def recordings(needs_warp, prebuilt, kernelpack, build_folder):
    """Gives a folder with the application in src, its pack, and its stubs in shipped."""

    def get(release):
        def make(folder):
            programs = Programs(kernelpack, build_folder, folder, release)
            shutil.copytree(HERE / "warp_app", folder / "src")
            flags = ["--target", "compute_80,cpu"]
            recorded = programs.record("app.kpk", "src/main.py", "cpu", flags=flags)
            stubbed = programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped")
            (folder / "said.json").write_text(
                json.dumps([results(recorded), recorded.stderr, stubbed.stderr])
            )

        return prebuilt(f"warp-app-{release}", make)

    return get


@pytest.fixture
def programs(recordings, release, kernelpack, build_folder, tmp_path):
    folder = tmp_path / "é folder"
    shutil.copytree(recordings(release), folder)
    return Programs(kernelpack, build_folder, folder, release)


newest_only = pytest.mark.parametrize("release", ["newest"], indirect=True)


def test_every_launched_kernel_becomes_a_module(programs):
    own_results, summary, _ = json.loads((programs.folder / "said.json").read_text())
    assert own_results == expected("cpu")
    assert "Recorded 23 Warp kernels in app.kpk." in summary
    assert "warning: The" not in summary

    described = json.loads(programs.kernelpack("inspect", "app.kpk", "--json").stdout)
    assert not described.get("recorded_files")
    pack = kp.Pack(programs.folder / "app.kpk")
    wholes = {name.partition("@")[0] for name in pack.module_names}
    assert wholes == {"sim.basics", "sim.queries", "sim.parts.made", "sim.parts.tiles"}
    assert {kernel.form for kernel in pack.image("sim.basics", "cpu").kernels} == {"simd"}


def test_stubs_have_no_bodies_and_all_else(programs):
    shipped, source = programs.folder / "shipped", programs.folder / "src"
    text = "".join(file.read_text() for file in shipped.glob("sim/**/*.py"))
    for secret in ("secret", "wp.tid()", "stretch", "100.0 * adjoint", "wp.static", "tile_load"):
        assert secret not in text
    for kept in ('"""Adds one and a quarter."""', "OFFSET = wp.constant(0.25)", "return 0.5 * x"):
        assert kept in text
    assert (shipped / "main.py").read_bytes() == (source / "main.py").read_bytes()
    said = json.loads((programs.folder / "said.json").read_text())[2]
    assert "The body stays (Python calls it) of helpers.py:halve" in said


def test_the_stubs_run_on_the_cpu(programs):
    shutil.rmtree(programs.folder / "src")
    done = programs.replay("app.kpk", "shipped/main.py", "cpu")
    assert results(done) == expected("cpu")
    assert "kernelpack" not in done.stderr


@newest_only
def test_the_stubs_run_on_a_gpu(programs, gpu):
    assert results(programs.use("app.kpk", "shipped/main.py", "cuda:0")) == expected("cuda:0")
    assert results(programs.replay("app.kpk", "shipped/main.py", "cuda:0")) == expected("cuda:0")

    done = programs.use("app.kpk", "shipped/main.py", "cuda:0", BLOCKS="[128]", status=1)
    assert "It was built for a block_dim of 1 and 32 and 64, and not of 128" in done.stderr


def test_the_source_runs_too(programs):
    done = programs.use("app.kpk", "src/main.py", "cpu")
    assert results(done) == expected("cpu")
    assert "KernelpackWarning" not in done.stderr


def delete_bodies(file):
    """As by hand: what the stubs have is replaced with `pass`."""
    tree = ast.parse(file.read_text())
    for node in ast.walk(tree):
        if isinstance(node, ast.FunctionDef) and any(isinstance(x, ast.Raise) for x in node.body):
            node.body = [ast.Pass()]
    file.write_text(ast.unparse(tree))


def keep_only_bytecode(folder):
    assert compileall.compile_dir(folder, legacy=True, quiet=1)
    for file in folder.rglob("*.py"):
        file.unlink()


@pytest.mark.parametrize("form", ["by hand", "bytecode", "bytecode of stubs", "bytecode by hand"])
def test_other_forms_without_source(programs, form):
    folder = "src" if form == "bytecode" else "shipped"
    if "by hand" in form:
        for file in (programs.folder / folder).glob("sim/**/*.py"):
            delete_bodies(file)
    if "bytecode" in form:
        keep_only_bytecode(programs.folder / folder / "sim")
    assert results(programs.use("app.kpk", f"{folder}/main.py", "cpu")) == expected("cpu")


def test_a_stub_without_its_pack_is_an_error(programs):
    done = programs.python("shipped/main.py", "cpu", status=1)
    assert "this body is in a pack" in done.stderr


def edit(file, old, new):
    assert old in file.read_text()
    file.write_text(file.read_text().replace(old, new))


BUMP = """
import warp as wp
from sim import basics
x = wp.zeros(1, device="cpu")
wp.launch(basics.bump, 1, [x], device="cpu")
print("RESULTS", x.numpy().tolist())
"""

EDITS = {
    "body": ("basics.py", "+ 1.0", "+ 2.0", 2.25),
    "function": ("helpers.py", "return x + OFFSET", "return x - OFFSET", 0.75),
    "constant": ("helpers.py", "constant(0.25)", "constant(0.5)", 1.5),
}


@newest_only
@pytest.mark.parametrize("kind", EDITS)
def test_edited_source_is_compiled_and_reported(programs, kind):
    file, old, new, value = EDITS[kind]
    edit(programs.folder / "src/sim" / file, old, new)
    programs.write("src/bump.py", BUMP)
    done = programs.replay("app.kpk", "src/bump.py", may_compile=True)
    assert results(done) == [value]
    assert "bump of sim.basics is not in" in done.stderr
    assert "with other source, constants" in done.stderr

    done = programs.use("app.kpk", "src/bump.py", status=1, KERNELPACK_LOAD_ONLY="other,sim.")
    assert "KERNELPACK_LOAD_ONLY forbids" in done.stderr

    keep_only_bytecode(programs.folder / "src/sim")
    assert "NotFoundError" in programs.use("app.kpk", "src/bump.py", status=1).stderr


@newest_only
def test_comments_and_line_endings_are_no_edit(programs):
    for file in (programs.folder / "src/sim").rglob("*.py"):
        text = file.read_text().replace("secret", "sécret").replace("\n", "\r\n")
        file.write_bytes(text.encode("utf-8-sig"))
    assert results(programs.use("app.kpk", "src/main.py", "cpu")) == expected("cpu")

    programs.kernelpack("stubs", "app.kpk", "src", "-o", "again")
    for file in (programs.folder / "shipped/sim").rglob("*.py"):
        saved = programs.folder / "again" / file.relative_to(programs.folder / "shipped")
        assert saved.read_bytes() == file.read_text().replace("\n", "\r\n").encode("utf-8-sig")


@newest_only
@pytest.mark.parametrize("by_hand", [False, True])
@pytest.mark.parametrize(
    "launch",
    [
        "wp.launch(made.by_value(5.0), 1, [x])",
        "wp.launch(made.by_unrolling([1.0, 3.0]), 1, [x])",
        "wp.launch(basics.scale, 1, [x, 2.0])",
        "helpers.OFFSET = 1.0; wp.launch(basics.bump, 1, [x])",
    ],
)
def test_a_kernel_that_the_pack_lacks_is_an_error(programs, launch, by_hand):
    if by_hand:
        for file in (programs.folder / "shipped").glob("sim/**/*.py"):
            delete_bodies(file)
    start = "import warp as wp; from sim import basics, helpers; from sim.parts import made"
    programs.write("shipped/other.py", f"{start}\nwp.set_device('cpu'); x = wp.zeros(1)\n{launch}")
    done = programs.replay("app.kpk", "shipped/other.py", status=1)
    assert "Warp cannot compile it, as the body of sim." in done.stderr


@newest_only
def test_stubs_refuse_what_they_cannot_do_right(programs):
    def refusal(*words):
        return programs.kernelpack("stubs", "app.kpk", *words, status=1).stderr

    assert "is in the way" in refusal("src", "-o", "shipped")
    assert "is inside" in refusal("src", "-o", "src/out")
    assert "no such folder" in refusal("nowhere", "-o", "out")
    assert "none of the kernels" in refusal("src/main.py", "-o", "out")
    edit(programs.folder / "src/sim/basics.py", "+ 1.0", "+ 2.0")
    assert "bump in" in refusal("src", "-o", "out")
    assert not list(programs.folder.glob("*out*"))


def test_a_package_builds_without_running(programs):
    shutil.move(programs.folder / "src/sim", programs.folder)
    words = ["build", "-m", "sim", "-o", "built.kpk", "--target", "cpu", "--block-dim", 32]
    said = programs.kernelpack(*words).stderr
    assert "In the pack: amplify[gain=2.0], amplify[gain=3.0]" in said
    names = kp.Pack(programs.folder / "built.kpk").module_names
    assert {"sim.basics", "sim.queries", "sim.parts.made", "sim.parts.tiles"} <= set(names)

    # No run has shown that Python calls `halve`, so it is put back.
    programs.kernelpack("stubs", "built.kpk", "sim", "-o", "src/sim")
    shutil.copy(programs.folder / "shipped/sim/helpers.py", programs.folder / "src/sim")
    shutil.rmtree(programs.folder / "sim")
    assert results(programs.use("built.kpk", "src/main.py", "cpu")) == expected("cpu")
