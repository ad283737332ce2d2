set(executor bounds children device_output fiber grid launch lookout pages pool scheduler services
  stored_arguments task warp)
list(TRANSFORM executor REPLACE ".+" "cpu/\\0.cpp")
set(races conflicts order places report shadow sweep uninitialised watch)
list(TRANSFORM races REPLACE ".+" "cpu/races/\\0.cpp")
set(tuning agreement chooser measure report tuned_kernel written_arrays)
list(TRANSFORM tuning REPLACE ".+" "tuning/\\0.cpp")

add_library(kernelpack_runtime STATIC
  conversion.cpp device.cpp encoder.cpp kernel.cpp memory.cpp module.cpp ordering.cpp
  pack.cpp places.cpp recorder.cpp stream.cpp strided_view.cpp tensor_map.cpp texture.cpp
  time_units.cpp value.cpp value_shapes.cpp variable.cpp ${tuning}
  cpu/device.cpp cpu/device_printf.cpp cpu/heap.cpp cpu/library.cpp cpu/processor.cpp
  cpu/wild_accesses.cpp
  cpu/device_texture.cpp cpu/texture.cpp ${executor} ${races}
  cuda/code.cpp cuda/device.cpp cuda/driver.cpp cuda/foreign_context.cpp cuda/function.cpp
  cuda/holding.cpp cuda/texture.cpp cuda/unified_memory.cpp cuda/unloading.cpp)
add_library(kernelpack::runtime ALIAS kernelpack_runtime)
target_link_libraries(kernelpack_runtime PUBLIC kernelpack_pack)

include(${PROJECT_SOURCE_DIR}/cmake/ContextSwitch.cmake)
kernelpack_add_context_switch(kernelpack_runtime)

set(cold_tuning ${tuning})
list(REMOVE_ITEM cold_tuning tuning/tuned_kernel.cpp)
kernelpack_optimize_for_size(device.cpp memory.cpp module.cpp pack.cpp places.cpp recorder.cpp
  tensor_map.cpp texture.cpp time_units.cpp value_shapes.cpp variable.cpp ${cold_tuning}
  cpu/device_printf.cpp cpu/device_texture.cpp cpu/heap.cpp cpu/library.cpp cpu/processor.cpp
  cpu/texture.cpp cpu/wild_accesses.cpp
  cuda/code.cpp cuda/device.cpp cuda/driver.cpp cuda/texture.cpp cuda/unloading.cpp
  ../frameworks/description.cpp ../frameworks/host_library.cpp ../frameworks/lookup.cpp
  ../frameworks/matching.cpp ../frameworks/numba_kernel.cpp ../frameworks/warp_header.cpp
  ../frameworks/warp_kernel.cpp)

# One translation unit lets the scheduler's small functions be inlined into each other.
if(NOT CMAKE_UNITY_BUILD)
  set_source_files_properties(${executor} PROPERTIES UNITY_GROUP executor)
  set_source_files_properties(${races} PROPERTIES UNITY_GROUP races)
  set_target_properties(kernelpack_runtime PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endif()
kernelpack_install(kernelpack_runtime)
