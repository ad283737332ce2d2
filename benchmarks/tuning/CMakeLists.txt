kernelpack_add_pack(tuned_saxpy SOURCES ../runtime/saxpy.cu TARGETS sm_80 sm_90 sm_100 sm_120 ${KERNELPACK_CPU_TARGET}
  OPTIONS --variants saxpy.json)

add_executable(tuning_benchmark main.cpp)
target_include_directories(tuning_benchmark PRIVATE ..)
target_link_libraries(tuning_benchmark PRIVATE kernelpack::runtime)
add_dependencies(tuning_benchmark tuned_saxpy)
add_dependencies(benchmarks tuning_benchmark)
