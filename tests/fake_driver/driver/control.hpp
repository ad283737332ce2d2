#pragma once

// A libcuda.so.1 for tests. It runs no kernel, but it keeps track of contexts, streams, memory,
// modules and graphs as NVIDIA documents them, and notes each misuse as a fault. Where the
// documentation promises nothing, it assumes the worst. Queued work stays unfinished until the host
// waits for it, so a missing wait always shows.
//
// This is how tests steer it, from C++ or through ctypes. A text that it gives is valid until the
// next one.

#include <cstddef>
#include <cstdint>

extern "C" {

/// Call it before the driver starts. By default there is one GPU, of architecture 90.
void fake_add_gpu(int architecture, bool has_memory_pools);
/// 12020 for CUDA 12.2, which limits the version of PTX. By default it takes any.
void fake_set_version(int version);
/// Gives the kernels that are looked up from now on a `__cluster_dims__(blocks)`. With -1 it has no
/// shape, and with 0 they have none.
void fake_set_cluster_dims(int blocks);
/// Of each GPU.
void fake_set_memory(std::size_t bytes);
/// Makes the next `count` calls of a function, such as "cuInit", fail.
void fake_fail(const char* function, int result, int count);
/// What loading gives, from now on, for each type of image that would otherwise load.
void fake_refuse_images(int cubin_result, int ptx_result);
/// The cubin that each link gives. With none, a link fails.
void fake_set_link_output(const char* cubin, std::size_t size);
/// From now on, the calls that a plain launch makes return at once, so that a benchmark sees only
/// what their caller costs.
void fake_ignore_launches();

/// The calls that ordered, loaded or freed something since the last time: "launch on 3; unload".
const char* fake_take_trace();
/// Prints each of those as it is made, too.
void fake_echo_trace();
/// "k for sm_90 on GPU 0, grid 2,1,1, block 32,1,1, 0 shared bytes", and " together" if
/// cooperative. The attributes of an extended launch follow: ", cluster 2,1,1, early, carve-out
/// 50".
const char* fake_last_launch();
/// The bytes of that launch's arguments: "07000000 ff".
const char* fake_last_arguments();
/// "type 7, shape 64,8, strides 256, box 16,4, steps 1,1, swizzle 0, promotion 0, fill 0".
const char* fake_last_tensor_map();
/// The misuses since the last time, one a line. Those that a destructor ignores are here too.
const char* fake_take_faults();
/// What has been made and not destroyed: "1 event, 2 modules".
const char* fake_live_objects();
/// How many calls of the driver's API there have been.
int fake_call_count();

/// Finishes all work, as time would.
void fake_finish_work();
/// Queues a captured graph's work.
int fake_replay(std::uintptr_t graph, std::uintptr_t stream);

// The parts of the driver's API with which a test plays another library.
int cuCtxCreate_v2(std::uintptr_t* context, unsigned flags, int gpu);
int cuCtxGetCurrent(std::uintptr_t* context);
int cuCtxSetCurrent(std::uintptr_t context);
int cuStreamCreate(std::uintptr_t* handle, unsigned flags);
int cuStreamDestroy_v2(std::uintptr_t handle);
int cuStreamBeginCapture_v2(std::uintptr_t handle, int mode);
int cuStreamEndCapture(std::uintptr_t handle, std::uintptr_t* graph);
int cuThreadExchangeStreamCaptureMode(int* mode);
int cuGraphDestroy(std::uintptr_t handle);
}
