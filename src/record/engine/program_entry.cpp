// Where the stand-in for a program, such as nvcc or g++, arrives.

#include <algorithm>
#include <cstdio>

#include "record/engine/delivery.hpp"
#include "record/engine/settings.hpp"
#include "record/engine/stand_in.hpp"
#include "record/model/frameworks.hpp"
#include "record/stand_ins/engine.h"
#include "system/process.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

int run_real_program(StandIn& stand_in, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), stand_in.real_file());
  return run_process(arguments,
                     {.environment = environment_without_stand_ins(), .forward_signals = true})
      .exit_code;
}

int run_unrecorded(StandIn& stand_in, const std::vector<std::string>& arguments,
                   std::string_view obstacle) {
  const std::string message =
      formatted("`{} {}` cannot be recorded, because {}.", stand_in.compiler().file_name,
                join(arguments, " "), obstacle);
  if (settings().mode != Settings::Mode::pass_through) {
    report_note(message);
  }
  if (settings().mode == Settings::Mode::replay && !settings().fallback) {
    fail(ErrorKind::unsupported, "{}", message);
  }
  return run_real_program(stand_in, arguments);
}

bool belongs_to_framework(const fs::path& program) {
  return std::ranges::any_of(frameworks(), [&](const Framework& framework) {
    return std::ranges::any_of(framework.own_programs, [&](std::string_view part) {
      return contains(program.native(), part);
    });
  });
}

/// Some clients ask for the version only when their cache is on, or the program has a certain path.
void record_program(StandIn& stand_in, const std::string& name) {
  const Compiler& compiler = stand_in.compiler();
  const fs::path asked = settings().session->facts() / compiler.file_name;
  try {
    settings().session->add_setting(setting::program, name);
    if (is_file(asked)) {
      return;
    }
    Session::deposit(asked, encode_parts({}));
  } catch (const std::exception& error) {
    return report_note(
        formatted("The version of {} was not recorded: {}", compiler.file_name, error.what()));
  }

  for (const std::string_view query : compiler.tool->version_queries) {
    const std::vector<std::string_view> words = split(query, ' ');
    const Invocation invocation =
        compiler.tool->read_arguments(compiler, {words.begin(), words.end()}).front();
    if (invocation.obstacle.empty()) {
      stand_in.answer(invocation.call);
    }
  }
}

/// Whether a fallback's real compiler should do this with no word to the pack or the store. They
/// would only give a placeholder, or know nothing of the program.
bool is_better_done_here(StandIn& stand_in, const Invocation& invocation) {
  if (settings().mode != Settings::Mode::replay || !settings().fallback) {
    return false;
  }
  const Compiler& compiler = stand_in.compiler();
  const bool is_not_stored =
      invocation.product == output::precompiled ||
      (invocation.product == output::preprocessed && compiler.tool->is_of_host);
  const bool is_unknown_query =
      invocation.call.inputs.empty() &&
      !replayed_pack().find({compiler_section, std::string(compiler.file_name)});
  return (is_not_stored || is_unknown_query) && stand_in.has_real_file();
}

Reply reply_to(StandIn& stand_in, const Invocation& invocation) {
  if (is_better_done_here(stand_in, invocation)) {
    return stand_in.compile_for_real(invocation.call).reply;
  }
  // A precompiled header only saves time. Each compile that includes it answers for its headers.
  if (invocation.product == output::precompiled) {
    const bool is_replay = settings().mode == Settings::Mode::replay;
    return is_replay ? Reply() : stand_in.compile_for_real(invocation.call).reply;
  }
  return stand_in.answer(invocation.call);
}

int stand_in_for_program(const std::string& own_name, const std::vector<std::string>& arguments) {
  const fs::path meant = environment(KERNELPACK_PROGRAM_VARIABLE).value_or(own_name);
  const Compiler* compiler = find_program(own_name);
  StandIn& stand_in =
      stand_in_for(compiler != nullptr ? *compiler : compiler_named(own_name), meant);
  if (belongs_to_framework(meant)) {
    return run_real_program(stand_in, arguments);
  }

  const std::vector<Invocation> invocations =
      stand_in.compiler().tool->read_arguments(stand_in.compiler(), arguments);
  for (const Invocation& invocation : invocations) {
    if (invocation.is_local) {
      return run_real_program(stand_in, arguments);
    }
    if (!invocation.obstacle.empty()) {
      return run_unrecorded(stand_in, arguments, invocation.obstacle);
    }
  }

  int status = 0;
  for (const Invocation& invocation : invocations) {
    const Reply reply = reply_to(stand_in, invocation);
    deliver(invocation, reply);
    status = std::max(status, reply.status);
  }
  if (settings().mode == Settings::Mode::record) {
    record_program(stand_in, meant.filename());
  }
  return status;
}

}  // namespace
}  // namespace kp::record

int kernelpack_engine_program(const char* file_name, int count, char** arguments) {
  try {
    return kp::record::stand_in_for_program(file_name, {arguments + 1, arguments + count});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernelpack: error: %s\n", error.what());
    return 1;
  }
}
