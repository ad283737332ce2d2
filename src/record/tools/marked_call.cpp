#include "record/tools/marked_call.hpp"

#include <algorithm>
#include <iostream>
#include <iterator>

#include "record/tools/program_arguments.hpp"
#include "record/tools/program_inputs.hpp"
#include "record/tools/program_run.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

/// A longer path is written as it is, and so counts in the key.
constexpr std::size_t padded_folder_bytes = 512;

constexpr std::string_view linker_folder_flags[] = {"-rpath", "-rpath-link", "-R", "-L",
                                                    "-library-path"};
/// A word that follows one of these is no input, even if there is a file of that name.
constexpr std::string_view name_flags[] = {"-soname", "-h", "-z", "-m", "-e", "-u", "-b", "-l"};
constexpr std::string_view writing_flags[] = {"-Map", "-dependency-file", "-out-implib", "-o"};

/// The linker takes each long flag with one dash or two.
bool is_one_of(std::string_view flag, std::span<const std::string_view> flags) {
  return std::ranges::count(flags, flag.starts_with("--") ? flag.substr(1) : flag) != 0;
}

bool is_shared_library(const Input& input) {
  return input.kind == ".so" || contains(fs::path(input.name).filename().native(), ".so.");
}

/// The folder in an input's name that may be written into the output, filled out. Empty if there is
/// none, or it cannot move.
std::string padded_folder(const Input& input) {
  std::string folder;
  if (input.kind == input_kind::folder) {
    folder = input.name;
  } else if (is_shared_library(input)) {
    folder = fs::path(input.name).parent_path();
  }

  if (!folder.starts_with('/') || folder.size() >= padded_folder_bytes) {
    return "";
  }
  folder.resize(padded_folder_bytes, '/');
  return folder;
}

std::string name_for_program(const Input& input) {
  const std::string folder = padded_folder(input);
  if (folder.empty()) {
    return input.name;
  }
  return input.kind == input_kind::folder ? folder
                                          : folder + fs::path(input.name).filename().native();
}

/// What of an input's name counts in the key, since the output may hold it.
std::string keyed_name(const Call& call, const Input& input) {
  const fs::path name = input.name;
  if (!padded_folder(input).empty()) {
    return input.kind == input_kind::folder ? "" : name.filename();
  }
  // `ld -b binary` names symbols after the whole path.
  if (input.kind == input_kind::folder || is_shared_library(input) ||
      has_option(call.options, {"binary", "-bbinary", "--format=binary"})) {
    return name;
  }
  const bool names_itself = is_source_extension(input.kind) && contains(input.content, "__FILE__");
  return names_itself && !has_made_up_name(name) ? name.filename() : "";
}

std::vector<std::string> library_names(const std::vector<std::string>& words) {
  std::vector<std::string> names;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "-l" && word + 1 != words.end()) {
      names.push_back(word[1]);
    } else if (word->starts_with("-l")) {
      names.push_back(word->substr(2));
    }
  }
  return names;
}

}  // namespace

bool is_operand(const Option& option) {
  return option.role == OptionRole::other &&
         (option.name == standard_input_name || option.name == "/dev/null" ||
          (!option.name.starts_with('-') && is_file(option.name)));
}

bool has_made_up_name(const fs::path& file) {
  constexpr int digest_length = 24;
  const std::string name = file.filename();
  const auto is_digit_of_digest = [](char c, bool) {
    return (c >= '0' && c <= '9') || (c >= 'a' && c <= 'z');
  };
  return name.starts_with("tmp") || std::search_n(name.begin(), name.end(), digest_length, true,
                                                  is_digit_of_digest) != name.end();
}

void MarkedCallWriter::add(const Option& option) {
  if (option.role == OptionRole::output) {
    invocation_.output_file = option.value;
  } else if (option.role == OptionRole::unsupported || names_stream(option)) {
    invocation_.obstacle = "of " + join(option.words, " ");
  } else if (is_operand(option)) {
    add_words({mark_file(option.name)});
  } else if (option.role != OptionRole::dependencies) {
    add_words(option.words);
  }
}

void MarkedCallWriter::add_words(const std::vector<std::string>& words) {
  std::ranges::copy(words, std::back_inserter(invocation_.call.options));
}

std::string MarkedCallWriter::mark_file(const std::string& name, const std::string& kind) {
  const bool is_on_disk = name != standard_input_name && is_file(name);
  invocation_.call.add_input(kind.empty() ? fs::path(name).extension().native() : kind, name,
                             is_on_disk ? read_file(name) : "");
  return std::string(file_mark);
}

std::string MarkedCallWriter::mark_folders(std::string_view list) {
  std::vector<std::string> marked;
  for (const std::string_view folder : split(list, ':')) {
    invocation_.call.add_input(input_kind::folder, std::string(folder), "");
    marked.emplace_back(file_mark);
  }
  return join(marked, ":");
}

std::string MarkedCallWriter::mark_linker_word(const std::string& word) {
  // The flag that a value belongs to is in the word before it, or begins its own.
  std::string flag = std::exchange(last_linker_word_, word);
  std::size_t start = 0;
  if (word.starts_with("-L") || (word.starts_with("-T") && is_file(word.substr(2)))) {
    flag = word.substr(0, start = 2);
  } else if (word.starts_with('-')) {
    flag = word.substr(0, word.find('='));
    start = std::min(flag.size() + 1, word.size());
  }
  const std::string value = word.substr(start);

  if (is_one_of(flag, writing_flags) || word.starts_with('@')) {
    invocation_.obstacle = "of the linker's " + word;
  } else if (!value.empty() && is_one_of(flag, linker_folder_flags) && !is_file(value)) {
    return word.substr(0, start) + mark_folders(value);
  } else if (is_file(value) && !is_one_of(flag, name_flags)) {
    return word.substr(0, start) + mark_file(value);
  }
  return word;
}

void MarkedCallWriter::finish() {
  Call& call = invocation_.call;
  const auto is_file_input = [](const Input& input) { return input.kind != input_kind::folder; };
  auto named = std::ranges::find_if(call.inputs, is_source_extension, &Input::kind);
  if (named == call.inputs.end()) {
    named = std::ranges::find_if(call.inputs, is_file_input);
  }
  if (named == call.inputs.end()) {
    // As when Python's find_library links nothing, to see where a library is.
    invocation_.is_local |=
        invocation_.obstacle.empty() && (!invocation_.output_file.empty() || !call.inputs.empty());
    return;
  }
  call.name = named->name;

  const std::string line = join(call.options, " ");
  if (line.size() - replace_all(line, file_mark, "").size() !=
      call.inputs.size() * file_mark.size()) {
    invocation_.obstacle = formatted("an option holds {}", file_mark);
  }
  for (const Input& input : call.inputs) {
    const bool is_assembly = input.name.ends_with(".s") || input.name.ends_with(".S");
    if ((is_assembly && contains(input.content, ".include")) ||
        ((is_assembly || is_source_extension(input.kind)) && contains(input.content, ".incbin"))) {
      invocation_.obstacle = formatted("{} has the assembler read another file", input.name);
    }
  }

  // Only now, since a command that is not recorded must still find its input there.
  for (Input& input : call.inputs) {
    if (input.name == standard_input_name && invocation_.obstacle.empty() &&
        !invocation_.is_local) {
      input.content.assign(std::istreambuf_iterator<char>(std::cin), {});
      input.digest = content_digest(input.content);
    }
  }
}

std::vector<std::string> unmarked_arguments(const Call& call) {
  std::vector<std::string> arguments = call.options;
  std::size_t next = 0;
  for (std::string& word : arguments) {
    for (std::size_t at = 0; (at = word.find(file_mark, at)) != std::string::npos;) {
      const std::string name = name_for_program(call.inputs.at(next++));
      word.replace(at, file_mark.size(), name);
      at += name.size();
    }
  }
  return arguments;
}

void hash_marked_inputs(const Call& call, const FindProduct& find_product, Hasher& hasher,
                        Identity& identity) {
  hash_program_inputs(call, find_product, hasher, identity,
                      [&](const Input& input) { hasher.add(input.kind).add(input.digest); });

  // The folders move, but not which inputs have one in common.
  std::vector<std::string>& folders = identity.symbols;
  for (const Input& input : call.inputs) {
    hasher.add(keyed_name(call, input));
    if (std::string folder = padded_folder(input); !folder.empty()) {
      const std::size_t index = std::ranges::find(folders, folder) - folders.begin();
      hasher.add(index);
      if (index == folders.size()) {
        folders.push_back(std::move(folder));
      }
    }
  }
  identity.libraries = static_library_digests(call, library_names(call.options));
}

}  // namespace kp::record
