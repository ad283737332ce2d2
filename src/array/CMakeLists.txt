# kernelpack::array: the host code, and the built-in kernels as one pack for each part.

find_path(KERNELPACK_BOOST_INCLUDE boost/random/detail/sobol_table.hpp REQUIRED)
find_path(KERNELPACK_DLPACK_INCLUDE dlpack/dlpack.h REQUIRED)

# Users' operations are compiled from these headers, joined so that their source stands alone.
set(prelude "")
foreach(header IN ITEMS plan.hpp numbers.cuh tile.cuh fold.cuh)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS kernels/${header})
  file(READ kernels/${header} text)
  string(REGEX REPLACE "#pragma once\n|#include \"[^\n]*\n" "" text "${text}")
  string(APPEND prelude "${text}")
endforeach()
configure_file(custom_prelude.cpp.in custom_prelude.cpp @ONLY)

# It leaves the functions of builtin.hpp undefined, and so does not wait for any kernel.
add_library(kernelpack_array_host STATIC
  array.cpp copying.cpp creation.cpp custom.cpp custom_source.cpp elementwise.cpp exchange.cpp
  fold.cpp generator.cpp indexing.cpp layout.cpp locate.cpp number.cpp operation_rules.cpp
  outliers.cpp packed.cpp packed_elementwise.cpp packed_reduce.cpp reduce.cpp scan.cpp sharing.cpp
  short_rows.cpp sobol.cpp types.cpp views.cpp walk.cpp
  ${CMAKE_CURRENT_BINARY_DIR}/custom_prelude.cpp)
target_include_directories(kernelpack_array_host SYSTEM PRIVATE
  ${KERNELPACK_BOOST_INCLUDE} ${KERNELPACK_DLPACK_INCLUDE})
target_link_libraries(kernelpack_array_host PUBLIC kernelpack::runtime)
target_precompile_headers(kernelpack_array_host PRIVATE
  <algorithm> <complex> <filesystem> <functional> <map> <variant> <fmt/core.h>)
if(PROJECT_IS_TOP_LEVEL)
  kernelpack_install(kernelpack_array_host)
else()
  set_target_properties(kernelpack_array_host PROPERTIES EXCLUDE_FROM_ALL ON)
endif()

set(default_targets sm_80,sm_90,sm_100,sm_120,compute_75)
if(KERNELPACK_CPU_COMPILER OR KERNELPACK_COMMAND)
  string(APPEND default_targets ,${KERNELPACK_CPU_TARGET})
endif()
set(KERNELPACK_ARRAY_TARGETS ${default_targets} CACHE STRING
  "What the kernels of kernelpack::array are built for; empty to leave that library out")
if(NOT KERNELPACK_ARRAY_TARGETS)
  return()
endif()

add_library(kernelpack_array INTERFACE)
add_library(kernelpack::array ALIAS kernelpack_array)
target_link_libraries(kernelpack_array INTERFACE kernelpack_array_host)
add_custom_target(kernelpack_array_packs)

# One pack of the modules kernels/kp_NAME.cu: embedded for C++, and as a file for Python.
function(add_array_part part)
  list(TRANSFORM ARGN REPLACE "(.+)" "kernels/kp_\\1.cu" OUTPUT_VARIABLE sources)
  set(pack ${KERNELPACK_LIBEXEC_DIR}/arrays/${part}.kpk)
  # With no contraction, results round as NumPy's do, and alike on every device.
  kernelpack_add_pack(kernelpack_array_${part} EMBED OUTPUT ${pack} SOURCES ${sources}
    TARGETS ${KERNELPACK_ARRAY_TARGETS} INCLUDE_DIRECTORIES ${PROJECT_SOURCE_DIR}/include
    OPTIONS --std=c++17 --fmad=false --no-listings)
  target_link_libraries(kernelpack_array INTERFACE kernelpack_array_${part})
  add_dependencies(kernelpack_array_packs kernelpack_array_${part})
  if(SKBUILD)
    install(FILES ${pack} DESTINATION libexec/kernelpack/arrays)
  endif()
  if(PROJECT_IS_TOP_LEVEL)
    kernelpack_install(kernelpack_array_${part})
  else()
    set_target_properties(kernelpack_array_${part} PROPERTIES EXCLUDE_FROM_ALL ON)
  endif()
endfunction()

add_array_part(core fill convert)
add_array_part(elementwise integer real_unary real_binary complex)
add_array_part(indexing indexing)
add_array_part(reduce reduce locate)
add_array_part(scan scan)
add_array_part(random pseudorandom sobol)

if(PROJECT_IS_TOP_LEVEL)
  kernelpack_install(kernelpack_array)
endif()
