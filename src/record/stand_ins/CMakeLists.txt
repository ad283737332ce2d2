# libexec/kernelpack/toolkit, which is laid out as a CUDA toolkit is.

set(toolkit ${KERNELPACK_LIBEXEC_DIR}/toolkit)
set(installed_toolkit libexec/kernelpack/toolkit)
add_custom_target(kernelpack_toolkit)

function(place_in_toolkit target folder)
  set_target_properties(${target} PROPERTIES
    LIBRARY_OUTPUT_DIRECTORY ${toolkit}/${folder} RUNTIME_OUTPUT_DIRECTORY ${toolkit}/${folder})
  add_dependencies(kernelpack_toolkit ${target})
  install(TARGETS ${target} DESTINATION ${installed_toolkit}/${folder})
endfunction()

# Exports only what matches `patterns`, with the symbol version `version` if that is not empty.
function(export_only target version patterns)
  set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.map)
  file(CONFIGURE OUTPUT ${script} CONTENT "${version} { global: ${patterns}; local: *; };\n")
  target_link_options(${target} PRIVATE LINKER:--version-script=${script})
endfunction()

function(add_stand_in name major)
  set(target kernelpack_stand_in_${name}_${major})
  set(file_name lib${name}.so.${major})
  string(TOUPPER ${name} family)
  add_library(${target} SHARED stand_in.c)
  set_target_properties(${target} PROPERTIES OUTPUT_NAME ${name} SUFFIX .so.${major})
  target_compile_definitions(${target} PRIVATE ${family} CUDA_MAJOR=${major} FILE_NAME="${file_name}")
  target_link_libraries(${target} PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-z,nodelete)
  if(name STREQUAL nvvm)
    export_only(${target} "" "*${name}*")
  else()
    export_only(${target} ${file_name} "*${name}*")
  endif()
  place_in_toolkit(${target} lib64)
endfunction()

add_stand_in(nvrtc 12)
add_stand_in(nvrtc 13)
add_stand_in(nvvm 4)
add_stand_in(nvJitLink 12)
add_stand_in(nvJitLink 13)

export_only(kernelpack_engine "" "kernelpack_engine_*")
place_in_toolkit(kernelpack_engine lib64)

add_library(kernelpack_redirector MODULE dlopen_hook.c redirection.c redirector.c static_tls.c)
set_source_files_properties(dlopen_hook.c PROPERTIES COMPILE_OPTIONS -O2)
target_link_libraries(kernelpack_redirector PRIVATE ${CMAKE_DL_LIBS})
target_link_options(kernelpack_redirector PRIVATE LINKER:-z,now)
export_only(kernelpack_redirector "" "la_*; kernelpack_*")
place_in_toolkit(kernelpack_redirector lib64)

function(add_program name entry)
  add_executable(kernelpack_${name} program.c)
  set_target_properties(kernelpack_${name} PROPERTIES
    OUTPUT_NAME ${name} INSTALL_RPATH "$ORIGIN/../lib64" BUILD_WITH_INSTALL_RPATH ON)
  target_compile_definitions(kernelpack_${name} PRIVATE ENTRY=${entry})
  target_link_libraries(kernelpack_${name} PRIVATE kernelpack_engine)
  place_in_toolkit(kernelpack_${name} bin)
endfunction()

add_program(rebuild kernelpack_engine_rebuild)
add_program(nvcc kernelpack_engine_program)

# Frameworks refuse to start without these, though a replay never compiles them.
foreach(name IN ITEMS include/cuda_runtime.h include/cuda_device_runtime_api.h
                      nvvm/libdevice/libdevice.10.bc)
  configure_file(placeholder.txt ${toolkit}/${name} COPYONLY)
endforeach()

configure_file(${PROJECT_SOURCE_DIR}/python/kernelpack/_sitecustomize.py
  ${toolkit}/python/sitecustomize.py COPYONLY)
foreach(name IN ITEMS __init__ inductor jax triton)
  configure_file(${PROJECT_SOURCE_DIR}/python/kernelpack/_adapters/${name}.py
    ${toolkit}/python/adapters/${name}.py COPYONLY)
endforeach()
install(DIRECTORY ${toolkit}/include ${toolkit}/nvvm ${toolkit}/python DESTINATION ${installed_toolkit}
  PATTERN __pycache__ EXCLUDE)
