// Where the adapters of python/kernelpack/_adapters arrive. They tell of each entry that their
// framework is about to look for in its cache, and of each that it has made.

#include <algorithm>

#include "kernelpack/build.hpp"
#include "record/engine/fallback.hpp"
#include "record/engine/settings.hpp"
#include "record/model/framework_cache.hpp"
#include "record/stand_ins/engine.h"
#include "system/log.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

/// The leases that this thread holds on entries that it is making.
thread_local std::map<Digest, SharedStore::Lease> held_leases;

fs::path mark_of(const FrameworkCache& cache, const fs::path& entry) {
  return settings().session->entry_mark(cache.framework().title, entry);
}

bool promise_to_ask(const FrameworkCache& cache, const std::string& /*subject*/) {
  settings().session->add_setting(setting::cache, std::string(cache.framework().title), "adapter");
  return true;
}

bool restore_entry(const FrameworkCache& cache, const std::string& entry) {
  if (is_file(mark_of(cache, entry))) {
    return true;  // Another process has.
  }
  const std::vector<fs::path> restored = cache.restore(replayed_pack(), {.entry = entry});
  for (const fs::path& name : restored) {
    Session::deposit(mark_of(cache, name), entry_source::pack);
    log_at(LogLevel::info, "restored {}'s {}", cache.framework().title, name.string());
  }
  return !restored.empty();
}

bool take_from(const SharedStore& store, const FrameworkCache& cache, const std::string& entry) {
  try {
    const std::optional<std::string> parcel = store.get(shared_key(cache.framework(), entry));
    if (!parcel) {
      return false;
    }
    Parts files = decode_parts(*parcel);
    std::erase_if(files, [&](const auto& file) { return entry_of(file.first) != entry; });
    cache.write(files);
  } catch (const Error& error) {
    store.complain(formatted("an entry is passed over. {}", error.what()));
    return false;
  }
  Session::deposit(mark_of(cache, entry), entry_source::store);
  return true;
}

bool fetch_entry(const FrameworkCache& cache, const std::string& entry) {
  const SharedStore* store = store_to_fall_back_on();
  return store != nullptr && take_from(*store, cache, entry);
}

/// Like a fetch, but waits for whoever is making the entry. If nobody is, others now wait for this
/// thread, until it releases the entry.
bool claim_entry(const FrameworkCache& cache, const std::string& entry) {
  const SharedStore* store = store_to_fall_back_on();
  const Digest key = shared_key(cache.framework(), entry);
  bool is_found = false;
  if (store != nullptr && !held_leases.contains(key)) {
    held_leases[key] = store->wait_for(key, BuildOptions().timeout,
                                       [&] { return is_found = take_from(*store, cache, entry); });
  }
  return is_found;
}

bool release_entry(const FrameworkCache& cache, const std::string& entry) {
  return held_leases.erase(shared_key(cache.framework(), entry)) != 0;
}

bool share_entry(const FrameworkCache& cache, const std::string& entry) {
  const SharedStore* store = store_to_fall_back_on();
  const Parts files = store != nullptr ? cache.read_entry(entry) : Parts();
  return !files.empty() &&
         store->deliver(shared_key(cache.framework(), entry), encode_parts(files));
}

bool act_on_cache(std::string_view action, std::string_view title, const std::string& subject) {
  if (action == "note") {
    report_note(subject);
    return true;
  }

  struct Action {
    std::string_view name;
    bool (*perform)(const FrameworkCache&, const std::string&);
  };
  static constexpr Action actions[] = {
      {"promise", promise_to_ask}, {"restore", restore_entry}, {"fetch", fetch_entry},
      {"claim", claim_entry},      {"release", release_entry}, {"share", share_entry},
  };

  const Action* found = std::ranges::find(actions, action, &Action::name);
  const Framework* framework = find_framework(title);
  if (found == std::end(actions) || framework == nullptr || !settings().session) {
    fail(ErrorKind::invalid_argument, "Cannot {} for {} here.", action, title);
  }
  return found->perform(FrameworkCache(*framework, *settings().session), subject);
}

}  // namespace
}  // namespace kp::record

bool kernelpack_engine_cache(const char* action, const char* framework, const char* subject) {
  try {
    return kp::record::act_on_cache(action, framework, subject);
  } catch (const std::exception& error) {
    kp::record::report_note(error.what());
    return false;
  }
}
