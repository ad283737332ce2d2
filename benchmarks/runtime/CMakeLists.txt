kernelpack_add_pack(saxpy SOURCES saxpy.cu TARGETS sm_80 sm_90 sm_100 sm_120 ${KERNELPACK_CPU_TARGET})

add_executable(first_result first_result.cpp)
target_link_libraries(first_result PRIVATE kernelpack::runtime)
add_executable(bare_cpu bare_cpu.cpp)
add_executable(bare_gpu bare_gpu.cpp)

add_executable(runtime_benchmark main.cpp)
target_include_directories(runtime_benchmark PRIVATE ..)
target_link_libraries(runtime_benchmark PRIVATE kernelpack::runtime)
add_dependencies(runtime_benchmark saxpy first_result bare_cpu bare_gpu)
add_dependencies(benchmarks runtime_benchmark)

kernelpack_add_pack(c_launches SOURCES saxpy.cu by_members.cu
  TARGETS sm_90 compute_80 ${KERNELPACK_CPU_TARGET})
kernelpack_add_pack(c_tuned_launches SOURCES saxpy.cu
  TARGETS sm_90 compute_80 ${KERNELPACK_CPU_TARGET} OPTIONS --variants ../tuning/saxpy.json)

add_executable(c_benchmark c_launches.cpp)
target_include_directories(c_benchmark PRIVATE ..)
target_link_libraries(c_benchmark PRIVATE kernelpack::c kernelpack::runtime)
set_target_properties(c_benchmark PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
add_dependencies(c_benchmark c_launches c_tuned_launches fake_driver)
add_dependencies(benchmarks c_benchmark)
