kernelpack_add_pack(galaxy_pack OUTPUT galaxy.kpk
  SOURCES gravity.cu picture.cu
  TARGETS sm_80 sm_90 compute_80 ${KERNELPACK_CPU_TARGET})

add_executable(galaxy main.cpp)
target_link_libraries(galaxy PRIVATE kernelpack::runtime)
add_dependencies(galaxy galaxy_pack)
