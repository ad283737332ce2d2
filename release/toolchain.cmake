# Builds with what environments.py installs, and with nothing of this machine's.

cmake_path(SET environments NORMALIZE ${CMAKE_CURRENT_LIST_DIR}/../build-wheel/environments)

# This Clang is configured for the old glibc and the C++ library that lie beside it.
foreach(language IN ITEMS C CXX)
  set(CMAKE_${language}_COMPILER_LAUNCHER ${environments}/tools/bin/ccache)
  set(CMAKE_${language}_FLAGS_RELEASE -O2 CACHE STRING "")
endforeach()
set(CMAKE_C_COMPILER ${environments}/tools/bin/clang)
set(CMAKE_CXX_COMPILER ${environments}/tools/bin/clang++)
foreach(kind IN ITEMS EXE MODULE SHARED)
  set(CMAKE_${kind}_LINKER_FLAGS_INIT -fuse-ld=lld)
endforeach()

list(PREPEND CMAKE_PREFIX_PATH ${environments}/libraries ${environments}/tools)
set(CMAKE_FIND_USE_CMAKE_SYSTEM_PATH OFF)
set(KERNELPACK_LLVM_CONFIG ${environments}/tools/bin/llvm-config CACHE FILEPATH "")
