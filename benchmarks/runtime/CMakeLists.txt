kernelpack_add_pack(saxpy SOURCES saxpy.cu TARGETS sm_80 sm_90 sm_100 sm_120 cpu)

add_executable(first_result first_result.cpp)
target_link_libraries(first_result PRIVATE kernelpack::runtime)
add_executable(bare_cpu bare_cpu.cpp)
add_executable(bare_gpu bare_gpu.cpp)

add_executable(runtime_benchmark main.cpp)
target_include_directories(runtime_benchmark PRIVATE ..)
target_link_libraries(runtime_benchmark PRIVATE kernelpack::runtime)
add_dependencies(runtime_benchmark saxpy first_result bare_cpu bare_gpu)
add_dependencies(benchmarks runtime_benchmark)
