# A CUDA C++ kernel launches a kernel that exists only as PTX. Run the result with
#   kernelpack launch triangle.kpk fill_triangle --grid 1 --block 64 64 out:rows.npy:float32:64x64

set(source ${CMAKE_CURRENT_SOURCE_DIR})
add_custom_command(
  OUTPUT triangle.kpk
  BYPRODUCTS child.ptx child.h
  COMMAND kernelpack::cli compile ${source}/child.cu -o child.ptx --target compute_80
  COMMAND kernelpack::cli header child.ptx -o child.h
  COMMAND kernelpack::cli link ${source}/parent.cu child.ptx -I . -o triangle.kpk --target sm_80,sm_90
  DEPENDS child.cu parent.cu kernelpack::cli
  VERBATIM)
add_custom_target(device_launch ALL DEPENDS triangle.kpk)
