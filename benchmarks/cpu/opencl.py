"""Intel's OpenCL runtime and PoCL, driven through ctypes. Buffers are the problem's own arrays."""

import ctypes
import os
import weakref
from ctypes import byref, c_char_p, c_size_t, c_uint, c_uint64, c_void_p
from functools import cache

import native
import numpy as np
import opencl_ports
import peers
from folders import PEERS
from problem import Launch, Problem

PLATFORM_NAMES = {"intel": b"Intel", "pocl": b"Portable Computing Language"}
# Intel's compiler picks the width of one register unless it is told another.
INTEL_WIDTHS = [16, 32]

CL_DEVICE_TYPE_CPU = c_uint64(1 << 1)
CL_MEM_USE_HOST_PTR = c_uint64(1 << 3)
CL_PLATFORM_NAME = 0x0902
CL_PROGRAM_BINARY_SIZES = 0x1165
CL_PROGRAM_BINARIES = 0x1166
CL_PROGRAM_BUILD_LOG = 0x1183


@cache
def loader() -> ctypes.CDLL:
    """One loader, which is shown the runtimes of both environments."""
    prefixes = [peers.prefix(peer) for peer in PLATFORM_NAMES if peers.available(peer)]
    vendors = PEERS / "vendors"
    vendors.mkdir(parents=True, exist_ok=True)
    for prefix in prefixes:
        for entry in prefix.glob("etc/OpenCL/vendors/*.icd"):
            (vendors / entry.name).write_text(entry.read_text())

    os.environ["OCL_ICD_VENDORS"] = str(vendors)
    os.environ["POCL_CACHE_DIR"] = str(PEERS / "pocl")
    # PoCL runs its own linker.
    os.environ["PATH"] += f"{os.pathsep}{peers.prefix('pocl') / 'bin'}"
    return ctypes.CDLL(str(prefixes[0] / "lib/libOpenCL.so.1"))


def call(name: str, *arguments: object) -> None:
    if status := loader()[name](*arguments):
        raise RuntimeError(f"{name} failed with {status}")


def create(name: str, *arguments: object) -> c_void_p:
    function, status = loader()[name], ctypes.c_int()
    function.restype = c_void_p
    handle = c_void_p(function(*arguments, byref(status)))
    if status.value:
        raise RuntimeError(f"{name} failed with {status.value}")
    return handle


def text_of(query: str, *arguments: object) -> bytes:
    text = ctypes.create_string_buffer(1 << 20)
    call(query, *arguments, c_size_t(len(text)), text, None)
    return text.value


def find_platform(peer: str) -> c_void_p:
    platforms, count = (c_void_p * 8)(), c_uint()
    call("clGetPlatformIDs", len(platforms), platforms, byref(count))
    for platform in map(c_void_p, platforms[: count.value]):
        if PLATFORM_NAMES[peer] in text_of("clGetPlatformInfo", platform, CL_PLATFORM_NAME):
            return platform
    raise RuntimeError(f"the OpenCL runtime in {peers.prefix(peer)} did not load")


class Runtime:
    def __init__(self, peer: str) -> None:
        self.peer = peer
        self.device = c_void_p()
        call("clGetDeviceIDs", find_platform(peer), CL_DEVICE_TYPE_CPU, 1, byref(self.device), None)
        self.context = create("clCreateContext", None, 1, byref(self.device), None, None)
        self.queue = create("clCreateCommandQueue", self.context, self.device, c_uint64(0))

    def finish_build(self, program: c_void_p, options: bytes) -> c_void_p:
        if loader().clBuildProgram(program, 1, byref(self.device), options, None, None):
            log = text_of("clGetProgramBuildInfo", program, self.device, CL_PROGRAM_BUILD_LOG)
            raise RuntimeError(f"{self.peer} could not build a port:\n{log.decode()}")
        return program

    def build(self, source: str, options: bytes) -> c_void_p:
        text = c_char_p(source.encode())
        program = create("clCreateProgramWithSource", self.context, 1, byref(text), None)
        return self.finish_build(program, options)

    def build_once(self, source: str, options: bytes) -> c_void_p:
        """PoCL has a cache of its own. Intel's binaries are kept in files."""
        if self.peer == "pocl":
            return self.build(source, options)

        kept = peers.kept_file(".bin", source, options, peers.version(self.peer))
        if not kept.exists():
            program = self.build(source, options)
            kept.write_bytes(binary_of(program))
            return program

        binary = kept.read_bytes()
        stored = (byref(c_size_t(len(binary))), byref(c_char_p(binary)), None)
        program = create("clCreateProgramWithBinary", self.context, 1, byref(self.device), *stored)
        return self.finish_build(program, options)

    def prepare(self, program: c_void_p, problem: Problem) -> Launch:
        kernel = create("clCreateKernel", program, problem.kernel.encode())
        axes = len(problem.grid)
        items = (c_size_t * axes)(*np.multiply(problem.grid, problem.block))
        group = (c_size_t * axes)(*problem.block)
        arguments = (self.queue, kernel, axes, None, items, group, 0, None, None)
        enqueue, finish = loader().clEnqueueNDRangeKernel, loader().clFinish

        def launch() -> None:
            if status := enqueue(*arguments) or finish(self.queue):
                raise RuntimeError(f"{self.peer} failed to run {problem.name}, with {status}")

        for index, argument in enumerate(problem.arguments):
            value = native.c_value(argument)
            if isinstance(argument, np.ndarray):
                size = c_size_t(argument.nbytes)
                value = create("clCreateBuffer", self.context, CL_MEM_USE_HOST_PTR, size, value)
                weakref.finalize(launch, call, "clReleaseMemObject", value).atexit = False
            call("clSetKernelArg", kernel, index, c_size_t(ctypes.sizeof(value)), byref(value))
        return launch


def binary_of(program: c_void_p) -> bytes:
    size, word = c_size_t(), c_size_t(8)
    call("clGetProgramInfo", program, CL_PROGRAM_BINARY_SIZES, word, byref(size), None)
    binary = ctypes.create_string_buffer(size.value)
    address = c_void_p(ctypes.addressof(binary))
    call("clGetProgramInfo", program, CL_PROGRAM_BINARIES, word, byref(address), None)
    return binary.raw


runtime = cache(Runtime)


def build_options(problem: Problem) -> bytes:
    return b"-w -cl-std=CL3.0" + (b" -cl-fast-relaxed-math" if problem.fast_math else b"")


@cache
def kept_program(peer: str, source: str, options: bytes) -> c_void_p:
    return runtime(peer).build_once(source, options)


def prepare(peer: str, source: str, problem: Problem) -> Launch:
    return runtime(peer).prepare(kept_program(peer, source, build_options(problem)), problem)


def launches(peer: str, problem: Problem) -> dict[str, Launch]:
    family = problem.family
    sources = {"direct": opencl_ports.direct(family), "tuned": opencl_ports.tuned(family)}
    if peer == "intel":
        sources |= {
            f"{port} x{width}": opencl_ports.widened(source, width)
            for port, source in sources.items()
            for width in INTEL_WIDTHS
        }
    return {port: prepare(peer, source, problem) for port, source in sources.items()}
