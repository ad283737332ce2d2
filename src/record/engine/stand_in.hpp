#pragma once

#include <functional>
#include <mutex>
#include <optional>

#include "record/model/recording.hpp"

namespace kp::record {

/// One compiler's stand-in in this process. It decides who answers: the real compiler or the pack.
class StandIn {
 public:
  /// `hint` is the file of the compiler that the application meant, if that is known.
  StandIn(const Compiler& compiler, fs::path hint) : compiler_(compiler), hint_(std::move(hint)) {}

  const Compiler& compiler() const { return compiler_; }

  bool has_real_file();
  /// These throw if there is no real compiler.
  const fs::path& real_file();
  Compilation compile_for_real(const Call& call) { return call.tool().run(real_file(), call); }

  /// Answers from the pack, or else from `compile` and records that. A miss is a failed reply.
  Reply answer(const Call& call, const std::function<Compilation()>& compile = {});

  /// Like `answer`, for a step that is recorded only if it fails.
  Reply answer_step(const Call& call, const std::function<Compilation()>& compile);

  /// Nothing if the real library has no such fact. Throws if there is nobody to ask.
  std::optional<std::string> fact(const std::string& name);

 private:
  Reply compile_and_keep(const Call& call, const std::function<Compilation()>& compile);
  Reply replay(const Call& call);
  Facts gather_facts();

  const Compiler& compiler_;
  const fs::path hint_;
  std::mutex real_file_mutex_;
  fs::path real_file_;
  std::mutex facts_mutex_;
  std::optional<Facts> facts_;
};

/// The process's stand-in for `compiler`. Only the first `hint` counts.
StandIn& stand_in_for(const Compiler& compiler, const fs::path& hint = {});

}  // namespace kp::record
