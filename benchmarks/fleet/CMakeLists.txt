add_executable(pack_scale pack_scale.cpp)
target_include_directories(pack_scale PRIVATE ..)
target_link_libraries(pack_scale PRIVATE kernelpack::record)
add_dependencies(benchmarks pack_scale)
