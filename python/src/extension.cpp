#include "binding.hpp"

NB_MODULE(_core, module) {
  using namespace kp::python;
  module.doc() = "kernelpack's C++ library. Use these names through the package itself.";
  // Modules outlive the interpreter, in the recorder's log, and so do their callbacks.
  nb::set_leak_warnings(false);

  bind_diagnostics(module);
  bind_devices(module);
  bind_textures(module);
  bind_tensor_maps(module);
  bind_images(module);
  bind_kernels(module);
  bind_variants(module);
  bind_tuned_kernels(module);
  bind_modules(module);
  bind_compilers(module);
  bind_builds(module);
  bind_recordings(module);
  bind_warp_bridge(module);
  bind_introspection(module);
  bind_xla(module);
  bind_arrays(module);
}
