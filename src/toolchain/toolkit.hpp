#pragma once

// Finding NVIDIA's files, without loading any.

#include <optional>
#include <string_view>
#include <vector>

#include "core/file.hpp"

namespace kp {

enum class ToolkitPart { nvrtc, nvjitlink, nvvm, libdevice, device_runtime, headers, cccl };

std::string_view name_of(ToolkitPart part);

/// Searches CUDA_HOME, NVIDIA's wheels, the conda prefix, /usr/local/cuda and the system, in that
/// order; or only the folders of KERNELPACK_CUDA_PATH, if that is set.
std::optional<fs::path> find_in_toolkit(ToolkitPart part);

/// Throws, saying where it looked and how to install the part, if it is missing.
fs::path require_in_toolkit(ToolkitPart part);

/// The include folders of the toolkit that has NVRTC.
std::vector<fs::path> toolkit_include_folders();

/// The folder of CCCL, the open-source headers, if it is apart from the proprietary ones.
std::vector<fs::path> cccl_include_folders();

}  // namespace kp
