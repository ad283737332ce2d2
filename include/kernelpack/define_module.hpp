#pragma once

#include <filesystem>
#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "kernelpack/build.hpp"
#include "kernelpack/pack.hpp"

namespace kp {

/// Source that is made only when no store has the code.
struct GeneratedSource {
  /// Stands for the source in the cache's key, with the module's name. Change it whenever
  /// `generate` would give something else.
  std::string version;
  std::function<Source()> generate;
};

/// Source in memory, a file that is read when code is first needed, or a generator.
using ModuleSource = std::variant<Source, std::filesystem::path, GeneratedSource>;

/// Settings that belong to one module, so that libraries in one process do not disturb each other.
struct ModuleOptions {
  enum class Policy {
    /// Take code from the cache if it is up to date, and otherwise compile it.
    compile_on_miss,
    /// Do as `Module::find` does with `packs` and the cache's folder: no source is read.
    /// `KERNELPACK_LOAD_ONLY` sets this for the modules whose names start with one of its prefixes.
    load_only,
  };

  enum class FileNames {
    /// Entries are named by their digests, and many versions live side by side.
    hashed,
    /// The cache's folder also gets `NAME.TARGET.EXT`, always of the latest source, to be shipped.
    stable,
  };

  Options compiler;
  BuildOptions build;
  Policy policy = Policy::compile_on_miss;
  FileNames file_names = FileNames::hashed;
  /// Searched by name under `load_only`. They cannot know of an edit, so only then.
  std::vector<Pack> packs;
};

/// A module that is compiled for each device that uses it, unless a cache has the code.
Module define_module(std::string name, ModuleSource source, ModuleOptions options = {});

}  // namespace kp
