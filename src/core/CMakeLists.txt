add_library(kernelpack_core STATIC
  attributes.cpp dialect.cpp image_codec.cpp image_lookup.cpp include_roots.cpp job.cpp
  members.cpp names.cpp nvcc_flags.cpp option_table.cpp options.cpp parameter_types.cpp scalar.cpp source.cpp target.cpp)
kernelpack_optimize_for_size(attributes.cpp dialect.cpp image_codec.cpp image_lookup.cpp members.cpp
  names.cpp parameter_types.cpp source.cpp target.cpp
  ../binary/cubin.cpp ../binary/elf.cpp ../binary/fatbin.cpp ../binary/image_file.cpp
  ../binary/ptx.cpp ../binary/symbols.cpp ../binary/trailer.cpp)
kernelpack_add_schemas(kernelpack_core image.fbs job.fbs)
target_link_libraries(kernelpack_core PUBLIC kernelpack_system)
kernelpack_install(kernelpack_core)
