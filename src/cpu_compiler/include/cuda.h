// The driver's API, as far as kernels can use it. The front end makes up a stand-in for the rest.
#pragma once

#include <cuda_runtime.h>
#include <stdint.h>

#define CUDAAPI
#define CUDA_CB

typedef uint32_t cuuint32_t;
typedef uint64_t cuuint64_t;
typedef unsigned long long CUdeviceptr;
typedef int CUdevice;
typedef struct CUstream_st* CUstream;
typedef struct CUevent_st* CUevent;
typedef struct CUctx_st* CUcontext;

typedef struct alignas(128) CUtensorMap_st {
  cuuint64_t opaque[16];
} CUtensorMap;
