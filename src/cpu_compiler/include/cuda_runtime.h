// The CUDA runtime's functions, for headers that mention them in code for both host and device. A
// kernel that can reach one is refused.
#pragma once

#include <limits.h>
#include <stddef.h>

#define __CUDA_RUNTIME_H__
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__

#define cudaEventDefault 0
#define cudaEventBlockingSync 1
#define cudaEventDisableTiming 2
#define cudaEventInterprocess 4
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
__KP_RUNTIME(cudaFuncGetAttributes)
__KP_RUNTIME(cudaGetDevice)
__KP_RUNTIME(cudaGetDeviceCount)
__KP_RUNTIME(cudaGetLastError)
__KP_RUNTIME(cudaMemcpyAsync)
__KP_RUNTIME(cudaMemsetAsync)
__KP_RUNTIME(cudaOccupancyMaxActiveBlocksPerMultiprocessor)
__KP_RUNTIME(cudaPeekAtLastError)
__KP_RUNTIME(cudaSetDevice)
__KP_RUNTIME(cudaStreamCreateWithFlags)
__KP_RUNTIME(cudaStreamDestroy)
__KP_RUNTIME(cudaStreamSynchronize)

// Thrust takes the addresses of these, so they have their real signatures.
__host__ __device__ inline cudaError_t cudaMalloc(void**, size_t) {
  __kp_refuse("the CUDA runtime (cudaMalloc)");
  return {};
}
__host__ __device__ inline cudaError_t cudaFree(void*) {
  __kp_refuse("the CUDA runtime (cudaFree)");
  return {};
}
template <class Element>
__host__ __device__ cudaError_t cudaMalloc(Element** address, size_t bytes) {
  return cudaMalloc((void**)address, bytes);
}
__host__ cudaError_t cudaMallocHost(void**, size_t);
template <class Element>
__host__ cudaError_t cudaMallocHost(Element**, size_t, unsigned flags = 0) {
  return {};
}
__host__ cudaError_t cudaFreeHost(void*);

// nvcc gives the host these too.
template <class First, class Second>
__host__ auto min(First a, Second b) -> decltype(a + b) {
  return a < b ? a : b;
}
template <class First, class Second>
__host__ auto max(First a, Second b) -> decltype(a + b) {
  return a < b ? b : a;
}
template <class Element>
__host__ cudaChannelFormatDesc cudaCreateChannelDesc() {
  return {};
}
__host__ cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w,
                                                     cudaChannelFormatKind);

// Launches never overlap on a CPU, so there is nothing to wait for.
__device__ inline void cudaGridDependencySynchronize() {}
__device__ inline void cudaTriggerProgrammaticLaunchCompletion() {}
