# Fills FOLDER with what the CPU compiler reads at run time, and writes a digest of it all to STAMP,
# which is part of the compiler's identity in caches.
#
#   include/    our CUDA headers
#   clang/      the C headers that belong to a compiler, from RESOURCES
#   library.bc  the built-in functions, compiled by CLANG

set(source ${CMAKE_CURRENT_LIST_DIR}/..)
file(REMOVE_RECURSE ${FOLDER}/include ${FOLDER}/clang)
file(COPY ${source}/include DESTINATION ${FOLDER})

# The toolkit's names for parts of what the prelude has declared already.
foreach(name IN ITEMS
    builtin_types.h common_functions.h device_atomic_functions.h device_double_functions.h
    device_functions.h device_launch_parameters.h device_types.h host_config.h host_defines.h
    math_functions.h sm_20_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h
    sm_32_atomic_functions.h sm_32_intrinsics.h sm_35_atomic_functions.h sm_35_intrinsics.h
    sm_60_atomic_functions.h sm_61_intrinsics.h surface_indirect_functions.h surface_types.h
    texture_indirect_functions.h texture_types.h vector_functions.h)
  file(WRITE ${FOLDER}/include/${name} "// The prelude has declared all of this.\n")
endforeach()
foreach(name IN ITEMS
    channel_descriptor.h cuda_device_runtime_api.h cuda_egl_interop.h cuda_gl_interop.h
    cuda_occupancy.h cuda_profiler_api.h cuda_runtime_api.h driver_functions.h driver_types.h
    library_types.h)
  file(WRITE ${FOLDER}/include/${name} "#include <cuda_runtime.h>\n")
endforeach()
foreach(name IN ITEMS cudaEGL.h cudaGL.h cudaProfiler.h cudaTypedefs.h)
  file(WRITE ${FOLDER}/include/${name} "#include <cuda.h>\n")
endforeach()

# Libraries for the host. frontend/library_names.cpp knows their names by how they begin.
foreach(name IN ITEMS
    cublas.h cublas_api.h cublas_v2.h cublasLt.h cublasXt.h cusparse.h cusparse_v2.h)
  file(WRITE ${FOLDER}/include/${name} "#include <cuda_bf16.h>\n#include <cuda_fp16.h>\n")
endforeach()
foreach(name IN ITEMS
    cublas.h cublas_api.h cublas_v2.h cublasLt.h cublasXt.h cudnn.h cufft.h cufftXt.h cufile.h
    cupti.h curand.h cusolver_common.h cusolverDn.h cusolverRf.h cusolverSp.h cusparse.h
    cusparse_v2.h nccl.h npp.h nppdefs.h nppi.h npps.h nvjpeg.h nvml.h nvrtc.h)
  file(APPEND ${FOLDER}/include/${name} "#include <kernelpack/host_libraries.h>\n")
endforeach()
foreach(name IN ITEMS
    nvToolsExt.h nvToolsExtCuda.h nvToolsExtCudaRt.h nvtx3/nvToolsExt.h nvtx3/nvToolsExtCuda.h
    nvtx3/nvToolsExtCudaRt.h nvtx3/nvtx3.hpp omp.h
    emmintrin.h immintrin.h nmmintrin.h pmmintrin.h smmintrin.h tmmintrin.h x86intrin.h xmmintrin.h)
  file(WRITE ${FOLDER}/include/${name} "// Only the host can use any of this.\n")
endforeach()

file(WRITE ${FOLDER}/include/cuda_pipeline.h "#include <cuda_pipeline_primitives.h>\n")

file(GLOB resources
  ${RESOURCES}/std*.h ${RESOURCES}/__std*.h ${RESOURCES}/float.h ${RESOURCES}/inttypes.h
  ${RESOURCES}/iso646.h ${RESOURCES}/limits.h)
file(COPY ${resources} DESTINATION ${FOLDER}/clang)

# Products are fused only where the library says so, and its casts saturate as a kernel's do.
execute_process(
  COMMAND ${CLANG} -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent
          --cuda-gpu-arch=sm_80 --cuda-feature=+ptx85 -fuse-cuid=none -std=c++17
          -fconstexpr-steps=20000000 -Wall -Wextra -Werror -Wno-bitwise-instead-of-logical
          -O2 -fno-vectorize -fno-slp-vectorize -ffp-contract=off -fno-strict-aliasing
          -fno-strict-float-cast-overflow -isystem ../../include
          -emit-llvm -c library.cu -o ${FOLDER}/library.bc
  WORKING_DIRECTORY ${source}/frontend/library
  COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*)
foreach(name IN LISTS files)
  file(SHA256 ${FOLDER}/${name} digest)
  string(APPEND listing "${digest} ${name}\n")
endforeach()
string(SHA256 digest "${listing}")
file(WRITE ${STAMP} "${digest}\n")
