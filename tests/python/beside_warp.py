"""Checks that need Warp in the process. test_python_sources.py runs this."""

import ctypes
import types
from unittest import mock

import numpy as np
import pytest
import warp as wp

import kernelpack as kp


@wp.struct
class Ray:
    origin: wp.vec3
    reach: wp.float32


def make_module(name, **options):
    module = wp.get_module(name)
    module.options.update(enable_backward=False, **options)
    return module


def check_meshes_and_warps_own_values():
    module = make_module("meshes")

    @wp.func
    def cast_down(mesh: wp.uint64, ray: Ray):
        return wp.mesh_query_ray(mesh, ray.origin, wp.vec3(0.0, 0.0, -1.0), ray.reach).t

    @wp.kernel(module=module)
    def depth(mesh: wp.uint64, ray: Ray, offset: wp.vec3, out: wp.array[float]):
        out[0] = cast_down(mesh, ray) + offset[2]

    with pytest.warns(kp.KernelpackWarning, match=r"depth uses .*\(mesh\)"):
        images = kp.warp.compile(module, "cpu", cpu_compiler="kernelpack")
    kernel = kp.Module.from_images("meshes", images).depth
    assert kernel.runtime_objects("cpu") == ["mesh"]

    corners = wp.array([[0, 0, 0], [4, 0, 0], [0, 4, 0]], dtype=wp.vec3, device="cpu")
    mesh = wp.Mesh(corners, wp.array([0, 1, 2], dtype=int, device="cpu"))
    ray = Ray()
    ray.origin, ray.reach = wp.vec3(1, 1, 2.5), 10.0
    out = wp.zeros(1, dtype=float, device="cpu")
    kernel[1](wp.uint64(mesh.id), ray, wp.vec3(0, 0, 10), out)
    assert out.numpy()[0] == 12.5


def check_the_fallback():
    module = make_module("textures")

    @wp.kernel(module=module)
    def sample(texture: wp.Texture2D, out: wp.array[float]):
        out[0] = wp.texture_sample(texture, wp.vec2(0.5, 0.5), dtype=float)

    with pytest.warns(kp.KernelpackWarning) as caught:
        images = kp.warp.compile(module, "cpu")
    assert "own CPU code, which runs on one core: Its CUDA code uses textures" in str(
        caught[-1].message
    )
    texture = wp.Texture2D(np.full((2, 2), 7, np.float32), device="cpu")
    out = np.zeros(1, np.float32)
    kp.Module.from_images("textures", images).sample[1](bytes(texture.__ctype__()), out)
    assert out[0] == 7


def check_unknown_abis():
    class LongerArray(ctypes.Structure):
        _fields_ = (*wp._src.types.array_t._fields_, ("more", ctypes.c_uint64))

    for patch in (
        mock.patch.object(wp._src.types, "array_t", LongerArray),
        mock.patch.object(wp._src.types, "launch_bounds_t", None),
        mock.patch.object(wp.config, "version", "1.9.1"),
    ):
        with patch, pytest.raises(kp.UnsupportedError, match=r"ABI.*pip install"):
            kp.warp.compile(types.ModuleType("any"), "cpu")


if __name__ == "__main__":
    check_meshes_and_warps_own_values()
    check_the_fallback()
    check_unknown_abis()
