#pragma once

// What a compiler's options mean for recording. Only the few that name a place or a target are
// understood; any other is kept as it was written, so it counts in the key.

#include <optional>
#include <string>
#include <vector>

#include "kernelpack/target.hpp"
#include "record/model/call.hpp"

namespace kp::record {

/// Where a program minds the order of files and options, this stands in its options for each input.
inline constexpr std::string_view file_mark = "<file>";

enum class OptionRole {
  other,
  include,          ///< A folder to search for headers.
  system_include,   ///< The same, searched after those.
  bundled_headers,  ///< A folder that NVRTC fills with its own headers.
  pre_include,
  architecture,
  tool,         ///< Names a program, whose folder does not matter.
  inert,        ///< Has no effect on the code.
  precompiled,  ///< Hides which headers were read, and has no effect on the code.
  place,        ///< Names a folder that the compiler needs, and that may move.
  output,
  dependencies,  ///< Asks for make rules that list the headers.
  options_file,
  unsupported,  ///< Reads or writes files that a recording cannot follow.
};

enum class Takes {
  nothing,
  value,   ///< In the next word, or after "=".
  joined,  ///< That, or straight after the name, as in -Ifolder.
};

struct Spelling {
  std::string_view short_name;
  std::string_view long_name;
  Takes takes;
  OptionRole role;
};

struct Option {
  OptionRole role = OptionRole::other;
  std::string name;  ///< The long name if the option is a known one, else the whole word.
  std::string value;
  std::vector<std::string> words;  ///< As written.
};

std::vector<Option> parse_options(const Tool& tool, const std::vector<std::string>& words);
std::vector<Option> options_of(const Call& call);

/// The same option with another value.
Option with_value(Option option, std::string value);

std::vector<std::string> words_of(const std::vector<Option>& options);

/// The options as they count in a key: without install paths, and without the target.
std::vector<std::string> keyed_options(const std::vector<Option>& options);

/// The one target that the options name. Nothing if they name none, or several.
std::optional<Target> target_of(const std::vector<Option>& options);

/// Puts `target` in the place of the one that a call names.
void replace_target(Call& call, Target target);

/// Whether `target` is PTX, and the call asks for a cubin.
bool turns_cubin_to_ptx(const Call& call, Target target);

/// `path` from `folder`, without "." and doubled slashes. ".." stays, as links may lead anywhere.
fs::path tidy_path(const fs::path& folder, const fs::path& path);

/// The rest of `path` after `folder`, if it begins so. Both must be tidy.
std::optional<std::string> name_under(const fs::path& folder, const fs::path& path);

/// Whether nvcc preprocesses a file with this ending, such as ".cu".
bool is_source_extension(const std::string& extension);

bool has_option(const std::vector<std::string>& words,
                std::initializer_list<std::string_view> spellings);

}  // namespace kp::record
