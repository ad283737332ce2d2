"""A few steps of training a small network."""

import os

os.environ["XLA_PYTHON_CLIENT_PREALLOCATE"] = "false"

import jax
import jax.numpy as jnp
from reporting import X, polynomial, show, show_version


def loss_of(layers, x, wanted):
    for weights in layers[:-1]:
        x = jnp.tanh(x @ weights + 0.1)
    return jnp.mean((x @ layers[-1] - wanted) ** 2)


@jax.jit
def step(layers, x, wanted):
    loss, gradients = jax.value_and_grad(loss_of)(layers, x, wanted)
    return jax.tree.map(lambda weights, change: weights - 0.002 * change, layers, gradients), loss


show_version("jax")
shapes = [(1, 256), (256, 256), (256, 1)]
keys = jax.random.split(jax.random.key(0), len(shapes))
layers = [jax.random.normal(key, shape) / 16 for key, shape in zip(keys, shapes, strict=True)]
losses = []
for _ in range(10):
    layers, loss = step(layers, X[:, None], polynomial(X)[:, None])
    losses.append(float(loss))
assert losses[-1] < losses[0]
show("losses", losses)
show("weights", layers[1])
