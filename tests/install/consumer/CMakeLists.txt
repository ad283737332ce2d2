# A project outside the tree. It fetches kernelpack if it is given a URL, and otherwise finds it.
cmake_minimum_required(VERSION 3.22)
project(consumer CXX)

if(KERNELPACK_URL)
  include(FetchContent)
  FetchContent_Declare(kernelpack GIT_REPOSITORY ${KERNELPACK_URL} GIT_TAG main)
  FetchContent_MakeAvailable(kernelpack)
else()
  find_package(kernelpack 0.1 REQUIRED)
endif()

kernelpack_add_pack(answers EMBED
  SOURCES answer.cu
  TARGETS sm_90 cpu
  INCLUDE_DIRECTORIES include
  DEFINITIONS OFFSET=2)

add_executable(shipped shipped.cpp)
target_link_libraries(shipped PRIVATE answers)

add_executable(compiling compiling.cpp)
target_link_libraries(compiling PRIVATE kernelpack::compiler)

# Holds all of the runtime, whether it is used or not.
add_executable(whole_runtime shipped.cpp)
target_link_libraries(whole_runtime PRIVATE
  answers -Wl,--whole-archive kernelpack::runtime -Wl,--no-whole-archive)
