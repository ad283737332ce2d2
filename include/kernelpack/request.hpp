#pragma once

#include <optional>
#include <vector>

#include "kernelpack/options.hpp"
#include "kernelpack/source.hpp"
#include "kernelpack/target.hpp"

namespace kp {

/// Everything that decides a compiler's output, apart from the compiler and the headers on disk.
struct Request {
  /// One input is compiled; several are linked as well.
  std::vector<Source> inputs;
  Target target;
  Options options;
  /// By default, code that the target can load: a cubin for `sm_*`, PTX for `compute_*` and a
  /// shared object for a CPU, linked if that takes a link. Naming `ptx`, `cubin` or `ltoir` for
  /// one input stops before the link, so the result may be a device function on its own.
  std::optional<CodeType> output;
};

}  // namespace kp
