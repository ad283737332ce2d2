# model/     calls and replies, their identities, their headers and their place in a pack
# tools/     a Tool for each compiler that can be recorded
# engine/    what answers a compiler's calls inside an application
# stand_ins/ the small libraries and programs that lead those calls to the engine
# launcher/  the public API: running an application, and rewriting packs

# Clang 19 warns of what libstdc++ 12 does inside std::stable_sort.
add_compile_options(-Wno-deprecated-declarations)

add_library(kernelpack_record_model STATIC
  model/call.cpp model/command_line.cpp model/framework_cache.cpp model/frameworks.cpp
  model/header_check.cpp model/headers.cpp
  model/host_flags.cpp model/identity.cpp model/include_lines.cpp model/include_trace.cpp
  model/logs.cpp model/recording.cpp model/rename.cpp model/search_log.cpp model/search_path.cpp
  model/session.cpp model/shared_recordings.cpp
  tools/binary_tools.cpp tools/host_compilers.cpp tools/library_results.cpp tools/marked_call.cpp
  tools/numba_names.cpp tools/nvcc.cpp tools/nvjitlink.cpp tools/nvrtc.cpp tools/nvvm.cpp
  tools/program_arguments.cpp tools/program_inputs.cpp tools/program_run.cpp tools/table.cpp)
target_include_directories(kernelpack_record_model SYSTEM PRIVATE ${KERNELPACK_JSON_INCLUDE})
kernelpack_add_schemas(kernelpack_record_model model/recording.fbs)
target_link_libraries(kernelpack_record_model
  PUBLIC kernelpack_pack kernelpack_store kernelpack_toolchain)

add_library(kernelpack_record STATIC
  launcher/cache_files.cpp launcher/inventory.cpp launcher/kept_files.cpp launcher/pack_output.cpp
  launcher/pack_tools.cpp launcher/programs.cpp launcher/rebuild.cpp launcher/record_command.cpp
  launcher/recording_draft.cpp launcher/replay.cpp launcher/seed.cpp launcher/session_host.cpp
  launcher/warp_modules.cpp)
# It uses nothing of the compiler library, but its users have always had that with it.
target_link_libraries(kernelpack_record PUBLIC kernelpack_record_model INTERFACE kernelpack_compiler)
add_library(kernelpack::record ALIAS kernelpack_record)
kernelpack_install(kernelpack_record kernelpack_record_model)

add_library(kernelpack_engine SHARED
  engine/binding.cpp engine/cache_entry.cpp engine/delivery.cpp engine/fallback.cpp
  engine/library_entry.cpp engine/miss.cpp
  engine/nvjitlink_api.cpp engine/nvrtc_api.cpp engine/nvvm_api.cpp engine/products.cpp
  engine/program_entry.cpp engine/real_compiler.cpp engine/rebuild_entry.cpp engine/recorder.cpp
  engine/replayer.cpp engine/settings.cpp engine/stand_in.cpp)
target_link_libraries(kernelpack_engine PRIVATE kernelpack_record_model)
# Loading the system's C++ library would keep a conda environment from loading its newer one.
target_link_options(kernelpack_engine PRIVATE -static-libstdc++ LINKER:-z,nodelete)

# Most of their build time is in the headers that their files share.
if(NOT CMAKE_UNITY_BUILD)
  set_target_properties(kernelpack_record_model kernelpack_record kernelpack_engine PROPERTIES
    UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 12)
endif()

add_subdirectory(stand_ins)
add_dependencies(kernelpack_record kernelpack_toolkit)
