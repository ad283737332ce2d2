#include "record/model/header_check.hpp"

#include <algorithm>
#include <deque>

#include "system/parallel.hpp"
#include "system/text.hpp"

namespace kp::record {

namespace {

std::string_view last_part_of(std::string_view name) {
  return name.substr(name.rfind('/') + 1);
}

}  // namespace

std::optional<FileIdentity> HeaderCheck::Folder::identity() const {
  const std::optional<FileStatus> status = folder_.status();
  return status ? std::optional(status->identity) : std::nullopt;
}

auto HeaderCheck::Folder::find(const std::string& name) -> std::optional<Found> {
  // One look at "cuda" rules out hundreds of names that begin with it.
  const std::size_t slash = name.find('/');
  if (slash != std::string::npos && slash != 0) {
    const auto [known, is_new] = has_subfolder_.try_emplace(name.substr(0, slash));
    if (is_new) {
      known->second = folder_.status(known->first).has_value();
    }
    if (!known->second) {
      return std::nullopt;
    }
  }

  const std::optional<FileStatus> status = folder_.status(name);
  if (!status) {
    return std::nullopt;
  }
  std::string path = name.starts_with('/') ? name : prefix_ + name;
  std::optional<std::string> digest = header_digest(path, status);
  return digest ? std::optional(Found{std::move(path), std::move(*digest)}) : std::nullopt;
}

auto HeaderCheck::open(const fs::path& path) -> Folder& {
  return open_.try_emplace(path.native(), path).first->second;
}

const SearchPath& HeaderCheck::path() {
  if (!path_) {
    path_ = search_path(call_);
    for (const SearchFolder& folder : path_->folders) {
      searched_.push_back(&open(folder.path));
    }
  }
  return *path_;
}

auto HeaderCheck::search_again(const HeaderSearch& search, const Standpoint& from, Folder& beside)
    -> std::optional<Found> {
  if (search.name.starts_with('/')) {
    return open("/").find(search.name);
  }
  if (search.form == IncludeForm::quoted) {
    if (auto found = beside.find(search.name)) {
      return found;
    }
  }

  const std::vector<SearchFolder>& folders = path().folders;
  bool has_met_bundle = false;
  for (std::size_t index = path().first_folder(search.form, from); index < folders.size();
       ++index) {
    const bool is_past_bundle = has_met_bundle && !folders[index].is_bundle;
    if (folders[index].tier > search.last_tier || (search.is_bundled && is_past_bundle)) {
      break;
    }

    has_met_bundle = has_met_bundle || folders[index].is_bundle;
    if (auto found = searched_[index]->find(search.name)) {
      found->next = index + 1;
      return found;
    }
  }
  return std::nullopt;
}

// Headers that lay side by side may now lie apart. The searches from their place are then made
// from each of its folders, since the recording does not say which header made which.
auto HeaderCheck::retrace(const std::vector<HeaderSearch>& searches) -> Retrace {
  const auto searches_from = [&](std::uint32_t place) {
    return std::ranges::equal_range(searches, place, {}, &HeaderSearch::from);
  };
  std::deque<std::pair<std::uint32_t, Standpoint>> pending;
  for (std::uint32_t place = 0; place < path().starts.size(); ++place) {
    if (!searches_from(place).empty()) {
      pending.emplace_back(place, path().starts[place]);
    }
  }

  Retrace result;
  std::set<std::tuple<std::uint32_t, std::string, std::size_t>> queued;
  std::set<std::tuple<std::uint32_t, std::optional<FileIdentity>, std::size_t>> visited;
  for (; !pending.empty(); pending.pop_front()) {
    const auto& [place, standpoint] = pending.front();
    // Through ".." and links a folder has no end of spellings, and is visited under the first.
    Folder beside(standpoint.folder);
    if (!visited.emplace(place, beside.identity(), standpoint.next).second) {
      continue;
    }

    result.places.insert(place);
    for (const HeaderSearch& search : searches_from(place)) {
      const std::optional<Found> found = search_again(search, standpoint, beside);
      if (!found) {
        continue;
      }
      if (found->digest != search.digest) {
        return {.change = found->path};
      }

      result.confirmed[search.digest].insert(last_part_of(search.name));
      confirmed_.push_back(found->path);
      if (searches_from(search.to).empty()) {
        continue;
      }
      std::string folder = found->path.substr(0, found->path.rfind('/'));
      if (queued.insert({search.to, std::move(folder), found->next}).second) {
        pending.emplace_back(search.to, path().standpoint_of(found->path, found->next));
      }
    }
  }
  return result;
}

/// A file that an absent header looked for in vain, and would now find on the search path.
std::optional<fs::path> HeaderCheck::find_newcomer(const std::vector<HeaderSearch>& searches,
                                                   const Retrace& retraced) {
  for (const HeaderSearch& search : searches) {
    if (!search.digest.empty() || search.form != IncludeForm::quoted ||
        retraced.places.contains(search.from)) {
      continue;
    }
    if (const auto found = search_again(search, {}, /*beside=*/open(""))) {
      return found->path;
    }
  }
  return std::nullopt;
}

auto HeaderCheck::folders_for(const Manifest& manifest) -> std::vector<Folder*> {
  // A recording without searches knew only the options' folders, and would take a header that it
  // found through CPATH for a new one.
  std::vector<Folder*> folders;
  for (const fs::path& folder :
       manifest.searches.empty() ? option_folders(call_) : search_folders(call_)) {
    folders.push_back(&open(folder));
  }
  return folders;
}

std::optional<fs::path> HeaderCheck::find_change_by_name(const HeaderUse& use,
                                                         const std::vector<Folder*>& folders) {
  std::multiset<std::string> ignored(use.ignored.begin(), use.ignored.end());
  auto expected = use.used.begin();
  const Folder* matched = nullptr;
  for (Folder* folder : use.name.starts_with('/') ? std::vector{&open("/")} : folders) {
    if (expected == use.used.end() && !use.exhaustive) {
      break;
    }
    const std::optional<Found> found = folder->find(use.name);
    if (!found || ignored.extract(found->digest)) {
      continue;
    }
    if (expected != use.used.end() && *expected == found->digest) {
      ++expected;
      matched = folder;
      confirmed_.push_back(found->path);
    } else if (folder != matched) {  // The source's folder may be listed twice.
      return found->path;
    }
  }
  return std::nullopt;
}

/// PyTorch's extensions include five thousand headers. Searches must be made in turn, but the files
/// that they are likely to find can be read on all cores, and `header_digest` remembers them.
void HeaderCheck::read_ahead(const Manifest& manifest) {
  constexpr std::size_t headers_for_a_thread = 400;
  constexpr std::size_t most_threads = 8;
  const std::size_t threads = std::min(
      {manifest.headers.size() / headers_for_a_thread, std::size_t{usable_cores()}, most_threads});
  if (threads < 2 || !call_.tool().is_program()) {
    return;
  }

  std::vector<fs::path> folders = search_folders(call_);
  for_each_in_parallel(
      manifest.headers.size(),
      [&](std::size_t index) {
        for (const fs::path& folder : folders) {
          const std::string file = folder.native() + "/" + manifest.headers[index].name;
          if (header_digest(file, file_status(file))) {
            return;
          }
        }
      },
      threads);
}

std::optional<fs::path> HeaderCheck::find_change(const Manifest& manifest) {
  read_ahead(manifest);

  const bool has_searches = !manifest.searches.empty();
  const Retrace retraced = has_searches ? retrace(manifest.searches) : Retrace();
  if (retraced.change) {
    return retraced.change;
  }
  if (auto newcomer = find_newcomer(manifest.searches, retraced)) {
    return newcomer;
  }

  // No search leads past a header that is absent. What lies behind it is compared by name alone.
  std::vector<Folder*> folders;
  for (const HeaderUse& use : manifest.headers) {
    const auto is_confirmed = [&](std::string_view digest) {
      const auto names = retraced.confirmed.find(digest);
      return names != retraced.confirmed.end() && names->second.contains(last_part_of(use.name));
    };
    if (is_bundle_marker(use.name) ||
        (has_searches && std::ranges::all_of(use.used, is_confirmed))) {
      continue;
    }
    if (folders.empty()) {
      folders = folders_for(manifest);
    }
    if (auto change = find_change_by_name(use, folders)) {
      return change;
    }
  }
  return std::nullopt;
}

bool HeaderCheck::finds_all(const Manifest& manifest) {
  std::vector<Folder*> folders = folders_for(manifest);
  return std::ranges::all_of(manifest.headers, [&](const HeaderUse& use) {
    const auto holds_it = [&](Folder* folder) { return folder->find(use.name).has_value(); };
    if (use.used.empty() || is_bundle_marker(use.name)) {
      return true;
    }
    return use.name.starts_with('/') ? holds_it(&open("/"))
                                     : std::ranges::any_of(folders, holds_it);
  });
}

}  // namespace kp::record
