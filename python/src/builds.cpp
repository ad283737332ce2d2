// Building in worker processes, through the cache.

#include "build_settings.hpp"
#include "compile/build_pack.hpp"
#include "tuned_kernel.hpp"

namespace kp::python {
namespace {

template <class T>
std::optional<T> take_keyword(nb::kwargs& keywords, const char* name) {
  const nb::object value = keywords.attr("pop")(name, nb::none());
  std::optional<T> converted;
  if (!nb::try_cast(value, converted)) {
    fail(ErrorKind::invalid_argument, "'{}' cannot be {}.", name, nb::repr(value).c_str());
  }
  return converted;
}

std::vector<Source> to_sources(nb::handle inputs) {
  if (!nb::isinstance<nb::list>(inputs) && !nb::isinstance<nb::tuple>(inputs)) {
    return {to_source(inputs)};
  }
  std::vector<Source> sources;
  for (const nb::handle input : inputs) {
    sources.push_back(to_source(input));
  }
  return sources;
}

/// For a function that takes no compiler options.
BuildOptions only_build_options(nb::kwargs keywords) {
  BuildOptions how = take_build_options(keywords);
  if (!keywords.empty()) {
    fail(ErrorKind::invalid_argument,
         "'{}' is no build setting. Compiler options belong to each request or module.",
         nb::str((*keywords.begin()).first).c_str());
  }
  return how;
}

void bind_requests(nb::module_& module) {
  nb::class_<Request>(module, "Request", "Everything that decides a compiler's output.")
      .def(
          "__init__",
          [](Request* self, nb::handle inputs, std::string_view target,
             const std::optional<std::string>& output, const nb::kwargs& options) {
            new (self) Request{to_sources(inputs), Target::parse(target), to_options(options),
                               to_code_type(output)};
          },
          "inputs"_a, "target"_a, "output"_a = nb::none(), "options"_a,
          "One input is compiled; a list of them is linked as well.");

  nb::class_<BuiltImage>(module, "BuiltImage", "The answer to a request.")
      .def_ro("image", &BuiltImage::image)
      .def_ro("cached", &BuiltImage::cached)
      .def_prop_ro("log", [](const BuiltImage& self) { return to_text(self.log); })
      .def_ro("headers", &BuiltImage::headers, "The files that were included.");

  module.def(
      "build",
      [](const std::vector<Request>& requests, const nb::kwargs& settings) {
        const BuildOptions how = only_build_options(settings);
        return without_gil([&] { return build(requests, how); });
      },
      "requests"_a, "settings"_a,
      "Answers requests from the cache, or else with compilers in parallel worker processes.\n\n"
      "The settings are `cache`, `cache_dir`, `cache_size` (bytes), `jobs`, `timeout` (seconds)\n"
      "and `progress`, which is called with the count done, the total and a description.");
  module.def(
      "make_fatbin", [](const std::vector<Image>& images) { return make_fatbin(images); },
      "images"_a, "One fatbin of cubins and PTX for different targets.");
  module.def(
      "parse_targets",
      [](const TargetsLike& targets) {
        std::vector<std::string> names;
        for (const Target target : to_targets(targets)) {
          names.push_back(target.name());
        }
        return names;
      },
      "targets"_a, "Checks targets' names, drops repeats and resolves 'native'.");
}

void bind_pack_building(nb::module_& module) {
  nb::class_<ModuleDefinition>(module, "ModuleDefinition", "What a module of a pack is made from.")
      .def(
          "__init__",
          [](ModuleDefinition* self, std::string name, nb::handle inputs,
             const nb::kwargs& options) {
            new (self) ModuleDefinition{std::move(name), to_sources(inputs), to_options(options)};
          },
          "name"_a, "inputs"_a, "options"_a, "A list of inputs is linked together.")
      .def_ro("name", &ModuleDefinition::name);

  module.def(
      "modules_from_files",
      [](const std::vector<Path>& files, const nb::kwargs& options) {
        return modules_from_files(files, to_options(options));
      },
      "files"_a, "options"_a, "One module for each file, as `kernelpack build` has it.");

  module.def(
      "build_definitions",
      [](const std::vector<ModuleDefinition>& modules, const std::vector<nb::callable>& functions,
         const Path& file, const TargetsLike& targets, bool listings, nb::handle variants,
         const nb::kwargs& settings) {
        std::vector<ModuleBuilder> builders;
        builders.reserve(functions.size());
        for (const nb::callable& function : functions) {
          builders.emplace_back([&function] {
            const nb::gil_scoped_acquire gil;
            std::vector<std::pair<std::string, BuiltImage>> images;
            for (const nb::handle item : function()) {
              const nb::object built = item[1];
              images.emplace_back(nb::cast<std::string>(item[0]),
                                  BuiltImage{nb::cast<Image>(built.attr("image")),
                                             nb::cast<bool>(built.attr("cached")),
                                             nb::cast<std::string>(built.attr("log"))});
            }
            return images;
          });
        }

        const PackOptions pack{to_targets(targets), listings, to_variant_lists(variants)};
        const BuildOptions how = only_build_options(settings);
        const BuildSummary summary =
            without_gil([&] { return build_pack(modules, builders, file, pack, how); });
        return nb::make_tuple(summary.compiled, summary.cached, to_text(summary.log),
                              summary.headers);
      },
      "modules"_a, "builders"_a, "file"_a, "targets"_a, "listings"_a, "variants"_a = nb::none(),
      "settings"_a);
}

void bind_cache(nb::module_& module) {
  nb::class_<CacheStats>(module, "CacheStats")
      .def_ro("folder", &CacheStats::folder)
      .def_ro("entries", &CacheStats::entries)
      .def_ro("bytes", &CacheStats::bytes)
      .def_ro("max_bytes", &CacheStats::max_bytes);

  using Folder = const std::optional<Path>&;
  module.def(
      "cache_stats",
      [](Folder folder) {
        return without_gil([&] { return cache_stats({.folder = folder.value_or(Path())}); });
      },
      "cache_dir"_a = nb::none());
  module.def(
      "prune_cache",
      [](Folder folder, std::optional<std::uint64_t> size) {
        return without_gil(
            [&] { return prune_cache({.folder = folder.value_or(Path()), .max_bytes = size}); });
      },
      "cache_dir"_a = nb::none(), "cache_size"_a = nb::none(),
      "Removes the least recently used entries until the cache fits. Gives what is left.");
  module.def(
      "clear_cache",
      [](Folder folder) { without_gil([&] { clear_cache({.folder = folder.value_or(Path())}); }); },
      "cache_dir"_a = nb::none(), "Removes every entry, and no other file of the folder.");
}

}  // namespace

std::shared_ptr<nb::object> share_between_threads(nb::handle object) {
  return {new nb::object(nb::borrow(object)), [](nb::object* held) {
            if (nb::is_alive()) {
              const nb::gil_scoped_acquire gil;
              held->reset();
            }
            held->release();
            delete held;
          }};
}

BuildOptions take_build_options(nb::kwargs& keywords) {
  BuildOptions how;
  how.cache.enabled = take_keyword<bool>(keywords, "cache").value_or(true);
  how.cache.folder = take_keyword<Path>(keywords, "cache_dir").value_or(Path());
  how.cache.max_bytes = take_keyword<std::uint64_t>(keywords, "cache_size");
  how.jobs = take_keyword<unsigned>(keywords, "jobs").value_or(0);
  if (const auto seconds = take_keyword<double>(keywords, "timeout")) {
    constexpr double longest = 1e9;
    if (!(*seconds > 0 && *seconds < longest)) {
      fail(ErrorKind::invalid_argument, "'timeout' cannot be {} seconds.", *seconds);
    }
    how.timeout = std::chrono::milliseconds(static_cast<std::int64_t>(*seconds * 1000));
  }
  if (const auto progress = take_keyword<nb::callable>(keywords, "progress")) {
    how.progress = [callback = share_between_threads(*progress)](const BuildProgress& state) {
      const nb::gil_scoped_acquire gil;
      try {
        (*callback)(state.done, state.total, to_text(state.finished));
      } catch (nb::python_error& error) {
        error.discard_as_unraisable(*callback);  // This thread has no Python caller.
      }
    };
  }
  return how;
}

void bind_builds(nb::module_& module) {
  bind_requests(module);
  bind_pack_building(module);
  bind_cache(module);
}

}  // namespace kp::python
