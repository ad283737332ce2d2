# libkernelpack.so, which is all of kernelpack/kernelpack.h. It needs only glibc and libgcc_s.

add_library(kernelpack_c SHARED
  arguments.cpp boundary.cpp devices.cpp direct_arguments.cpp kernels.cpp launches.cpp memory.cpp
  packs.cpp parameters.cpp replay.cpp value_list.cpp variables.cpp)
add_library(kernelpack::c ALIAS kernelpack_c)
target_link_libraries(kernelpack_c PRIVATE kernelpack_record kernelpack_runtime)
target_include_directories(kernelpack_c PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

# The interface only grows, so its SOVERSION is for good. Replay finds libexec from lib, in the
# build folder too.
set_target_properties(kernelpack_c PROPERTIES
  OUTPUT_NAME kernelpack EXPORT_NAME c SOVERSION 1
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib KERNELPACK_FINDS_OWN_HOME ON
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# It has its own C++ library, since its host may bring an older one. It is never unloaded, since the
# CPU's threads run its code.
target_link_options(kernelpack_c PRIVATE -static-libstdc++ LINKER:-z,nodelete
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)

configure_file(kernelpack.pc.in kernelpack.pc @ONLY)
install(TARGETS kernelpack_c EXPORT kernelpack LIBRARY DESTINATION lib COMPONENT c)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/kernelpack.pc DESTINATION lib/pkgconfig COMPONENT c)
install(FILES ${PROJECT_SOURCE_DIR}/include/kernelpack/kernelpack.h DESTINATION include/kernelpack
  COMPONENT c)
