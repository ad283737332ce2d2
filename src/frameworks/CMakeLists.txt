# Launching Warp and Numba kernels is part of the runtime. A program that does not do it links none
# of this.
target_sources(kernelpack_runtime PRIVATE
  description.cpp host_library.cpp lookup.cpp matching.cpp numba_kernel.cpp
  packed_values.cpp warp_forms.cpp warp_header.cpp warp_kernel.cpp warp_layout.cpp)
