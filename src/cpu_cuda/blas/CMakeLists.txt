# cuBLAS and cuBLASLt: one object, with OpenBLAS inside it and only cuBLAS's names visible. A program
# therefore needs no OpenBLAS to link or to run, and may have another BLAS of its own.

find_library(KERNELPACK_OPENBLAS libopenblas.a PATH_SUFFIXES openblas-pthread openblas-serial)
if(NOT KERNELPACK_OPENBLAS)
  message(STATUS "libopenblas.a was not found, so whole programs will lack cuBLAS")
  return()
endif()

add_library(kernelpack_cublas_objects OBJECT
  call.cpp elements.cpp elementwise.cpp epilogue.cpp factorisations.cpp gemm.cpp handle.cpp
  legacy.cpp lt_descriptors.cpp lt_matmul.cpp openblas_settings.cpp product.cpp routines.cpp
  transfers.cpp typed_vectors.cpp)
set_target_properties(kernelpack_cublas_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_UNITY_BUILD)
  target_compile_options(kernelpack_cublas_objects PRIVATE -fno-gnu-unique)
endif()

set(object ${CMAKE_CURRENT_BINARY_DIR}/cublas.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${join_objects} -Wl,--force-group-allocation,--wrap=getenv -o ${object}
          $<TARGET_OBJECTS:kernelpack_cublas_objects> ${KERNELPACK_OPENBLAS}
  COMMAND ${CMAKE_OBJCOPY} --strip-unneeded --wildcard --keep-global-symbol=cublas*
          --keep-global-symbol=_Z*cublasGemm* ${object}
  DEPENDS kernelpack_cublas_objects $<TARGET_OBJECTS:kernelpack_cublas_objects>
          ${KERNELPACK_OPENBLAS}
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(kernelpack_cublas STATIC ${object})
set_target_properties(kernelpack_cublas PROPERTIES LINKER_LANGUAGE CXX)
add_dependencies(kernelpack_cpu_cuda kernelpack_cublas)

kernelpack_toolkit_library(cublas libkernelpack_cublas.a -lcudart)
kernelpack_toolkit_library(cublasLt libkernelpack_cublas.a -lcudart)
