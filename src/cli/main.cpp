#include <algorithm>
#include <cstdio>
#include <new>

#include "cli/commands.hpp"
#include "compile/worker_main.hpp"
#include "kernelpack/diagnostics.hpp"
#include "system/file.hpp"
#include "system/home.hpp"
#include "system/log.hpp"
#include "system/this_process.hpp"

namespace kp::cli {
namespace {

constexpr int failed = 1;
constexpr int wrong_usage = 2;

std::vector<Command> all_commands() {
  return {
      build_command(),      //
      launch_command(),     //
      tune_command(),       //
      inspect_command(),    //
      verify_command(),     //
      compile_command(),    //
      link_command(),       //
      nvcc_command(),       //
      header_command(),     //
      recording_command(),  //
      replay_command(),     //
      stubs_command(),      //
      retarget_command(),   //
      merge_command(),      //
      strip_command(),      //
      extract_command(),    //
      keygen_command(),     //
      sign_command(),       //
      cache_command(),      //
      doctor_command(),     //
  };
}

std::string general_help(const std::vector<Command>& commands) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(commands.size());
  for (const Command& command : commands) {
    rows.push_back({std::string(command.name), std::string(command.summary)});
  }
  return formatted(
      "Compile GPU kernels once, ship one file, run with no compiler and no source.\n\n"
      "usage: kernelpack COMMAND ...\n\n{}\n`kernelpack COMMAND --help` says more.\n",
      tabulate(rows, "  "));
}

std::string compiler_options_help() {
  constexpr std::string_view value_names[] = {"", "=true|false", " N", " TEXT", " TEXT"};
  std::vector<std::vector<std::string>> rows;
  for (const OptionInfo& option : describe_options()) {
    rows.push_back(
        {formatted("{}{}", option.flags.front(), value_names[static_cast<int>(option.type)]),
         std::string(option.help)});
  }
  return "\nOPTIONS:\n" + tabulate(rows, "  ");
}

std::string usage_line(const Command& command) {
  return formatted("usage: kernelpack {} {}", command.name, command.usage);
}

std::string command_help(const Command& command) {
  std::vector<std::vector<std::string>> rows;
  rows.reserve(command.flags.size());
  for (const auto& [names, value, help] : command.flags) {
    rows.push_back({formatted("{} {}", replace_all(names, " ", ", "), value), std::string(help)});
  }
  return formatted("{}\n\n{}\n{}{}{}", command.summary, usage_line(command),
                   rows.empty() ? "" : "\n", tabulate(rows, "  "),
                   command.takes_compiler_options ? compiler_options_help() : "");
}

bool is_help(const std::string& word) {
  return word == "--help" || word == "-h";
}

int run_command(const Command& command, std::span<const std::string> words) {
  if (command.run_unparsed != nullptr) {
    return command.run_unparsed(words);
  }
  if (std::any_of(words.begin(), std::ranges::find(words, "--"), is_help)) {
    print(command_help(command));
    return 0;
  }
  try {
    return command.run(Arguments(command, words));
  } catch (const UsageError& error) {
    fail_usage("{}\n{}", error.what(), usage_line(command));
  }
}

int dispatch(std::span<const std::string> words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    std::fputs(general_help(commands).c_str(), stderr);
    return wrong_usage;
  }
  const std::string& first = words.front();
  if (first == gpu_worker_argument) {
    return serve_gpu_jobs();
  }
  if (first == "--version" || first == "help" || is_help(first)) {
    print(first == "--version" ? formatted("kernelpack {}\n", version()) : general_help(commands));
    return 0;
  }
  const auto command = std::ranges::find(commands, first, &Command::name);
  if (command == commands.end()) {
    std::vector<std::string> names;
    std::ranges::transform(commands, std::back_inserter(names),
                           [](const Command& known) { return std::string(known.name); });
    fail_usage("Unknown command '{}'. {}", first, suggest(first, names));
  }
  return run_command(*command, words.subspan(1));
}

}  // namespace
}  // namespace kp::cli

int main(int count, char** words) {
  kp::prepare_own_program();
  kp::serve_as_own_gpu_worker();
  try {
    return kp::cli::dispatch(std::vector<std::string>(words + 1, words + count));
  } catch (const kp::cli::UsageError& error) {
    kp::write_log(error.what());
    return kp::cli::wrong_usage;
  } catch (const std::bad_alloc&) {
    kp::write_log("error: Out of memory.");
  } catch (const std::exception& error) {
    kp::write_log(kp::formatted("error: {}", error.what()));
  }
  return kp::cli::failed;
}
