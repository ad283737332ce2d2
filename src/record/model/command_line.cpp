#include "record/model/command_line.hpp"

#include <algorithm>
#include <set>

#include "core/target_choice.hpp"
#include "record/model/tool.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

constexpr Spelling nvidia_options[] = {
    {"-I", "--include-path", Takes::joined, OptionRole::include},
    {"-isystem", "--system-include", Takes::value, OptionRole::system_include},
    {"-use-bundled-headers", "--use-bundled-headers", Takes::value, OptionRole::bundled_headers},
    {"-include", "--pre-include", Takes::value, OptionRole::pre_include},
    {"-arch", "--gpu-architecture", Takes::value, OptionRole::architecture},
    {"-code", "--gpu-code", Takes::value, OptionRole::architecture},
    {"-gencode", "--generate-code", Takes::value, OptionRole::architecture},
    {"-ccbin", "--compiler-bindir", Takes::value, OptionRole::tool},
    {"-no-cache", "--no-cache", Takes::nothing, OptionRole::inert},
    {"-keep", "--keep", Takes::nothing, OptionRole::inert},
    {"-keep-dir", "--keep-dir", Takes::value, OptionRole::inert},
    {"-L", "--library-path", Takes::joined, OptionRole::place},
    {"-pch", "--pch", Takes::nothing, OptionRole::precompiled},
    {"-pch-dir", "--pch-dir", Takes::value, OptionRole::precompiled},
    {"-create-pch", "--create-pch", Takes::value, OptionRole::precompiled},
    {"-use-pch", "--use-pch", Takes::value, OptionRole::precompiled},
    {"-o", "--output-file", Takes::value, OptionRole::output},
    {"-optf", "--options-file", Takes::value, OptionRole::options_file},
    {"-odir", "--output-directory", Takes::value, OptionRole::output},
    {"-run", "--run", Takes::nothing, OptionRole::unsupported},
    {"-dryrun", "--dryrun", Takes::nothing, OptionRole::unsupported},
    {"-M", "--generate-dependencies", Takes::nothing, OptionRole::dependencies},
    {"-MM", "--generate-nonsystem-dependencies", Takes::nothing, OptionRole::dependencies},
    {"-MD", "--generate-dependencies-with-compile", Takes::nothing, OptionRole::dependencies},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", Takes::nothing,
     OptionRole::dependencies},
    {"-MF", "--dependency-output", Takes::value, OptionRole::dependencies},
    {"-MT", "--dependency-target-name", Takes::value, OptionRole::dependencies},
    {"-MP", "--generate-dependency-targets", Takes::nothing, OptionRole::dependencies},
    {"-cuda", "--cuda", Takes::nothing, OptionRole::unsupported},
    // These are listed so that a value of theirs is not taken for an option or for a file.
    {"-D", "--define-macro", Takes::joined, OptionRole::other},
    {"-Xcompiler", "--compiler-options", Takes::value, OptionRole::other},
    {"-Xlinker", "--linker-options", Takes::value, OptionRole::other},
    {"-Xnvlink", "--nvlink-options", Takes::value, OptionRole::other},
    {"-Xptxas", "--ptxas-options", Takes::value, OptionRole::other},
};

/// The value that `word` gives the option: empty if it is in the next word, or there is none.
std::optional<std::string_view> attached_value(const Spelling& spelling, std::string_view word) {
  for (const std::string_view name : {spelling.long_name, spelling.short_name}) {
    if (word == name) {
      return "";
    }
    if (spelling.takes == Takes::nothing || !word.starts_with(name)) {
      continue;
    }
    const std::string_view rest = word.substr(name.size());
    if (rest.front() == '=' || rest.front() == ' ') {
      return trim(rest.substr(1));
    }
    if (spelling.takes == Takes::joined && name == spelling.short_name) {
      return rest;
    }
  }
  return std::nullopt;
}

/// Calls `rewrite` on each target that `value` names, and puts the result in its place.
template <class Rewrite>
std::string rewrite_targets(std::string_view value, Rewrite rewrite) {
  std::string result;
  while (!value.empty()) {
    const std::size_t length = std::ranges::find_if_not(value, is_word_character) - value.begin();
    const std::string_view word = value.substr(0, std::max<std::size_t>(length, 1));
    result +=
        word.starts_with("sm_") || word.starts_with("compute_") ? rewrite(word) : std::string(word);
    value.remove_prefix(word.size());
  }
  return result;
}

bool has_target_name(std::string_view value) {
  return contains(value, "sm_") || contains(value, "compute_");
}

/// The option that begins at `words[next]`, which then moves past it.
Option take_option(std::span<const Spelling> known_options, const std::vector<std::string>& words,
                   std::size_t& next) {
  const std::string& word = words[next++];
  for (const Spelling& spelling : known_options) {
    const auto value = attached_value(spelling, trim(word));
    if (!value) {
      continue;
    }

    Option option{spelling.role, std::string(spelling.long_name), std::string(*value), {word}};
    const bool is_bare = word == spelling.short_name || word == spelling.long_name;
    if (spelling.takes != Takes::nothing && is_bare && next < words.size()) {
      option.value = option.words.emplace_back(words[next++]);
    }
    return option;
  }
  return {.name = word, .words = {word}};
}

bool is_list_of_paths(const Option& option) {
  const bool names_path = option.role == OptionRole::include ||
                          option.role == OptionRole::system_include ||
                          option.role == OptionRole::pre_include;
  return names_path && contains(option.value, ",");
}

}  // namespace

std::vector<Option> parse_options(const Tool& tool, const std::vector<std::string>& words) {
  const std::span<const Spelling> known = tool.spellings.empty() ? nvidia_options : tool.spellings;
  std::vector<Option> options;
  for (std::size_t next = 0; next < words.size();) {
    Option option = take_option(known, words, next);
    if (tool.takes_lists && is_list_of_paths(option)) {
      for (const std::string_view item : split(option.value, ',')) {
        options.push_back(with_value(option, std::string(item)));
      }
    } else {
      options.push_back(std::move(option));
    }
  }
  return options;
}

std::vector<Option> options_of(const Call& call) {
  return parse_options(call.tool(), call.options);
}

Option with_value(Option option, std::string value) {
  // NVVM and nvJitLink know only the short name.
  const std::string name = option.name == "--gpu-architecture" ? "-arch" : option.name;
  option.words = {name + "=" + value};
  if (!option.name.starts_with("--")) {
    option.words = {name, value};  // GCC's have no long form.
  }
  option.value = std::move(value);
  return option;
}

std::vector<std::string> words_of(const std::vector<Option>& options) {
  std::vector<std::string> words;
  for (const Option& option : options) {
    words.insert(words.end(), option.words.begin(), option.words.end());
  }
  return words;
}

std::vector<std::string> keyed_options(const std::vector<Option>& options) {
  const bool has_target = target_of(options).has_value();
  std::vector<std::string> keyed;
  for (const Option& option : options) {
    const fs::path path = option.value;
    switch (option.role) {
      case OptionRole::other:
      case OptionRole::output:
      case OptionRole::dependencies:
      case OptionRole::options_file:
      case OptionRole::unsupported:
        keyed.insert(keyed.end(), option.words.begin(), option.words.end());
        break;
      case OptionRole::architecture: {
        const auto hide = [](std::string_view) { return std::string("*"); };
        keyed.push_back(option.name + "=" +
                        (has_target ? rewrite_targets(option.value, hide) : option.value));
        break;
      }
      case OptionRole::pre_include:
      case OptionRole::tool:
        keyed.push_back(option.name + "=" + (path.is_absolute() ? path.filename() : path).string());
        break;
      case OptionRole::bundled_headers:
        keyed.push_back(option.name);
        break;
      case OptionRole::include:
      case OptionRole::system_include:
      case OptionRole::inert:
      case OptionRole::precompiled:
      case OptionRole::place:
        break;
    }
  }
  return keyed;
}

std::optional<Target> target_of(const std::vector<Option>& options) {
  std::set<Target> targets;
  try {
    for (const Option& option : options) {
      if (option.role != OptionRole::architecture) {
        continue;
      }
      if (!has_target_name(option.value)) {
        return std::nullopt;
      }
      rewrite_targets(option.value, [&](std::string_view name) {
        targets.insert(Target::parse(name));
        return std::string();
      });
    }
  } catch (const Error&) {
    return std::nullopt;  // The compiler will refuse it, and that is recorded as any reply is.
  }
  const auto same_gpu = [&](Target target) {
    return with_kind(target, targets.begin()->kind()) == *targets.begin();
  };
  if (targets.empty() || !std::ranges::all_of(targets, same_gpu)) {
    return std::nullopt;
  }
  return *targets.begin();  // Cubins sort first.
}

void replace_target(Call& call, Target target) {
  const auto rename = [&](std::string_view name) {
    return (name.starts_with("sm_") ? target : with_kind(target, Target::Kind::ptx)).name();
  };
  std::vector<Option> options = options_of(call);
  for (Option& option : options) {
    if (option.role == OptionRole::architecture) {
      option = with_value(option, rewrite_targets(option.value, rename));
    }
  }
  call.options = words_of(options);
}

bool turns_cubin_to_ptx(const Call& call, Target target) {
  const std::optional<Target> named = target_of(options_of(call));
  return target.kind() == Target::Kind::ptx && named && named->kind() == Target::Kind::cubin;
}

fs::path tidy_path(const fs::path& folder, const fs::path& path) {
  const std::string whole = path.is_absolute() ? path.native() : (folder / path).native();
  std::string tidy;
  for (const std::string_view part : split(whole, '/')) {
    if (!part.empty() && part != ".") {
      tidy.append("/").append(part);
    }
  }
  return tidy.empty() ? "/" : tidy;
}

std::optional<std::string> name_under(const fs::path& folder, const fs::path& path) {
  const std::string prefix = (folder / "").native();
  if (!path.native().starts_with(prefix)) {
    return std::nullopt;
  }
  return path.native().substr(prefix.size());
}

bool is_source_extension(const std::string& extension) {
  return has_option({extension}, {".cu", ".c", ".cc", ".cpp", ".cxx"});
}

bool has_option(const std::vector<std::string>& words,
                std::initializer_list<std::string_view> spellings) {
  return std::ranges::find_first_of(words, spellings) != words.end();
}

}  // namespace kp::record
