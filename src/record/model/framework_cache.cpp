#include "record/model/framework_cache.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>

#include "system/processor/processor.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

/// Triton's indexes name their files by full paths. This takes the place of the caches' folder.
constexpr std::string_view cache_folder_mark = "<kernelpack caches>";

// A pickle gives the length of each string, so a path in it can only be replaced by one as long. A
// cache of such files has a long path, which leaves room for any other, filled out with slashes.
constexpr std::size_t padded_path_bytes = 160;
constexpr std::string_view padded_mark_start = "<kernelpack padded cache";

constexpr std::string_view triton_index_start = "__grp__";

bool ends_with_any(const fs::path& file, const std::vector<std::string_view>& endings) {
  return std::ranges::any_of(endings, [&](auto end) { return file.native().ends_with(end); });
}

std::string in_json(const fs::path& folder) {
  return replace_all(replace_all(folder.native(), "\\", "\\\\"), "\"", "\\\"");
}

std::string padded(std::string text, std::size_t size, char filling) {
  text.resize(std::max(size, text.size()), filling);
  return text;
}

/// Triton takes a kernel for absent if its index names a file that is.
std::string index_of_present_files(const std::string& index, const fs::path& entry,
                                   const Parts& files) {
  nlohmann::json json = nlohmann::json::parse(index, nullptr, /*allow_exceptions=*/false);
  if (!json.contains("child_paths") || !json["child_paths"].is_object()) {
    return index;
  }
  std::erase_if(json["child_paths"].get_ref<nlohmann::json::object_t&>(),
                [&](const auto& child) { return !files.contains(entry / child.first); });
  return json.dump();
}

}  // namespace

FrameworkCache::FrameworkCache(const Framework& framework, const fs::path& parent)
    : framework_(framework), parent_(fs::absolute(parent)), folder_(parent_ / framework.title) {}

FrameworkCache::FrameworkCache(const Framework& framework, const Session& session)
    : FrameworkCache(framework, session.caches()) {
  if (framework.holds_own_path) {
    folder_ = padded(folder_, padded_path_bytes, '_');
  }
}

bool FrameworkCache::is_source(const fs::path& file) const {
  return ends_with_any(file, framework_.source_files);
}

std::vector<fs::path> FrameworkCache::files() const {
  std::vector<fs::path> names = files_under(folder_);
  std::erase_if(
      names, [&](const fs::path& file) { return ends_with_any(file, framework_.useless_files); });
  return names;
}

std::string FrameworkCache::read_portable(const fs::path& file) const {
  std::string content = read_file(folder_ / file);
  if (framework_.holds_own_path) {
    const std::size_t size = folder_.native().size();
    const std::string mark = padded(std::string(padded_mark_start), size - 1, ' ') + ">";
    content = replace_all(content, folder_.native(), mark);
  }
  if (file.extension() == ".json") {
    content = replace_all(content, parent_.native(), cache_folder_mark);
  }
  return content;
}

Parts FrameworkCache::read_entry(const fs::path& entry) const {
  std::vector<fs::path> names = {entry};
  for (const fs::path& name : files_under(folder_ / entry)) {
    names.push_back(entry / name);
  }

  Parts parts;
  for (const fs::path& file : names) {
    if (entry_of(file) == entry && is_file(folder_ / file) && !is_source(file) &&
        !ends_with_any(file, framework_.useless_files)) {
      parts[file] = read_portable(file);
    }
  }
  return parts;
}

std::string FrameworkCache::with_own_paths(std::string content) const {
  const std::size_t start =
      framework_.holds_own_path ? content.find(padded_mark_start) : content.npos;
  const std::size_t end = content.find('>', start);
  if (end == content.npos) {
    return content;
  }

  const std::string mark = content.substr(start, end + 1 - start);
  if (folder_.native().size() > mark.size()) {
    fail(ErrorKind::limit,
         "The path of {}'s cache, {}, is longer than the {} bytes that its files have room for.",
         framework_.title, folder_.string(), mark.size());
  }
  return replace_all(content, mark, padded(folder_, mark.size(), '/'));
}

void FrameworkCache::write(const Parts& files) const {
  // Another process may be reading, and must not find an index before what it names.
  const auto is_index = [](const fs::path& file) {
    return file.filename().native().starts_with(triton_index_start);
  };
  for (const bool indexes : {false, true}) {
    for (const auto& [name, portable] : files) {
      const fs::path file = name;
      // A cache's names need not tell one processor's libraries from another's.
      if (is_index(file) != indexes || processor::foreign_family(portable) != nullptr) {
        continue;
      }

      std::string content =
          indexes ? index_of_present_files(portable, entry_of(file), files) : portable;
      if (file.extension() == ".json") {
        content = replace_all(content, cache_folder_mark, in_json(parent_));
      }
      write_inside(parent_, folder_.filename() / file, with_own_paths(std::move(content)));
    }
  }
}

std::vector<fs::path> FrameworkCache::restore(const Archive& pack,
                                              const CacheChoice& choice) const {
  std::vector<fs::path> restored;
  for_each_cache_entry(pack, framework_, choice, [&](const fs::path& name, const Parts& files) {
    write(files);
    restored.push_back(name);
  });
  return restored;
}

fs::path entry_of(const fs::path& file) {
  return file.has_parent_path() ? file.parent_path() : file;
}

void for_each_cache_entry(const Archive& pack, const Framework& framework,
                          const CacheChoice& choice,
                          const std::function<void(const fs::path&, const Parts&)>& visit) {
  if (!choice.with_sought && framework.seeks("")) {
    return;  // Not even the index need be read.
  }
  const auto is_chosen = [&](const fs::path& file) {
    return (choice.entry.empty() || entry_of(file) == choice.entry) &&
           (choice.with_sought || !framework.seeks(file.native()));
  };

  const std::string start = std::string(framework.title) + "/";
  std::map<fs::path, std::map<std::string, Blob>> entries;
  pack.for_each_under({file_section, start + choice.entry.native()}, [&](const Entry& stored) {
    const fs::path file = stored.key.name.substr(start.size());
    for (const auto& [label, blob] : stored.parts) {
      if ((choice.with_source || !is_source_label(label)) && is_chosen(file)) {
        entries[entry_of(file)][file] = blob;
      }
    }
  });

  for (const auto& [name, blobs] : entries) {
    Parts files;
    for (const auto& [file, blob] : blobs) {
      files[file] = pack.read(blob);
    }
    visit(name, files);
  }
}

Digest shared_key(const Framework& framework, const fs::path& entry) {
  return Hasher().add(file_section).add(framework.title).add(entry.native()).finish();
}

void write_inside(const fs::path& folder, const fs::path& name, std::string_view content) {
  const fs::path root = fs::weakly_canonical(fs::absolute(folder));
  const fs::path path = root / name;
  if (name.is_absolute() || name.native().find('\0') != std::string::npos ||
      fs::weakly_canonical(path) != path) {
    fail(ErrorKind::invalid_argument, "The pack's file {} would be written outside {}.",
         name.string(), folder.string());
  }
  fs::create_directories(path.parent_path());
  AtomicFile file(path);
  file.append(content);
  file.commit(AtomicFile::Durability::lazy);
}

}  // namespace kp::record
