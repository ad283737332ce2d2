#include "record/tools/program_inputs.hpp"

#include <algorithm>
#include <set>

#include "system/text.hpp"

namespace kp::record {
namespace {

/// A link follows its objects from one target to another only if they are all for the same one.
void hash_input_targets(const Call& call, const std::vector<Target>& targets, Hasher& hasher,
                        Identity& identity) {
  const bool names_targets =
      std::ranges::count(options_of(call), OptionRole::architecture, &Option::role) != 0;
  const bool can_follow =
      names_targets ? identity.target.has_value() : call.tool().takes_target_from_inputs;
  if (can_follow && std::set(targets.begin(), targets.end()).size() == 1) {
    identity.target = identity.target.value_or(targets.front());
    return;
  }
  for (const Target target : targets) {
    hasher.add(target.name());
  }
}

std::vector<fs::path> library_folders(const Call& call) {
  std::vector<fs::path> folders;
  for (const Option& option : options_of(call)) {
    if (option.name == "--library-path") {
      for (const std::string_view folder : split(option.value, ',')) {
        folders.push_back(call.working_folder / folder);
      }
    }
  }
  for (const Input& input : call.inputs) {
    if (input.kind == input_kind::folder) {
      folders.push_back(call.working_folder / input.name);
    }
  }
  return folders;
}

/// In pieces, as NVIDIA's archives come to a gigabyte.
std::string archive_digest(const fs::path& archive) {
  constexpr std::uint64_t piece = 16 * limits::mebibyte;
  const InputFile file(archive);
  Hasher hasher;
  for (std::uint64_t offset = 0; offset < file.size(); offset += piece) {
    hasher.add(file.read(offset, std::min(piece, file.size() - offset)));
  }
  return hasher.finish().hex();
}

}  // namespace

void hash_program_inputs(const Call& call, const FindProduct& find_product, Hasher& hasher,
                         Identity& identity, const std::function<void(const Input&)>& hash_file) {
  std::vector<std::string> origins;
  std::vector<Target> targets;
  for (const Input& input : call.inputs) {
    const bool may_be_product = find_product && !input.content.empty();
    const std::optional<Product> product = may_be_product ? find_product(input) : std::nullopt;
    origins.push_back(product ? product->origin : "");
    if (!product) {
      hash_file(input);
      continue;
    }

    hasher.add(input.kind).add("product").add(product->origin).add(product->target.has_value());
    if (product->target) {
      targets.push_back(*product->target);
    }
  }

  if (!std::ranges::all_of(origins, &std::string::empty)) {
    identity.origins = std::move(origins);
    hash_input_targets(call, targets, hasher, identity);
  }
}

std::vector<std::string> static_library_digests(const Call& call,
                                                const std::vector<std::string>& names) {
  const std::vector<fs::path> folders = library_folders(call);
  const bool may_prefer_static =
      has_option(call.options, {"-static", "--static", "-static-pie", "-Bstatic"});

  const auto digest_of = [&](const std::string& name) -> std::string {
    const std::string archive = name.starts_with(':') ? name.substr(1) : "lib" + name + ".a";
    for (const fs::path& folder : folders) {
      if (!may_prefer_static && is_file(folder / ("lib" + name + ".so"))) {
        break;
      }
      if (archive.ends_with(".a") && is_file(folder / archive)) {
        return archive_digest(folder / archive);
      }
    }
    return "";
  };
  std::vector<std::string> digests;
  std::ranges::transform(names, std::back_inserter(digests), digest_of);
  return digests;
}

}  // namespace kp::record
