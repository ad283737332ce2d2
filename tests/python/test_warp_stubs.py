"""Stubs, and how a kernel in a pack is told from one that has changed."""

import re
import textwrap

from warp_programs import ADD, ADDING_SCRIPT, SHOW, START, each_release, results


def test_a_kernel_that_was_recorded_empty_is_no_stub(programs):
    programs.write("app.py", ADDING_SCRIPT.replace("x[wp.tid()] += AMOUNT", "pass"))
    for flags in ([], ["-E"]):
        programs.record("app.kpk", *flags, "app.py", 2)
        assert results(programs.replay("app.kpk", "app.py", 2)) == [0]


LOOP = """
KERNELS = []
for step in (1.0, 10.0):
    @wp.kernel
    def add(x: wp.array(dtype=float)):
        x[0] += wp.static(step)
    KERNELS.append(add)
"""


@each_release
def test_a_pack_that_comes_too_late_for_a_static_says_so(programs):
    programs.write("src/lib.py", START + LOOP)
    programs.kernelpack("build", "src/lib.py", "-o", "lib.kpk", "--target", "cpu")
    programs.kernelpack("stubs", "lib.kpk", "src", "-o", "shipped")
    use, load = "import kernelpack as kp; kp.warp.use('lib.kpk')\n", "import lib\n"
    programs.write("shipped/early.py", f"{START}{SHOW}{use}{load}show(*lib.KERNELS)")
    programs.write("shipped/late.py", f"{START}{SHOW}{load}{use}show(*lib.KERNELS)")
    assert results(programs.python("shipped/early.py")) == [11]
    assert "before importing it" in programs.python("shipped/late.py", status=1).stderr


def test_a_body_deleted_by_hand_never_gives_zeros(programs):
    programs.write("app.py", ADDING_SCRIPT)
    programs.record("app.kpk", "app.py", 1)
    programs.write("other.py", ADDING_SCRIPT.replace("x[wp.tid()] += AMOUNT", "pass"))
    assert "taken for a stub" in programs.replay("app.kpk", "other.py", 1, status=1).stderr


def test_a_constant_that_changes_behind_warps_back_is_reported(programs):
    later = ADD.replace("def add", "def later")
    changes = "show(add); AMOUNT = 5.0; show(later)"
    programs.write("app.py", f"{START}AMOUNT = 1.0{ADD}{later}{SHOW}{changes}")
    done = programs.record("app.kpk", "app.py")
    assert results(done) == [1]
    assert "later is no module: a value that it uses changed" in done.stderr


COMPUTED = """
def weight(i):
    return float(i + 1)
@wp.kernel
def add(x: wp.array(dtype=float)):
    for i in range(3):
        x[0] += wp.static(weight(i))
"""


@each_release
def test_an_edit_to_python_that_a_static_calls_is_noticed(programs):
    programs.write("app.py", f"{START}{COMPUTED}{SHOW}show(add)")
    programs.record("app.kpk", "app.py")
    assert results(programs.replay("app.kpk", "app.py")) == [6]
    programs.kernelpack("stubs", "app.kpk", "app.py", "-o", "shipped")
    assert results(programs.replay("app.kpk", "shipped/app.py")) == [6]

    programs.write("app.py", f"{START}{COMPUTED}{SHOW}show(add)".replace("i + 1", "i + 2"))
    assert results(programs.replay("app.kpk", "app.py", may_compile=True)) == [9]


FEM = """
import warp as wp
import warp.fem as fem

@fem.integrand
def slope(s: fem.Sample, u: fem.Field):
    return fem.grad(u, s)[0]

def make(gain):
    @fem.integrand
    def form(s: fem.Sample, domain: fem.Domain, u: fem.Field):
        same = u
        return gain * (domain(s)[1] + same(s) + slope(s, u))
    return form

wp.set_device("cpu")
grid = fem.Grid2D(res=wp.vec2i(2))
field = fem.make_polynomial_space(grid).make_field()
field.dof_values.fill_(1.0)
totals = [fem.integrate(make(gain), fem.Cells(grid), fields={"u": field}) for gain in (2.0, 4.0)]
print("RESULTS", [round(float(total), 4) for total in totals])
"""


@each_release
def test_integrands_are_recorded_and_stubbed(programs):
    programs.write("src/app.py", FEM)
    assert results(programs.record("app.kpk", "src/app.py")) == [3, 6]
    programs.kernelpack("stubs", "app.kpk", "src", "-o", "shipped")
    assert "fem.grad" not in (programs.folder / "shipped/app.py").read_text()
    assert results(programs.replay("app.kpk", "shipped/app.py")) == [3, 6]


def test_bodies_of_every_layout_are_replaced(programs):
    source = textwrap.dedent('''\
        # -*- coding: latin-1 -*-
        import warp as wp
        class Holder:
        \t@wp.func
        \tdef one(x: float = 1.0) -> float: return x  # é
        @wp.kernel(enable_backward=False)
        def add(
            x: wp.array(dtype=float),  # in: and out
        ):  # secret
            # secret
            """Documented: é."""
            x[0] += Holder.one(
        2.0)

            # secret
        # The end''')
    programs.write("src/lib.py", source.encode("latin-1"))
    programs.kernelpack("build", "src/lib.py", "-o", "lib.kpk", "--target", "cpu")
    programs.kernelpack("stubs", "lib.kpk", "src", "-o", "shipped")

    stubbed = (programs.folder / "shipped/lib.py").read_bytes().decode("latin-1")
    assert re.sub(r"raise RuntimeError.*", "STUB", stubbed).splitlines()[4:] == [
        "\tdef one(x: float = 1.0) -> float:",
        "\t    STUB",
        "@wp.kernel(enable_backward=False)",
        "def add(",
        "    x: wp.array(dtype=float),  # in: and out",
        "):",
        '    """Documented: é."""',
        "    STUB",
        "# The end",
    ]
    programs.write("shipped/app.py", f"{START}{SHOW}import lib; show(lib.add)")
    assert results(programs.use("lib.kpk", "shipped/app.py")) == [2]
