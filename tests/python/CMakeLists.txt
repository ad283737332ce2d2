# It needs packs that only Python can build, so test_other_hosts.py runs it.
add_executable(python_kernels_test python_kernels_test.cpp)
target_link_libraries(python_kernels_test PRIVATE kernelpack_test_support)
target_compile_options(python_kernels_test PRIVATE -O0)
set_target_properties(python_kernels_test PROPERTIES
  RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
