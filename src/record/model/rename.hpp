#pragma once

// Giving recorded code the names that this run expects: Numba's symbols, and a link's folders.

#include <map>
#include <string>
#include <string_view>

namespace kp::record {

/// New names by old. All apply at once, so two names may swap.
using Renames = std::map<std::string, std::string>;

/// Also renames what is named after a symbol: `kernel_param_0`, `.text.kernel`.
std::string rename_in_text(std::string_view text, const Renames& renames);

/// For a file of any kind, and names that keep their length: the folders that a link wrote into it.
std::string rename_in_place(std::string bytes, const Renames& renames);

/// Renames symbols and sections. Debugging data keeps the old names.
std::string rename_in_cubin(std::string_view cubin, const Renames& renames);

}  // namespace kp::record
