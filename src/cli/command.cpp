#include "cli/command.hpp"

#include <algorithm>
#include <cstdio>

#include "system/file.hpp"
#include "toolchain/host_compiler.hpp"

namespace kp::cli {
namespace {

bool looks_like_flag(std::string_view word) {
  const bool negative_number = word.size() > 1 && (contains("0123456789.", word.substr(1, 1)) ||
                                                   parse_number<double>(word).has_value());
  return word.size() > 1 && word.starts_with('-') && !negative_number;
}

const Flag* find_own_flag(const Command& command, std::string_view name) {
  const auto found = std::ranges::find_if(command.flags, [&](const Flag& flag) {
    return std::ranges::count(split(flag.names, ' '), name) > 0;
  });
  return found == command.flags.end() ? nullptr : &*found;
}

[[noreturn]] void fail_unknown_flag(const Command& command, std::string_view name) {
  std::vector<std::string> names;
  names.reserve(command.flags.size());
  for (const Flag& flag : command.flags) {
    names.emplace_back(split(flag.names, ' ').front());
  }
  fail_usage("Unknown flag {}. {}", name, suggest(name, names));
}

/// A flag's name, and its value if that is in the same word: `--jobs=4`, or `-j4`.
std::pair<std::string, std::optional<std::string>> split_flag(const std::string& word) {
  if (word.starts_with("-j") && parse_number<int>(word.substr(2))) {
    return {"-j", word.substr(2)};
  }
  const std::size_t equals = word.find('=');
  return {word.substr(0, equals),
          equals == word.npos ? std::nullopt : std::optional(word.substr(equals + 1))};
}

/// nvcc looks for a header to include first in the working folder, which a worker does not have.
void pin_pre_includes(Options& options) {
  for (std::string& header : options.pre_includes) {
    if (is_file(header)) {
      header = fs::absolute(header);
    }
  }
}

/// Puts the words of each `--options-file` in its place. Such a file cannot name another.
std::vector<std::string> with_options_files(std::span<const std::string> words) {
  std::vector<std::string> all;
  auto word = words.begin();
  for (; word != words.end() && *word != "--"; ++word) {
    const auto [name, attached] = split_flag(*word);
    if (name != "--options-file" && name != "-optf") {
      all.push_back(*word);
    } else if (attached || word + 1 != words.end()) {
      std::ranges::move(words_in_file(attached ? *attached : *++word), std::back_inserter(all));
    } else {
      fail_usage("{} needs a value: FILE.", name);
    }
  }
  all.insert(all.end(), word, words.end());
  return all;
}

}  // namespace

Arguments::Arguments(const Command& command, std::span<const std::string> given) {
  const std::vector<std::string> words = command.takes_compiler_options
                                             ? with_options_files(given)
                                             : std::vector(given.begin(), given.end());
  std::vector<std::string> for_compiler;
  std::vector<std::string>& others = command.takes_compiler_options ? for_compiler : operands_;
  std::vector<std::string> after_dashes;
  for (auto word = words.begin(); word != words.end(); ++word) {
    if (*word == "--") {
      after_dashes.assign(word + 1, words.end());
      break;
    }
    const auto [name, attached] = split_flag(*word);
    const Flag* flag = find_own_flag(command, name);
    if (flag == nullptr) {
      if (looks_like_flag(*word) && !command.takes_compiler_options) {
        fail_unknown_flag(command, name);
      }
      others.push_back(*word);
      continue;
    }
    auto& values = values_[split(flag->names, ' ').front()];
    if (flag->value.empty() && attached) {
      fail_usage("{} takes no value.", name);
    }
    if (attached) {
      values.push_back(*attached);
    } else if (!flag->value.empty()) {
      if (++word == words.end()) {
        fail_usage("{} needs a value: {}.", name, flag->value);
      }
      values.push_back(*word);
    }
  }
  options_ = as_usage([&] { return Options::parse(for_compiler, &operands_); });
  pin_pre_includes(options_);
  std::ranges::move(after_dashes, std::back_inserter(command.takes_command ? command_ : operands_));

  if (command.takes_command && command_.empty()) {
    fail_usage("Name the command to run after --.");
  }
  if (operands_.size() < command.fewest_operands) {
    fail_usage("An operand is missing.");
  }
  if (operands_.size() > command.most_operands) {
    fail_usage("'{}' is one operand too many.", operands_[command.most_operands]);
  }
}

std::vector<std::string> Arguments::values(std::string_view flag) const {
  return has(flag) ? values_.at(flag) : std::vector<std::string>();
}

std::optional<std::string> Arguments::value(std::string_view flag) const {
  const std::vector<std::string> all = values(flag);
  return all.empty() ? std::nullopt : std::optional(all.back());
}

std::string Arguments::required(std::string_view flag) const {
  const auto given = value(flag);
  if (!given || given->empty()) {
    fail_usage("{} is required.", flag);
  }
  return *given;
}

std::int64_t Arguments::number(std::string_view flag, std::int64_t least,
                               std::int64_t fallback) const {
  const auto text = value(flag);
  if (!text) {
    return fallback;
  }
  const auto parsed = parse_number<std::int32_t>(*text);
  if (!parsed || *parsed < least) {
    fail_usage("{} takes a whole number from {} to {}, not '{}'.", flag, least, INT32_MAX, *text);
  }
  return *parsed;
}

void print(std::string_view text) {
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    fail_system("write to", "standard output");
  }
}

std::string tabulate(std::vector<std::vector<std::string>> rows, std::string_view indent) {
  std::vector<std::size_t> widths;
  for (auto& row : rows) {
    widths.resize(std::max(widths.size(), row.size()));
    for (std::size_t column = 0; column < row.size(); ++column) {
      row[column] = printable(row[column]);
      widths[column] = std::max(widths[column], row[column].size());
    }
  }
  std::string text;
  for (const auto& row : rows) {
    std::string line(indent);
    for (std::size_t column = 0; column < row.size(); ++column) {
      line += row[column] + std::string(widths[column] + 2 - row[column].size(), ' ');
    }
    text += line.substr(0, line.find_last_not_of(' ') + 1) + "\n";
  }
  return text;
}

}  // namespace kp::cli
