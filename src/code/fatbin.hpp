#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/image.hpp"

namespace kp {

bool is_fatbin(std::string_view bytes);

/// The cubins and PTX of a fatbin. LTO-IR is left out, and so is what older toolkits compressed
/// with LZ4, so there may be none.
std::vector<Image> fatbin_members(std::string_view bytes, std::string_view name);

/// The same, but throws if there are none.
std::vector<Image> split_fatbin(std::string_view bytes, std::string_view name);

/// An uncompressed fatbin. Each member keeps its description in a trailer.
std::string write_fatbin(std::span<const Image> members);

}  // namespace kp
