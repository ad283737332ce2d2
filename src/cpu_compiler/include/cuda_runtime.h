// The CUDA runtime's functions, for headers that mention them in code for both host and device. A
// kernel that can reach one is refused.
#pragma once

#include <limits.h>
#include <stddef.h>

#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__

enum cudaDeviceAttr {
  cudaDevAttrMaxGridDimX = 5,
  cudaDevAttrMaxSharedMemoryPerBlock = 8,
  cudaDevAttrMultiProcessorCount = 16,
  cudaDevAttrUnifiedAddressing = 41,
  cudaDevAttrComputeCapabilityMajor = 75,
  cudaDevAttrComputeCapabilityMinor = 76,
};

#define cudaStreamDefault 0
#define cudaStreamNonBlocking 1
#define cudaStreamLegacy (cudaStream_t(1))
#define cudaStreamPerThread (cudaStream_t(2))
#define cudaStreamTailLaunch (cudaStream_t(3))
#define cudaStreamFireAndForget (cudaStream_t(4))

#define __KP_RUNTIME_FUNCTION(Result, name)         \
  template <class... Arguments>                     \
  __host__ __device__ Result name(Arguments&&...) { \
    __kp_refuse("the CUDA runtime (" #name ")");    \
    return {};                                      \
  }
#define __KP_RUNTIME(name) __KP_RUNTIME_FUNCTION(cudaError_t, name)

__KP_RUNTIME_FUNCTION(const char*, cudaGetErrorName)
__KP_RUNTIME_FUNCTION(const char*, cudaGetErrorString)
__KP_RUNTIME(cudaDeviceGetAttribute)
__KP_RUNTIME(cudaDeviceSynchronize)
__KP_RUNTIME(cudaFree)
__KP_RUNTIME(cudaFuncGetAttributes)
__KP_RUNTIME(cudaGetDevice)
__KP_RUNTIME(cudaGetDeviceCount)
__KP_RUNTIME(cudaGetLastError)
__KP_RUNTIME(cudaMalloc)
__KP_RUNTIME(cudaMemcpyAsync)
__KP_RUNTIME(cudaMemsetAsync)
__KP_RUNTIME(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
__KP_RUNTIME(cudaPeekAtLastError)
__KP_RUNTIME(cudaSetDevice)
__KP_RUNTIME(cudaStreamCreateWithFlags)
__KP_RUNTIME(cudaStreamDestroy)
__KP_RUNTIME(cudaStreamSynchronize)

// Launches never overlap on a CPU, so there is nothing to wait for.
__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
