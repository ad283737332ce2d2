# `make fuzz` builds and runs these, in the asan preset.
add_executable(fuzz_parsers EXCLUDE_FROM_ALL parsers.cpp)
target_link_libraries(fuzz_parsers PRIVATE kernelpack::compiler kernelpack_record_model)
target_link_options(fuzz_parsers PRIVATE -fsanitize=fuzzer)

add_executable(fuzz_seeds EXCLUDE_FROM_ALL seeds.cpp)
target_link_libraries(fuzz_seeds PRIVATE kernelpack::compiler kernelpack_record_model)
