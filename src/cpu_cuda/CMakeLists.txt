# The libraries that whole programs link with. They go in cpu/lib64, beside the CUDA headers, so
# that build systems take that folder for a toolkit. All are static: a program needs none to run.

set(KERNELPACK_TOOLKIT_LIBRARY_DIR ${KERNELPACK_LIBEXEC_DIR}/cpu/lib64)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${KERNELPACK_TOOLKIT_LIBRARY_DIR})
add_custom_target(kernelpack_cpu_cuda ALL)

# These must come before any of NVIDIA's headers that the machine has.
include_directories(SYSTEM ${PROJECT_SOURCE_DIR}/src/cpu_compiler/include)

# Links objects, and what they need of archives, into one object.
set(join_objects ${CMAKE_CXX_COMPILER} -r -nostdlib)
if(CMAKE_CXX_COMPILER_TARGET)
  list(APPEND join_objects --target=${CMAKE_CXX_COMPILER_TARGET} -fuse-ld=lld)
endif()

# Makes -lNAME and -lNAME_static stand for the other arguments: archives of that folder by their
# file names, and libraries as -lOTHER.
function(kernelpack_toolkit_library name)
  list(JOIN ARGN " " inputs)
  foreach(file IN ITEMS lib${name}.so lib${name}_static.a)
    file(CONFIGURE OUTPUT ${KERNELPACK_TOOLKIT_LIBRARY_DIR}/${file} CONTENT "GROUP(${inputs})\n")
  endforeach()
endfunction()

# A portable build is linked by the user's g++, whose C++ library may be older than the one that it
# was compiled for. So libcudart has a private copy of what it uses of that. The others use only one
# function that is newer than GCC 8, and do as well without.
set(private_cxx_library "")
if(KERNELPACK_PORTABLE)
  set(private_cxx_library -l:libstdc++.a -Wl,--strip-debug)
  add_compile_definitions(__throw_bad_array_new_length=__throw_bad_alloc)
endif()

# libcudart is one object, with the executor inside it and only CUDA's names visible. A program may
# therefore link with kernelpack's own libraries too, and has one runtime however it is split.
file(GLOB sources CONFIGURE_DEPENDS runtime/*.cpp arrays/*.cpp)
# Only whole programs queue their work.
list(APPEND sources ../runtime/cpu/arena.cpp ../runtime/cpu/queue.cpp ../runtime/cpu/transfers.cpp)
add_library(kernelpack_cudart_objects OBJECT ${sources})
target_link_libraries(kernelpack_cudart_objects PRIVATE kernelpack_runtime)
set_target_properties(kernelpack_cudart_objects PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)

# GCC's unique symbols could not be made local.
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND NOT CMAKE_UNITY_BUILD)
  foreach(target IN ITEMS kernelpack_cudart_objects kernelpack_runtime kernelpack_system)
    target_compile_options(${target} PRIVATE -fno-gnu-unique)
  endforeach()
endif()

set(object ${CMAKE_CURRENT_BINARY_DIR}/cudart.o)
add_custom_command(
  OUTPUT ${object}
  COMMAND ${join_objects} -Wl,--force-group-allocation -o ${object}
          $<TARGET_OBJECTS:kernelpack_cudart_objects> $<TARGET_FILE:kernelpack_runtime>
          $<TARGET_FILE:kernelpack_system> $<TARGET_FILE:kernelpack::sodium> ${private_cxx_library}
  COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=cuda* --keep-global-symbol=__cuda*
          --keep-global-symbol=__kp* ${object}
  DEPENDS kernelpack_cudart_objects $<TARGET_OBJECTS:kernelpack_cudart_objects> kernelpack_runtime
          kernelpack_system
  COMMAND_EXPAND_LISTS VERBATIM)
add_library(kernelpack_cudart STATIC ${object})
set_target_properties(kernelpack_cudart PROPERTIES LINKER_LANGUAGE CXX)
add_dependencies(kernelpack_cpu_cuda kernelpack_cudart)
kernelpack_toolkit_library(cudart libkernelpack_cudart.a libkernelpack_openmp.a -lstdc++ -lm)

# Builds name these as a matter of course. They are empty, so that a call of the driver's API fails
# to link, and does not reach NVIDIA's.
kernelpack_toolkit_library(cuda -lm)
kernelpack_toolkit_library(culibos -lm)
kernelpack_toolkit_library(nvToolsExt -lm)
file(CONFIGURE OUTPUT ${KERNELPACK_TOOLKIT_LIBRARY_DIR}/libcudadevrt.a CONTENT "!<arch>\n")

file(GLOB libraries CONFIGURE_DEPENDS */CMakeLists.txt)
foreach(library IN LISTS libraries)
  cmake_path(GET library PARENT_PATH folder)
  add_subdirectory(${folder})
endforeach()
