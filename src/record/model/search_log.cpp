#include "record/model/search_log.hpp"

#include <algorithm>

#include "record/model/command_line.hpp"

namespace kp::record {

fs::path Evidence::key_of(const fs::path& path) const {
  if (is_complete) {
    return path;
  }
  if (const auto known = real_paths.find(path.native()); known != real_paths.end()) {
    return known->second;
  }

  std::error_code absent;
  const bool is_plain_file = fs::is_regular_file(fs::symlink_status(path, absent));
  const fs::path real =
      is_plain_file ? key_of(path.parent_path()) / path.filename() : fs::canonical(path, absent);
  return real_paths[path.native()] = absent ? path : real;
}

SearchLog::SearchLog(SearchPath path, Evidence evidence)
    : path_(std::move(path)), evidence_(std::move(evidence)) {
  for (std::uint32_t place = 0; place < path_.starts.size(); ++place) {
    standpoints_[place] = path_.starts[place];
  }
}

/// The folders that a search tries in turn, each with its index if it is on the search path.
auto SearchLog::stops_of(const Question& question) const -> std::vector<Stop> {
  if (question.name.starts_with('/')) {
    return {{"/", std::nullopt}};
  }

  std::vector<Stop> stops;
  const Standpoint& from = standpoints_.at(question.includer.place);
  if (question.form == IncludeForm::quoted && !from.folder.empty()) {
    stops.emplace_back(from.folder, std::nullopt);
  }
  for (std::size_t i = path_.first_folder(question.form, from); i < path_.folders.size(); ++i) {
    stops.emplace_back(path_.folders[i].path, i);
  }
  return stops;
}

/// Nothing if the evidence shows that the compiler made no such search.
auto SearchLog::walk(const Question& question) const -> std::optional<Route> {
  Route walk;
  for (const auto& [folder, index] : stops_of(question)) {
    fs::path file = tidy_path(folder, question.name);
    if (evidence_.is_complete && !evidence_.shows(file)) {
      return std::nullopt;
    }
    if (auto digest = header_digest(file)) {
      return Route{std::move(walk.missed), std::move(file), std::move(*digest), index};
    }
    if (!index || !is_implicit(path_.folders[*index].tier)) {
      walk.missed.push_back(std::move(file));
    }
  }
  return walk;
}

void SearchLog::ask(Question question, bool only_asks) {
  if (question.form == IncludeForm::angled) {
    question.includer.place = 0;  // It goes the same way from anywhere.
  }
  if (asked_.contains(question)) {
    return;
  }

  const std::optional<Route> way = walk(question);
  // The compiler's headers name many others, for other systems, that it never looks for.
  const bool is_idle = way && question.includer.is_implicit && !only_asks &&
                       (way->found.empty() || !evidence_.shows(way->found));
  if (way && !is_idle) {
    asked_.insert(question);
    note_search(question, *way);
  }
}

void SearchLog::note_search(const Question& question, const Route& way) {
  const Includer includer = question.includer;
  const Tier tier = way.folder ? path_.folders[*way.folder].tier : Tier::last;
  const bool found_implicit = way.folder ? is_implicit(tier) : includer.is_implicit;

  HeaderSearch search{includer.place, question.form, question.name, way.digest};
  if (is_implicit(tier)) {
    search.last_tier = tier;
  }
  if (!way.found.empty()) {
    search.to = enter_header(way, found_implicit);
    search.is_bundled = is_bundled(path_, way.found);
  }
  trace_.searches.push_back(search);

  // A replay never comes to the compiler's own headers, but must see what would now be found in
  // the place of those that they include.
  if (includer.is_implicit && includer.place != 0 && question.form == IncludeForm::quoted &&
      (way.folder || way.found.empty())) {
    search.from = 0;
    search.form = IncludeForm::next;
    trace_.searches.push_back(search);
  }

  reached_.insert(way.missed.begin(), way.missed.end());
  if (!way.found.empty() && !found_implicit) {
    trace_.accesses[way.found] = true;
  }
  for (std::size_t i = 0; !includer.is_implicit && i < way.missed.size(); ++i) {
    trace_.accesses.emplace(way.missed[i], false);
  }
}

/// Queues a header to be read, and gives its place.
std::uint32_t SearchLog::enter_header(const Route& way, bool is_implicit) {
  // Headers that include each other through ".." have no end of paths, but few real folders.
  const std::size_t next = way.folder ? *way.folder + 1 : 0;
  const auto [entry, is_new] = places_.try_emplace(
      {evidence_.key_of(way.found.parent_path()), next}, first_header_place + places_.size());
  const std::uint32_t place = entry->second;
  if (is_new) {
    standpoints_[place] = path_.standpoint_of(way.found, next);
  }

  reached_.insert(evidence_.key_of(way.found));
  // Another target may take the lines that this one did not, and `retarget` needs their headers.
  const bool is_wanted = !is_implicit || evidence_.shows(way.found);
  if (is_wanted && entered_.emplace(place, way.found.filename()).second) {
    unread_.push_back({{place, is_implicit}, way.found, way.digest});
  }
  return place;
}

bool SearchLog::would_reach(const Question& question, const fs::path& file) const {
  const std::optional<Route> way = walk(question);
  return way && (evidence_.key_of(way->found) == evidence_.key_of(file) ||
                 std::ranges::count(way->missed, file) != 0);
}

std::optional<UnreadHeader> SearchLog::take_unread() {
  if (unread_.empty()) {
    return std::nullopt;
  }
  UnreadHeader header = std::move(unread_.front());
  unread_.pop_front();
  return header;
}

IncludeTrace SearchLog::finish() {
  std::ranges::stable_sort(trace_.searches, {}, &HeaderSearch::from);
  return std::move(trace_);
}

}  // namespace kp::record
