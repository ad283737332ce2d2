"""Which kernels of a module are built, and with which of their decorators' options."""

import importlib.util
import re
import sys
import textwrap

import pytest

import kernelpack as kp

HEADER = "from numba import cuda\nimport kernelpack as kp\nSIGNATURE = 'void(float32[::1])'\n"

pytestmark = [
    pytest.mark.skipif(not importlib.util.find_spec("numba_cuda"), reason="needs numba-cuda"),
    pytest.mark.filterwarnings("error:A pack ignores"),
]


@pytest.fixture
def package(tmp_path, monkeypatch):
    """Writes and imports the modules of the package `shop`, and gives the last."""

    def load(**sources):
        (tmp_path / "shop").mkdir()
        for name, source in sources.items():
            (tmp_path / f"shop/{name}.py").write_text(HEADER + textwrap.dedent(source))
        monkeypatch.syspath_prepend(tmp_path)
        with kp.numba.importing():
            return [importlib.import_module(f"shop.{name}") for name in sources][-1]

    yield load
    for name in [name for name in sys.modules if name.partition(".")[0] == "shop"]:
        del sys.modules[name]


def built_names(module):
    (built,) = kp.numba.build_module(module, ["sm_90"])
    return sorted(kernel.name for kernel in built.image.kernels)


def entries(module, **options):
    """The PTX of each kernel."""
    (built,) = kp.numba.build_module(module, ["compute_80"], **options)
    texts = re.split(r"\.entry ", built.image.ptx)[1:]
    return {
        kernel.name: next(text for text in texts if text.startswith(kernel.lowered_name))
        for kernel in built.image.kernels
    }


@pytest.mark.filterwarnings("ignore:These Numba kernels")
def test_kernels_with_signatures_are_built_and_the_others_are_named(package, tmp_path):
    module = package(
        kernels="""
        @cuda.jit("int32(int32)", device=True)
        def truncate(x): return x

        @cuda.jit(device=True)
        def helper(x): return x

        @cuda.jit(SIGNATURE)
        def declared(x): x[0] = truncate(helper(x[0]))

        @cuda.jit([SIGNATURE, "void(int32[:])"], cache=True)
        def several(x): x[0] = 1

        @cuda.jit
        @kp.numba.kernel(SIGNATURE)
        def marked(x): x[0] = 2

        @kp.numba.kernel(SIGNATURE)
        @cuda.jit(SIGNATURE)
        def both(x): x[0] = 3

        @cuda.jit
        def lazy(x): x[0] = 4

        alias = declared
        """
    )
    assert built_names(module) == ["both", "declared", "marked", "several", "several"]
    assert kp.numba.unbuilt_kernels(module) == ["lazy"]
    assert "cvt.rzi.s32.f32" in entries(module)["declared"]

    kp.build_pack(module, tmp_path / "shop.kpk", "sm_90")
    assert kp.Pack(tmp_path / "shop.kpk").image("shop.kernels", "sm_90").kernel("declared")


def test_kernels_in_classes_and_containers_and_from_factories_are_found(package):
    module = package(
        factories="""
        def make(value, *signature):
            @cuda.jit(*signature)
            def kernel(x): x[0] = value
            return kernel

        theirs = make(0, SIGNATURE)
        their_lazy = make(0)
        """,
        kernels="""
        from .factories import make, theirs, their_lazy

        one = make(1, SIGNATURE)
        by_size = {2: make(2, SIGNATURE), "lists": [make(3, SIGNATURE), make(4)]}
        named = kp.numba.kernel(SIGNATURE, name="five")(make(5))
        lazy = make(6)

        class Solver:
            @staticmethod
            @cuda.jit(SIGNATURE)
            def step(x): x[0] = 7
        """,
    )
    assert built_names(module) == ["Solver_step", "by_size_2", "by_size_lists_0", "five", "one"]
    assert kp.numba.unbuilt_kernels(module) == ["lazy", "by_size_lists_1"]
    assert built_names(sys.modules["shop.factories"]) == ["theirs"]


def test_a_module_that_only_imports_kernels_has_none(package):
    module = package(
        kernels="""
        @kp.numba.kernel(SIGNATURE)
        def marked(x): x[0] = 1
        """,
        front="""
        from .kernels import marked

        class Proxy:
            def __getattribute__(self, name): raise RuntimeError("woken")

        proxy = Proxy()
        loop = []
        loop.append(loop)
        """,
    )
    assert not kp.numba.has_kernels(module)
    assert kp.numba.unbuilt_kernels(module) == []
    with pytest.raises(kp.InvalidArgumentError, match="shop.front has no Numba kernel"):
        built_names(module)


def test_two_functions_may_not_share_a_name(package):
    module = package(
        kernels="""
        first = kp.numba.kernel(SIGNATURE, name="k")(lambda x: None)
        second = kp.numba.kernel("void(int32)", name="k")(lambda x: None)
        """
    )
    with pytest.raises(kp.InvalidArgumentError, match="Several kernels are named k"):
        built_names(module)


def test_a_decorators_options_apply_to_its_own_kernel(package):
    module = package(
        kernels="""
        @cuda.jit(SIGNATURE, fastmath=True, launch_bounds=128)
        def fast(x): x[0] /= x[1]

        @cuda.jit(max_registers=40)
        @kp.numba.kernel(SIGNATURE)
        def frugal(x): x[0] /= x[1]
        """
    )
    ptx = entries(module)
    for sign, kernel in [
        ("div.approx", "fast"),
        (".maxntid 128", "fast"),
        (".maxnreg 40", "frugal"),
    ]:
        assert [name for name in ptx if sign in ptx[name]] == [kernel]
    assert "div.approx" in entries(module, use_fast_math=True)["frugal"]


def test_an_option_that_a_pack_cannot_follow_is_reported(package):
    module = package(
        kernels="""
        @cuda.jit(SIGNATURE, debug=True, opt=False, shared_memory_carveout=0)
        def k(x): x[0] = 1
        """
    )
    with pytest.warns(kp.KernelpackWarning, match="ignores debug, shared_memory_carveout in"):
        assert built_names(module) == ["k"]


def test_importing_waits_for_numba_and_leaves_it_as_it_was(run_python):
    script = """if True:
        import sys, kernelpack as kp
        finders = list(sys.meta_path)
        with kp.numba.importing():
            assert "numba" not in sys.modules
        assert sys.meta_path == finders

        with kp.numba.importing():
            from numba.cuda import jit
            @jit("void(int32[:])")
            def k(x): x[0] = 1
        from numba import cuda
        print(kp.numba.has_kernels(sys.modules["__main__"]), cuda.jit is cuda.decorators.jit)"""
    assert run_python("-c", script).split() == ["True", "True"]
