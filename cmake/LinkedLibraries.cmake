# What a program that uses kernelpack links besides. Static archives come first, so that the program
# needs nothing installed where it runs. A release's archive has its own, in lib/kernelpack.

find_package(Threads REQUIRED)

foreach(_kernelpack_library IN ITEMS lz4 sodium zstd)
  if(NOT TARGET kernelpack::${_kernelpack_library})
    find_library(KERNELPACK_LIBRARY_${_kernelpack_library}
      NAMES lib${_kernelpack_library}.a ${_kernelpack_library}
      HINTS ${CMAKE_CURRENT_LIST_DIR}/../../kernelpack REQUIRED)
    add_library(kernelpack::${_kernelpack_library} UNKNOWN IMPORTED GLOBAL)
    set_target_properties(kernelpack::${_kernelpack_library} PROPERTIES
      IMPORTED_LOCATION ${KERNELPACK_LIBRARY_${_kernelpack_library}})
  endif()
endforeach()
unset(_kernelpack_library)
