"""Holds src/runtime/cuda/driver.hpp and tensor_map_driver.hpp against the toolkit's cuda.h."""

import re
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
HEADER = "".join(
    (ROOT / "src/runtime/cuda" / name).read_text()
    for name in ("driver.hpp", "tensor_map_driver.hpp")
)

# For each enumeration: NVIDIA's prefix, and the names that are not just ours in capitals.
ENUMERATIONS = {
    "Result": (
        "CUDA_ERROR_",
        {
            "uncorrectable_memory_error": "ECC_UNCORRECTABLE",
            "uncorrectable_link_error": "NVLINK_UNCORRECTABLE",
            "contained_error": "CONTAINED",
            "implicit_capture": "STREAM_CAPTURE_IMPLICIT",
        },
    ),
    "DeviceAttribute": (
        "CU_DEVICE_ATTRIBUTE_",
        {
            "multiprocessors": "MULTIPROCESSOR_COUNT",
            "multiprocessor_threads": "MAX_THREADS_PER_MULTIPROCESSOR",
            "capability_major": "COMPUTE_CAPABILITY_MAJOR",
            "capability_minor": "COMPUTE_CAPABILITY_MINOR",
            "shared_bytes_with_opt_in": "MAX_SHARED_MEMORY_PER_BLOCK_OPTIN",
            "supports_memory_pools": "MEMORY_POOLS_SUPPORTED",
        },
    ),
    "FunctionAttribute": (
        "CU_FUNC_ATTRIBUTE_",
        {
            "max_block_threads": "MAX_THREADS_PER_BLOCK",
            "static_shared_bytes": "SHARED_SIZE_BYTES",
            "max_dynamic_shared_bytes": "MAX_DYNAMIC_SHARED_SIZE_BYTES",
            "virtual_architecture": "PTX_VERSION",
            "cluster_must_be_set": "CLUSTER_SIZE_MUST_BE_SET",
            "cluster_width": "REQUIRED_CLUSTER_WIDTH",
            "cluster_height": "REQUIRED_CLUSTER_HEIGHT",
            "cluster_depth": "REQUIRED_CLUSTER_DEPTH",
            "allows_large_clusters": "NON_PORTABLE_CLUSTER_SIZE_ALLOWED",
        },
    ),
    "Id": (
        "CU_LAUNCH_ATTRIBUTE_",
        {
            "cluster": "CLUSTER_DIMENSION",
            "programmatic": "PROGRAMMATIC_STREAM_SERIALIZATION",
            "shared_carveout": "PREFERRED_SHARED_MEMORY_CARVEOUT",
        },
    ),
    "MemoryType": ("CU_MEMORYTYPE_", {}),
    "MapElement": ("CU_TENSOR_MAP_DATA_TYPE_", {}),
    "MapInterleave": ("CU_TENSOR_MAP_INTERLEAVE_", {}),
    "MapSwizzle": ("CU_TENSOR_MAP_SWIZZLE_", {}),
    "MapPromotion": ("CU_TENSOR_MAP_L2_PROMOTION_", {}),
    "MapFill": ("CU_TENSOR_MAP_FLOAT_OOB_FILL_", {"zero": "NONE", "nan": "NAN_REQUEST_ZERO_FMA"}),
    "JitOption": (
        "CU_JIT_",
        {
            "info_log": "INFO_LOG_BUFFER",
            "info_log_size": "INFO_LOG_BUFFER_SIZE_BYTES",
            "error_log": "ERROR_LOG_BUFFER",
            "error_log_size": "ERROR_LOG_BUFFER_SIZE_BYTES",
            "debug_info": "GENERATE_DEBUG_INFO",
            "verbose": "LOG_VERBOSE",
            "line_info": "GENERATE_LINE_INFO",
        },
    ),
    "JitInput": ("CU_JIT_INPUT_", {"fatbin": "FATBINARY"}),
    "PointerAttribute": (
        "CU_POINTER_ATTRIBUTE_",
        {"device": "DEVICE_ORDINAL", "device_address": "DEVICE_POINTER"},
    ),
    "CaptureStatus": ("CU_STREAM_CAPTURE_STATUS_", {}),
    "CaptureMode": ("CU_STREAM_CAPTURE_MODE_", {}),
    "PoolAttribute": ("CU_MEMPOOL_ATTR_", {}),
}
CONSTANTS = {
    "event_without_timing": "CU_EVENT_DISABLE_TIMING",
    "no_destructor_sync": "CU_USER_OBJECT_NO_DESTRUCTOR_SYNC",
    "move_reference": "CU_GRAPH_USER_OBJECT_MOVE",
    "portable_and_mapped": "CU_MEMHOSTALLOC_PORTABLE | CU_MEMHOSTALLOC_DEVICEMAP",
    "attach_globally": "CU_MEM_ATTACH_GLOBAL",
}
# The types of the functions that an old driver may lack.
OPTIONAL_FUNCTIONS = {
    "cuLaunchKernelEx": "decltype(Driver::launch_extended)",
    "cuOccupancyMaxActiveBlocksPerMultiprocessor": "CountActiveBlocks",
    "cuOccupancyMaxPotentialBlockSize": "SuggestBlock",
    "cuOccupancyMaxActiveClusters": "AskAboutClusters",
    "cuOccupancyMaxPotentialClusterSize": "AskAboutClusters",
    "cuTensorMapEncodeTiled": "EncodeTiledMap",
}
NEWER_THAN_CUDA_12_6 = {"CUDA_ERROR_CONTAINED"}

# With this macro, cuda.h declares each version of a function under its symbol's own name.
PREAMBLE = """
#define __CUDA_API_VERSION_INTERNAL
#include <cuda.h>
#include <type_traits>
#include "runtime/cuda/tensor_map_driver.hpp"
using namespace kp::cuda;
using Id = LaunchAttribute::Id;

// Whether a value of ours is passed as one of NVIDIA's is. Our handles and addresses are void*.
template <class Ours, class Theirs>
constexpr bool alike() {
  using O = std::remove_cv_t<Ours>;
  using T = std::remove_cv_t<Theirs>;
  if constexpr (std::is_same_v<O, void*> || std::is_same_v<O, const void*>) {
    return std::is_pointer_v<T> || std::is_same_v<T, CUdeviceptr>;
  } else if constexpr (std::is_same_v<O, T>) {
    return true;
  } else if constexpr (std::is_pointer_v<O> && std::is_pointer_v<T>) {
    return alike<std::remove_pointer_t<O>, std::remove_pointer_t<T>>();
  } else {
    return std::is_enum_v<O> == std::is_enum_v<T> && !std::is_arithmetic_v<O> &&
           sizeof(O) == sizeof(T);
  }
}

template <class... Ours, class... Theirs>
constexpr bool same_call(Result (*)(Ours...), CUresult (*)(Theirs...)) {
  return (alike<Ours, Theirs>() && ...);
}

static_assert(offsetof(PoolProperties, handle_types) == offsetof(CUmemPoolProps, handleTypes));
static_assert(offsetof(PoolProperties, location_type) == offsetof(CUmemPoolProps, location.type));
static_assert(offsetof(PoolProperties, device) == offsetof(CUmemPoolProps, location.id));
static_assert(sizeof(LaunchAttribute) == sizeof(CUlaunchAttribute));
static_assert(offsetof(LaunchAttribute, value) == offsetof(CUlaunchAttribute, value));
static_assert(offsetof(ExtendedLaunch, shared_bytes) == offsetof(CUlaunchConfig, sharedMemBytes));
static_assert(offsetof(ExtendedLaunch, stream) == offsetof(CUlaunchConfig, hStream));
static_assert(offsetof(ExtendedLaunch, attribute_count) == offsetof(CUlaunchConfig, numAttrs));
static_assert(PoolProperties().allocation_type == CU_MEM_ALLOCATION_TYPE_PINNED);
static_assert(PoolProperties().location_type == CU_MEM_LOCATION_TYPE_DEVICE);
"""


def equalities():
    """Pairs of our constant and NVIDIA's. One that the tables above lack is an error."""
    for enumeration, body in re.findall(r"enum (?:class )?(\w+) : int \{(.*?)\}", HEADER, re.S):
        prefix, spellings = ENUMERATIONS[enumeration]
        for name in re.findall(r"(?:^|,)\s*([a-z_0-9]+)", body):
            theirs = prefix + spellings.get(name, name.upper())
            yield f"{enumeration}::{name}", "CUDA_SUCCESS" if name == "success" else theirs
    for name in re.findall(r"inline constexpr \w+ (\w+)", HEADER):
        yield name, CONSTANTS[name]


def test_functions_and_constants_are_nvidias(doctor, cuda_version, tmp_path):
    toolkit = Path(doctor["NVRTC"].split(", ")[1]).parents[1]
    if not (toolkit / "include/cuda.h").exists():
        pytest.skip("needs cuda.h")

    functions = re.findall(r'\(\*(\w+)\)\([^;]*= library\["(\w+)"\]', HEADER)
    assert len(functions) == HEADER.count("library[")
    checks = [
        f"same_call(decltype(Driver::{member}){{}}, decltype(&{symbol}){{}})"
        for member, symbol in functions
    ]
    checks += [
        f"same_call({ours}{{}}, decltype(&{symbol}){{}})"
        for symbol, ours in OPTIONAL_FUNCTIONS.items()
    ]
    checks += [
        f"int({ours}) == int({theirs})"
        for ours, theirs in equalities()
        if cuda_version >= (12, 8) or theirs not in NEWER_THAN_CUDA_12_6
    ]

    source = tmp_path / "declarations.cpp"
    source.write_text(PREAMBLE + "".join(f"static_assert({check});\n" for check in checks))
    folders = ["-I", ROOT / "src", "-I", ROOT / "include", "-isystem", toolkit / "include"]
    done = subprocess.run(
        ["c++", "-std=c++20", "-fsyntax-only", *folders, source], capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
