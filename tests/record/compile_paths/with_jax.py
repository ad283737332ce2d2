"""Compiles a program for each number that it is given. The word "elsewhere" moves JAX's cache."""

import sys

import jax
import numpy as np

for word in sys.argv[1:]:
    if word == "elsewhere":
        jax.config.update("jax_compilation_cache_dir", "own cache")
        continue

    def power(x, exponent=int(word)):
        return x**exponent

    print(jax.jit(jax.grad(power))(np.float32(2)))
