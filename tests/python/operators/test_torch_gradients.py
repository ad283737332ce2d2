"""Backward kernels in PyTorch's autograd: the right gradient, or an error that says why not."""

import pytest

import kernelpack as kp

torch = pytest.importorskip("torch")

N = 6


@pytest.fixture(scope="module")
def operators(pack):
    names = ("wave", "decay", "split", "rotate", "blend")
    return {
        name: kp.torch.wrap(pack.kernel(name), backward=pack.kernel(f"{name}_backward"))
        for name in names
    }


@pytest.fixture
def leaf(device):
    torch.manual_seed(1)
    return lambda *shape, dtype=torch.float64: torch.randn(
        shape or N, dtype=dtype, device=device, requires_grad=True
    )


def check_gradients(function, *inputs):
    """Against finite differences, and then a compiled function's against those."""
    assert torch.autograd.gradcheck(function, inputs, nondet_tol=1e-12)

    def gradients(call):
        return torch.autograd.grad(call(*inputs).abs().square().sum(), inputs)

    torch.compiler.reset()
    compiled = torch.compile(function, fullgraph=True, dynamic=True, backend="aot_eager")
    torch.testing.assert_close(gradients(compiled), gradients(function))


def waves(wave, x, w):
    y = torch.empty_like(x)
    wave[kp.blocks(len(x), 4), 4](len(x), 1.5, x, w, y)
    return y


@pytest.mark.parametrize("with_gradient", [False, True])
def test_opcheck_passes(operators, leaf, with_gradient):
    x, w = (leaf().detach().requires_grad_(with_gradient) for _ in range(2))
    report = torch.library.opcheck(
        operators["wave"].overload, ([2], [4], N, 1.5, x, w, torch.zeros_like(x))
    )
    assert set(report.values()) == {"SUCCESS"}


def test_an_output(operators, leaf):
    check_gradients(lambda x, w: waves(operators["wave"], x, w), leaf(), leaf())


def test_one_tensor_for_two_inputs_and_a_gradient_with_no_strides(operators, leaf):
    check_gradients(lambda x: waves(operators["wave"], x, x).sum(), leaf())


def test_an_update_in_place(operators, leaf):
    def function(x, y):
        state = y * 3
        for _ in range(2):
            operators["decay"][1, N](N, 0.5, x, state)
        return state

    check_gradients(function, leaf(), leaf())


def test_an_update_of_a_view_that_is_also_the_input(operators, leaf):
    def function(rows):
        rows = rows.clone()
        operators["decay"][1, N](N, 0.5, rows[1], rows[1])
        return rows

    check_gradients(function, leaf(2, N))


def test_an_output_and_an_update_that_are_parts_of_a_tensor(operators, leaf):
    def function(x, w):
        rows = x.new_zeros(3, N)
        operators["wave"][1, N](N, 1.5, x, w, rows[1])
        operators["decay"][1, N](N, 0.5, w, rows[1])
        return rows

    check_gradients(function, leaf(), leaf())


@pytest.mark.parametrize("into_views", [False, True])
def test_several_outputs_and_an_absent_input(operators, leaf, into_views):
    def function(x, bias=None):
        square, growth = (
            x.new_empty(2, N // 2).view(N) if into_views else torch.empty_like(x) for _ in range(2)
        )
        slope, sign = torch.empty_like(x), torch.empty_like(x, dtype=torch.int32)
        operators["split"][1, N](N, x, bias, square, growth, slope, sign)
        assert not slope.requires_grad
        return square * sign + growth

    check_gradients(function, leaf(), leaf())
    check_gradients(function, leaf())


def test_complex_numbers(operators, leaf):
    def function(z):
        y = torch.empty_like(z)
        operators["rotate"][1, N](N, 2 - 3j, z, y)
        return y.conj()

    assert torch.autograd.gradcheck(function, leaf(dtype=torch.complex128))


def test_the_members_of_a_struct(operators, leaf):
    def function(a, b):
        out = torch.empty_like(a)
        operators["blend"][1, N]({"sources": (a, b), "weights": (2, -3), "out": out, "n": N})
        return out

    check_gradients(function, leaf(), leaf())


@pytest.fixture(scope="module")
def wave_with_dx(pack):
    return kp.torch.wrap(
        pack.kernel("wave"),
        backward=pack.kernel("wave_dx"),
        backward_arguments={
            "dinp": "grad_x",
            "dout": "grad_y",
            "inp": "x",
            "last": lambda n, *_: n - 1,
        },
        backward_launch=lambda n, *_: (1, 2),
    )


def test_a_backward_kernel_with_its_own_names_and_shape_that_writes_everywhere(wave_with_dx, leaf):
    w = leaf().detach()
    check_gradients(lambda x: waves(wave_with_dx, x, w), leaf())


def test_the_graph_tells_apart_settings_that_shape_its_backward_pass(pack):
    """PyTorch finds a compiled backward pass in its cache by this graph."""

    def graph_with(**settings):
        wave = kp.torch.wrap(pack.kernel("wave"), backward=pack.kernel("wave_backward"), **settings)
        graphs, x = [], torch.ones(N, dtype=torch.float64)
        torch.compiler.reset()
        torch.compile(waves, backend=lambda graph, _: graphs.append(graph.code) or graph)(
            wave, x, x
        )
        # In another process, each would have the same name.
        return graphs[0].replace(wave.name.partition("::")[2], "wave")

    plain = graph_with()
    assert graph_with() == plain
    others = [
        graph_with(backward_arguments={"x": "w", "w": "x"}),
        graph_with(backward_arguments={"a": lambda *_: 2.0}),
        graph_with(backward_arguments={"a": lambda *_: 3.0}),
        graph_with(backward_launch=lambda *_: (1, N)),
        graph_with(in_place=True),
    ]
    assert len({plain, *others}) == 6


def test_a_pointer_can_be_promised_to_be_only_read(pack, leaf):
    triple = kp.torch.wrap(
        pack.kernel("triple"),
        backward=pack.kernel("triple"),
        backward_arguments={"x": "grad_y", "y": "grad_x"},
        read_only=["x"],
    )

    def function(x):
        saved, y = x.exp(), torch.empty_like(x)
        triple[1, N](saved, y)
        return y

    check_gradients(function, leaf())
    with pytest.raises(kp.InvalidArgumentError, match="triple has no array named 'z'"):
        kp.torch.wrap(pack.kernel("triple"), read_only=["z"])


def test_warp_brings_its_own_backward_kernel(warp_pack, leaf):
    energy, square = (kp.torch.wrap(warp_pack.kernel(name)) for name in ("energy", "square"))
    total = kp.torch.wrap(warp_pack.kernel("total"), read_only=["pair_left", "pair_right"])

    def function(points, matrix):
        energies, totals, squares = (points.new_zeros(len(points)) for _ in range(3))
        energy[len(points)](points, (0.5, 0, -1), energies)
        total[matrix.shape]({"left": matrix, "right": points}, totals)
        square[len(points)](energies + totals, squares)
        return squares

    points, matrix = leaf(4, 3), leaf(3, 4)
    distances = (points - points.new_tensor([0.5, 0, -1])).square().sum(1)
    expected = (distances.sin() + (matrix.t() * points).sum(1)).square()
    torch.testing.assert_close(function(points, matrix.t()), expected)
    check_gradients(lambda points, matrix: function(points, matrix.t()), points, matrix)


def test_a_gradient_that_cannot_be_given_is_an_error(pack, warp_pack, operators, wave_with_dx):
    x = torch.rand(N, dtype=torch.float64, requires_grad=True)

    def fails(message, result):
        with pytest.raises(kp.UnsupportedError, match=message):
            result.sum().backward()

    fails("wave has no backward kernel", waves(kp.torch.wrap(pack.kernel("wave")), x, x))
    fails("wave_dx gives no gradient for 'w'", waves(wave_with_dx, x, x))

    operators["wave"][1, N](N // 2, 1.0, x, x, half_written := x * 2)
    fails("values that 'y' had before.*'grad_y' that is not const", half_written)

    kp.torch.wrap(warp_pack.kernel("square"))[N](x, overwritten := x * 2)
    fails("values that 'y' had before.*Write to a new array", overwritten)

    (first,) = torch.autograd.grad(waves(operators["wave"], x, x).sum(), x, create_graph=True)
    fails("wave_backward has no backward kernel", first)


def test_autograd_keeps_its_own_rules(operators):
    x = torch.ones(N, dtype=torch.float64, requires_grad=True)
    with pytest.raises(kp.InvalidArgumentError, match="'y', which is a leaf that requires"):
        operators["decay"][1, N](N, 0.5, x.detach(), x[:])
    assert x.tolist() == [1] * N

    y = waves(operators["wave"], x, x)
    with torch.no_grad():
        operators["decay"][1, N](N, 0.5, y, x)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        y.sum().backward()

    with torch.autograd.forward_ad.dual_level():
        dual = torch.autograd.forward_ad.make_dual(x.detach(), x.detach())
        with pytest.raises(kp.UnsupportedError, match="forward mode"):
            waves(operators["wave"], dual, dual)


@pytest.mark.parametrize(
    ("backward", "names", "message"),
    [
        ("wave_dx", {}, r"'dinp' of wave_dx is not one parameter of wave \(n, a, x, w, y\)"),
        ("wave_backward", {"dx": "grad_x"}, "has 'dx', which wave_backward does not take"),
        ("wave_backward", {"grad_w": "grad_a"}, "the gradient of a number"),
        ("wave_backward", {"grad_w": "grad_x"}, "gradient of 'x' twice"),
        ("wave_backward", {"w": "grad_w"}, "the gradient of an input, but is const"),
        ("wave_backward", {"n": "x"}, "of another kind than 'x'"),
        ("wave_backward", {"w": lambda *_: 1}, "'w' of wave_backward needs a name"),
        ("wave", {}, "must read the gradient of an array that wave writes"),
    ],
)
def test_a_backward_kernel_that_does_not_fit_is_refused(pack, backward, names, message):
    with pytest.raises(kp.InvalidArgumentError, match=message):
        kp.torch.wrap(pack.kernel("wave"), backward=pack.kernel(backward), backward_arguments=names)
