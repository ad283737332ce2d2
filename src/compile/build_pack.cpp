#include <algorithm>
#include <set>

#include "compile/name_expressions.hpp"
#include "core/file.hpp"
#include "core/log.hpp"
#include "kernelpack/build.hpp"
#include "kernelpack/pack_writer.hpp"
#include "store/key.hpp"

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
    modules.push_back({files[i].stem(), {sources[i]}, options});
    modules.back().options.name_expressions = expressions_for(i, sources, options.name_expressions);
  }
  for (ModuleDefinition& module : modules) {
    std::ranges::copy(libraries, std::back_inserter(module.inputs));
  }
  return modules;
}

BuildSummary build_pack(std::span<const ModuleDefinition> modules, const fs::path& file,
                        const PackOptions& pack, const BuildOptions& how) {
  if (modules.empty() || pack.targets.empty()) {
    fail(ErrorKind::invalid_argument, "A pack needs at least one {}.",
         modules.empty() ? "module" : "target");
  }
  // Before the long part, in case the file cannot be written.
  PackWriter writer(file);
  const std::vector<const ModuleDefinition*> sorted = sorted_modules(modules);
  const std::set<Target> targets(pack.targets.begin(), pack.targets.end());
  std::vector<Request> requests;
  for (const ModuleDefinition* module : sorted) {
    for (const Target target : targets) {
      requests.push_back({module->inputs, target, module->options});
    }
  }
  std::vector<BuiltImage> built = build(requests, how);

  BuildSummary summary;
  std::set<std::string> logs;
  std::set<fs::path> headers;
  for (std::size_t i = 0; i < built.size(); ++i) {
    if (!pack.listings) {
      built[i].image.listing.clear();
    }
    writer.add(sorted[i / targets.size()]->name, built[i].image);
    ++(built[i].cached ? summary.cached : summary.compiled);
    if (logs.insert(built[i].log).second) {
      summary.log += built[i].log;
    }
    headers.insert(built[i].headers.begin(), built[i].headers.end());
  }
  writer.commit();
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
