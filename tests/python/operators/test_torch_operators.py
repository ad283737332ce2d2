"""`kp.torch.wrap`, eagerly and under PyTorch's tracers. test_torch_gradients.py has autograd."""

import collections
import copy
import dataclasses
import textwrap

import numpy as np
import pytest

import kernelpack as kp

torch = pytest.importorskip("torch")


@pytest.fixture(scope="module")
def wave(pack):
    return kp.torch.wrap(pack.kernel("wave"))


@pytest.fixture(scope="module")
def decay(pack):
    return kp.torch.wrap(pack.kernel("decay"))


@pytest.fixture(params=["eager", "dispatched", "compiled"])
def run(request):
    """Calls a function in each of the three ways that an operator can be reached."""

    def dispatched(function, *arguments):
        with torch.overrides.BaseTorchFunctionMode():
            return function(*arguments)

    def compiled(function, *arguments):
        torch.compiler.reset()
        return torch.compile(function, fullgraph=True, backend="aot_eager")(*arguments)

    ways = {"eager": lambda f, *a: f(*a), "dispatched": dispatched, "compiled": compiled}
    return ways[request.param]


def ramp(n, device):
    return torch.linspace(-1, 2, n, dtype=torch.float64, device=device)


def test_the_schema_says_what_const_says(wave):
    changed = [a.name for a in wave.overload._schema.arguments if a.alias_info is not None]
    assert changed == ["y"]


def test_a_launch_changes_its_output_and_the_version_of_that_alone(wave, run, device):
    x, y = ramp(100, device), torch.zeros(100, dtype=torch.float64, device=device)
    versions = x._version, y._version
    run(lambda x, y: wave[kp.blocks(len(x), 32), 32](len(x), 3, x, x, y), x, y)

    torch.testing.assert_close(y, 3 * x.sin() * x)
    assert x._version == versions[0]
    assert y._version > versions[1]


def test_parts_of_one_tensor_can_be_read_and_written(decay, run, device):
    def step(rows):
        decay[1, 4](4, 0.5, rows[0], rows[1])
        decay[1, 4](4, 0.5, rows[1], rows[1])
        return rows + 0

    rows = torch.full((3, 4), 2.0, dtype=torch.float64, device=device)
    assert run(step, rows)[:, 0].tolist() == rows[:, 0].tolist() == [2, 27.5, 2]


def test_every_kind_of_number_arrives(pack, run, device):
    numbers = kp.torch.wrap(pack.kernel("numbers"))
    out = torch.zeros(4, dtype=torch.uint64, device=device)
    run(lambda out: numbers[1, 1](True, 2**64 - 1, (1, 2.0, 3), -7, out), out)
    assert out.tolist() == [1, 2**32 - 1, 321, 7]


def test_numpy_scalars_are_numbers(wave, device):
    x, y = ramp(4, device), ramp(4, device)
    wave[np.int64(1), 4](np.int32(4), np.float32(2), x, x, y)
    torch.testing.assert_close(y, 2 * x.sin() * x)


Job = collections.namedtuple("Job", ["n", "out", "weights", "sources"])


@dataclasses.dataclass
class JobClass:
    n: int
    out: object
    weights: object
    sources: object


@pytest.mark.parametrize("form", [dict, Job, JobClass])
def test_tensors_in_a_struct_are_seen(pack, run, form, device):
    blend = kp.torch.wrap(pack.kernel("blend"))

    def function(a, b):
        out = torch.empty_like(a)
        blend[1, 8](form(n=8, out=out, weights=(2, -1), sources=[a, b]))
        return out

    a = ramp(8, device)
    torch.testing.assert_close(run(function, a, a * a), 2 * a - a * a)


def test_a_launch_has_its_options(pack, run, device):
    reverse = kp.torch.wrap(pack.kernel("reverse"))

    def function(x):
        y, z = torch.empty_like(x), torch.empty_like(x)
        reverse[1, len(x), None, 4 * len(x)](x, y)
        reverse.launch(y * 2, z, grid=1, block=(len(x), 1), shared_bytes=4 * len(x))
        return y, z

    x = torch.arange(64.0, device=device)
    torch.testing.assert_close(run(function, x), (x.flip(0), 2 * x))


def test_inductor_compiles_one_graph_for_every_size(wave, decay, device):
    def model(x):
        # Left to itself, Inductor would lay this out by columns.
        rows = (x.t() * 2).contiguous()
        n = rows.numel()
        y = torch.empty_like(rows)
        wave[kp.blocks(n, 32), 32](n, 1 / n, rows, rows, y)
        decay[kp.blocks(n, 32), 32](n, 0.5, rows, y)
        return y + 1

    compiled = torch.compile(model, fullgraph=True, dynamic=True)
    for attempt, shape in enumerate([(5, 7), (30, 9), (3, 200)]):
        x = torch.rand(shape, dtype=torch.float64, device=device)
        with torch.compiler.set_stance("fail_on_recompile" if attempt else "default"):
            result = compiled(x)
        rows = 2 * x.t()
        torch.testing.assert_close(result, rows.sin() * rows / x.numel() / 2 + rows * rows + 1)


def test_inductor_updates_the_right_memory_at_the_right_time(decay, warp_pack, device):
    square = kp.torch.wrap(warp_pack.kernel("square"))

    def function(matrix, vector):
        doubled = matrix * 2
        joined = torch.cat([matrix, doubled])
        rows = [
            matrix[1].clone(),
            doubled[1].clone(),
            doubled.unbind()[2] * 1,
            joined[4],
            matrix[0],
        ]
        for row in rows:
            decay[1, 4](3, 0.5, matrix[2], row[1:])
        square[3](matrix[:, 0], doubled[:, 1])

        halved = vector / 2
        decay[1, 4](4, 0.5, halved, vector)
        return rows, doubled, halved + 1

    def results(call):
        inputs = ramp(16, device).view(4, 4)[1:], ramp(4, device)
        return call(*inputs), inputs

    torch.testing.assert_close(results(torch.compile(function, fullgraph=True)), results(function))


def test_the_compiled_graph_copies_no_output_and_nothing_that_is_in_place(pack, wave, decay):
    from torch._dynamo.backends.common import aot_autograd

    decay_in_place = kp.torch.wrap(pack.kernel("decay"), in_place=True)

    def function(matrix):
        n = matrix.shape[1]
        y = torch.empty_like(matrix[1:2])
        wave[1, n](n, 1.0, matrix[1], matrix[2], y.view(-1))
        decay[1, n](n, 0.5, matrix[0], y)
        decay_in_place[1, n](n, 0.5, y, matrix[3])
        return y

    graphs = []
    backend = aot_autograd(fw_compiler=lambda graph, _: graphs.append(graph.code) or graph)
    matrix = ramp(20, "cpu").view(4, 5).clone()
    torch.compile(function, fullgraph=True, dynamic=True, backend=backend)(matrix)
    assert graphs[0].count("auto_functionalized_v2(") == 3
    assert "opaque_copy" not in graphs[0]
    assert "clone" not in graphs[0]


def test_an_exported_program_runs_in_another_process(pack, device, run_python, tmp_path):
    wave = kp.torch.wrap(pack.kernel("wave"), name=f"exported_{device[:3]}::wave")

    class Model(torch.nn.Module):
        def forward(self, x):
            y = torch.empty_like(x)
            wave[kp.blocks(x.shape[0], 32), 32](x.shape[0], 2.0, x, x, y)
            return y

    sizes = {"x": {0: torch.export.Dim.DYNAMIC}}
    program = torch.export.export(Model(), (ramp(10, device),), dynamic_shapes=sizes)
    torch.export.save(program.run_decompositions(), tmp_path / "model.pt2")

    script = f"""
        import torch, kernelpack as kp
        kp.torch.wrap(kp.Pack({pack.name!r}).kernel("wave"), name={wave.name!r})
        x = torch.rand(1000, dtype=torch.float64, device={device!r})
        y = torch.export.load("model.pt2").module()(x)
        print(torch.allclose(y, 2 * x.sin() * x))
    """
    assert run_python("-c", textwrap.dedent(script), cwd=tmp_path).split() == ["True"]


def test_tensors_with_no_data_launch_nothing(wave):
    from torch.fx.experimental.proxy_tensor import make_fx

    x = ramp(4, "meta")
    graph = make_fx(lambda x, y: wave[1, 4](4, 1.0, x, x, y))(x, x + 1)
    assert wave.overload in [node.target for node in graph.graph.nodes]


def test_a_cuda_graph_replays_a_launch(decay, gpu):
    x, y = ramp(64, "cuda"), torch.zeros(64, dtype=torch.float64, device="cuda")
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        decay[2, 32](64, 1.0, x, y)
    assert not y.any()

    x.fill_(3)
    graph.replay()
    graph.replay()
    assert y.tolist() == [18] * 64


def test_the_compiler_makes_a_cuda_graph_of_it(wave, gpu):
    @torch.compile(fullgraph=True, mode="reduce-overhead")
    def model(x):
        y = torch.empty_like(x)
        wave[2, 32](64, 2.0, x, x, y)
        return y + 1

    torch._dynamo.utils.counters.clear()
    for _ in range(4):
        x = torch.rand(64, dtype=torch.float64, device="cuda")
        torch.testing.assert_close(model(x), 2 * x.sin() * x + 1)
    assert torch._dynamo.utils.counters["inductor"]["cudagraph_skips"] == 0
    assert torch._inductor.cudagraph_trees.get_manager(0).current_node.graph is not None


def test_a_cluster_and_a_bulk_copy(on_hopper, hopper_pack, run):
    tile = {"box": (8, 32), "swizzle": 128}
    cluster_sums = kp.torch.wrap(hopper_pack.kernel("cluster_sums"))
    add_rows = kp.torch.wrap(
        hopper_pack.kernel("through_maps"),
        read_only=["from"],
        tensor_maps={"from": tile, "to": tile},
    )

    def function(numbers, x):
        sums, y, same = torch.empty_like(numbers), torch.empty_like(x), torch.empty_like(x)
        cluster_sums.launch(numbers, sums, grid=4, block=32, cluster=2)
        add_rows[(2, 2), (32, 8)](x, y, same)
        return sums, y, same

    x = torch.rand(16, 64, device="cuda")
    sums, y, same = run(function, torch.arange(4, dtype=torch.int32, device="cuda"), x)
    assert sums.tolist() == [1, 1, 5, 5]
    assert torch.equal(same, x)
    assert torch.equal(y, x + torch.arange(16, device="cuda")[:, None] % 8)
    assert x._version == 0


def test_only_a_read_only_map_may_have_ragged_rows(on_hopper, hopper_pack, promise_from, run):
    add_rows = kp.torch.wrap(hopper_pack.kernel("through_maps"), **promise_from)

    def function(x):
        y, loaded = torch.empty_like(x), torch.empty_like(x)
        add_rows[1, (32, 8)](x[:, :30], y, loaded)
        return loaded

    x = torch.rand(8, 32, device="cuda")
    assert torch.equal(run(function, x), torch.nn.functional.pad(x[:, :30], (0, 2)))
    with pytest.raises(kp.InvalidArgumentError, match="last axis spans 120 bytes"):
        add_rows[1, (32, 8)](x, x.clone()[:, :30], x.clone())


def test_a_tensor_map_must_be_described(hopper_pack):
    kernel = hopper_pack.kernel("through_maps")
    with pytest.raises(kp.InvalidArgumentError, match="'from' of through_maps is a tensor map"):
        kp.torch.wrap(kernel)
    with pytest.raises(kp.InvalidArgumentError, match="'from' has no keyword 'swizle'"):
        kp.torch.wrap(kernel, tensor_maps={"from": {"box": (8, 32), "swizle": 128}})


def test_a_numba_kernel(gpu, numba_pack, run):
    scale_squares = kp.torch.wrap(
        kp.Pack(numba_pack("ptx")).kernel("scale_squares"), read_only=["x"]
    )

    def function(x):
        out = x.new_empty((3, 2), dtype=torch.float64)
        scale_squares[1, (3, 2)](2.0, x.t(), out)
        return out

    x = torch.arange(6.0, device="cuda").view(2, 3)
    assert run(function, x).tolist() == (2 * x.t() ** 2 + 6).tolist()


def test_a_copy_of_a_model_shares_its_operator(wave):
    model = torch.nn.Module()
    model.wave = wave
    assert copy.deepcopy(model).wave is wave


def test_a_default_name_follows_the_code():
    def name(factor):
        source = f"__global__ void named(float* x) {{ *x *= {factor}; }}"
        return kp.torch.wrap(kp.Module("module", source).named).name

    first = name(2)
    assert name(2) == first + "_2"
    assert not name(3).startswith(first)


def test_wrong_calls_name_their_fault(wave):
    x = ramp(4, "cpu")
    for arguments, message in [
        ((4, 1.0, x, x), r"wave takes \(n, a, x, w, y\), but got 4 values"),
        ((4, x[0], x, x, x), "'a' of wave takes numbers, but got a Tensor"),
        ((4, 1.0, x.numpy(), x, x), "'x' of wave takes a tensor or None"),
        ((4, 1.0, x.float(), x, x), r"\(x\).*float32"),
        ((2, 1.0, x[::2], x, x), r"\(x\).*not C-contiguous"),
    ]:
        with pytest.raises(kp.InvalidArgumentError, match=message):
            wave[1, 4](*arguments)

    with pytest.raises(kp.InvalidArgumentError, match="no stream. The framework chooses"):
        wave[1, 4, 0](4, 1.0, x, x, x)
    with pytest.raises(kp.InvalidArgumentError, match="needs a block"):
        wave.launch(4, 1.0, x, x, x, grid=1)


def test_what_cannot_be_an_operator_is_refused(pack):
    with pytest.raises(kp.UnsupportedError, match="writes to none of its arguments"):
        kp.torch.wrap(pack.kernel("only_reads"))
    with pytest.raises(kp.UnsupportedError, match="'word' is Word, which can only be given as"):
        kp.torch.wrap(pack.kernel("takes_union"))
    with pytest.raises(kp.NotFoundError, match="wave"):
        kp.torch.wrap(pack.module("operators").wav)
    with pytest.raises(kp.InvalidArgumentError, match="not a str"):
        kp.torch.wrap("wave")

    with pytest.raises(kp.InvalidArgumentError, match="aten::add already"):
        kp.torch.wrap(pack.kernel("wave"), name="aten::add")
    with pytest.raises(kp.InvalidArgumentError, match="is like 'mylibrary::axpy'"):
        kp.torch.wrap(pack.kernel("wave"), name="mine::wave(Tensor x) -> ()")

    many = kp.Module("many", "struct S { float* p[70]; }; __global__ void k(S s) {}")
    with pytest.raises(kp.LimitError, match="70 arrays and numbers.*room for 56"):
        kp.torch.wrap(many.k)
