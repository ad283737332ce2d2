add_library(kernelpack_pack STATIC archive.cpp archive_writer.cpp draft.cpp modules.cpp outputs.cpp signing.cpp
  variants.cpp winners.cpp)
kernelpack_optimize_for_size(archive.cpp archive_writer.cpp draft.cpp modules.cpp outputs.cpp
  signing.cpp variants.cpp winners.cpp)
kernelpack_add_schemas(kernelpack_pack index.fbs variants.fbs)
target_link_libraries(kernelpack_pack PUBLIC kernelpack_core)
kernelpack_install(kernelpack_pack)
