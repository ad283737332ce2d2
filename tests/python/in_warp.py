"""The part of the tests that has Warp: it builds a pack, and notes Warp's own results.

python in_warp.py SOURCE.py TARGETS FOLDER
"""

import sys
from pathlib import Path

import numpy as np
import warp as wp
from warp_cases import gradient_case, make_cases

import kernelpack as kp


def to_warp(value, warp_type):
    if isinstance(value, dict):
        instance = warp_type()
        for name, field in value.items():
            setattr(instance, name, to_warp(field, warp_type.vars[name].type))
        return instance
    if hasattr(warp_type, "ndim"):
        return wp.array(np.array(value), dtype=warp_type.dtype, device="cpu")
    return warp_type(*np.ravel(value).tolist())


def own_results(module):
    results = {}
    for name, case in make_cases().items():
        kernel = getattr(module, case.kernel)
        if kernel.is_generic:
            kernel = list(kernel.overloads.values())[case.arguments[0].ndim - 1]
        types = kernel.adj.arg_types.values()
        arguments = [to_warp(*pair) for pair in zip(case.arguments, types, strict=True)]
        launch = wp.launch_tiled if case.tiled else wp.launch
        launch(kernel, dim=case.dim, inputs=arguments, block_dim=32, device="cpu")
        results[name] = arguments[case.result].numpy()

    (weight, x, total), _ = gradient_case()
    x, total = (wp.array(array, device="cpu", requires_grad=True) for array in (x, total))
    with wp.Tape() as tape:
        wp.launch(module.loss, len(x), [weight, x, total], device="cpu")
    tape.backward(total)
    return results | {"gradient": x.grad.numpy()}


def main(source, targets, folder):
    sys.path.insert(0, str(source.parent))
    module = __import__(source.stem)
    kp.build_pack(module, folder / "sim.kpk", targets, cpu_compiler="kernelpack")
    kp.build_pack(module, folder / "own_cpu.kpk", "cpu", cpu_compiler="warp")
    np.savez(folder / "own_results.npz", version=wp.config.version, **own_results(module))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2], Path(sys.argv[3]))
