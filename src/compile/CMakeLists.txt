add_library(kernelpack_compiler STATIC
  build.cpp build_pack.cpp build_variants.cpp variant_plan.cpp cached_compile.cpp compiler_identity.cpp cpu_target.cpp
  cuda_compiler.cpp gpu_target.cpp
  declarations.cpp define_module.cpp kernel_scan.cpp name_expressions.cpp
  nvvm_compiler.cpp pipeline.cpp
  program.cpp shared_program.cpp signature_probe.cpp step.cpp toolchain.cpp type_probes.cpp
  worker.cpp worker_main.cpp
  link/driver_backend.cpp link/link.cpp link/link_check.cpp link/link_input.cpp
  link/ltoir_check.cpp link/nvjitlink_backend.cpp link/ptx_check.cpp
  nvcc/compiler.cpp nvcc/dependencies.cpp nvcc/preprocessor.cpp
  nvrtc/compiler.cpp nvrtc/header_trace.cpp nvrtc/precompiled_headers.cpp nvrtc/session.cpp
  nvrtc/standard_headers.cpp nvrtc/toolkit_headers.cpp)
add_library(kernelpack::compiler ALIAS kernelpack_compiler)
target_link_libraries(kernelpack_compiler PUBLIC kernelpack_runtime PRIVATE kernelpack_store kernelpack_toolchain)
kernelpack_install(kernelpack_compiler)

# Tells a user's program where the workers are; see kernelpack/detail/home.hpp. A target that is
# installed beside them sets the property KERNELPACK_FINDS_OWN_HOME instead.
set(home $<BUILD_INTERFACE:${PROJECT_BINARY_DIR}>$<INSTALL_INTERFACE:$<INSTALL_PREFIX>>)
target_compile_definitions(kernelpack_compiler INTERFACE
  $<$<NOT:$<BOOL:$<TARGET_PROPERTY:KERNELPACK_FINDS_OWN_HOME>>>:KERNELPACK_HOME_HINT="${home}">)
