#include "pack/winners.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <tuple>

#include "system/folders.hpp"
#include "system/log.hpp"

namespace kp {
namespace {

std::string winner_link(const Winner& winner) {
  const auto [x, y, z] = extents_of(winner.size);
  return formatted("{}\t{}\t{},{},{}\t{}\t{:.6g}\t{}", printable(winner.device_name),
                   winner.device_target.name(), x, y, z, winner.variant, winner.microseconds,
                   winner.code_digest);
}

/// Nothing for a kind of target that only a later release knows. It may append fields too.
std::optional<Winner> parse_winner(const Archive& archive, std::string_view link) {
  const auto require = [&](bool holds) {
    if (!holds) {
      archive.fail_damaged(formatted("the winner '{}' is malformed", printable(link)));
    }
  };
  const auto fields = split(link, '\t');
  require(fields.size() >= 6);

  std::vector<std::int64_t> size;
  for (const std::string_view extent : split(fields[2], ',')) {
    size.push_back(parse_number<std::int64_t>(extent).value_or(-1));
  }
  const double microseconds = parse_number<double>(fields[4]).value_or(NAN);
  require(size.size() == 3 && std::ranges::min(size) >= 0 && std::isfinite(microseconds));

  try {
    return Winner{.device_name = std::string(fields[0]),
                  .device_target = Target::parse(fields[1]),
                  .size = {size[0], size[1], size[2]},
                  .variant = std::string(fields[3]),
                  .microseconds = microseconds,
                  .code_digest = std::string(fields[5])};
  } catch (const Error&) {
    return std::nullopt;
  }
}

/// Two winners that have the same are rivals.
auto contest_of(const Winner& winner) {
  return std::tuple(std::string_view(winner.device_name), winner.device_target,
                    extents_of(winner.size), winner.is_outdated);
}

void require_unsigned(const Archive& archive) {
  if (archive.is_signed()) {
    fail(ErrorKind::invalid_argument,
         "{0} is signed, and storing a winner would void that. Tune first and sign last; "
         "`kernelpack merge {0} -o COPY` makes a copy without the signature.",
         archive.name());
  }
}

/// The links of the kernel's winners, once `winner` is among them.
std::vector<std::string> links_with(const Archive& archive, const VariantList& list,
                                    const Winner& winner) {
  std::vector<std::string> links =
      archive.find({winner_section, list.full_name()}).value_or(Entry()).links;
  std::erase_if(links, [&](const std::string& link) {
    const auto old = parse_winner(archive, link);
    const bool is_same_device = old && old->device_name == printable(winner.device_name) &&
                                old->device_target == winner.device_target;
    return is_same_device && (extents_of(old->size) == extents_of(winner.size) ||
                              old->code_digest != winner.code_digest);
  });

  if (links.size() >= most_winners) {
    fail(ErrorKind::limit, "{} already has the limit of {} winners for {}.", archive.name(),
         most_winners, list.kernel);
  }
  links.push_back(winner_link(winner));
  std::ranges::sort(links);
  return links;
}

}  // namespace

std::vector<Winner> read_winners(const Archive& archive, const VariantList& list) {
  const Entry entry = archive.find({winner_section, list.full_name()}).value_or(Entry());
  std::map<Target, std::string> digests;
  std::vector<Winner> winners;
  for (const std::string& link : entry.links) {
    auto winner = parse_winner(archive, link);
    if (!winner) {
      continue;
    }
    std::string& digest = digests[winner->device_target];
    if (digest.empty()) {
      digest = variants_digest(archive, list, winner->device_target);
    }
    winner->is_outdated = winner->code_digest != digest;
    winners.push_back(std::move(*winner));
  }

  std::ranges::sort(winners, {}, [](const Winner& winner) {
    return std::tuple(contest_of(winner), winner.microseconds, std::string_view(winner.variant));
  });
  const auto slower = std::ranges::unique(winners, {}, contest_of);
  winners.erase(slower.begin(), slower.end());
  return winners;
}

void report_outdated(const std::string& pack, const VariantList& list,
                     std::span<const Winner> winners) {
  std::set<std::string> devices;
  for (const Winner& winner : winners) {
    if (winner.is_outdated) {
      devices.insert(printable(winner.device_name));
    }
  }
  for (const std::string& device : devices) {
    warn(
        "{} has winners of {} that were measured for other code than {} now runs, so they are not "
        "used. Tune it again.",
        pack, printable(list.kernel), device);
  }
}

void require_tunable(const fs::path& pack) {
  require_unsigned(Archive(pack));
  require_replaceable(pack);
  const AtomicFile trial(pack);
}

void store_winner(const fs::path& pack, std::string_view kernel, const Winner& winner) {
  require_tunable(pack);

  // The pack itself is replaced, so the lock is on its folder. It is read only once that is held.
  const Descriptor lock = lock_folder(fs::canonical(pack).parent_path());
  if (!lock) {
    warn("Cannot lock the folder of {}. Do not tune it from two places at once.", pack.string());
  }
  const Archive archive(pack);
  require_unsigned(archive);
  const VariantList list = find_variant_list(archive, kernel);
  if (variants_digest(archive, list, winner.device_target) != winner.code_digest) {
    fail(ErrorKind::invalid_argument,
         "{} has other code for {} than was measured, so the winner is not stored. Tune it again.",
         archive.name(), list.kernel);
  }

  ArchiveWriter writer(pack);
  archive.for_each("", [&](Entry entry) {
    for (auto& [label, blob] : entry.parts) {
      blob = writer.copy(archive, blob);
    }
    writer.entry(entry.key) = entry;
  });
  writer.entry({winner_section, list.full_name()}).links = links_with(archive, list, winner);
  writer.commit();
}

}  // namespace kp
