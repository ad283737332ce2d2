# kernelpack_add_pack(<name> SOURCES <file>... [TARGETS <target>...] [INCLUDE_DIRECTORIES <folder>...]
#                     [DEFINITIONS <macro>...] [OPTIONS <flag>...] [OUTPUT <file>] [EMBED])
#
# Adds the target <name>, which builds a pack, and builds it again when a source or any header
# changes. The pack is OUTPUT, by default <name>.kpk in the current binary folder, and the target's
# property KERNELPACK_FILE names it.
#
# With EMBED, <name> is a static library that holds the pack. Link it, include "<name>.kpk.hpp" and
# call kp::embedded::<name>(), which gives a const kp::Pack&.
#
# KERNELPACK_CPU_TARGET is the one of cpu and cpu_aarch64 that the programs of this build run. A
# cross-build sets KERNELPACK_COMMAND to a `kernelpack` that runs on the machine that builds.
if(CMAKE_SYSTEM_PROCESSOR MATCHES "^(aarch64|arm64)$")
  set(KERNELPACK_CPU_TARGET cpu_aarch64 CACHE INTERNAL "")
else()
  set(KERNELPACK_CPU_TARGET cpu CACHE INTERNAL "")
endif()
set(KERNELPACK_COMMAND "" CACHE FILEPATH "The kernelpack that builds packs, if not kernelpack::cli")

function(kernelpack_add_pack name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "EMBED" "OUTPUT"
    "SOURCES;TARGETS;INCLUDE_DIRECTORIES;DEFINITIONS;OPTIONS")
  if(NOT arg_SOURCES OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "Usage: kernelpack_add_pack(${name} SOURCES <file>... [TARGETS ...] [EMBED])")
  endif()

  if(NOT arg_TARGETS AND KERNELPACK_COMMAND AND
     NOT CMAKE_SYSTEM_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
    message(FATAL_ERROR "The pack ${name} would be for the machine that builds it. Give it TARGETS, "
      "such as ${KERNELPACK_CPU_TARGET}.")
  endif()

  set(pack ${name}.kpk)
  if(arg_OUTPUT)
    set(pack ${arg_OUTPUT})
  endif()
  cmake_path(ABSOLUTE_PATH pack BASE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR} NORMALIZE)
  cmake_path(GET pack PARENT_PATH pack_folder)
  set(work ${CMAKE_CURRENT_BINARY_DIR}/${name}.kpk.dir)
  file(MAKE_DIRECTORY ${work} ${pack_folder})

  list(TRANSFORM arg_INCLUDE_DIRECTORIES PREPEND -I)
  list(TRANSFORM arg_DEFINITIONS PREPEND -D)
  set(command kernelpack::cli)
  if(KERNELPACK_COMMAND)
    set(command ${KERNELPACK_COMMAND})
  endif()
  set(tools ${command})
  if(NOT KERNELPACK_COMMAND AND TARGET kernelpack_cpu_compiler AND
     (NOT arg_TARGETS OR arg_TARGETS MATCHES cpu))
    list(APPEND tools kernelpack_cpu_compiler)
  endif()
  list(TRANSFORM arg_TARGETS PREPEND --target=)

  add_custom_command(
    OUTPUT ${pack}
    COMMAND ${command} build -o ${pack} --depfile ${work}/headers.d ${arg_TARGETS}
            ${arg_INCLUDE_DIRECTORIES} ${arg_DEFINITIONS} ${arg_OPTIONS} -- ${arg_SOURCES}
    DEPENDS ${arg_SOURCES} ${tools}
    DEPFILE ${work}/headers.d
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    COMMENT "Building the pack ${name}"
    COMMAND_EXPAND_LISTS VERBATIM)

  if(arg_EMBED)
    string(MAKE_C_IDENTIFIER ${name} identifier)
    # The path stands in an assembler string, within a raw C++ string.
    string(REGEX REPLACE "([\"\\\\])" "\\\\\\1" quoted_pack "${pack}")
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded_pack.hpp.in ${work}/${name}.kpk.hpp @ONLY)
    configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/embedded_pack.cpp.in ${work}/${name}.kpk.cpp @ONLY)
    set_source_files_properties(${work}/${name}.kpk.cpp PROPERTIES OBJECT_DEPENDS ${pack})
    add_library(${name} STATIC ${work}/${name}.kpk.cpp ${pack})
    target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${work}>)
    target_link_libraries(${name} PUBLIC kernelpack::runtime)
    # A compiler cache would not see the embedded file change.
    set_target_properties(${name} PROPERTIES
      CXX_COMPILER_LAUNCHER "" EXPORT_COMPILE_COMMANDS OFF POSITION_INDEPENDENT_CODE ON)
  else()
    add_custom_target(${name} ALL DEPENDS ${pack})
  endif()
  set_target_properties(${name} PROPERTIES KERNELPACK_FILE ${pack})
endfunction()
