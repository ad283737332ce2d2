# Finds what the CPU compiler is made of, and settles KERNELPACK_CPU_COMPILER as on or off. If it is
# on, there are the targets kernelpack_llvm and kernelpack_clang, and the program KERNELPACK_CLANG.

# LLVM's own CMake package insists on development files for libraries that we do not use.
function(kernelpack_ask_llvm result)
  execute_process(COMMAND ${KERNELPACK_LLVM_CONFIG} ${ARGN} OUTPUT_VARIABLE answer
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  set(${result} "${answer}" PARENT_SCOPE)
endfunction()

# Sets `lacking` to the first thing that is not there, or to nothing.
function(kernelpack_find_llvm lacking)
  set(${lacking} "llvm-config of LLVM 19" PARENT_SCOPE)
  find_program(KERNELPACK_LLVM_CONFIG NAMES llvm-config-19 llvm-config)
  if(NOT EXISTS "${KERNELPACK_LLVM_CONFIG}")
    return()
  endif()
  foreach(query IN ITEMS version includedir libdir bindir)
    kernelpack_ask_llvm(${query} --${query})
  endforeach()
  if(NOT version MATCHES "^19\\.")
    unset(KERNELPACK_LLVM_CONFIG CACHE)
    return()
  endif()

  find_program(KERNELPACK_CLANG clang HINTS ${bindir} NO_DEFAULT_PATH)
  find_path(KERNELPACK_LLVM_INCLUDE llvm/IR/Module.h HINTS ${includedir} NO_DEFAULT_PATH)
  find_path(KERNELPACK_LLD_INCLUDE lld/Common/Driver.h HINTS ${includedir} NO_DEFAULT_PATH)
  find_path(KERNELPACK_CLANG_INCLUDE clang/Frontend/CompilerInstance.h
    HINTS ${includedir} NO_DEFAULT_PATH)
  find_path(KERNELPACK_CLANG_RESOURCES stddef.h HINTS ${libdir}/clang/19/include NO_DEFAULT_PATH)
  set(needed CLANG LLVM_INCLUDE LLD_INCLUDE CLANG_INCLUDE CLANG_RESOURCES)

  set(libraries lldELF lldCommon z zstd)
  if(NOT KERNELPACK_PORTABLE)
    list(APPEND libraries LLVM)
    find_library(KERNELPACK_CLANG_LIBRARY NAMES clang-cpp libclang-cpp.so.19.1
      HINTS ${libdir} NO_DEFAULT_PATH)
    list(APPEND needed CLANG_LIBRARY)
  endif()
  foreach(name IN LISTS libraries)
    find_library(KERNELPACK_${name}_LIBRARY ${name} HINTS ${libdir})
    list(APPEND needed ${name}_LIBRARY)
  endforeach()

  foreach(name IN LISTS needed)
    if(NOT KERNELPACK_${name})
      set(${lacking} "a part of Clang, LLVM or LLD 19 (KERNELPACK_${name})" PARENT_SCOPE)
      return()
    endif()
  endforeach()
  set(${lacking} "" PARENT_SCOPE)
endfunction()

# LLD starts every back end that LLVM was built with, which would link them all in. This writes a
# source in which starting the others does nothing.
function(kernelpack_write_absent_back_ends source)
  kernelpack_ask_llvm(back_ends --targets-built)
  separate_arguments(back_ends)
  list(REMOVE_ITEM back_ends AArch64 NVPTX X86)
  foreach(back_end IN LISTS back_ends)
    foreach(part IN ITEMS AsmParser AsmPrinter Target TargetInfo TargetMC)
      string(APPEND text "void LLVMInitialize${back_end}${part}(void) {}\n")
    endforeach()
  endforeach()
  file(CONFIGURE OUTPUT ${source} CONTENT "${text}")
endfunction()

function(kernelpack_add_llvm_targets)
  add_library(kernelpack_llvm INTERFACE)
  add_library(kernelpack_clang INTERFACE)
  target_include_directories(kernelpack_llvm SYSTEM INTERFACE ${KERNELPACK_LLVM_INCLUDE})
  target_include_directories(kernelpack_clang SYSTEM INTERFACE ${KERNELPACK_CLANG_INCLUDE})

  set(llvm ${KERNELPACK_LLVM_LIBRARY})
  set(clang ${KERNELPACK_CLANG_LIBRARY})
  if(KERNELPACK_PORTABLE)
    # LLD, which links a portable build, takes archives in any order.
    kernelpack_ask_llvm(folder --libdir)
    file(GLOB llvm ${folder}/libLLVM*.a)
    file(GLOB clang ${folder}/libclang[A-Z]*.a)

    set(source ${PROJECT_BINARY_DIR}/generated/absent_back_ends.c)
    kernelpack_write_absent_back_ends(${source})
    target_sources(kernelpack_clang INTERFACE ${source})
    # Relocating LLVM's tables would take megabytes, and time at every start.
    target_link_options(kernelpack_clang INTERFACE -no-pie LINKER:--icf=all)
  endif()

  target_link_libraries(kernelpack_clang INTERFACE ${clang})
  target_link_libraries(kernelpack_llvm INTERFACE ${KERNELPACK_lldELF_LIBRARY}
    ${KERNELPACK_lldCommon_LIBRARY} ${llvm} ${KERNELPACK_z_LIBRARY} ${KERNELPACK_zstd_LIBRARY})
endfunction()

# pip hides what a build prints, so the installation keeps the reason, for errors and `doctor`.
function(kernelpack_leave_out_cpu_compiler)
  string(CONCAT text ${ARGN})
  message(STATUS "${text}")
  file(CONFIGURE OUTPUT ${KERNELPACK_CPU_NOTE} CONTENT "${text}")
  install(FILES ${KERNELPACK_CPU_NOTE} DESTINATION libexec/kernelpack)
  set(KERNELPACK_CPU_COMPILER OFF PARENT_SCOPE)
endfunction()

set(KERNELPACK_CPU_NOTE ${KERNELPACK_LIBEXEC_DIR}/no-cpu-compiler.txt)
if(NOT KERNELPACK_CPU_COMPILER)
  kernelpack_leave_out_cpu_compiler(
    "This kernelpack was built with KERNELPACK_CPU_COMPILER off, so it has no CPU compiler.")
  return()
endif()

kernelpack_find_llvm(kernelpack_llvm_lacks)
if(NOT kernelpack_llvm_lacks)
  file(REMOVE ${KERNELPACK_CPU_NOTE})
  kernelpack_add_llvm_targets()
elseif(KERNELPACK_CPU_COMPILER STREQUAL AUTO)
  kernelpack_leave_out_cpu_compiler(
    "This kernelpack was built without ${kernelpack_llvm_lacks}, so it has no CPU compiler, and its "
    "arrays have no kernels for the CPU. Install `kernelpack[cpu]` from a release's wheels, or "
    "install Clang, LLVM and LLD 19 with their development files and build it again.")
else()
  message(FATAL_ERROR "The CPU compiler needs ${kernelpack_llvm_lacks}. Run scripts/setup build, "
    "set KERNELPACK_LLVM_CONFIG, or turn KERNELPACK_CPU_COMPILER off.")
endif()
