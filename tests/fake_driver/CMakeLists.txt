# build/tests/fake_driver/libcuda.so.1. A process that has loaded it gets it from dlopen too, so it
# takes the place of a real driver where there is one.
add_library(fake_driver SHARED
  driver/calls.cpp driver/launches.cpp driver/memory.cpp driver/modules.cpp driver/streams.cpp)
target_link_libraries(fake_driver PRIVATE kernelpack_core)
target_link_options(fake_driver PRIVATE LINKER:--exclude-libs,ALL)
target_compile_options(fake_driver PRIVATE -O0)
set_target_properties(fake_driver PROPERTIES
  OUTPUT_NAME cuda SOVERSION 1 UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

kernelpack_add_test(driver_tests
  SOURCES attributes_test.cpp capture_test.cpp device_test.cpp launch_test.cpp lifetime_test.cpp
    tensor_map_test.cpp
  LIBRARIES fake_driver runtime_kernels)
# This kind of search path comes before LD_LIBRARY_PATH, which may lead to a real driver.
target_link_options(driver_tests PRIVATE LINKER:--disable-new-dtags)
set_target_properties(driver_tests PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
