# Fills FOLDER with what the CPU compiler reads at run time, and writes a digest of it all to STAMP,
# which is part of the compiler's identity in caches.
#
#   include/       our CUDA headers, which the host's compiler reads too
#   placeholders/  what the device's side reads in place of headers that are only the host's
#   clang/         the headers that belong to a compiler: ours, and those from RESOURCES
#   standard/      in a portable build, the C++ and C libraries' headers, from the folders STANDARD
#   library.bc     the built-in functions, compiled by CLANG

set(source ${CMAKE_CURRENT_LIST_DIR}/..)
file(REMOVE_RECURSE ${FOLDER}/include ${FOLDER}/placeholders ${FOLDER}/clang ${FOLDER}/standard)
file(COPY ${source}/include DESTINATION ${FOLDER})
file(COPY ${source}/compiler_include/ DESTINATION ${FOLDER}/clang)

# Adds a line to each of the headers that are named after it, unless we have a real one.
function(add_line_in folder line)
  foreach(name IN LISTS ARGN)
    if(NOT EXISTS ${source}/include/${name})
      file(APPEND ${FOLDER}/${folder}/${name} "${line}\n")
    endif()
  endforeach()
endfunction()

function(add_line line)
  add_line_in(include "${line}" ${ARGN})
endfunction()

# The toolkit's names for parts of what our own headers declare.
add_line("#ifndef __CUDACC__\n#include <cuda_runtime.h>\n#endif"
  builtin_types.h common_functions.h device_atomic_functions.h device_double_functions.h
  device_functions.h device_launch_parameters.h device_types.h host_config.h host_defines.h
  math_functions.h sm_20_atomic_functions.h sm_20_intrinsics.h sm_30_intrinsics.h
  sm_32_atomic_functions.h sm_32_intrinsics.h sm_35_atomic_functions.h sm_35_intrinsics.h
  sm_60_atomic_functions.h sm_61_intrinsics.h surface_indirect_functions.h surface_types.h
  texture_indirect_functions.h texture_types.h vector_functions.h vector_functions.hpp
  crt/common_functions.h crt/device_functions.h crt/host_config.h
  crt/math_functions.h)
add_line("#include <cuda_runtime.h>"
  channel_descriptor.h cuda_device_runtime_api.h cuda_egl_interop.h cuda_gl_interop.h
  cuda_occupancy.h cuda_profiler_api.h cuda_runtime_api.h cuda_vdpau_interop.h driver_functions.h
  driver_types.h library_types.h)
add_line("#include <host_defines.h>" crt/host_defines.h)
add_line("#include <cuda.h>"
  cudaEGL.h cudaEGLTypedefs.h cudaGL.h cudaGLTypedefs.h cudaProfiler.h cudaProfilerTypedefs.h
  cudaTypedefs.h cudaVDPAU.h cudaVDPAUTypedefs.h)
add_line("#include <cuda_pipeline_primitives.h>" cuda_pipeline.h cuda_pipeline_helpers.h)
add_line("#include <cuda_bf16.h>" cuda_bf16.hpp)
add_line("#include <cuda_fp16.h>" cuda_fp16.hpp)
add_line("#include <cuda_fp8.h>" cuda_fp8.hpp)
add_line("#include <cuda_fp4.h>" cuda_fp4.hpp)
add_line("#include <cuda_fp6.h>" cuda_fp6.hpp)
add_line("#include <curand_kernel.h>"
  curand_discrete.h curand_discrete2.h curand_globals.h curand_lognormal.h curand_mrg32k3a.h
  curand_normal.h curand_philox4x32_x.h curand_poisson.h curand_uniform.h)

# What the CPU target lacks. frontend/library_names.cpp knows these names by how they begin.
add_line_in(placeholders "#include <cuda_bf16.h>"
  cublasXt.h cusparse.h cusparse_v2.h)
set(lacking
  cublasXt.h cudalibxt.h
  cudnn.h cudnn_adv.h cudnn_backend.h cudnn_cnn.h cudnn_graph.h cudnn_ops.h cudnn_version.h
  cufft.h cufftw.h cufftXt.h cufile.h cupti.h cupti_activity.h cupti_callbacks.h
  cupti_profiler_host.h cupti_profiler_target.h cupti_range_profiler.h cupti_target.h
  cusolver_common.h cusolverDn.h cusolverMg.h cusolverRf.h cusolverSp.h
  cusolverSp_LOWLEVEL_PREVIEW.h cusparse.h cusparse_v2.h nccl.h npp.h nppcore.h nppdefs.h nppi.h
  nppi_arithmetic_and_logical_operations.h nppi_color_conversion.h
  nppi_data_exchange_and_initialization.h nppi_filtering_functions.h nppi_geometry_transforms.h
  nppi_statistics_functions.h nppi_support_functions.h npps.h nvblas.h nvFatbin.h nvJitLink.h
  nvjpeg.h nvml.h nvPTXCompiler.h nvrtc.h nvvm.h)
add_line_in(placeholders "#include <kernelpack/host_libraries.h>" ${lacking})
foreach(name IN LISTS lacking)
  add_line("#error The CPU target does not have the library of ${name}" ${name})
endforeach()
add_line_in(placeholders "// Only the host can use any of this."
  nvtx3/nvToolsExtSync.h omp.h
  emmintrin.h immintrin.h nmmintrin.h pmmintrin.h smmintrin.h tmmintrin.h x86intrin.h xmmintrin.h)

file(GLOB resources
  ${RESOURCES}/std*.h ${RESOURCES}/__std*.h ${RESOURCES}/float.h ${RESOURCES}/inttypes.h
  ${RESOURCES}/iso646.h ${RESOURCES}/limits.h ${RESOURCES}/*intrin.h ${RESOURCES}/__wmm*.h
  ${RESOURCES}/mm_malloc.h ${RESOURCES}/cpuid.h ${RESOURCES}/tgmath.h ${RESOURCES}/unwind.h)
list(FILTER resources EXCLUDE REGEX "/(hvx|lasx|lsx|larch|htm|s390|vec|vel)[^/]*$")
file(COPY ${resources} DESTINATION ${FOLDER}/clang)

include(${CMAKE_CURRENT_LIST_DIR}/standard_headers.cmake)

# Products are fused only where the library says so, and its casts saturate as a kernel's do.
execute_process(
  COMMAND ${CLANG} -x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=/nonexistent
          --cuda-gpu-arch=sm_80 --cuda-feature=+ptx85 -fuse-cuid=none -std=c++17
          -fconstexpr-steps=20000000 -Wall -Wextra -Werror -Wno-bitwise-instead-of-logical
          -O2 -fno-vectorize -fno-slp-vectorize -ffp-contract=off -fno-strict-aliasing
          -fno-strict-float-cast-overflow -Xclang -no-enable-noundef-analysis
          -isystem ../../include -isystem ../../compiler_include
          -emit-llvm -c library.cu -o ${FOLDER}/library.bc
  WORKING_DIRECTORY ${source}/frontend/library
  COMMAND_ERROR_IS_FATAL ANY)

file(GLOB_RECURSE files RELATIVE ${FOLDER} ${FOLDER}/*)
list(FILTER files EXCLUDE REGEX "^(bin|lib64)/")
foreach(name IN LISTS files)
  file(SHA256 ${FOLDER}/${name} digest)
  string(APPEND listing "${digest} ${name}\n")
endforeach()
string(SHA256 digest "${listing}")
file(WRITE ${STAMP} "${digest}\n")
