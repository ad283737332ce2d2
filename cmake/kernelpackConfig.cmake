# find_package(kernelpack) gives the libraries kernelpack::runtime, kernelpack::compiler and
# kernelpack::c, the program kernelpack::cli, and the function kernelpack_add_pack.
#
# With `COMPONENTS c` it does not look for what the C++ libraries link with, so only kernelpack::c
# can be linked.

if(NOT "${kernelpack_FIND_COMPONENTS}" STREQUAL "c")
  include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)
endif()
include(${CMAKE_CURRENT_LIST_DIR}/kernelpackTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddPack.cmake)
