#pragma once

// The host's compiler, linker and archiver.

#include <string>
#include <vector>

#include "nvcc/command_line.hpp"

namespace kp::nvcc {

using Command = std::vector<std::string>;

/// The words as a shell would need them, for people and CMake to read.
std::string as_command(const Command& words);

/// Prints a step, if the invocation asks for that. False in a dry run.
bool announce(const Invocation& invocation, const Command& step);

/// Throws if it fails. Its messages go where ours do.
void run_tool(const Invocation& invocation, const Command& command,
              const fs::path& working_folder = {});

/// `-ccbin`, or `g++`.
std::string host_compiler(const Invocation& invocation);

/// Fails, and says what to install, if there is no such program.
void check_host_compiler(const Invocation& invocation);

bool uses_openmp(const Invocation& invocation);

/// Takes a C or C++ source to the invocation's phase, or to an object. With no `output`, text goes
/// to standard output.
void compile_host_source(const Invocation& invocation, const Input& source,
                         const std::optional<std::string>& output, const RuleOptions& rules);

/// Makes one object of several.
void join_objects(const Invocation& invocation, const std::vector<std::string>& objects,
                  const std::string& output);

void make_archive(const Invocation& invocation, const std::vector<std::string>& objects,
                  const std::string& output);

void link_program(const Invocation& invocation, const std::vector<std::string>& inputs,
                  const std::string& output);

}  // namespace kp::nvcc
