"""PoCL and OpenMP, driven through ctypes."""

import ctypes
import os
import subprocess
from collections.abc import Callable
from ctypes import byref, c_char_p, c_float, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

import numpy as np
from problems import Problem

Launch = Callable[[], object]

CL_DEVICE_TYPE_CPU = c_uint64(1 << 1)
CL_MEM_USE_HOST_PTR = c_uint64(1 << 3)
CL_DRIVER_VERSION = 0x102D


def scalar(value: float) -> c_int | c_float:
    return c_int(value) if isinstance(value, int) else c_float(value)


class OpenMP:
    def __init__(self, source: Path, folder: Path) -> None:
        library = folder / "loops.so"
        flags = ["-O3", "-march=native", "-fopenmp", "-shared", "-fPIC"]
        subprocess.run(["gcc", *flags, source, "-o", library, "-lm"], check=True)
        self.library = ctypes.CDLL(str(library))

    def prepare(self, problem: Problem) -> Launch:
        function = self.library[problem.kernel]
        arguments = [
            c_void_p(a.ctypes.data) if isinstance(a, np.ndarray) else scalar(a)
            for a in problem.arguments
        ]
        return lambda: function(*arguments)


class Pocl:
    """PoCL from a conda prefix, with an empty cache. Buffers are the problem's own arrays."""

    def __init__(self, prefix: Path, cache: Path) -> None:
        os.environ["OCL_ICD_VENDORS"] = str(prefix / "etc/OpenCL/vendors")
        os.environ["POCL_CACHE_DIR"] = str(cache)
        os.environ["PATH"] += f"{os.pathsep}{prefix / 'bin'}"
        self.library = ctypes.CDLL(str(prefix / "lib/libOpenCL.so.1"))
        platform, self.device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, CL_DEVICE_TYPE_CPU, 1, byref(self.device), None)
        self.context = self.create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, self.device, c_uint64(0))

    def call(self, name: str, *arguments: object) -> None:
        if status := getattr(self.library, name)(*arguments):
            raise RuntimeError(f"{name} failed with {status}")

    def create(self, name: str, *arguments: object) -> c_void_p:
        function, status = getattr(self.library, name), c_int()
        function.restype = c_void_p
        handle = c_void_p(function(*arguments, byref(status)))
        if status.value:
            raise RuntimeError(f"{name} failed with {status.value}")
        return handle

    def version(self) -> str:
        text = ctypes.create_string_buffer(256)
        self.call("clGetDeviceInfo", self.device, CL_DRIVER_VERSION, c_size_t(256), text, None)
        return text.value.decode()

    def build(self, source: str) -> c_void_p:
        text = c_char_p(source.encode())
        program = self.create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        self.call("clBuildProgram", program, 1, byref(self.device), b"-w", None, None)
        return program

    def prepare(self, program: c_void_p, problem: Problem) -> Launch:
        kernel = self.create("clCreateKernel", program, problem.kernel.encode())
        for index, argument in enumerate(problem.arguments):
            value: c_void_p | c_int | c_float
            if isinstance(argument, np.ndarray):
                memory = (c_size_t(argument.nbytes), c_void_p(argument.ctypes.data))
                value = self.create("clCreateBuffer", self.context, CL_MEM_USE_HOST_PTR, *memory)
            else:
                value = scalar(argument)
            self.call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))
        axes = len(problem.grid)
        items = (c_size_t * axes)(*np.multiply(problem.grid, problem.block))
        group = (c_size_t * axes)(*problem.block)
        arguments = (self.queue, kernel, axes, None, items, group, 0, None, None)
        enqueue, finish = self.library.clEnqueueNDRangeKernel, self.library.clFinish
        return lambda: enqueue(*arguments) or finish(self.queue)
