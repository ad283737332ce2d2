#pragma once

// Warp's and Numba's compilers are Python packages, so work on .py sources is done by
// kernelpack's own, in a Python that this starts.

#include <vector>

#include "cli/command.hpp"
#include "kernelpack/build.hpp"
#include "system/file.hpp"

namespace kp::cli {

bool is_python_source(const fs::path& file);

/// Does all that the `build` command's `arguments` ask, but report. With no `targets`, each module
/// is built for those of the usual ones that it can be.
BuildSummary build_in_python(const Arguments& arguments, const fs::path& file,
                             const std::vector<Target>& targets);

/// Does what the `stubs` command does, and gives its summary.
std::string write_stubs_in_python(const fs::path& pack, const fs::path& source,
                                  const fs::path& output);

}  // namespace kp::cli
