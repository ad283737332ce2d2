#pragma once

#include <span>
#include <string>
#include <vector>

#include "kernelpack/source.hpp"

namespace kp {

/// Whether the source has the word, or a header does that it includes from its own folder.
bool mentions(const Source& source, const std::string& word);

/// The name expressions that are meant for `sources[index]`: those whose name it mentions, and
/// those that no source mentions, which must come from a header.
std::vector<std::string> expressions_for(std::size_t index, std::span<const Source> sources,
                                         std::vector<std::string> expressions);

}  // namespace kp
