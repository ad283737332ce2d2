"""An application that calls NVRTC and nvJitLink through ctypes, which starts far sooner than a
framework does. Its argument is a JSON list of calls, and it prints a JSON list of their results."""

import ctypes
import hashlib
import json
import os
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from ctypes import byref, c_char_p, c_size_t, c_void_p
from pathlib import Path

PTX, LTOIR = 2, 3


def strings(texts):
    return (c_char_p * len(texts))(*(text.encode() for text in texts))


def fetch(library, getter, handle):
    size = c_size_t()
    if getattr(library, getter + "Size")(handle, byref(size)) != 0:
        return b""
    buffer = ctypes.create_string_buffer(size.value)
    getattr(library, getter)(handle, buffer)
    return buffer.raw


def describe(status, log, **outputs):
    result = {"status": status, "log": log.rstrip(b"\0").decode()}
    for label, code in outputs.items():
        result[label] = hashlib.sha256(code).hexdigest()
        if target := re.search(rb"\.target (\w+)|-arch (sm_\w+)", code):
            result[f"{label} target"] = target[target.lastindex].decode()
        elif code.startswith(b"\x7fELF"):  # CUDA 12 has the number only in the ELF flags.
            result[f"{label} target"] = f"sm_{code[48]}"
    return result


def run_nvrtc(source, name="kernel.cu", options=(), headers=None, expressions=()):
    nvrtc = ctypes.CDLL(os.environ["TEST_NVRTC"])
    headers = headers or {}
    program = c_void_p()
    contents, names = strings(list(headers.values())), strings(list(headers))
    nvrtc.nvrtcCreateProgram(
        byref(program), source.encode(), name.encode(), len(headers), contents, names
    )
    for expression in expressions:
        nvrtc.nvrtcAddNameExpression(program, expression.encode())
    status = nvrtc.nvrtcCompileProgram(program, len(options), strings(options))
    return nvrtc, program, status


def compile_source(expressions=(), **request):
    nvrtc, program, status = run_nvrtc(expressions=expressions, **request)
    result = describe(
        status,
        fetch(nvrtc, "nvrtcGetProgramLog", program),
        ptx=fetch(nvrtc, "nvrtcGetPTX", program),
        cubin=fetch(nvrtc, "nvrtcGetCUBIN", program),
    )
    for expression in expressions:
        lowered = c_char_p()
        nvrtc.nvrtcGetLoweredName(program, expression.encode(), byref(lowered))
        result[expression] = (lowered.value or b"").decode()
    nvrtc.nvrtcDestroyProgram(byref(program))
    return result


def link_input(item, lto):
    """PTX as text, or a request to compile, whose code may be kept in a file between runs."""
    if isinstance(item, str):
        return PTX, item.encode() + b"\0"
    kept = Path(item.pop("keep_in", "/nowhere/code"))
    if not kept.exists():
        nvrtc, program, _ = run_nvrtc(**item)
        code = fetch(nvrtc, "nvrtcGetLTOIR" if lto else "nvrtcGetPTX", program)
        if not kept.parent.exists():
            return LTOIR if lto else PTX, code
        kept.write_bytes(code)
    return LTOIR if lto else PTX, kept.read_bytes()


def link(inputs, options):
    linker = ctypes.CDLL(os.environ["TEST_NVJITLINK"])
    handle = c_void_p()
    statuses = [linker.nvJitLinkCreate(byref(handle), len(options), strings(options))]
    for item in inputs:
        if not any(statuses):
            kind, code = link_input(item, "-lto" in options)
            size = c_size_t(len(code))
            statuses.append(linker.nvJitLinkAddData(handle, kind, code, size, b"input"))
    if not any(statuses):
        statuses.append(linker.nvJitLinkComplete(handle))
    log = fetch(linker, "nvJitLinkGetErrorLog", handle) if handle else b""
    if any(statuses):
        return describe(statuses, log)
    return describe(statuses, log, cubin=fetch(linker, "nvJitLinkGetLinkedCubin", handle))


def query():
    nvrtc = ctypes.CDLL(os.environ["TEST_NVRTC"])
    nvrtc.nvrtcGetErrorString.restype = c_char_p
    major, minor, count = ctypes.c_int(), ctypes.c_int(), ctypes.c_int()
    nvrtc.nvrtcVersion(byref(major), byref(minor))
    nvrtc.nvrtcGetNumSupportedArchs(byref(count))
    architectures = (ctypes.c_int * count.value)()
    nvrtc.nvrtcGetSupportedArchs(architectures)
    return [major.value, minor.value, list(architectures), nvrtc.nvrtcGetErrorString(6).decode()]


def compile_privately(source):
    """As cuDNN does. The last three arguments are more headers."""
    nvrtc = ctypes.CDLL(os.environ["TEST_NVRTC"])
    program = c_void_p()
    create = nvrtc["__nvrtcCPEx"]
    create(byref(program), source.encode(), b"private.cu", 0, None, None, 0, None, None)
    status = nvrtc.nvrtcCompileProgram(program, 0, None)
    result = describe(status, b"", ptx=fetch(nvrtc, "nvrtcGetPTX", program))
    nvrtc.nvrtcDestroyProgram(byref(program))
    return result


def in_threads(calls):
    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(perform, calls))


CALLS = {
    "compile": compile_source,
    "link": link,
    "query": query,
    "private": compile_privately,
    "threads": in_threads,
    "write": lambda path, text: Path(path).write_text(text),
    "signal": lambda number: os.kill(os.getpid(), number),
}


def perform(call):
    return CALLS[call.pop("call", "compile")](**call)


if __name__ == "__main__":
    print(json.dumps([perform(call) for call in json.loads(sys.argv[1])]))
