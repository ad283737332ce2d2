#include "compile/build_pack.hpp"

#include <algorithm>
#include <set>

#include "compile/build_variants.hpp"
#include "compile/name_expressions.hpp"
#include "compile/shared_program.hpp"
#include "pack/winners.hpp"
#include "store/key.hpp"
#include "system/file.hpp"
#include "system/log.hpp"

namespace kp {
namespace {

bool may_declare_kernels(const Source& source) {
  switch (source.type) {
    case CodeType::cuda:
      return contains(source.code, "__global__");
    case CodeType::ptx:
    case CodeType::cubin:
    case CodeType::fatbin:
    case CodeType::shared_object:
      return !Image::from_bytes(source.code, source.name).kernels.empty();
    default:
      return false;
  }
}

/// In the order of their names, so that the pack's bytes do not depend on the order given.
std::vector<const ModuleDefinition*> sorted_modules(std::span<const ModuleDefinition> modules) {
  std::vector<const ModuleDefinition*> sorted;
  for (const ModuleDefinition& module : modules) {
    sorted.push_back(&module);
  }
  std::ranges::sort(sorted, {}, &ModuleDefinition::name);
  if (const auto twin = std::ranges::adjacent_find(sorted, {}, &ModuleDefinition::name);
      twin != sorted.end()) {
    fail(ErrorKind::invalid_argument,
         "Two modules are named {}. A file's stem names its module, so rename one.", (*twin)->name);
  }
  return sorted;
}

/// An image of each module for each target, in that order. With `sharing`, those are linked
/// together that ask for it.
std::vector<BuiltImage> build_modules(std::span<const ModuleDefinition* const> modules,
                                      const std::set<Target>& targets,
                                      std::span<const ModuleDefinition* const> sharing,
                                      const BuildOptions& how) {
  std::vector<Request> requests;
  const auto ask_for = [&](const ModuleDefinition& module) {
    for (const Target target : targets) {
      requests.push_back({module.inputs, target, module.options});
    }
  };
  const auto is_alone = [&](const ModuleDefinition* module) {
    return sharing.empty() || !module->shares_symbols;
  };
  if (!sharing.empty()) {
    ask_for(join_modules(sharing));
  }
  std::size_t next_alone = requests.size();
  for (const ModuleDefinition* module : modules) {
    if (is_alone(module)) {
      ask_for(*module);
    }
  }
  std::vector<BuiltImage> answers = build(requests, how);

  std::vector<BuiltImage> built;
  for (const ModuleDefinition* module : modules) {
    for (std::size_t target = 0; target < targets.size(); ++target) {
      if (is_alone(module)) {
        built.push_back(std::move(answers[next_alone++]));
      } else {
        built.push_back(answers[target]);
        built.back().image = image_of_member(answers[target].image, *module, sharing);
      }
    }
  }
  return built;
}

/// Files that cannot be one program, as when two define the same kernel, may still do apart.
std::vector<BuiltImage> build_modules(std::span<const ModuleDefinition* const> modules,
                                      const std::set<Target>& targets, const BuildOptions& how) {
  std::vector<const ModuleDefinition*> sharing;
  std::ranges::copy_if(modules, std::back_inserter(sharing), &ModuleDefinition::shares_symbols);
  if (sharing.size() < 2) {
    return build_modules(modules, targets, {}, how);
  }
  try {
    return build_modules(modules, targets, sharing, how);
  } catch (const Error& together) {
    if (together.kind() != ErrorKind::link) {
      throw;
    }
    try {
      std::vector<BuiltImage> apart = build_modules(modules, targets, {}, how);
      warn("Each module is linked on its own, and they share no variables. {}", together.what());
      return apart;
    } catch (const Error&) {
      throw Error(together);
    }
  }
}

/// Winners took a GPU's time to find, so a build does not drop them without a word.
void warn_of_lost_winners(const fs::path& file) {
  std::vector<std::string> tuned;
  try {
    tuned = entry_names(Archive(file), winner_section);
  } catch (const Error&) {
    return;  // There is no older pack.
  }
  if (!tuned.empty()) {
    warn("{} is built afresh, without the winners that it had for {}. Tune it again.",
         file.string(), enumerate(tuned));
  }
}

}  // namespace

std::vector<ModuleDefinition> modules_from_files(std::span<const fs::path> files,
                                                 const Options& options) {
  std::vector<Source> sources;
  std::ranges::transform(files, std::back_inserter(sources), Source::from_file);
  const bool links =
      (options.relocatable || options.lto) && std::ranges::any_of(sources, may_declare_kernels);

  std::vector<ModuleDefinition> modules;
  std::vector<Source> libraries;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (links && !may_declare_kernels(sources[i])) {
      libraries.push_back(sources[i]);
      continue;
    }
    modules.push_back(
        {files[i].stem(), {sources[i]}, options, links && sources[i].type == CodeType::cuda});
    modules.back().options.name_expressions = expressions_for(i, sources, options.name_expressions);
  }
  for (ModuleDefinition& module : modules) {
    std::ranges::copy(libraries, std::back_inserter(module.inputs));
  }
  return modules;
}

BuildSummary build_pack(std::span<const ModuleDefinition> modules, const fs::path& file,
                        const PackOptions& pack, const BuildOptions& how) {
  return build_pack(modules, {}, file, pack, how);
}

BuildSummary build_pack(std::span<const ModuleDefinition> modules,
                        std::span<const ModuleBuilder> builders, const fs::path& file,
                        const PackOptions& pack, const BuildOptions& how) {
  if (modules.empty() && builders.empty()) {
    fail(ErrorKind::invalid_argument, "A pack needs at least one module.");
  }
  if (pack.targets.empty()) {
    fail(ErrorKind::invalid_argument, "A pack needs at least one target.");
  }

  // Before the long part, in case the file cannot be written.
  detail::PackDraft draft(file);
  BuildSummary summary;
  std::set<std::string> logs;
  std::set<fs::path> headers;
  const auto note = [&](BuiltImage& built) {
    if (!pack.listings) {
      built.image.listing.clear();
    }
    ++(built.cached ? summary.cached : summary.compiled);
    if (logs.insert(built.log).second) {
      summary.log += built.log;
    }
    headers.insert(built.headers.begin(), built.headers.end());
  };
  const auto add = [&](const std::string& module, BuiltImage& built) {
    note(built);
    draft.add(module, built.image);
  };

  std::vector<const ModuleDefinition*> sorted = sorted_modules(modules);
  const std::set<Target> targets(pack.targets.begin(), pack.targets.end());
  const std::vector<VariedModule> varied = take_varied_modules(sorted, pack.variants);
  build_variants(varied, targets, how, note, draft);
  std::vector<BuiltImage> images = build_modules(sorted, targets, how);
  for (std::size_t i = 0; i < images.size(); ++i) {
    add(sorted[i / targets.size()]->name, images[i]);
  }
  for (const ModuleBuilder& builder : builders) {
    for (auto& [module, built] : builder()) {
      add(module, built);
    }
  }

  warn_of_lost_winners(file);
  draft.archive().commit();
  summary.headers.assign(headers.begin(), headers.end());
  if (std::ranges::any_of(modules, embeds_paths, &ModuleDefinition::options)) {
    warn(
        "{} has debug or line information, which holds this machine's paths and the PTX text. "
        "Build without -G and -lineinfo for shipping.",
        file.string());
  }
  return summary;
}

}  // namespace kp
