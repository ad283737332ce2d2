kernelpack_add_test(cpu_passes_test SOURCES passes_test.cpp LIBRARIES kernelpack_cpu_backend)

kernelpack_add_pack(cpu_executor_pack SOURCES kernels/executor.cu TARGETS ${KERNELPACK_CPU_TARGET})
kernelpack_add_test(cpu_executor_test SOURCES executor_test.cpp)
add_dependencies(cpu_executor_test cpu_executor_pack)
target_compile_definitions(cpu_executor_test PRIVATE
  EXECUTOR_PACK="$<TARGET_PROPERTY:cpu_executor_pack,KERNELPACK_FILE>")
