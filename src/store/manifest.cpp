#include "store/manifest.hpp"

#include <sys/stat.h>

#include <ctime>

#include "core/bytes.hpp"
#include "core/flat.hpp"
#include "manifest_generated.h"

namespace kp {
namespace {

auto write_header(flat::Builder& builder, const TrackedHeader& header) {
  const auto& [path, content] = header.dependency;
  const auto stored_path = flat::write(builder, path);
  return schema::CreateHeader(builder, stored_path,
                              flat::write(builder, content ? content->view() : ""), header.stamp);
}

std::optional<Digest> read_digest(const flatbuffers::String* stored) {
  return stored != nullptr ? std::optional(Digest::from_bytes(flat::view(stored))) : std::nullopt;
}

TrackedHeader read_header(const schema::Header* stored) {
  return {.dependency = {flat::text(stored->path()), read_digest(stored->content())},
          .stamp = stored->stamp()};
}

auto write_candidate(flat::Builder& builder, const Candidate& candidate) {
  return schema::CreateCandidate(
      builder, flat::write(builder, candidate.compiler.view()),
      flat::write(builder, candidate.outcome.view()),
      flat::write_texts(builder, candidate.source_folders),
      flat::write_list(builder, candidate.headers, write_header),
      flat::write(builder, candidate.nvcc ? candidate.nvcc->view() : ""));
}

Candidate read_candidate(const schema::Candidate* stored) {
  return {.compiler = Digest::from_bytes(flat::view(stored->compiler())),
          .nvcc = read_digest(stored->nvcc()),
          .outcome = Digest::from_bytes(flat::view(stored->outcome())),
          .source_folders = flat::read_list(stored->source_folders(), flat::text),
          .headers = flat::read_list(stored->headers(), read_header)};
}

std::uint64_t stamp_of(const struct stat& status) {
  constexpr std::time_t coarsest_tick = 2;
  if (status.st_ctim.tv_sec + coarsest_tick >= std::time(nullptr)) {
    return 0;
  }
  const std::int64_t fields[] = {static_cast<std::int64_t>(status.st_dev),
                                 static_cast<std::int64_t>(status.st_ino),
                                 status.st_size,
                                 status.st_mtim.tv_sec,
                                 status.st_mtim.tv_nsec,
                                 status.st_ctim.tv_sec,
                                 status.st_ctim.tv_nsec};
  return load_record<std::uint64_t>(Digest::of(bytes_of(fields)).view());
}

bool has_content(const fs::path& path, const Digest& content) {
  try {
    return Digest::of(read_file(path, limits::source_bytes)) == content;
  } catch (const Error&) {
    return false;
  }
}

}  // namespace

std::string encode_manifest(const std::vector<Candidate>& candidates) {
  flat::Builder builder;
  return flat::finish(builder, schema::CreateManifest(builder, flat::write_list(builder, candidates,
                                                                                write_candidate)));
}

std::vector<Candidate> decode_manifest(const std::string& bytes) {
  return flat::read_list(flat::verified<schema::Manifest>(bytes, "a manifest").candidates(),
                         read_candidate);
}

Freshness check_headers(std::vector<TrackedHeader>& headers, const IncludeRoots& roots) {
  Freshness freshness;
  for (auto& [dependency, stamp] : headers) {
    const fs::path path = roots.resolve(dependency.path);
    if (path.empty()) {
      continue;
    }
    struct stat status{};
    const bool present = ::stat(path.c_str(), &status) == 0 && S_ISREG(status.st_mode);
    if (present != dependency.content.has_value()) {
      return {.change = formatted("{} {}", path.string(), present ? "is new" : "is gone")};
    }
    const std::uint64_t current = present ? stamp_of(status) : 0;
    if (!present || (current != 0 && current == stamp)) {
      continue;
    }
    if (!has_content(path, *dependency.content)) {
      return {.change = formatted("{} has changed", path.string())};
    }
    freshness.stamps_renewed |= current != stamp;
    stamp = current;
  }
  return freshness;
}

}  // namespace kp
