"""Random programs of launches on tensors that overlap, against the same in PyTorch's operators."""

import os
import random

import pytest

import kernelpack as kp

torch = pytest.importorskip("torch")

N, ROWS, STEPS = 4, 3, 5
SEEDS = range(*map(int, os.environ.get("KERNELPACK_RANDOM_SEEDS", "0:60").split(":")))
COMPILED_EVERY = 10


@pytest.fixture(scope="module")
def launches(pack):
    wave, decay = (
        kp.torch.wrap(pack.kernel(name), backward=pack.kernel(f"{name}_backward"))
        for name in ("wave", "decay")
    )
    return (
        lambda *arrays: wave[1, N](N, 1.5, *arrays),
        lambda *arrays: decay[1, N](N, 0.5, *arrays),
    )


REFERENCE = (
    lambda x, w, y: y.copy_(1.5 * x.sin() * w),
    lambda x, y: y.copy_(0.5 * y.clone() + x.square()),
)


def run_program(steps, operations, matrix, vector):
    """Gives a loss. What a backward kernel needs is copied if a later step could overwrite it."""
    wave, decay = operations
    rows, loose = matrix * 1, [vector * 1, torch.ones_like(vector)]

    def place(index):
        return rows[index] if index < ROWS else loose[index - ROWS]

    for is_wave, into_view, first, second in steps:
        if is_wave:
            y = vector.new_zeros(2, N)[1] if into_view else torch.empty_like(vector)
            wave(place(first).clone(), vector, y)
            loose[second % 2] = y
        else:
            is_own_input = first == second and operations is not REFERENCE
            decay(place(first) if is_own_input else place(first).clone(), place(second))
    return (rows.sum(0) * loose[0] + loose[1].sin()).sum()


@pytest.mark.parametrize("seed", SEEDS)
def test_the_gradient_is_pytorchs(launches, seed):
    generator = random.Random(seed)
    steps = [
        (
            generator.random() < 0.4,
            generator.random() < 0.5,
            *generator.choices(range(ROWS + 2), k=2),
        )
        for _ in range(STEPS)
    ]
    torch.manual_seed(seed)
    inputs = [
        torch.rand(shape, dtype=torch.float64, requires_grad=True) for shape in ((ROWS, N), N)
    ]

    def results(program, operations):
        loss = program(steps, operations, *inputs)
        return loss, *torch.autograd.grad(loss, inputs, allow_unused=True, materialize_grads=True)

    expected = results(run_program, REFERENCE)
    torch.testing.assert_close(results(run_program, launches), expected)
    if seed % COMPILED_EVERY == 0:
        torch.compiler.reset()
        compiled = torch.compile(run_program, fullgraph=True, backend="aot_eager")
        torch.testing.assert_close(results(compiled, launches), expected)
