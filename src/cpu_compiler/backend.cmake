# The CPU back end: LLVM IR in, a shared library out.

add_library(kernelpack_cpu_backend STATIC)
target_link_libraries(kernelpack_cpu_backend PUBLIC kernelpack_system kernelpack_llvm)
target_include_directories(kernelpack_cpu_backend PUBLIC ${CMAKE_CURRENT_LIST_DIR}/..)
target_compile_options(kernelpack_cpu_backend PRIVATE $<$<CONFIG:Release>:-O1>)
target_compile_definitions(kernelpack_cpu_backend PRIVATE $<$<CONFIG:Release>:NDEBUG>)
target_precompile_headers(kernelpack_cpu_backend PRIVATE ${CMAKE_CURRENT_LIST_DIR}/ir/llvm.hpp)
target_sources(kernelpack_cpu_backend INTERFACE ${CMAKE_CURRENT_LIST_DIR}/sanitizer_defaults.cpp)

# One translation unit for each folder: LLVM's headers take longer to compile than our code.
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(kernelpack_cpu_backend PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endif()
set(sources backend.cpp dump.cpp named_pass.cpp)
list(TRANSFORM sources PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
target_sources(kernelpack_cpu_backend PRIVATE ${sources})
set_source_files_properties(${sources} PROPERTIES UNITY_GROUP backend)
foreach(folder IN ITEMS analysis codegen ir passes processors regions simd simple)
  file(GLOB sources CONFIGURE_DEPENDS ${CMAKE_CURRENT_LIST_DIR}/${folder}/*.cpp)
  target_sources(kernelpack_cpu_backend PRIVATE ${sources})
  set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${folder})
endforeach()

# The simple form's dispatcher goes into the libraries that we make, so the back end holds its objects.
set(folder ${CMAKE_CURRENT_LIST_DIR}/simple/dispatcher)
set(generated ${PROJECT_BINARY_DIR}/generated)
set(dispatcher_objects ${generated}/dispatcher_x86_64.inc ${generated}/dispatcher_aarch64.inc)
file(GLOB sources CONFIGURE_DEPENDS ${folder}/*)
add_custom_command(
  OUTPUT ${dispatcher_objects}
  COMMAND ${CMAKE_COMMAND} -DCLANG=${KERNELPACK_CLANG} -DFOLDER=${generated} -P ${folder}/compile.cmake
  DEPENDS ${sources} ${PROJECT_SOURCE_DIR}/src/core/cpu_abi.hpp
          ${PROJECT_SOURCE_DIR}/src/runtime/cpu/lanes.hpp
  COMMENT "Building the simple form's dispatcher"
  VERBATIM)
add_custom_target(kernelpack_cpu_dispatcher DEPENDS ${dispatcher_objects})
add_dependencies(kernelpack_cpu_backend kernelpack_cpu_dispatcher)
add_dependencies(kernelpack_generated kernelpack_cpu_dispatcher)
target_include_directories(kernelpack_cpu_backend SYSTEM PRIVATE ${generated})
