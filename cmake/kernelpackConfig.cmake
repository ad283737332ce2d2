# find_package(kernelpack) gives the libraries kernelpack::runtime and kernelpack::compiler, the
# program kernelpack::cli, and the function kernelpack_add_pack.

include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/kernelpackTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddPack.cmake)
