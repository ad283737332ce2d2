# The libraries that kernelpack is built from. scripts/packages.txt names their Debian packages.

include(${CMAKE_CURRENT_LIST_DIR}/LinkedLibraries.cmake)

# Only the headers of these are used.
find_path(KERNELPACK_FMT_INCLUDE fmt/core.h REQUIRED)
find_path(KERNELPACK_FLATBUFFERS_INCLUDE flatbuffers/flatbuffers.h REQUIRED)
find_path(KERNELPACK_JSON_INCLUDE nlohmann/json.hpp REQUIRED)
find_path(KERNELPACK_LZ4_INCLUDE lz4.h REQUIRED)
find_path(KERNELPACK_SODIUM_INCLUDE sodium.h REQUIRED)
find_path(KERNELPACK_ZSTD_INCLUDE zstd.h REQUIRED)
find_program(KERNELPACK_FLATC flatc REQUIRED)

include_directories(SYSTEM
  ${KERNELPACK_FMT_INCLUDE} ${KERNELPACK_FLATBUFFERS_INCLUDE} ${KERNELPACK_JSON_INCLUDE}
  ${KERNELPACK_LZ4_INCLUDE} ${KERNELPACK_SODIUM_INCLUDE} ${KERNELPACK_ZSTD_INCLUDE}
  ${PROJECT_BINARY_DIR}/generated)

# Generates NAME_generated.h for each NAME.fbs of the current folder, before `target` is compiled.
function(kernelpack_add_schemas target)
  set(folder ${PROJECT_BINARY_DIR}/generated)
  foreach(schema IN LISTS ARGN)
    cmake_path(GET schema STEM name)
    add_custom_command(
      OUTPUT ${folder}/${name}_generated.h
      COMMAND ${KERNELPACK_FLATC} --cpp -I ${PROJECT_SOURCE_DIR}/src/core -o ${folder}
              ${CMAKE_CURRENT_SOURCE_DIR}/${schema}
      DEPENDS ${schema}
      VERBATIM)
    list(APPEND headers ${folder}/${name}_generated.h)
  endforeach()
  add_custom_target(${target}_schemas DEPENDS ${headers})
  add_dependencies(${target} ${target}_schemas)
  add_dependencies(kernelpack_generated ${target}_schemas)
endfunction()
