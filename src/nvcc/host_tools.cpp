#include "nvcc/host_tools.hpp"

#include <algorithm>
#include <cstdio>

#include "nvcc/toolkit.hpp"
#include "system/process.hpp"
#include "system/text.hpp"

namespace kp::nvcc {
namespace {

void add(Command& command, const Command& words) {
  command.insert(command.end(), words.begin(), words.end());
}

void add_each(Command& command, const std::string& flag, const Command& values) {
  for (const std::string& value : values) {
    add(command, {flag, value});
  }
}

Command rule_flags(const RuleOptions& rules, bool alone) {
  if (!rules.wanted) {
    return {};
  }
  Command flags = {formatted("-M{}{}", rules.system_headers ? "" : "M", alone ? "" : "D"), "-MT",
                   rules.target.value_or("")};
  if (rules.file) {
    add(flags, {"-MF", *rules.file});
  }
  if (rules.phony_targets) {
    flags.emplace_back("-MP");
  }
  return flags;
}

}  // namespace

std::string as_command(const Command& words) {
  Command quoted;
  for (const std::string& word : words) {
    const bool is_plain = !word.empty() && std::ranges::all_of(word, [](char c) {
      return c != '$' && (is_word_character(c) || contains("+,-./:=@", {&c, 1}));
    });
    quoted.push_back(is_plain ? word : formatted("'{}'", replace_all(word, "'", "'\\''")));
  }
  return join(quoted, " ");
}

bool announce(const Invocation& invocation, const Command& step) {
  if (invocation.verbose || invocation.dry_run) {
    std::fputs(formatted("#$ {}\n", as_command(step)).c_str(), stderr);
  }
  return !invocation.dry_run;
}

void run_tool(const Invocation& invocation, const Command& command,
              const fs::path& working_folder) {
  if (!announce(invocation, command)) {
    return;
  }
  const CommandStatus status = run_process(
      command, {.environment = current_environment(), .working_folder = working_folder});
  if (status.exit_code != 0) {
    fail(ErrorKind::compile, "{} failed with status {}.", command.front(), status.exit_code);
  }
}

std::string host_compiler(const Invocation& invocation) {
  std::string named = invocation.host_compiler.value_or(environment("NVCC_CCBIN").value_or("g++"));
  if (!contains(named, "/")) {
    return named;
  }
  return fs::absolute(fs::is_directory(named) ? fs::path(named) / "g++" : fs::path(named));
}

void check_host_compiler(const Invocation& invocation) {
  const std::string name = host_compiler(invocation);
  const bool is_there = contains(name, "/") ? is_file(name) : find_on_path(name).has_value();
  if (!is_there && !invocation.dry_run) {
    fail(ErrorKind::not_found,
         "A whole program needs the system's C++ compiler, with its headers and libraries, and {} "
         "was not found. Install g++, or name a compiler with -ccbin. Kernels alone need none: "
         "`kernelpack build --target cpu` makes a pack of them.",
         name);
  }
}

bool uses_openmp(const Invocation& invocation) {
  return std::ranges::any_of(invocation.host_flags, [](const std::string& flag) {
    return flag == "-fopenmp" || flag.starts_with("-fopenmp=");
  });
}

void compile_host_source(const Invocation& invocation, const Input& source,
                         const std::optional<std::string>& output, const RuleOptions& rules) {
  const Options& options = invocation.options;
  const bool is_c = source.language == Language::c;
  Command command = {host_compiler(invocation), "-x", is_c ? "c" : "c++", "-D__NVCC__"};
  if (options.standard && !is_c) {
    command.push_back("-std=" + *options.standard);
  }
  if (options.disable_warnings) {
    command.emplace_back("-w");
  }
  add_each(command, "-D", options.defines);
  add_each(command, "-U", options.undefines);
  add_each(command, "-I", options.include_folders);
  add_each(command, "-isystem", options.system_include_folders);
  add(command, toolkit_include_flags());
  add_each(command, "-include", options.pre_includes);
  add(command, invocation.host_flags);

  add(command, rule_flags(rules, invocation.phase == Phase::dependencies));
  add(command, {invocation.phase < Phase::compile ? "-E" : "-c", source.path});
  if (output) {
    add(command, {"-o", *output});
  }
  run_tool(invocation, command);
}

void join_objects(const Invocation& invocation, const std::vector<std::string>& objects,
                  const std::string& output) {
  Command command = {host_compiler(invocation), "-r", "-nostdlib", "-o", output};
  add(command, objects);
  run_tool(invocation, command);
}

void make_archive(const Invocation& invocation, const std::vector<std::string>& objects,
                  const std::string& output) {
  if (!invocation.dry_run) {
    fs::remove(output);
  }
  Command command = {invocation.archiver, "qcs", output};
  add(command, objects);
  run_tool(invocation, command);
}

void link_program(const Invocation& invocation, const std::vector<std::string>& inputs,
                  const std::string& output) {
  Command command = {host_compiler(invocation)};
  add(command, invocation.host_flags);
  add(command, invocation.link_flags);

  // As with nvcc, the order of objects and libraries does not matter.
  command.emplace_back("-Wl,--start-group");
  add(command, inputs);
  command.push_back(library_folder_flag());
  add_each(command, "-L", invocation.library_folders);
  for (const std::string& library : invocation.libraries) {
    command.push_back("-l" + library);
  }
  if (invocation.links_runtime) {
    add(command, {"-lcudadevrt", "-lcudart_static"});
  }
  add(command, {"-lrt", "-lpthread", "-ldl", "-Wl,--end-group", "-o", output});
  run_tool(invocation, command);
}

}  // namespace kp::nvcc
