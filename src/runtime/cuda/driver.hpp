#pragma once

// The part of CUDA's driver API that kernelpack uses, declared here so that building it needs no
// toolkit. Handles are `void*`, and so are device addresses, which are passed alike.

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "system/shared_library.hpp"

namespace kp::cuda {

enum Result : int {
  success = 0,
  out_of_memory = 2,
  not_initialized = 3,
  invalid_image = 200,
  invalid_context = 201,
  uncorrectable_memory_error = 214,
  uncorrectable_link_error = 220,
  unsupported_ptx_version = 222,
  contained_error = 226,
  invalid_handle = 400,
  not_ready = 600,
  not_supported = 801,
  implicit_capture = 906,
  invalid_cluster_size = 912,
};

enum class DeviceAttribute : int {
  multiprocessors = 16,
  multiprocessor_threads = 39,
  capability_major = 75,
  capability_minor = 76,
  shared_bytes_with_opt_in = 97,
  supports_memory_pools = 115,
};

enum class FunctionAttribute : int {
  max_block_threads = 0,
  static_shared_bytes = 1,
  virtual_architecture = 5,
  max_dynamic_shared_bytes = 8,
  cluster_must_be_set = 10,
  cluster_width = 11,
  cluster_height = 12,
  cluster_depth = 13,
  allows_large_clusters = 14,
};

struct LaunchAttribute {
  enum class Id : int { cooperative = 2, cluster = 4, programmatic = 6, shared_carveout = 14 };

  Id id{};
  alignas(8) unsigned value[16]{};  ///< A union, of which ours are all made of 32-bit numbers.
};

struct ExtendedLaunch {
  unsigned grid[3]{};
  unsigned block[3]{};
  unsigned shared_bytes = 0;
  void* stream = nullptr;
  const LaunchAttribute* attributes = nullptr;
  unsigned attribute_count = 0;
};

enum class JitOption : int {
  max_registers = 0,
  info_log = 3,
  info_log_size = 4,
  error_log = 5,
  error_log_size = 6,
  optimization_level = 7,
  target = 9,
  debug_info = 11,
  verbose = 12,
  line_info = 13,
};

enum class JitInput : int { cubin, ptx, fatbin, object, library };

enum class PointerAttribute : int {
  context = 1,
  memory_type = 2,
  device_address = 3,
  is_managed = 8,
  device = 9
};

enum class MemoryType : int { host = 1, device, array };

/// Pinned memory that every context can reach, and managed memory that every stream can.
inline constexpr unsigned portable_and_mapped = 3;
inline constexpr unsigned attach_globally = 1;

enum class CaptureStatus : int { none, active, invalidated };

enum class CaptureMode : int { relaxed = 2 };

inline constexpr unsigned event_without_timing = 2;

/// For making a user object, and for giving it to a graph.
inline constexpr unsigned no_destructor_sync = 1;
inline constexpr unsigned move_reference = 1;

enum class PoolAttribute : int { release_threshold = 4 };

struct PoolProperties {
  int allocation_type = 1;  ///< Pinned.
  int handle_types = 0;
  int location_type = 1;  ///< A device.
  int device = 0;
  std::byte reserved[72]{};
};

/// The calls for occupancy, which are looked up as they are needed.
using CountActiveBlocks = Result (*)(int*, void*, int, std::size_t);
using SuggestBlock = Result (*)(int*, int*, void*, std::size_t (*)(int), std::size_t, int);
using AskAboutClusters = Result (*)(int*, void*, const ExtendedLaunch*);

struct Driver {
  SharedLibrary library{"libcuda.so.1"};

  // clang-format off
  Result (*init)(unsigned) = library["cuInit"];
  Result (*get_version)(int*) = library["cuDriverGetVersion"];
  Result (*get_error_name)(Result, const char**) = library["cuGetErrorName"];
  Result (*get_error_string)(Result, const char**) = library["cuGetErrorString"];

  Result (*device_count)(int*) = library["cuDeviceGetCount"];
  Result (*device_get)(int*, int) = library["cuDeviceGet"];
  Result (*device_name)(char*, int, int) = library["cuDeviceGetName"];
  Result (*device_attribute)(int*, DeviceAttribute, int) = library["cuDeviceGetAttribute"];

  Result (*retain_primary_context)(void**, int) = library["cuDevicePrimaryCtxRetain"];
  Result (*get_context)(void**) = library["cuCtxGetCurrent"];
  Result (*set_context)(void*) = library["cuCtxSetCurrent"];
  Result (*context_device)(int*) = library["cuCtxGetDevice"];
  Result (*synchronize_context)() = library["cuCtxSynchronize"];

  Result (*allocate)(void**, std::size_t) = library["cuMemAlloc_v2"];
  Result (*free)(void*) = library["cuMemFree_v2"];
  Result (*allocate_pinned)(void**, std::size_t, unsigned) = library["cuMemHostAlloc"];
  Result (*free_pinned)(void*) = library["cuMemFreeHost"];
  Result (*allocate_managed)(void**, std::size_t, unsigned) = library["cuMemAllocManaged"];
  Result (*create_pool)(void**, const PoolProperties*) = library["cuMemPoolCreate"];
  Result (*set_pool_attribute)(void*, PoolAttribute, void*) = library["cuMemPoolSetAttribute"];
  Result (*trim_pool)(void*, std::size_t) = library["cuMemPoolTrimTo"];
  Result (*allocate_from_pool)(void**, std::size_t, void*, void*) = library["cuMemAllocFromPoolAsync"];
  Result (*free_in_order)(void*, void*) = library["cuMemFreeAsync"];
  Result (*copy)(void*, const void*, std::size_t, void*) = library["cuMemcpyAsync"];
  Result (*copy_peer)(void*, void*, const void*, void*, std::size_t, void*) = library["cuMemcpyPeerAsync"];
  Result (*fill)(void*, unsigned char, std::size_t, void*) = library["cuMemsetD8Async"];
  Result (*pointer_attribute)(void*, PointerAttribute, const void*) = library["cuPointerGetAttribute"];

  Result (*create_stream)(void**, unsigned) = library["cuStreamCreate"];
  Result (*destroy_stream)(void*) = library["cuStreamDestroy_v2"];
  Result (*synchronize_stream)(void*) = library["cuStreamSynchronize"];
  Result (*wait_event)(void*, void*, unsigned) = library["cuStreamWaitEvent"];
  Result (*create_event)(void**, unsigned) = library["cuEventCreate"];
  Result (*destroy_event)(void*) = library["cuEventDestroy_v2"];
  Result (*record_event)(void*, void*) = library["cuEventRecord"];
  Result (*query_event)(void*) = library["cuEventQuery"];
  Result (*synchronize_event)(void*) = library["cuEventSynchronize"];
  Result (*elapsed_time)(float*, void*, void*) = library["cuEventElapsedTime"];

  Result (*is_capturing)(void*, CaptureStatus*) = library["cuStreamIsCapturing"];
  Result (*capture_info)(void*, CaptureStatus*, std::uint64_t*, void**, void*, void*) = library["cuStreamGetCaptureInfo_v2"];
  Result (*exchange_capture_mode)(CaptureMode*) = library["cuThreadExchangeStreamCaptureMode"];
  Result (*create_user_object)(void**, void*, void (*)(void*), unsigned, unsigned) = library["cuUserObjectCreate"];
  Result (*retain_user_object)(void*, void*, unsigned, unsigned) = library["cuGraphRetainUserObject"];

  Result (*load_module)(void**, const void*, unsigned, JitOption*, void**) = library["cuModuleLoadDataEx"];
  Result (*unload_module)(void*) = library["cuModuleUnload"];
  Result (*get_function)(void**, void*, const char*) = library["cuModuleGetFunction"];
  Result (*get_variable)(void**, std::size_t*, void*, const char*) = library["cuModuleGetGlobal_v2"];
  Result (*get_function_attribute)(int*, FunctionAttribute, void*) = library["cuFuncGetAttribute"];
  Result (*set_function_attribute)(void*, FunctionAttribute, int) = library["cuFuncSetAttribute"];
  Result (*launch)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                   void*, void**, void**) = library["cuLaunchKernel"];
  Result (*launch_cooperative)(void*, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                               unsigned, void*, void**) = library["cuLaunchCooperativeKernel"];
  /// Null before CUDA 11.8.
  Result (*launch_extended)(const ExtendedLaunch*, void*, void**, void**) = SharedLibrary::Function{library.find("cuLaunchKernelEx")};

  Result (*create_link)(unsigned, JitOption*, void**, void**) = library["cuLinkCreate_v2"];
  Result (*add_to_link)(void*, JitInput, const void*, std::size_t, const char*, unsigned,
                        JitOption*, void**) = library["cuLinkAddData_v2"];
  Result (*complete_link)(void*, void**, std::size_t*) = library["cuLinkComplete"];
  Result (*destroy_link)(void*) = library["cuLinkDestroy"];
  // clang-format on

  /// For a function that ordinary launches do without, and that an older driver may lack.
  SharedLibrary::Function look_up(const char* symbol, std::string_view action) const;

  /// The newest CUDA that it supports: "13.0".
  std::string version() const;
  /// "out of memory (CUDA_ERROR_OUT_OF_MEMORY)".
  std::string describe(Result result) const;
};

/// Opens and starts the driver on the first call. Throws, each time, if that failed.
const Driver& driver();

[[noreturn]] void fail_driver(Result result, std::string_view action);

/// Throws "Cannot `action`: the driver's reason." unless the call succeeded.
inline void check(Result result, std::string_view action) {
  if (result != success) [[unlikely]] {
    fail_driver(result, action);
  }
}

}  // namespace kp::cuda
