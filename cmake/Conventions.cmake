# How every target of this project is compiled, and where its output goes.

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_VISIBILITY_INLINES_HIDDEN ON)

add_compile_options(-Wall -Wextra -Wno-missing-field-initializers -ffunction-sections -fdata-sections)
add_link_options(LINKER:--gc-sections LINKER:--as-needed)
# Arm's compilers would fuse multiplications with additions and make `char` unsigned. Host code that
# mirrors kernels must give the same bits on every processor.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL aarch64)
  add_compile_options(-ffp-contract=off -fsigned-char)
endif()
if(KERNELPACK_WERROR)
  add_compile_options(-Werror)
endif()

if(KERNELPACK_PORTABLE)
  set(CMAKE_FIND_LIBRARY_SUFFIXES .a)
  add_link_options($<$<LINK_LANGUAGE:CXX>:-static-libstdc++>)
endif()

# The build folder is laid out like an installation, so programs find each other in the same way.
set(KERNELPACK_BIN_DIR ${PROJECT_BINARY_DIR}/bin)
set(KERNELPACK_LIBEXEC_DIR ${PROJECT_BINARY_DIR}/libexec/kernelpack)

# Internal headers are included by their path from src/: "system/text.hpp".
include_directories(${PROJECT_SOURCE_DIR}/src)

# Depends on every generated header, so that a linter can read the code without building it.
add_custom_target(kernelpack_generated)

# Programs ship with the runtime, which is to stay under 2 MB. This is for those of its sources in
# which a launch spends little or no time.
function(kernelpack_optimize_for_size)
  # A source with options of its own is left out of a unity build, which would slow the linter.
  if(NOT CMAKE_UNITY_BUILD)
    set_source_files_properties(${ARGN} PROPERTIES COMPILE_OPTIONS $<$<CONFIG:Release>:-Os>)
  endif()
endfunction()
