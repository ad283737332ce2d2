#pragma once

#include "binding.hpp"
#include "kernelpack/build.hpp"

namespace kp::python {

/// Takes `cache`, `cache_dir`, `cache_size`, `jobs`, `timeout` and `progress` out of `keywords`.
BuildOptions take_build_options(nb::kwargs& keywords);

/// Lets a callback that runs, and is destroyed, without the GIL hold on to a Python object.
std::shared_ptr<nb::object> share_between_threads(nb::handle object);

}  // namespace kp::python
