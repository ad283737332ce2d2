#include "record/launcher/cache_files.hpp"

#include <set>

#include "system/text.hpp"

namespace kp::record {
namespace {

/// "add" for Triton's add.cubin, and "jit_step" for JAX's jit_step-DIGEST-cache.
std::string name_of_work(const fs::path& file) {
  const std::string name = file.filename();
  if (file.native().starts_with("fxgraph/")) {
    return "graph " + file.parent_path().filename().native();
  }
  if (file.native().starts_with("timings/")) {
    return "timing of " + file.parent_path().filename().native();
  }
  if (name.ends_with(".best_config") || name.ends_with(".autotune.json")) {
    return "tuning of " + name.substr(0, name.find('.'));
  }
  return replace_all(name.substr(0, name.find_first_of(".-")), "__grp__", "");
}

}  // namespace

std::vector<FrameworkCache> caches_of(const Session& session) {
  std::vector<FrameworkCache> caches;
  for (const Framework& framework : frameworks()) {
    if (framework.cache_variable != nullptr) {
      caches.emplace_back(framework, session);
    }
  }
  return caches;
}

std::map<std::string, std::size_t> count_cache_files(const Session& session) {
  std::map<std::string, std::size_t> counts;
  for (const FrameworkCache& cache : caches_of(session)) {
    for (const fs::path& file : cache.files()) {
      if (!cache.is_source(file)) {
        ++counts[std::string(cache.framework().title)];
      }
    }
  }
  return counts;
}

void collect_files(const Session& session, bool keep_source, RecordingDraft& draft) {
  for (const FrameworkCache& cache : caches_of(session)) {
    for (const fs::path& file : cache.files()) {
      if (keep_source || !cache.is_source(file)) {
        draft.add_file(cache.key_of(file), cache.is_source(file) ? source_label : content_label,
                       cache.read_portable(file));
      }
    }
  }
  for (const char* name : {device_runtime, libdevice}) {
    if (const auto content = read_file_if_present(session.loaded() / name)) {
      draft.add_file({file_section, name}, content_label, *content);
    }
  }
}

bool is_restored_on_demand(const Archive& pack, const Framework& framework) {
  return !find_setting(pack, setting::cache, framework.title).value_or("").empty();
}

void refuse_stray_files(const Archive& pack) {
  for (const char* start : {"/", "../"}) {
    pack.for_each_under({file_section, start}, [](const Entry& entry) {
      fail(ErrorKind::invalid_argument, "The pack's file {} would be written outside its folder.",
           entry.key.name);
    });
  }
}

bool restore_toolkit_file(const Archive& pack, const char* name, const fs::path& folder) {
  const auto entry = pack.find({file_section, name});
  const bool has_it = entry && entry->parts.contains(content_label);
  if (has_it) {
    write_inside(folder, name, pack.read(entry->parts.at(content_label)));
  }
  return has_it;
}

void extract_files(const Archive& pack, const fs::path& folder) {
  pack.for_each(file_section, [&](const Entry& entry) {
    const std::string& name = entry.key.name;
    if (find_framework(name.substr(0, name.find('/'))) == nullptr) {
      for (const auto& [label, blob] : entry.parts) {
        write_inside(folder, name, pack.read(blob));
      }
    }
  });
  for (const Framework& framework : frameworks()) {
    if (framework.cache_variable != nullptr) {
      FrameworkCache(framework, folder).restore(pack, {.with_source = true});
    }
  }
}

std::vector<std::string> describe_cache_misses(const Session& session, const Archive& pack) {
  std::vector<std::string> misses;
  for (const FrameworkCache& cache : caches_of(session)) {
    const Framework& framework = cache.framework();
    std::vector<fs::path> files = cache.files();
    std::erase_if(files, [&](const fs::path& file) {
      return framework.shows_work != nullptr && !framework.shows_work(file.native());
    });
    if (files.empty()) {
      continue;
    }

    std::set<std::string> recorded;
    pack.for_each_under(cache.key_of(""), [&](const Entry& entry) {
      if (entry.parts.contains(content_label)) {
        recorded.insert(entry.key.name);
      }
    });
    const bool is_on_demand = is_restored_on_demand(pack, framework);
    const auto source_of = [&](const fs::path& entry) {
      return read_file_if_present(session.entry_mark(framework.title, entry));
    };
    std::map<fs::path, fs::path> added_by_entry;
    for (const fs::path& file : files) {
      // A Python with no adapter may have made again what the pack has.
      const bool is_unasked =
          is_on_demand && framework.seeks(file.native()) && !source_of(entry_of(file));
      if (is_unasked || !recorded.contains(cache.key_of(file).name)) {
        added_by_entry[entry_of(file)] = file;
      }
    }

    for (const auto& [entry, file] : added_by_entry) {
      const bool was_shared = source_of(entry) == entry_source::store;
      misses.push_back(formatted(
          "{} has no {} for {}{}", pack.name(), name_of_work(file), framework.title,
          was_shared ? ". The shared store answered." : ", which used its own compiler instead."));
    }
  }
  return misses;
}

}  // namespace kp::record
