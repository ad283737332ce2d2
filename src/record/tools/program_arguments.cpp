#include "record/tools/program_arguments.hpp"

#include <algorithm>

#include "system/text.hpp"
#include "toolchain/host_compiler.hpp"

namespace kp::record {
namespace {

/// Files may name each other without end.
constexpr int most_options_files = 256;

std::vector<std::string> words_in_options_file(std::string_view name, int& files_read) {
  if (++files_read > most_options_files) {
    fail(ErrorKind::limit, "The command reads more than {} options files, of which {} is one.",
         most_options_files, name);
  }
  return words_in_file(name);
}

/// GCC's form, which may also stand for an option's value.
std::vector<std::string> expand_response_files(const std::vector<std::string>& words,
                                               int& files_read) {
  std::vector<std::string> expanded;
  for (const std::string& word : words) {
    if (word.starts_with('@') && is_file(word.substr(1))) {
      const auto inner = words_in_options_file(word.substr(1), files_read);
      std::ranges::move(expand_response_files(inner, files_read), std::back_inserter(expanded));
    } else {
      expanded.push_back(word);
    }
  }
  return expanded;
}

void add_options(const Tool& tool, const std::vector<std::string>& words, int& files_read,
                 std::vector<Option>& options) {
  for (Option& option : parse_options(tool, words)) {
    if (option.role != OptionRole::options_file) {
      options.push_back(std::move(option));
      continue;
    }
    for (const std::string_view name : split(option.value, ',')) {
      add_options(tool, words_in_options_file(name, files_read), files_read, options);
    }
  }
}

const Option* find_last(const std::vector<Option>& options, std::string_view name) {
  const auto found = std::ranges::find(options.rbegin(), options.rend(), name, &Option::name);
  return found == options.rend() ? nullptr : &*found;
}

std::string rule_target(const std::vector<Option>& options, const fs::path& unless_named) {
  std::vector<std::string> targets;
  for (const Option& option : options) {
    if (option.name == "--dependency-target-name") {
      targets.push_back(option.value);
    } else if (option.name == "-MQ") {
      targets.push_back(escaped_for_make(option.value));
    }
  }
  return targets.empty() ? escaped_for_make(unless_named) : join(targets, " ");
}

}  // namespace

std::vector<Option> read_options(const Tool& tool, const std::vector<std::string>& words) {
  int files_read = 0;
  std::vector<Option> options;
  add_options(tool, tool.is_of_host ? expand_response_files(words, files_read) : words, files_read,
              options);
  return options;
}

bool names_stream(const Option& option) {
  std::error_code absent;
  return !option.name.starts_with('-') && option.name != "/dev/null" &&
         fs::is_other(option.name, absent);
}

Invocation start_invocation(const Compiler& compiler) {
  return {.call = {.compiler = &compiler,
                   .working_folder = fs::current_path(),
                   .variables = current_header_variables()}};
}

std::vector<std::vector<Option>> split_by_operand(const std::vector<Option>& options,
                                                  bool (*is_operand)(const Option&)) {
  if (std::ranges::count_if(options, is_operand) < 2 || find_last(options, "--output-file")) {
    return {options};
  }

  std::vector<std::vector<Option>> commands;
  for (const Option& operand : options) {
    if (is_operand(operand)) {
      std::ranges::copy_if(
          options, std::back_inserter(commands.emplace_back()),
          [&](const Option& option) { return &option == &operand || !is_operand(option); });
    }
  }
  return commands;
}

bool asks_only_for_rules(const std::vector<Option>& options) {
  return find_last(options, "--generate-dependencies") ||
         find_last(options, "--generate-nonsystem-dependencies");
}

void plan_rules(const std::vector<Option>& options, Invocation& invocation) {
  const bool with_compile = find_last(options, "--generate-dependencies-with-compile") ||
                            find_last(options, "--generate-nonsystem-dependencies-with-compile");
  const bool alone = asks_only_for_rules(options);
  if ((!with_compile && !alone) ||
      std::ranges::none_of(invocation.call.inputs, is_source_extension, &Input::kind)) {
    return;
  }

  fs::path made = invocation.output_file;
  if (alone || made.empty()) {
    made = fs::path(invocation.call.name).stem().concat(".o");
  }
  MakeRules rules{
      .target = rule_target(options, made),
      .has_phony_targets = find_last(options, "--generate-dependency-targets") != nullptr};

  if (const Option* named = find_last(options, "--dependency-output")) {
    rules.file = named->value == "-" ? "" : named->value;
  } else {
    rules.file = alone ? invocation.output_file : made.replace_extension(".d");
  }
  invocation.rules = std::move(rules);
  if (alone) {
    invocation.product = nullptr;
  }
}

bool builds_for_this_processor(const Call& call) {
  return std::ranges::any_of(call.options, [](const std::string& word) {
    return contains(word, "-march=native") || contains(word, "-mcpu=native");
  });
}

}  // namespace kp::record
