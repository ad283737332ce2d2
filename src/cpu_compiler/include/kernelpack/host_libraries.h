// What the header of each of NVIDIA's host libraries gives: the types that kernels take, or find in
// their structs. The front end makes up a stand-in for any other name.
#pragma once

#include <cuComplex.h>
#include <cuda_runtime.h>

typedef struct cublasContext* cublasHandle_t;
typedef struct cublasLtContext* cublasLtHandle_t;
typedef struct cudnnContext* cudnnHandle_t;
typedef struct curandGenerator_st* curandGenerator_t;
typedef struct cusolverDnContext* cusolverDnHandle_t;
typedef struct cusparseContext* cusparseHandle_t;
typedef struct ncclComm* ncclComm_t;

typedef int cufftHandle;
typedef float cufftReal;
typedef double cufftDoubleReal;
typedef cuComplex cufftComplex;
typedef cuDoubleComplex cufftDoubleComplex;

typedef unsigned char Npp8u;
typedef unsigned short Npp16u;
typedef short Npp16s;
typedef unsigned Npp32u;
typedef int Npp32s;
typedef float Npp32f;
typedef double Npp64f;

#define CUBLASWINAPI
#define CUFFTAPI
#define CUSPARSEAPI
