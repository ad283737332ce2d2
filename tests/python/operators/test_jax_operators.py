"""`kp.jax.wrap`, under JAX's transformations."""

import re
import textwrap

import numpy as np
import pytest

import kernelpack as kp

jax = pytest.importorskip("jax")
jnp = jax.numpy
check_grads = pytest.importorskip("jax.test_util").check_grads

N = 6


@pytest.fixture(scope="module", autouse=True)
def doubles():
    jax.config.update("jax_enable_x64", True)
    yield
    jax.config.update("jax_enable_x64", False)


@pytest.fixture
def normal(device):
    """Makes random arrays on the device, which is also the test's default."""
    generator = np.random.default_rng(1)
    with jax.default_device(jax.devices("cpu" if device == "cpu" else "cuda")[0]):
        yield lambda *shape: jnp.asarray(generator.normal(size=shape or N))


@pytest.fixture(scope="module")
def operators(pack):
    names = ("wave", "decay", "split", "rotate", "blend")
    return {
        name: kp.jax.wrap(pack.kernel(name), backward=pack.kernel(f"{name}_backward"))
        for name in names
    }


def like(array, dtype=None):
    return jax.ShapeDtypeStruct(array.shape, dtype or array.dtype)


def waves(wave, x, w, a=1.5):
    return wave[kp.blocks(x.size, 32), 32](x.size, a, x, w, like(x))


def check_gradients(function, *inputs):
    check_grads(jax.jit(function), inputs, order=1, modes=["rev"])


def test_a_kernel_runs_between_the_work_before_it_and_after(operators, normal):
    @jax.jit
    def function(x):
        before = x @ x / len(x)
        return waves(operators["wave"], before, x) @ x

    x = normal(300, 300)
    plain = np.asarray(x)
    for _ in range(20):
        result = function(x)
        np.testing.assert_allclose(result, 1.5 * np.sin(plain @ plain / 300) * plain @ plain, 1e-6)
    assert result.device == x.device
    assert "kernelpack_launch" in function.lower(x).as_text()


@pytest.mark.parametrize("transform", [lambda function: function, jax.jit], ids=["eager", "jit"])
def test_an_updated_array_is_new_and_the_old_one_stays(operators, normal, transform):
    x, y = normal(), normal()
    old = np.array(y)
    new = transform(lambda x, y: operators["decay"][1, N](N, 0.5, x, y))(x, y)
    np.testing.assert_allclose(new, old / 2 + x * x)
    np.testing.assert_array_equal(y, old)


def test_numbers_may_be_known_or_traced(pack, normal):
    numbers = kp.jax.wrap(pack.kernel("numbers"))

    def function(*arguments):
        return numbers[1, 1](*arguments, jax.ShapeDtypeStruct((4,), jnp.uint64))

    expected = [1, 2**32 - 1, 321, 7]
    assert function(True, 2**64 - 1, np.array([1, 2, 3]), np.int8(-7)).tolist() == expected
    for vector in ((1, 2.0, 3), jnp.array([1, 2, 3], jnp.float32)):
        assert jax.jit(function)(True, np.uint64(2**64 - 1), vector, -7).tolist() == expected


def test_a_launch_has_its_options(pack, normal):
    reverse = kp.jax.wrap(pack.kernel("reverse"))
    x = normal(64).astype(jnp.float32)
    np.testing.assert_array_equal(reverse[1, 64, None, 256](x, like(x)), x[::-1])
    np.testing.assert_array_equal(reverse.launch(x, x, grid=1, block=64, shared_bytes=256), x[::-1])


def test_a_cluster_and_a_bulk_copy(on_hopper, hopper_pack):
    tile = {"box": (8, 32), "swizzle": 128}
    cluster_sums = kp.jax.wrap(hopper_pack.kernel("cluster_sums"))
    add_rows = kp.jax.wrap(
        hopper_pack.kernel("through_maps"),
        read_only=["from"],
        tensor_maps={"from": tile, "to": tile},
    )

    numbers = jnp.arange(4, dtype=jnp.int32)
    sums = cluster_sums.launch(numbers, like(numbers), grid=4, block=32, cluster=2)
    assert sums.tolist() == [1, 1, 5, 5]

    x = jnp.arange(16 * 64, dtype=jnp.float32).reshape(16, 64)
    y, same = jax.jit(add_rows[(2, 2), (32, 8)])(x, x * 0, x * 0)
    np.testing.assert_array_equal(same, x)
    np.testing.assert_array_equal(y, x + jnp.arange(16)[:, None] % 8)


def test_only_a_read_only_map_may_have_a_ragged_row(on_hopper, hopper_pack, promise_from):
    kernel = hopper_pack.kernel("through_maps")
    x = jnp.arange(1, 31, dtype=jnp.float32).reshape(1, 30)
    out = jnp.zeros((8, 32), jnp.float32)

    _, loaded = kp.jax.wrap(kernel, **promise_from)[1, (32, 8)](x, out, out)
    np.testing.assert_array_equal(loaded, out.at[:1, :30].set(x))

    with pytest.raises(Exception, match="last axis spans 120 bytes"):
        jax.block_until_ready(kp.jax.wrap(kernel, **promise_from)[1, (32, 8)](out, x, out))


def test_a_call_tells_xla_which_maps_are_read_only(hopper_pack, promise_from):
    add_rows = kp.jax.wrap(hopper_pack.kernel("through_maps"), **promise_from)
    x = jnp.zeros((8, 32), jnp.float32)
    text = jax.jit(add_rows[1, (32, 8)]).lower(x, x, x).as_text()
    assert re.findall(r"map(\d)_read_only = dense<(\d)>", text) == [("0", "1"), ("1", "0")]


def test_a_numba_kernel(gpu, numba_pack):
    mix = kp.jax.wrap(kp.Pack(numba_pack("ptx")).kernel("mix"))
    assert mix[1, 1](True, (2, 3.0), 1 - 1j, jnp.zeros(1, jnp.complex128)).tolist() == [11 - 2j]


def test_gradients_of_an_output(operators, normal):
    check_gradients(lambda x, w: waves(operators["wave"], x, w), normal(), normal())


def test_gradients_through_a_loop_of_updates_with_a_traced_number(operators, normal):
    def function(x, y):
        def step(state, rate):
            return operators["decay"][1, N](N, rate, x, state), None

        return jax.lax.scan(step, y, jnp.array([0.5, 2.0, -1.0]))[0]

    check_gradients(function, normal(), normal())


def test_gradients_with_several_outputs_and_an_absent_input(operators, normal):
    def function(x, bias=None):
        outputs = like(x), like(x), like(x), like(x, jnp.int32)
        square, growth, _, sign = operators["split"][1, N](N, x, bias, *outputs)
        return square * sign + (0 if bias is None else growth)

    check_gradients(function, normal(), normal())
    check_gradients(function, normal())


def test_gradients_of_complex_numbers(operators, normal):
    check_gradients(lambda z: operators["rotate"][1, N](N, 2 - 3j, z, like(z)), normal() + 1j)


def test_gradients_of_a_structs_members(operators, normal):
    def function(a, b):
        job = {"sources": (a, b), "weights": (2, -3), "out": like(a), "n": N}
        return operators["blend"][1, N](job)

    check_gradients(function, normal(), normal())


@pytest.fixture(scope="module")
def wave_with_dx(pack):
    return kp.jax.wrap(
        pack.kernel("wave"),
        backward=pack.kernel("wave_dx"),
        backward_arguments={
            "dinp": "grad_x",
            "dout": "grad_y",
            "inp": "x",
            "last": lambda n, *_: n - 1,
        },
        backward_launch=lambda n, *_: {"grid": 1, "block": 2},
    )


def test_a_backward_kernel_with_its_own_names_and_shape_that_writes_everywhere(
    wave_with_dx, normal
):
    w = normal()
    check_gradients(lambda x: waves(wave_with_dx, x, w) * x, normal())


def test_a_pointer_that_is_promised_to_be_only_read_is_no_result(pack, normal):
    x = normal()
    triple = kp.jax.wrap(pack.kernel("triple"), read_only=["x"])
    np.testing.assert_allclose(triple[1, N](x, like(x)), 3 * x)


def test_a_batch_of_gradients(operators, normal):
    x, w = normal(3, N), normal()
    gradient = jax.grad(lambda x: waves(operators["wave"], x, w).sum())
    np.testing.assert_allclose(jax.jit(jax.vmap(gradient))(x), 1.5 * jnp.cos(x) * w)


def test_warp_brings_its_own_backward_kernel(warp_pack, normal):
    energy = kp.jax.wrap(warp_pack.kernel("energy"))
    total = kp.jax.wrap(warp_pack.kernel("total"), read_only=["pair_left", "pair_right"])

    def function(points, matrix):
        energies = energy[4](points, (0.5, 0, -1), like(points[:, 0]))
        return energies * total[4, 3]({"left": matrix, "right": points}, jnp.zeros(4))

    points, matrix = normal(4, 3), normal(4, 3)
    distances = jnp.square(points - jnp.array([0.5, 0, -1])).sum(1)
    expected = jnp.sin(distances) * (matrix * points).sum(1)
    np.testing.assert_allclose(function(points, matrix), expected)
    check_gradients(function, points, matrix)


def test_a_tuned_kernel_is_launched_by_its_size(example, normal):
    pack = kp.Pack(example / "gated_norm/kernels.kpk")
    norm = kp.jax.wrap(pack.tuned_kernel("forward"), backward=pack.tuned_kernel("backward"))

    def ours(x, gate, weight):
        return norm[x.shape](*x.shape, 1e-6, x, gate, weight, like(x), like(x[:, 0]))[0]

    def plain(x, gate, weight):
        return x / jnp.sqrt((x * x).mean(1, keepdims=True) + 1e-6) * weight * jax.nn.silu(gate)

    inputs = [array.astype(jnp.float32) for array in (normal(11, 70), normal(11, 70), normal(70))]
    results = [
        jax.jit(jax.value_and_grad(lambda a, f=f: jnp.sin(f(*a)).sum()))(inputs)
        for f in (ours, plain)
    ]
    jax.tree.map(lambda a, b: np.testing.assert_allclose(a, b, 1e-4, 1e-4), *results)


def test_an_exported_function_runs_in_another_process(pack, run_python, tmp_path):
    script = f"""
        import pathlib, jax, kernelpack as kp
        reverse = kp.jax.wrap(kp.Pack({pack.name!r}).kernel("reverse"))
        x, file = jax.numpy.arange(3.0), pathlib.Path("function")
        if file.exists():
            print(jax.export.deserialize(bytearray(file.read_bytes())).call(x))
        else:
            allowed = [jax.export.DisabledSafetyCheck.custom_call("kernelpack_launch_1")]
            function = jax.jit(lambda x: reverse[1, 3, None, 12](x, x))
            file.write_bytes(jax.export.export(function, disabled_checks=allowed)(x).serialize())
    """
    pytest.importorskip("flatbuffers")
    outputs = [run_python("-c", textwrap.dedent(script), cwd=tmp_path) for _ in range(2)]
    assert outputs == ["", "[2. 1. 0.]\n"]


def test_a_gradient_that_cannot_be_given_is_an_error(pack, operators, wave_with_dx):
    wave, plain, x = operators["wave"], kp.jax.wrap(pack.kernel("wave")), jnp.ones(N)
    for message, function in {
        "wave has no backward kernel": lambda v: waves(plain, v, x),
        "wave_dx gives no gradient for 'w'": lambda v: waves(wave_with_dx, x, v),
        "no gradient for 'a'": lambda v: waves(wave, x, x, v[0]),
        "values that 'y' had before": lambda v: wave[1, N](N // 2, 1.0, x, x, v),
    }.items():
        with pytest.raises(kp.UnsupportedError, match=message):
            jax.vjp(function, x)

    with pytest.raises(kp.UnsupportedError, match="wave_backward has no backward kernel"):
        jax.grad(lambda v: jax.grad(lambda u: waves(wave, u, x).sum())(v).sum())(x)


def test_wrong_calls_name_their_fault(operators, normal):
    wave, x = operators["wave"], normal()
    with pytest.raises(kp.InvalidArgumentError, match="'x' of wave takes an array or None"):
        wave[1, N](N, 1.0, like(x), x, x)
    with pytest.raises(kp.InvalidArgumentError, match="no array to write to"):
        wave[1, N](N, 1.0, x, x, None)
    with pytest.raises(kp.InvalidArgumentError, match="grid of wave is made of.*known while JAX"):
        jax.jit(lambda grid: wave[grid, N](N, 1.0, x, x, x))(1)

    # These are found by the launch.
    with pytest.raises(Exception, match=r"Argument 3 \(x\) of wave.*float32"):
        wave[1, N](N, 1.0, x.astype(jnp.float32), x, x).block_until_ready()
    with pytest.raises(Exception, match="Cannot launch wave with a block of 2048"):
        wave[1, 2048](N, 1.0, x, x, x).block_until_ready()
