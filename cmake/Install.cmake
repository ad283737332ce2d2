# A relocatable package. Programs find each other by their places in it, so those are fixed.

include(CMakePackageConfigHelpers)

# Targets that are added here are exported as kernelpack::NAME, without their kernelpack_ prefix.
function(kernelpack_install)
  foreach(target IN LISTS ARGN)
    string(REGEX REPLACE "^kernelpack_" "" name ${target})
    set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  endforeach()
  install(TARGETS ${ARGN} EXPORT kernelpack RUNTIME DESTINATION bin ARCHIVE DESTINATION lib)
endfunction()

write_basic_package_version_file(${PROJECT_BINARY_DIR}/kernelpackConfigVersion.cmake
  COMPATIBILITY AnyNewerVersion)

install(DIRECTORY include/kernelpack DESTINATION include)
install(EXPORT kernelpack NAMESPACE kernelpack:: FILE kernelpackTargets.cmake
  DESTINATION lib/cmake/kernelpack)
install(FILES
  cmake/AddPack.cmake cmake/LinkedLibraries.cmake cmake/embedded_pack.cpp.in
  cmake/embedded_pack.hpp.in cmake/kernelpackConfig.cmake
  ${PROJECT_BINARY_DIR}/kernelpackConfigVersion.cmake
  DESTINATION lib/cmake/kernelpack)
