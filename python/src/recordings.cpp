// Recording what other programs compile, and rewriting packs.

#include "binding.hpp"
#include "kernelpack/record.hpp"

namespace kp::python {
namespace {

/// A command's words are paths to Python, which encodes those as the system does.
std::vector<std::string> to_command(const std::vector<Path>& words) {
  return {words.begin(), words.end()};
}

void bind_reports(nb::module_& module) {
  constexpr const char* exit_code_help = "As a shell reports it: 128 plus the signal, if any.";
  nb::class_<RecordReport>(module, "RecordReport", "What `record_command` did.")
      .def_prop_ro(
          "exit_code", [](const RecordReport& self) { return self.status.exit_code; },
          exit_code_help)
      .def_ro("written", &RecordReport::written,
              "False if the run went wrong and nothing was recorded.")
      .def_ro("compiles", &RecordReport::compiles, "The distinct compiles, by compiler.")
      .def_ro("cache_files", &RecordReport::cache_files, "The files kept from frameworks' caches.")
      .def_ro("warp_kernels", &RecordReport::warp_kernels, "Those that were built into modules.")
      .def_ro("rebuilt", &RecordReport::rebuilt, "Recordings made for other targets.")
      .def_ro("problems", &RecordReport::problems, "What could not be recorded or rebuilt.");
  nb::class_<RunReport>(module, "RunReport", "What `run_command` saw.")
      .def_prop_ro(
          "exit_code", [](const RunReport& self) { return self.status.exit_code; }, exit_code_help)
      .def_ro("misses", &RunReport::misses, "A message for each request that the pack lacked.");
  nb::class_<RetargetReport>(module, "RetargetReport", "What `retarget_pack` did.")
      .def_ro("rebuilt", &RetargetReport::rebuilt)
      .def_ro("problems", &RetargetReport::problems, "Recordings that did not build, and why.");
}

void bind_applications(nb::module_& module) {
  module.def(
      "replay",
      [](const std::optional<Path>& pack, bool fallback, const std::optional<PublicKey>& key,
         bool strict) {
        // With the GIL held, no Python thread reads the environment while it changes.
        const auto variables = start_replay(pack.value_or(Path()), {fallback, key, strict});
        const nb::object copy = nb::module_::import_("os").attr("environb");
        for (const auto& [name, value] : variables) {
          copy[nb::bytes(name.c_str())] = nb::bytes(value.c_str());
        }
        if (!variables.empty()) {
          nb::module_::import_("kernelpack._sitecustomize").attr("watch_for_frameworks")();
        }
        issue_warnings();
      },
      "pack"_a.none(), nb::kw_only(), "fallback"_a = false, "key"_a = nb::none(),
      "strict"_a = false,
      "Answers this process's and its children's compiles from a pack, as `kernelpack run` "
      "does.\n\n"
      "Call it before importing PyTorch, CuPy, Numba or the like. With `fallback`, a miss goes\n"
      "to the shared store or a real compiler, and `pack` may be None. With `key`, the pack\n"
      "must be signed with it. With `strict`, frameworks' own compilers do not answer a miss.\n"
      "Under `kernelpack record` or `run` it does nothing but require that key.");
  module.def("replay_misses", replay_misses,
             "The requests that `replay`'s pack has lacked so far.");

  module.def(
      "record_command",
      [](const Path& pack, const std::vector<Path>& command, bool append, bool keep_source,
         const std::optional<TargetsLike>& targets) {
        const RecordOptions options{append, keep_source,
                                    targets ? to_targets(*targets) : std::vector<Target>()};
        return without_gil([&] { return record_command(pack, to_command(command), options); });
      },
      "pack"_a, "command"_a, nb::kw_only(), "append"_a = false, "keep_source"_a = false,
      "targets"_a = nb::none(),
      "Runs a program, and writes all that it compiles to a pack, as `kernelpack record` does.");
  module.def(
      "run_command",
      [](const std::optional<Path>& pack, const std::vector<Path>& command, bool fallback,
         const std::optional<PublicKey>& key, bool strict) {
        return without_gil([&] {
          return run_command(pack.value_or(Path()), to_command(command), {fallback, key, strict});
        });
      },
      "pack"_a.none(), "command"_a, nb::kw_only(), "fallback"_a = false, "key"_a = nb::none(),
      "strict"_a = false,
      "Runs a program with a pack in the place of the compilers, as `kernelpack run` does.");
}

void bind_pack_tools(nb::module_& module) {
  module.def(
      "retarget_pack",
      [](const Path& input, const Path& output, const TargetsLike& names) {
        const std::vector<Target> targets = to_targets(names);
        return without_gil([&] { return retarget_pack(input, output, targets); });
      },
      "input"_a, "output"_a, "targets"_a,
      "Copies a pack that was recorded with `keep_source`, and builds it for more targets.");
  module.def(
      "seed_store", [](const Path& pack) { return without_gil([&] { return seed_store(pack); }); },
      "pack"_a, "Copies a pack's recorded compiles to the shared store, and counts them.");
  module.def(
      "merge_packs",
      [](const std::vector<Path>& inputs, const Path& output) {
        without_gil([&] { merge_packs(inputs, output); });
      },
      "inputs"_a, "output"_a, "Writes the modules and recordings of several packs to one.");
  module.def(
      "strip_pack",
      [](const Path& input, const Path& output) {
        without_gil([&] { strip_pack(input, output); });
      },
      "input"_a, "output"_a, "Copies a pack without its recordings' source and its PTX listings.");
}

}  // namespace

void bind_recordings(nb::module_& module) {
  bind_reports(module);
  bind_applications(module);
  bind_pack_tools(module);
}

}  // namespace kp::python
