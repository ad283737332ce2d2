# The CPU compiler: a worker program, and beside it the folder cpu/ with the headers and the
# built-in library that it compiles against.

include(backend.cmake)

set(clang_sources
  frontend/arguments.cpp frontend/declarations.cpp frontend/dialect.cpp frontend/function_bodies.cpp
  frontend/host_code.cpp frontend/library_names.cpp frontend/library_sizes.cpp frontend/messages.cpp
  frontend/parse.cpp frontend/reference_names.cpp frontend/types.cpp frontend/variables.cpp
  frontend/class_arguments.cpp host/host_object.cpp host/registration.cpp)
set(llvm_sources
  main.cpp frontend/debugging.cpp frontend/device_launches.cpp frontend/frontend.cpp
  frontend/header_files.cpp frontend/link.cpp frontend/readings.cpp frontend/semantics.cpp
  frontend/spaced_launches.cpp frontend/units.cpp)
set(ptx_sources
  bits carry counted_barriers data inline_ptx integer intrinsics machine matrix memory real syntax
  threads video)
list(TRANSFORM ptx_sources REPLACE ".+" "frontend/ptx/\\0.cpp")

add_executable(kernelpack_cpu_compiler ${clang_sources} ${llvm_sources} ${ptx_sources})
target_link_libraries(kernelpack_cpu_compiler PRIVATE
  kernelpack_clang kernelpack_cpu_backend kernelpack_compiler)
target_link_options(kernelpack_cpu_compiler PRIVATE LINKER:--build-id)
# Parsing Clang's and LLVM's headers is most of the build, and the time is spent in their code, not
# in ours: so a few large translation units, lightly optimised.
target_compile_options(kernelpack_cpu_compiler PRIVATE $<$<CONFIG:Release>:-O1>)
foreach(group IN ITEMS clang llvm ptx)
  set_source_files_properties(${${group}_sources} PROPERTIES UNITY_GROUP ${group})
endforeach()
set_target_properties(kernelpack_cpu_compiler PROPERTIES
  OUTPUT_NAME kernelpack-cpu-compiler
  RUNTIME_OUTPUT_DIRECTORY ${KERNELPACK_LIBEXEC_DIR}
  KERNELPACK_FINDS_OWN_HOME ON
  INSTALL_RPATH_USE_LINK_PATH ON
  UNITY_BUILD ON
  UNITY_BUILD_MODE GROUP)

file(GLOB_RECURSE headers CONFIGURE_DEPENDS include/* compiler_include/*)
file(GLOB_RECURSE library_sources CONFIGURE_DEPENDS frontend/library/*.cu frontend/library/*.cuh)
list(APPEND library_sources ${PROJECT_SOURCE_DIR}/src/core/texture_abi.hpp)
if(KERNELPACK_PORTABLE)
  set(standard_headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
endif()
set(stamp ${KERNELPACK_LIBEXEC_DIR}/cpu-compiler.stamp)
add_custom_command(
  OUTPUT ${stamp}
  COMMAND ${CMAKE_COMMAND} -DCLANG=${KERNELPACK_CLANG} -DRESOURCES=${KERNELPACK_CLANG_RESOURCES}
          -DFOLDER=${KERNELPACK_LIBEXEC_DIR}/cpu -DSTAMP=${stamp} "-DSTANDARD=${standard_headers}"
          -P ${CMAKE_CURRENT_SOURCE_DIR}/frontend/make_builtins.cmake
  DEPENDS ${headers} ${library_sources} frontend/make_builtins.cmake frontend/standard_headers.cmake
  COMMENT "Building the CPU target's built-in library"
  VERBATIM)
add_custom_target(kernelpack_cpu_builtins DEPENDS ${stamp})
add_dependencies(kernelpack_cpu_compiler kernelpack_cpu_builtins)

# The component is a wheel of its own.
set(place DESTINATION libexec/kernelpack COMPONENT cpu)
install(TARGETS kernelpack_cpu_compiler ${place})
install(DIRECTORY ${KERNELPACK_LIBEXEC_DIR}/cpu ${place} USE_SOURCE_PERMISSIONS)
install(FILES ${stamp} ${place})
