// What our private copy of OpenBLAS finds in its environment: the link sends its `getenv` here.

#include <string_view>

#include "system/processor/processor.hpp"

namespace kp::blas {
namespace {

/// OpenBLAS goes by the processor's model, and takes one newer than itself for a Pentium 4.
const char* kernels_for_this_processor() {
  const std::string_view set = processor::best_simd_set();
  if (set == "avx512") {
    return "SkylakeX";
  }
  return set == "avx2" ? "Haswell" : nullptr;
}

}  // namespace

extern "C" const char* __wrap_getenv(const char* name) {
  // Threads of its own would spin on the cores that kernels need. We share out the work instead.
  if (std::string_view(name) == "OPENBLAS_NUM_THREADS") {
    return "1";
  }
  return std::string_view(name) == "OPENBLAS_CORETYPE" ? kernels_for_this_processor() : nullptr;
}

}  // namespace kp::blas
