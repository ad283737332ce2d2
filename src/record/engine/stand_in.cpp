#include "record/engine/stand_in.hpp"

#include "record/engine/fallback.hpp"
#include "record/engine/products.hpp"
#include "record/engine/real_compiler.hpp"
#include "record/engine/recorder.hpp"
#include "record/engine/replayer.hpp"
#include "record/engine/settings.hpp"
#include "system/log.hpp"

namespace kp::record {
namespace {

/// A compile that failed with `message` for its log.
Reply refusal(const Call& call, std::string_view message) {
  return {.status = call.tool().failure_status,
          .outputs = {{output::log, formatted("kernelpack: error: {}\n", message)}}};
}

/// Tells the launcher of a compile that a recording lacks through some mishap.
void report_loss(std::string_view message) {
  report_note(message);
  Session::leave_mark(settings().session->loss_mark());
}

/// A link may have been recorded by its inputs' origins, or by their bytes.
std::variant<Reply, Miss> look_up(const Call& call, const Identity& identity) {
  auto result = answer_from_pack(replayed_pack(), call, identity);
  if (std::holds_alternative<Miss>(result) &&
      !std::ranges::all_of(identity.origins, &std::string::empty)) {
    if (auto by_bytes = answer_from_pack(replayed_pack(), call, identify(call));
        std::holds_alternative<Reply>(by_bytes)) {
      return by_bytes;
    }
  }
  return result;
}

}  // namespace

const fs::path& StandIn::real_file() {
  const std::scoped_lock lock(real_file_mutex_);
  if (real_file_.empty()) {
    real_file_ = find_real_compiler(compiler_, hint_);
  }
  return real_file_;
}

bool StandIn::has_real_file() {
  try {
    return !real_file().empty();
  } catch (const Error&) {
    return false;
  }
}

Reply StandIn::answer(const Call& call, const std::function<Compilation()>& compile) {
  try {
    if (settings().mode == Settings::Mode::replay) {
      return replay(call);
    }
    return compile_and_keep(call, compile ? compile : [&] { return compile_for_real(call); });
  } catch (const std::exception& error) {
    report_note(error.what());
    return refusal(call, error.what());
  }
}

Reply StandIn::answer_step(const Call& call, const std::function<Compilation()>& compile) {
  if (settings().mode == Settings::Mode::replay) {
    auto result = look_up(call, identify(call, product_finder(call)));
    return std::holds_alternative<Reply>(result) ? std::get<Reply>(std::move(result)) : Reply();
  }
  Compilation step = compile();
  return step.reply.status == 0 ? step.reply
                                : compile_and_keep(call, [&] { return std::move(step); });
}

Reply StandIn::compile_and_keep(const Call& call, const std::function<Compilation()>& compile) {
  const FileTime start = std::chrono::system_clock::now();
  Compilation compilation = compile();
  if (settings().mode != Settings::Mode::record) {
    return std::move(compilation.reply);
  }

  const Tool& tool = call.tool();
  const Identity identity = identify(call, product_finder(call));
  try {
    NewRecording recording = make_recording(call, identity, compilation, start);
    remember_products(call, identity, recording.manifest, compilation.reply,
                      /*renamed=*/false);
    deposit_recording(std::move(recording), call, real_file());
    if (tool.survey != nullptr) {
      fact("version");  // Records them all, whatever this run goes on to ask.
    }
    log_at(LogLevel::info, "recorded {}'s {}", tool.title, identity.description());
  } catch (const std::exception& error) {
    report_loss(formatted("{}'s {} was not recorded: {}", tool.title, identity.description(),
                          error.what()));
  }
  return std::move(compilation.reply);
}

Reply StandIn::replay(const Call& call) {
  const Identity identity = identify(call, product_finder(call));
  auto result = look_up(call, identity);
  if (auto* reply = std::get_if<Reply>(&result)) {
    return std::move(*reply);
  }

  const std::string miss = describe_miss(replayed_pack(), call, identity, std::get<Miss>(result));
  const auto refuse = [&](const std::string& message) {
    report_note(message, identity.key);
    return refusal(call, message);
  };
  if (!settings().fallback) {
    return refuse(
        miss + " Add it with `kernelpack record --append`, or allow a compiler with --fallback.");
  }

  // The store goes by the bytes of a program's inputs: an origin does not say whose compiler it
  // was.
  try {
    Fallback fallback =
        fall_back(*this, call, call.tool().is_program() ? identify(call) : identity);
    report_note(
        miss + (fallback.was_shared ? " The shared store answered." : " A real compiler was used."),
        identity.key);
    return std::move(fallback.reply);
  } catch (const Error& error) {
    return refuse(formatted("{} There is nothing to fall back on. {}", miss, error.what()));
  }
}

Facts StandIn::gather_facts() {
  const std::string file_name(compiler_.file_name);
  if (settings().mode == Settings::Mode::replay) {
    const auto entry = replayed_pack().find({compiler_section, file_name});
    if (entry && !entry->links.empty()) {
      return facts_of(*entry);
    }
    if (!settings().fallback) {
      fail(ErrorKind::not_found,
           "{} cannot answer for {}, which the application did not use when it was recorded. "
           "Record it again, or allow a compiler with --fallback.",
           replayed_pack().name(), file_name);
    }
  }

  Facts facts = compiler_.tool->survey(real_file());
  if (settings().mode == Settings::Mode::record) {
    try {
      Session::deposit(settings().session->facts() / file_name, encode_parts(facts));
    } catch (const Error& error) {
      report_note(formatted("The version of {} was not recorded: {}", file_name, error.what()));
    }
  }
  return facts;
}

std::optional<std::string> StandIn::fact(const std::string& name) {
  const std::scoped_lock lock(facts_mutex_);
  if (!facts_) {
    facts_ = gather_facts();
  }
  const auto found = facts_->find(name);
  return found == facts_->end() ? std::nullopt : std::optional(found->second);
}

StandIn& stand_in_for(const Compiler& compiler, const fs::path& hint) {
  static auto& stand_ins = *new std::map<const Compiler*, StandIn>;
  static auto& mutex = *new std::mutex;

  const std::scoped_lock lock(mutex);
  return stand_ins.try_emplace(&compiler, compiler, hint).first->second;
}

}  // namespace kp::record
