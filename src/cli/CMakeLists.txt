add_executable(kernelpack_cli
  main.cpp building.cpp command.cpp contents.cpp launch_operands.cpp launch_values.cpp
  python_sources.cpp
  build.cpp cache.cpp compile.cpp doctor.cpp extract.cpp header.cpp inspect.cpp launch.cpp link.cpp
  keygen.cpp nvcc.cpp sign.cpp verify.cpp
  merge.cpp record.cpp recordings.cpp retarget.cpp run.cpp strip.cpp stubs.cpp
  inspect_variants.cpp tune.cpp variants_file.cpp)
add_executable(kernelpack::cli ALIAS kernelpack_cli)
target_link_libraries(kernelpack_cli PRIVATE kernelpack::compiler kernelpack::record kernelpack_driver)
set_target_properties(kernelpack_cli PROPERTIES
  OUTPUT_NAME kernelpack
  RUNTIME_OUTPUT_DIRECTORY ${KERNELPACK_BIN_DIR}
  KERNELPACK_FINDS_OWN_HOME ON)
kernelpack_install(kernelpack_cli)
