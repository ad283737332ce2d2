target_sources(kernelpack_core PRIVATE
  cubin.cpp fatbin.cpp image_file.cpp ptx.cpp symbols.cpp trailer.cpp)
