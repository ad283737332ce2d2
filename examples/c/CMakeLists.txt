# This folder is a project of its own too, which needs no C++ compiler.
cmake_minimum_required(VERSION 3.22)
project(saxpy_in_c C)

if(PROJECT_IS_TOP_LEVEL)
  find_package(kernelpack REQUIRED COMPONENTS c)
endif()

kernelpack_add_pack(saxpy_pack OUTPUT saxpy.kpk SOURCES saxpy.cu
  TARGETS compute_75 ${KERNELPACK_CPU_TARGET})

add_executable(saxpy_in_c main.c)
target_link_libraries(saxpy_in_c PRIVATE kernelpack::c)
add_dependencies(saxpy_in_c saxpy_pack)
