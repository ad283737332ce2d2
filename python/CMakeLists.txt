# The Python package. In the build folder, python/kernelpack is laid out as the wheel installs it,
# from links, so PYTHONPATH=build/python imports it and edits to its source show at once.

if(NOT SKBUILD AND NOT Python_EXECUTABLE AND EXISTS ${PROJECT_SOURCE_DIR}/.venv/bin/python)
  set(Python_EXECUTABLE ${PROJECT_SOURCE_DIR}/.venv/bin/python)
endif()
find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
if(Python_FOUND AND NOT nanobind_ROOT)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir
    OUTPUT_VARIABLE nanobind_ROOT OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
endif()
if(NOT Python_FOUND OR NOT nanobind_ROOT)
  set(problem "The Python package needs Python 3.10 or later, its headers (python3-dev) and nanobind")
  if(SKBUILD)
    message(FATAL_ERROR "${problem}.")
  endif()
  message(STATUS "${problem}, and is left out.")
  return()
endif()
find_package(nanobind CONFIG REQUIRED)
find_path(KERNELPACK_FFI_INCLUDE ffi.h REQUIRED)
find_library(KERNELPACK_FFI_LIBRARY NAMES libffi_pic.a ffi REQUIRED)

# From Python 3.12 on, one module serves all later versions. A wheel has it if its tag says abi3.
option(KERNELPACK_STABLE_ABI "With Python 3.12 or later, build for its stable ABI" ON)
set(abi "")
if(SKBUILD_SABI_COMPONENT OR (KERNELPACK_STABLE_ABI AND NOT SKBUILD))
  set(abi STABLE_ABI)
  # nanobind asks that this exists, but links it only on Windows. CMake finds it only from 3.26 on.
  if(NOT TARGET Python::SABIModule)
    add_library(Python::SABIModule INTERFACE IMPORTED)
  endif()
endif()

nanobind_add_module(kernelpack_python ${abi} NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE
  src/array_owner.cpp src/array_protocols.cpp src/attributes.cpp src/builds.cpp src/compilers.cpp
  src/configured_kernel.cpp src/conversions.cpp src/devices.cpp src/diagnostics.cpp
  src/dlpack_reader.cpp src/extension.cpp src/foreign_array.cpp src/images.cpp src/kernels.cpp
  src/launch.cpp src/launch_order.cpp src/loans.cpp src/modules.cpp
  src/named_kernel.cpp src/operands.cpp src/plain_launch.cpp src/record_checks.cpp src/recordings.cpp
  src/tensor_maps.cpp src/textures.cpp src/torch_tensors.cpp src/warp_bridge.cpp src/arrays.cpp
  src/introspection.cpp src/xla_call.cpp src/xla_handler.cpp
  src/tuned_kernel.cpp src/tuning.cpp src/variants.cpp)
# Its name depends on the ABI.
get_target_property(nanobind_library kernelpack_python LINK_LIBRARIES)
target_link_libraries(kernelpack_python PRIVATE kernelpack::compiler kernelpack::record
  kernelpack_array_host ${KERNELPACK_FFI_LIBRARY})
target_include_directories(kernelpack_python SYSTEM PRIVATE ${KERNELPACK_FFI_INCLUDE})
target_link_options(kernelpack_python PRIVATE LINKER:--exclude-libs,ALL)
# One translation unit parses nanobind and the library's headers once, and inlines along a launch.
set_target_properties(kernelpack_python PROPERTIES
  OUTPUT_NAME _core LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/kernelpack
  KERNELPACK_FINDS_OWN_HOME ON UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
# Without this, nanobind checks for the GIL at every reference count.
target_compile_definitions(${nanobind_library} PUBLIC $<$<NOT:$<CONFIG:Debug>>:NDEBUG>)
# In the stable ABI, every reference count is a call into Python.
target_compile_options(${nanobind_library} PUBLIC -fno-plt)
set_target_properties(${nanobind_library} PROPERTIES EXPORT_COMPILE_COMMANDS OFF UNITY_BUILD OFF)

if(SKBUILD)
  install(TARGETS kernelpack_python LIBRARY DESTINATION .)
  # The command that builds the arrays' kernels looks for NVIDIA's wheels beside its own folder.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import nvidia; print(nvidia.__path__[0])"
    WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}
    OUTPUT_VARIABLE wheels OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  if(wheels)
    file(CREATE_LINK ${wheels} ${PROJECT_BINARY_DIR}/nvidia SYMBOLIC)
  endif()
  return()
endif()

set(package ${CMAKE_CURRENT_BINARY_DIR}/kernelpack)
file(MAKE_DIRECTORY ${package})
file(GLOB entries CONFIGURE_DEPENDS kernelpack/[a-z]* kernelpack/_[a-z]* kernelpack/__*.py)
# `nvidia` is the link to NVIDIA's wheels that the set-up makes where there is no toolkit.
file(GLOB wheels CONFIGURE_DEPENDS ${PROJECT_BINARY_DIR}/nvidia)
foreach(entry IN LISTS entries wheels ITEMS ${PROJECT_BINARY_DIR}/bin ${PROJECT_BINARY_DIR}/libexec)
  cmake_path(GET entry FILENAME name)
  file(CREATE_LINK ${entry} ${package}/${name} SYMBOLIC)
endforeach()
# For `kernelpack build sim.py`.
file(WRITE ${CMAKE_CURRENT_BINARY_DIR}/interpreter.txt ${Python_EXECUTABLE})

add_custom_target(python_stubs
  COMMAND ${Python_EXECUTABLE} -m nanobind.stubgen -q -m kernelpack._core -i ${CMAKE_CURRENT_BINARY_DIR}
          -p ${CMAKE_CURRENT_SOURCE_DIR}/stub_patterns.txt
          -o ${CMAKE_CURRENT_SOURCE_DIR}/kernelpack/_core.pyi
  DEPENDS kernelpack_python
  COMMENT "Writing python/kernelpack/_core.pyi"
  VERBATIM)
