kernelpack_add_test(array_test SOURCES array_test.cpp LIBRARIES kernelpack::array kernelpack::compiler)
target_include_directories(array_test SYSTEM PRIVATE ${KERNELPACK_DLPACK_INCLUDE})

add_executable(only_random only_random.cpp)
target_link_libraries(only_random PRIVATE kernelpack::array)
set_target_properties(only_random PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
