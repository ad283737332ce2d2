find_package(GTest REQUIRED)
include(GoogleTest)

add_library(kernelpack_test_support STATIC support/main.cpp support/support.cpp)
target_include_directories(kernelpack_test_support PUBLIC .)
target_link_libraries(kernelpack_test_support PUBLIC kernelpack::runtime GTest::gmock)

# kernelpack_add_test(<name> SOURCES <file>... [LIBRARIES <library>...] [USES_TOOLKIT])
# A GoogleTest program, build/tests/<name>. Its sources are one translation unit, and it may include
# "support/support.hpp". KERNELPACK_TESTS_DIR is this folder. scripts/test-toolkits runs those that
# use the toolkit again with others.
function(kernelpack_add_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "USES_TOOLKIT" "" "SOURCES;LIBRARIES")
  add_executable(${name} ${arg_SOURCES})
  target_link_libraries(${name} PRIVATE kernelpack_test_support ${arg_LIBRARIES})
  target_compile_definitions(${name} PRIVATE KERNELPACK_TESTS_DIR="${PROJECT_SOURCE_DIR}/tests")
  # Tests are compiled far more often than their own code matters to their time.
  target_compile_options(${name} PRIVATE -O0)
  set_target_properties(${name} PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)
  if(arg_USES_TOOLKIT)
    set(labels LABELS toolkit)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES
    PROPERTIES TIMEOUT 300 ${labels})
endfunction()

add_subdirectory(python)
kernelpack_add_pack(runtime_kernels EMBED SOURCES runtime/kernels.cu TARGETS sm_90 compute_75 ${KERNELPACK_CPU_TARGET}
  OPTIONS --name-expr iota<float> --name-expr iota<size_t>)

kernelpack_add_pack(texture_kernels EMBED SOURCES runtime/textures.cu TARGETS sm_90 compute_75 ${KERNELPACK_CPU_TARGET})

kernelpack_add_pack(variant_kernels EMBED SOURCES runtime/variants.cu TARGETS compute_75 compute_90 ${KERNELPACK_CPU_TARGET}
  OPTIONS --variants runtime/variants.json)

kernelpack_add_test(runtime_tests
  SOURCES system/file_test.cpp system/parallel_test.cpp system/process_test.cpp
          core/names_test.cpp core/options_test.cpp
          core/target_test.cpp pack/pack_test.cpp runtime/launch_test.cpp runtime/memory_test.cpp
          runtime/processor_test.cpp runtime/texture_test.cpp
          runtime/tuning_test.cpp
  LIBRARIES runtime_kernels texture_kernels variant_kernels)
# As it is in a user's program on Arm.
target_compile_options(runtime_tests PRIVATE -funsigned-char)

kernelpack_add_test(compiler_tests
  SOURCES compile/cache_test.cpp compile/kernel_scan_test.cpp compile/linker_test.cpp
          compile/module_test.cpp compile/program_test.cpp
  LIBRARIES kernelpack::compiler USES_TOOLKIT)
if(KERNELPACK_CPU_COMPILER)
  add_subdirectory(cpu)
  target_sources(compiler_tests PRIVATE cpu_language/memory_headers_test.cpp)
endif()
if(TARGET kernelpack::array)
  add_subdirectory(array)
endif()
add_subdirectory(fake_driver)
add_subdirectory(record)
add_subdirectory(fuzz)
