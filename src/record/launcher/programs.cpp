#include "record/launcher/programs.hpp"

#include <set>

#include "record/model/recording.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp::record {
namespace {

/// The variables by which frameworks are told of a program.
constexpr const char* program_variables[] = {"CC", "CXX", "TRITON_PTXAS_PATH"};

/// Each stand-in is the same file, which goes by its own name.
void place_stand_in(const Session& session, const fs::path& folder, const fs::path& name) {
  fs::create_directory(folder);
  if (!fs::exists(folder / name)) {
    fs::copy_file(session.toolkit() / "bin/nvcc", folder / name);
  }
}

void watch_program(const Session& session, const Compiler& compiler) {
  place_stand_in(session, session.toolkit() / KERNELPACK_WATCHED_FOLDER, compiler.file_name);
}

/// ccache would answer in a compiler's place, and sccache would run it outside the session.
void bypass_compiler_caches(Environment& variables) {
  variables["CCACHE_DISABLE"] = "1";
  variables["TORCH_NO_COMPILER_WRAPPER"] = "1";
}

fs::path supplied_folder(const Session& session, const Compiler& compiler) {
  return compiler.tool->is_of_host ? session.host_programs() : session.toolkit() / "bin";
}

/// A host compiler's bare name if PATH leads to it. Inductor has the variable's text in its keys.
std::string shortest_name(const fs::path& program) {
  const Compiler* compiler = find_program(program.filename());
  const auto on_path = find_on_path(program.filename().native());
  std::error_code absent;
  const bool is_that = compiler != nullptr && compiler->tool->is_of_host && on_path &&
                       fs::equivalent(*on_path, program, absent);
  return is_that ? program.filename() : program;
}

/// The value may be a command, such as "ccache gcc".
bool names_program_here(const std::string& value) {
  const fs::path first_word = value.substr(0, value.find(' '));
  return is_file(value) || is_file(first_word) || find_on_path(first_word.native());
}

/// A variable that leads to no program, or to the recorded one, is made as it was when recorded.
void restore_variable(const Session& session, const Archive& pack, bool fallback, const char* name,
                      Environment& variables) {
  const std::string recorded = find_setting(pack, setting::variable, name).value_or("");
  if (const auto now = variables.find(name); now != variables.end()) {
    now->second = shortest_name(now->second);
    const bool is_recorded_one = !fallback && fs::path(now->second).filename() == recorded;
    if (names_program_here(now->second) && !is_recorded_one) {
      return;
    }
    variables.erase(now);
  }

  // A host compiler's name counts even if only nvcc ran it, as its -ccbin.
  const Compiler* compiler = find_program(recorded);
  if (compiler != nullptr && compiler->tool->is_of_host) {
    variables[name] = recorded;
  } else if (compiler != nullptr && is_file(supplied_folder(session, *compiler) / recorded)) {
    variables[name] = supplied_folder(session, *compiler) / recorded;
  }
}

}  // namespace

void watch_all_programs(const Session& session, Environment& variables) {
  bypass_compiler_caches(variables);
  for (const Compiler& compiler : compilers()) {
    if (compiler.tool->is_program()) {
      watch_program(session, compiler);
    }
  }
}

void prepare_programs_for_recording(const Session& session, Environment& variables) {
  watch_all_programs(session, variables);
  for (const char* name : program_variables) {
    const auto found = variables.find(name);
    if (found != variables.end() && find_program(fs::path(found->second).filename()) != nullptr) {
      found->second = shortest_name(found->second);
      session.add_setting(setting::variable, name, fs::path(found->second).filename().native());
    }
  }
}

void supply_programs(const Session& session, const Archive& pack, bool fallback,
                     Environment& variables) {
  std::vector<std::string> names;
  pack.for_each_under({setting_section, setting::program}, [&](const Entry& entry) {
    names.push_back(entry.key.name.substr(std::string_view(setting::program).size()));
  });
  // The packs of release 0.1.0 have no settings, and list nvcc only among the compilers.
  const bool has_settings = !names.empty();
  pack.for_each(compiler_section, [&](const Entry& entry) { names.push_back(entry.key.name); });

  watch_program(session, compiler_named("nvcc"));
  std::set<fs::path> folders;
  for (const std::string& name : names) {
    if (const Compiler* compiler = find_program(name)) {
      watch_program(session, *compiler);
      place_stand_in(session, supplied_folder(session, *compiler), name);
      folders.insert(supplied_folder(session, *compiler));
    }
  }

  // A real one becomes the stand-in anyway, and tells a fallback where it is.
  for (const fs::path& ours : folders) {
    std::string& path = variables.try_emplace("PATH", "/usr/bin:/bin").first->second;
    path = fallback ? path + ":" + ours.native() : ours.native() + ":" + path;
  }
  if (has_settings) {
    bypass_compiler_caches(variables);
    for (const char* name : program_variables) {
      restore_variable(session, pack, fallback, name, variables);
    }
  }
}

}  // namespace kp::record
