#include "record/launcher/rebuild.hpp"

#include <algorithm>
#include <atomic>
#include <set>

#include "core/attributes.hpp"
#include "core/target_choice.hpp"
#include "pack/modules.hpp"
#include "record/launcher/kept_files.hpp"
#include "record/launcher/session_host.hpp"
#include "system/interruption.hpp"
#include "system/log.hpp"
#include "system/parallel.hpp"

namespace kp::record {
namespace {

/// The recordings of one call with one set of headers, for all their targets.
struct Lineage {
  const StoredRecording* original = nullptr;  ///< One that has its source, if any has.
  std::map<Target, const StoredRecording*> stored;
  std::map<Target, fs::path> rebuilt;  ///< Files of `encode_parts`.
};

struct RebuildJob {
  Lineage* lineage = nullptr;
  Target requested;               ///< By the user.
  Target target;                  ///< What that means for this recording.
  std::vector<fs::path> results;  ///< None unless it was built. Any but the first is an alias.
  std::string problem;
};

/// What the application would ask for on the GPU that `requested` names. One that asked for PTX
/// still would, and so would one that asked for portable code.
Target target_in_style_of(Target recorded, Target requested) {
  const bool portable = recorded.features() == Target::Features::portable;
  return {recorded.kind() == Target::Kind::ptx ? Target::Kind::ptx : requested.kind(),
          requested.architecture(), portable ? Target::Features::portable : requested.features()};
}

/// "KEY/LINEAGE" of a `Product::origin`.
std::string producer_of(const std::string& origin) {
  return origin.substr(0, origin.rfind('/'));
}

class Rebuild {
 public:
  Rebuild(const Archive& pack, std::span<const Target> targets, fs::path folder,
          const DeferredSignals& signals)
      : pack_(pack),
        recordings_(read_recordings(pack)),
        results_(std::move(folder)),
        signals_(signals) {
    gather_lineages();
    plan_jobs(targets);
  }

  /// Jobs run in waves, since a link needs what the wave before it built.
  Rebuilt run() {
    // Only a signal stops it, and then what was built is kept.
    const InterruptionScope unchecked([] {});

    Rebuilt rebuilt;
    while (!pending_.empty()) {
      std::vector<RebuildJob> wave = take_ready_jobs();
      for_each_in_parallel(wave.size(), [&](std::size_t index) { attempt(wave[index]); });

      for (const RebuildJob& job : wave) {
        account_for(job, rebuilt);
      }
    }

    if (abandoned_ != 0) {
      rebuilt.report.problems.push_back(
          formatted("A signal stopped the rebuild, with {} still to build.",
                    counted(abandoned_, "recording")));
    }
    return rebuilt;
  }

 private:
  static Target target_for(const Lineage& lineage, Target requested) {
    return target_in_style_of(*lineage.original->manifest.identity.target, requested);
  }

  void gather_lineages() {
    for (const StoredRecording& recording : recordings_) {
      const Manifest& manifest = recording.manifest;
      const bool is_refused_link = manifest.step == Step::create || manifest.step == Step::add;
      if (!manifest.identity.target || is_refused_link) {
        continue;
      }

      Lineage& lineage = lineages_[manifest.identity.key + "/" + manifest.lineage];
      lineage.stored[*manifest.identity.target] = &recording;
      if (lineage.original == nullptr || recording.parts.contains(source_label)) {
        lineage.original = &recording;
      }
    }
  }

  void plan_jobs(std::span<const Target> targets) {
    for (auto& [name, lineage] : lineages_) {
      std::set<Target> planned;
      for (const Target requested : targets) {
        const Target target = target_for(lineage, requested);
        if (!lineage.stored.contains(target) && planned.insert(target).second) {
          pending_.push_back({&lineage, requested, target});
        }
      }
    }
  }

  void account_for(const RebuildJob& job, Rebuilt& rebuilt) {
    const Manifest& manifest = job.lineage->original->manifest;
    const std::size_t count = manifest.is_worth_counting() ? 1 : 0;
    if (!job.results.empty()) {
      std::ranges::copy(job.results, std::back_inserter(rebuilt.files));
      job.lineage->rebuilt[job.target] = job.results.front();
      rebuilt.report.rebuilt += count;
    } else if (job.problem.empty()) {
      abandoned_ += count;
    } else {
      rebuilt.report.problems.push_back(
          formatted("{}'s {} was not built for {}: {}", manifest.compiler->tool->title,
                    manifest.identity.label, job.target.name(), job.problem));
    }
  }

  /// A link waits for the jobs that make its inputs.
  std::vector<RebuildJob> take_ready_jobs() {
    std::set<const Lineage*> unfinished;
    for (const RebuildJob& job : pending_) {
      unfinished.insert(job.lineage);
    }
    const auto is_unfinished = [&](const std::string& origin) {
      const auto producer = lineages_.find(producer_of(origin));
      return producer != lineages_.end() && unfinished.contains(&producer->second);
    };

    std::vector<RebuildJob> ready;
    for (RebuildJob& job : std::exchange(pending_, {})) {
      const auto& origins = job.lineage->original->manifest.identity.origins;
      (std::ranges::any_of(origins, is_unfinished) ? pending_ : ready).push_back(std::move(job));
    }
    if (ready.empty()) {
      pack_.fail_damaged("its links are each other's inputs");
    }
    return ready;
  }

  /// The manifest and outputs of what made a link's input, for a GPU: stored or just rebuilt.
  Parts parts_of_producer(const std::string& origin, Target requested) const {
    const auto producer = lineages_.find(producer_of(origin));
    if (producer == lineages_.end()) {
      return {};
    }

    const Lineage& lineage = producer->second;
    const Target target = target_for(lineage, requested);
    if (lineage.rebuilt.contains(target)) {
      return decode_parts(read_file(lineage.rebuilt.at(target)));
    }
    Parts parts;
    if (lineage.stored.contains(target)) {
      for (const auto& [label, blob] : lineage.stored.at(target)->parts) {
        parts[label] = pack_.read(blob);
      }
    }
    return parts;
  }

  /// Puts the rebuilt products in the place of a link's inputs, and returns its identity then.
  Identity replace_link_inputs(Call& call, const RebuildJob& job) const {
    const std::vector<std::string>& origins = job.lineage->original->manifest.identity.origins;
    std::map<const Input*, Product> products;
    for (std::size_t i = 0; i < std::min(origins.size(), call.inputs.size()); ++i) {
      // A program's input that was built for no GPU, as the host's objects are, stays as it is.
      if (origins[i].empty() ||
          (call.tool().is_program() && !lineages_.contains(producer_of(origins[i])))) {
        continue;
      }
      Parts parts = parts_of_producer(origins[i], job.requested);
      std::string& code = parts[origins[i].substr(origins[i].rfind('/') + 1)];
      if (code.empty()) {
        fail(ErrorKind::link, "there is no such code of its input {}.", call.inputs[i].name);
      }
      call.inputs[i].digest = call.tool().digest_input(code);
      call.inputs[i].content = std::move(code);
      products[&call.inputs[i]] = {origins[i], job.target.architecture(),
                                   decode_manifest(parts[manifest_label]).identity.symbols};
    }

    return identify(call, [&](const Input& input) {
      return products.contains(&input) ? std::optional(products.at(&input)) : std::nullopt;
    });
  }

  KeptSource read_source(const StoredRecording& original) const {
    if (!original.parts.contains(source_label)) {
      fail(ErrorKind::not_found, "its source is not in the pack. Record it with --keep-source.");
    }
    KeptSource source = decode_source(pack_.read(original.parts.at(source_label)));
    if (!target_of(options_of(source.call)) && !source.call.tool().takes_target_from_inputs) {
      pack_.fail_damaged("a recording's source names no target");
    }
    return source;
  }

  /// Gives the parts of the new recording, which is of a failed compile only if `may_fail`.
  Parts run_worker(const KeptSource& source, const fs::path& folder, bool may_fail) const {
    const fs::path log = folder / "log";
    Session::deposit(folder / "source", encode_source(source));
    ProcessOptions process{.environment = environment_without_stand_ins(),
                           .working_folder = source.call.working_folder,
                           .input_file = signals_.alarm(),
                           .output_file = log,
                           .error_file = log};
    process.environment["TMPDIR"] = folder;  // A worker that is stopped cannot tidy up.
    const CommandStatus status = run_process(
        std::vector<std::string>{worker_, folder / "source", folder / "result"}, process);

    if (status.exit_code == 0) {
      Parts parts = decode_parts(read_file(folder / "result"));
      if (may_fail || decode_manifest(parts[manifest_label]).status == 0) {
        return parts;
      }
    }
    fail(ErrorKind::compile, "the compiler {}.\n{}", status.signal != 0 ? "crashed" : "failed",
         trim(read_file(log)));
  }

  /// Gives the new recording, and for a program's link a second that goes by its inputs' bytes.
  std::vector<Parts> build(const RebuildJob& job, const fs::path& folder) const {
    const Manifest& original = job.lineage->original->manifest;
    KeptSource source = read_source(*job.lineage->original);
    const Tool& tool = source.call.tool();
    if (target_of(options_of(source.call))) {
      tool.retarget(source.call, job.target);
    }
    const Identity identity = replace_link_inputs(source.call, job);
    if (identity.processor != original.identity.processor) {
      fail(ErrorKind::unsupported, "it has host code, and was recorded {}.",
           describe_other_processor(original.identity.processor));
    }
    if (identity.symbols.size() != original.identity.symbols.size()) {
      fail(ErrorKind::link, "its inputs were recorded in different runs. Record them in one.");
    }

    lay_out_kept_files(pack_, original, source, folder);
    Parts parts = run_worker(source, folder, /*may_fail=*/original.status != 0);

    Manifest manifest = decode_manifest(parts[manifest_label]);
    const std::vector<std::string> symbols =
        tool.is_program() ? manifest.identity.symbols : identity.symbols;
    std::vector<Parts> recordings = {parts};
    if (tool.is_program() && !original.identity.origins.empty()) {
      manifest.alias = true;
      recordings.emplace_back(parts)[manifest_label] = encode_manifest(manifest);
      manifest.alias = false;
    }

    // It is to be found as the original is, and not by the paths and inputs that it was built with.
    manifest.identity = original.identity;
    manifest.identity.target = job.target;
    manifest.identity.symbols = symbols;
    manifest.lineage = original.lineage;
    manifest.folder_marks = original.folder_marks;
    recordings.front()[manifest_label] = encode_manifest(manifest);
    return recordings;
  }

  /// A job that a signal stops has neither a result nor a problem.
  void attempt(RebuildJob& job) {
    if (signals_.signal() != 0) {
      return;
    }
    try {
      const TemporaryFolder folder;
      std::vector<fs::path> results;
      for (const Parts& recording : build(job, folder.path())) {
        results.push_back(results_ / std::to_string(next_result_++));
        Session::deposit(results.back(), encode_parts(recording));
      }
      job.results = std::move(results);
    } catch (const std::exception& error) {
      job.problem = signals_.signal() == 0 ? error.what() : "";
    }
  }

  const Archive& pack_;
  const std::vector<StoredRecording> recordings_;
  const fs::path worker_ = installed_toolkit() / "bin/rebuild";
  std::map<std::string, Lineage> lineages_;  // By "KEY/LINEAGE".
  std::vector<RebuildJob> pending_;
  const fs::path results_;
  const DeferredSignals& signals_;
  std::atomic<std::size_t> next_result_ = 0;
  std::size_t abandoned_ = 0;  // Jobs that a signal stopped.
};

}  // namespace

void require_gpu_targets(std::span<const Target> targets) {
  if (!std::ranges::all_of(targets, &Target::is_gpu)) {
    fail(ErrorKind::invalid_argument,
         "Recordings cannot be built for cpu: they answer NVIDIA's compilers. Name GPU targets "
         "only.");
  }
}

void Rebuilt::add_to(RecordingDraft& draft) const {
  for (const fs::path& file : files) {
    draft.add_recording(decode_parts(read_file(file)));
  }
}

Rebuilt rebuild_recordings(const Archive& pack, std::span<const Target> targets,
                           const fs::path& folder, const DeferredSignals& signals) {
  Rebuilt rebuilt = Rebuild(pack, targets, folder, signals).run();

  std::set<std::string> frameworks;
  pack.for_each(file_section, [&](const Entry& entry) {
    if (const std::size_t slash = entry.key.name.find('/'); slash != std::string::npos) {
      frameworks.insert(entry.key.name.substr(0, slash));
    }
  });
  for (const std::string& framework : frameworks) {
    rebuilt.report.problems.push_back(
        formatted("{}'s kernels were not rebuilt, as it has its own compiler. Record them on each "
                  "kind of GPU and merge the packs.",
                  framework));
  }

  bool has_warp_modules = false;
  pack.for_each(module_section, [&](const Entry& module) {
    has_warp_modules |= module_attribute(pack, module, attribute::recorded).has_value();
  });
  if (has_warp_modules) {
    rebuilt.report.problems.emplace_back(
        "Warp's modules were not rebuilt. Record them again with --target, which needs no GPU.");
  }
  return rebuilt;
}

void tell_of_interruption(const DeferredSignals& signals, const fs::path& pack) {
  if (signals.signal() != 0) {
    write_log(
        formatted("Stopped by signal {}. The recording is kept in {}, with what was built so far.",
                  signals.signal(), pack.string()));
  }
}

}  // namespace kp::record
