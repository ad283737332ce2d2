#include "record/engine/fallback.hpp"

#include "kernelpack/build.hpp"
#include "record/engine/products.hpp"
#include "record/engine/recorder.hpp"
#include "record/engine/replayer.hpp"
#include "record/engine/settings.hpp"
#include "record/model/header_check.hpp"
#include "record/model/shared_recordings.hpp"
#include "system/log.hpp"

namespace kp::record {
namespace {

Compilation compile_missed(StandIn& stand_in, Call call) {
  for (Input& input : call.inputs) {
    if (const auto producer = call_behind_stale_names(input)) {
      const Compilation fresh = compile_missed(stand_in_for(*producer->compiler), *producer);
      input.content = fresh.reply.output(output::ltoir);
    }
  }
  return stand_in.compile_for_real(call);
}

/// Each call of a program is a process of its own, so they tell each other of a store's trouble.
bool shares_trouble(const Call& call) {
  return call.tool().is_program() && settings().session;
}

bool had_trouble_lately() {
  constexpr std::chrono::minutes rest(1);
  std::error_code never;
  const auto marked = fs::last_write_time(settings().session->store_trouble(), never);
  return !never && fs::file_time_type::clock::now() - marked < rest;
}

const SharedStore* store_for(const Call& call, const Identity& identity) {
  // What `nvcc --version` says, for one, is this machine's own business.
  if (identity.input_bytes == 0 || (shares_trouble(call) && had_trouble_lately())) {
    return nullptr;
  }
  const SharedStore* store = store_to_fall_back_on();
  if (store == nullptr && settings().required_key && shares_trouble(call)) {
    Session::leave_mark(settings().session->store_trouble());  // It has been complained of.
  }
  return store;
}

/// What the real compiler says of itself. Nothing if there is none here.
std::optional<std::string> real_version(StandIn& stand_in) {
  const Compiler& compiler = stand_in.compiler();
  try {
    if (compiler.tool->survey != nullptr) {
      return encode_parts(compiler.tool->survey(stand_in.real_file()));
    }
    const Call query{.compiler = &compiler, .options = {"--version"}, .working_folder = "/"};
    return encode_parts(stand_in.compile_for_real(query).reply.outputs);
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// A pack's recordings were made for this application, and are trusted where headers are absent.
/// Another process's compile may be another application's, so all that it read must be here.
std::optional<SharedRecording> find_shared(const SharedStore& store, const Call& call,
                                           const Identity& identity,
                                           const std::optional<std::string>& version,
                                           HeaderCheck& headers) {
  std::vector<SharedRecording> recordings = fetch_recordings(store, identity);
  const auto is_trusted = [&](const SharedRecording& recording) {
    const bool is_same_compiler = !version || recording.compiler_version == *version;
    const bool has_its_libraries =
        !call.tool().is_program() || recording.manifest.identity.libraries == identity.libraries;
    return recording.is_seeded() ||
           (is_same_compiler && has_its_libraries && headers.finds_all(recording.manifest));
  };
  std::erase_if(recordings, std::not_fn(is_trusted));

  std::vector<const Manifest*> manifests;
  std::ranges::transform(recordings, std::back_inserter(manifests),
                         [](const SharedRecording& recording) { return &recording.manifest; });
  const auto choice = choose_recording(manifests, {}, call, identity, headers);
  const auto* index = std::get_if<std::size_t>(&choice);
  return index != nullptr ? std::optional(std::move(recordings[*index])) : std::nullopt;
}

Fallback fall_back_on(const SharedStore& store, StandIn& stand_in, const Call& call,
                      const Identity& identity) {
  const std::optional<std::string> version = real_version(stand_in);
  std::optional<HeaderCheck> headers;  // Made anew for each look, as the wait may be long.
  std::optional<SharedRecording> found;
  const SharedStore::Lease lease =
      store.wait_for(shared_key(identity), BuildOptions().timeout, [&] {
        found = find_shared(store, call, identity, version, headers.emplace(call));
        return found.has_value();
      });
  // A failure may have been that machine's. It is shared only so that nobody queues behind it.
  if (found && headers && found->manifest.status == 0) {
    return {replay_recording(found->manifest, std::move(found->outputs), call, identity, *headers),
            true};
  }

  const FileTime start = std::chrono::system_clock::now();
  Compilation compilation = compile_missed(stand_in, call);
  try {
    NewRecording recording = make_recording(call, identity, compilation, start);
    remember_products(call, identity, recording.manifest, compilation.reply,
                      /*renamed=*/false);
    if (version) {
      share_recording(store, {std::move(recording.manifest), std::move(recording.parts), *version});
    }
  } catch (const Error& error) {
    log_at(LogLevel::info, "did not share {}: {}", identity.description(), error.what());
  }
  return {std::move(compilation.reply)};
}

}  // namespace

const SharedStore* store_to_fall_back_on() {
  const SharedStore* store = settings().fallback ? SharedStore::configured() : nullptr;
  if (store != nullptr && settings().required_key && !store->requires_signatures()) {
    store->complain(
        "it is not used, since the pack must be signed and its entries need not be. Set "
        "KERNELPACK_REMOTE_PUBLIC_KEY");
    return nullptr;
  }
  return store;
}

Fallback fall_back(StandIn& stand_in, const Call& call, const Identity& identity) {
  const SharedStore* store = store_for(call, identity);
  if (store == nullptr) {
    return {compile_missed(stand_in, call).reply};
  }

  Fallback fallback = fall_back_on(*store, stand_in, call, identity);
  if (store->has_had_trouble() && shares_trouble(call)) {
    Session::leave_mark(settings().session->store_trouble());
  }
  return fallback;
}

}  // namespace kp::record
