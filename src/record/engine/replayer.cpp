#include "record/engine/replayer.hpp"

#include <algorithm>

#include "core/target_choice.hpp"
#include "record/engine/products.hpp"
#include "record/model/header_check.hpp"
#include "record/model/logs.hpp"
#include "record/model/rename.hpp"
#include "system/log.hpp"
#include "system/processor/processor.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

/// How a recording's code can serve the target of a call, from the worst way to the best.
enum class Service {
  none,
  older_ptx,     ///< PTX that the driver can compile for that GPU.
  older_cubin,   ///< A cubin that runs there too.
  ptx_of_cubin,  ///< The very PTX that is wanted, which a compile to a cubin went through.
  exact,
};

/// The criteria are in order of weight, and more is better.
struct TargetFit {
  Service service = Service::none;
  int architecture = 0;  ///< Of older code, the newest is best.
  Target::Features features = Target::Features::portable;

  friend auto operator<=>(const TargetFit&, const TargetFit&) = default;
};

TargetFit target_fit(const Manifest& manifest, std::optional<Target> wanted) {
  const std::optional<Target> have = manifest.identity.target;
  if (have == wanted) {
    return {Service::exact};
  }
  // A failure says nothing of other targets, and an alias is keyed by one target's code.
  if (!have || !wanted || manifest.status != 0 || manifest.alias) {
    return {};
  }

  const bool is_cubin = have->kind() == Target::Kind::cubin;
  if (is_cubin && wanted->kind() == Target::Kind::ptx) {
    const bool has_that_ptx = manifest.compiler->tool->gives_ptx_with_cubin &&
                              with_kind(*have, Target::Kind::ptx) == *wanted;
    return {has_that_ptx ? Service::ptx_of_cubin : Service::none};
  }

  // Whoever asks for portable code may run it on other GPUs than the one that they name.
  if (!have->runs_on(*wanted) || have->features() > wanted->features()) {
    return {};
  }
  return {is_cubin ? Service::older_cubin : Service::older_ptx, have->architecture(),
          have->features()};
}

/// The index of the recording that fits best, of each lineage.
std::map<std::string, std::size_t> best_of_each_lineage(
    const std::vector<const Manifest*>& manifests, std::optional<Target> wanted) {
  std::map<std::string, std::size_t> best_of;
  for (std::size_t index = 0; index < manifests.size(); ++index) {
    std::size_t& best = best_of.try_emplace(manifests[index]->lineage, index).first->second;
    if (target_fit(*manifests[index], wanted) > target_fit(*manifests[best], wanted)) {
      best = index;
    }
  }
  return best_of;
}

/// What on this machine would make the compile come out differently from the recorded one.
std::optional<std::string> find_difference(const Manifest& manifest, const Identity& identity,
                                           HeaderCheck& headers) {
  if (!manifest.instruction_sets.empty()) {
    std::vector<std::string> lacking;
    std::ranges::set_difference(manifest.instruction_sets, processor::native_instruction_sets(),
                                std::back_inserter(lacking));
    if (!lacking.empty()) {
      return formatted("with -march=native on a processor that has {}, which this one lacks",
                       enumerate(lacking));
    }
  }
  if (const auto header = headers.find_change(manifest)) {
    return formatted("the header {} is not as it was", header->string());
  }
  const auto agree = [](const std::string& now, const std::string& recorded) {
    return now.empty() || now == recorded;
  };
  if (!std::ranges::equal(identity.libraries, manifest.identity.libraries, agree)) {
    return manifest.compiler->tool->is_program()
               ? "a static library of its -l is not as it was"
               : "libdevice, or another lazy module, is not as it was";
  }
  return std::nullopt;
}

/// Why one lineage answers rather than another, where no header on disk rules either out. The
/// criteria are in order of weight, and more is better.
struct Preference {
  std::ptrdiff_t folder_likeness = 0;  ///< Its include folders were named like the call's.
  bool is_current = false;             ///< No append has outdated it.
  TargetFit target_fit;                ///< This weighs less, as other headers are other code.
  bool succeeded = false;              ///< A failure may have been for want of a header.
  bool has_searches = false;           ///< Its headers could be checked more closely.
  std::size_t instruction_sets = 0;    ///< It makes more use of this processor.
  /// Of two builds for processors of which this one has all, either will do.
  std::vector<std::string> processor;

  friend auto operator<=>(const Preference&, const Preference&) = default;
};

/// Minus the number of marks that only one of the two has.
std::ptrdiff_t folder_likeness(const std::vector<std::string>& recorded,
                               const std::vector<std::string>& now) {
  const auto shared = std::ranges::count_if(
      recorded, [&](const std::string& mark) { return std::ranges::binary_search(now, mark); });
  return 2 * shared - std::ssize(recorded) - std::ssize(now);
}

Miss target_miss(const std::vector<const Manifest*>& manifests, const std::string& lineage,
                 Target wanted) {
  std::vector<std::string> targets;
  for (const Manifest* manifest : manifests) {
    if (manifest->lineage == lineage && manifest->identity.target) {
      targets.push_back(manifest->identity.target->name());
    }
  }
  return {formatted("only for {}; add --target {} when recording", enumerate(targets),
                    with_kind(wanted, Target::Kind::cubin).name())};
}

void apply_renames(Reply& reply, const std::vector<std::string>& recorded,
                   const std::vector<std::string>& now) {
  if (recorded == now) {
    return;
  }
  if (recorded.size() != now.size()) {
    fail(ErrorKind::corrupt, "A recording lists {}, and its request has {}.",
         counted(recorded.size(), "symbol"), now.size());
  }

  Renames renames;
  for (std::size_t i = 0; i < now.size(); ++i) {
    renames[recorded[i]] = now[i];
  }

  for (auto& [label, bytes] : reply.outputs) {
    if (label == output::cubin) {
      bytes = rename_in_cubin(bytes, renames);
    } else if (label == output::ltoir) {
      // It is opaque, so its link is renamed instead. This tag makes the bytes tell which link.
      bytes += Digest::of(join(now, " ")).view();
    } else if (label == output::file) {
      bytes = rename_in_place(std::move(bytes), renames);
    } else {
      bytes = rename_in_text(bytes, renames);
    }
  }
}

/// The driver loads PTX wherever it loads a cubin.
void offer_ptx_as_cubin(Reply& reply, std::optional<Target> have, std::optional<Target> wanted) {
  const bool is_ptx_for_cubin = have && have->kind() == Target::Kind::ptx &&  //
                                wanted && wanted->kind() == Target::Kind::cubin;
  if (is_ptx_for_cubin && reply.outputs.contains(output::ptx)) {
    const std::string& ptx = reply.outputs[output::ptx];
    reply.outputs[output::cubin] = ptx.ends_with('\0') ? ptx : ptx + '\0';
  }
}

}  // namespace

std::variant<std::size_t, Miss> choose_recording(const std::vector<const Manifest*>& manifests,
                                                 const std::vector<std::string>& outdated,
                                                 const Call& call, const Identity& identity,
                                                 HeaderCheck& headers) {
  if (manifests.empty()) {
    return Miss{};
  }
  const auto best_of_lineage = best_of_each_lineage(manifests, identity.target);

  // Headers that are here rule lineages out. If several remain, the headers are not here.
  const auto marks =
      best_of_lineage.size() > 1 ? folder_marks(search_folders(call)) : std::vector<std::string>();
  std::multimap<Preference, std::size_t, std::greater<>> ranked;
  std::string difference;
  for (const auto& [lineage, index] : best_of_lineage) {
    const Manifest& manifest = *manifests[index];
    if (const auto found = find_difference(manifest, identity, headers)) {
      difference = *found;
      continue;
    }
    const Preference preference{.folder_likeness = folder_likeness(manifest.folder_marks, marks),
                                .is_current = std::ranges::count(outdated, lineage) == 0,
                                .target_fit = target_fit(manifest, identity.target),
                                .succeeded = manifest.status == 0,
                                .has_searches = !manifest.searches.empty(),
                                .instruction_sets = manifest.instruction_sets.size(),
                                .processor = manifest.instruction_sets};
    ranked.emplace(preference, index);
  }

  if (ranked.empty()) {
    return Miss{"but " + difference};
  }
  const auto& [rank, best] = *ranked.begin();
  if (rank.target_fit.service == Service::none) {
    return target_miss(manifests, manifests[best]->lineage, identity.target.value_or(Target()));
  }
  if (ranked.count(rank) > 1) {
    return Miss{formatted("{} times with different headers, and those are not here to say which",
                          ranked.count(rank))};
  }
  return best;
}

std::variant<Reply, Miss> answer_from_pack(const Archive& pack, const Call& call,
                                           const Identity& identity) {
  const auto entry = pack.find({recording_section, identity.key});
  if (!entry) {
    return Miss{};
  }
  const std::vector<StoredRecording> recordings = read_recordings(pack, *entry);
  std::vector<const Manifest*> manifests;
  std::ranges::transform(recordings, std::back_inserter(manifests),
                         [](const StoredRecording& recording) { return &recording.manifest; });
  HeaderCheck headers(call);
  const auto choice = choose_recording(manifests, entry->links, call, identity, headers);
  if (const auto* miss = std::get_if<Miss>(&choice)) {
    return *miss;
  }
  const StoredRecording& chosen = recordings[std::get<std::size_t>(choice)];
  return replay_recording(chosen.manifest, read_outputs(pack, chosen), call, identity, headers);
}

Reply replay_recording(const Manifest& manifest, Parts outputs, const Call& call,
                       const Identity& identity, const HeaderCheck& headers) {
  Reply reply{.status = manifest.status,
              .outputs = std::move(outputs),
              .lowered_names = manifest.lowered_names,
              .lineage = manifest.lineage,
              .headers = headers.confirmed()};

  if (auto text = reply.outputs.extract(preprocessed_source_label)) {
    reply.outputs[output::preprocessed] = std::move(text.mapped());
  }
  for (const char* label : {output::log, output::info}) {
    if (reply.outputs.contains(label)) {
      reply.outputs[label] = reveal_log(reply.output(label), call, search_folders(call));
    }
  }
  apply_renames(reply, manifest.identity.symbols, identity.symbols);
  offer_ptx_as_cubin(reply, manifest.identity.target, identity.target);

  remember_products(call, identity, manifest, reply, manifest.identity.symbols != identity.symbols);
  log_at(LogLevel::info, "replayed {}'s {}", call.tool().title, manifest.identity.description());
  return reply;
}

}  // namespace kp::record
