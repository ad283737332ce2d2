add_library(kernelpack_system STATIC
  channel.cpp compression.cpp debug_information.cpp digest.cpp file.cpp file_lock.cpp
  file_status.cpp file_watch.cpp folders.cpp format.cpp home.cpp
  interruption.cpp keys.cpp loader.cpp log.cpp named_pipe.cpp parallel.cpp process.cpp
  shared_library.cpp signals.cpp text.cpp this_process.cpp
  processor/aarch64.cpp processor/processor.cpp processor/x86_64.cpp)

# It compiles fmt itself, which a translation unit cannot do after seeing fmt's declarations.
set_source_files_properties(format.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(log.cpp PROPERTIES
  COMPILE_DEFINITIONS KERNELPACK_VERSION="${PROJECT_VERSION}")

kernelpack_optimize_for_size(compression.cpp debug_information.cpp digest.cpp file.cpp folders.cpp
  format.cpp keys.cpp log.cpp shared_library.cpp text.cpp)

target_compile_features(kernelpack_system PUBLIC cxx_std_20)
target_include_directories(kernelpack_system PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
target_link_libraries(kernelpack_system PRIVATE
  kernelpack::lz4 kernelpack::sodium kernelpack::zstd Threads::Threads ${CMAKE_DL_LIBS})
kernelpack_install(kernelpack_system)
