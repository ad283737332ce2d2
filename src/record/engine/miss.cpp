#include <algorithm>

#include "record/engine/replayer.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

std::vector<std::string> not_in(std::vector<std::string> items,
                                const std::vector<std::string>& others) {
  std::erase_if(items, [&](const std::string& item) { return std::ranges::count(others, item); });
  return items;
}

std::string compare_lists(std::string_view noun, const std::vector<std::string>& now,
                          const std::vector<std::string>& recorded) {
  std::vector<std::string> changes;
  if (const auto added = not_in(now, recorded); !added.empty()) {
    changes.push_back("now with " + enumerate(added));
  }
  if (const auto removed = not_in(recorded, now); !removed.empty()) {
    changes.push_back("recorded with " + enumerate(removed));
  }
  return formatted("the {} differ ({})", noun,
                   changes.empty() ? "in order or number" : join(changes, "; "));
}

std::string list_differences(const Call& call, const Identity& now, const Manifest& nearest) {
  const Identity& recorded = nearest.identity;
  std::vector<std::string> differences;
  if (nearest.compiler != call.compiler) {
    differences.push_back(formatted("it was made by {}, not {}", nearest.compiler->file_name,
                                    call.compiler->file_name));
  }
  if (recorded.inputs_digest != now.inputs_digest) {
    differences.push_back(formatted("{} ({} bytes now, {} recorded)", call.tool().other_inputs,
                                    now.input_bytes, recorded.input_bytes));
  }
  if (recorded.options != now.options) {
    differences.push_back(compare_lists("options", now.options, recorded.options));
  }
  if (recorded.options == now.options && recorded.processor != now.processor) {
    differences.push_back("it was made " + describe_other_processor(recorded.processor));
  }
  if (recorded.expressions != now.expressions) {
    differences.push_back(compare_lists("name expressions", now.expressions, recorded.expressions));
  }
  return differences.empty() ? "it is of another kind of call" : enumerate(differences);
}

/// How near a recording is to a call that it does not answer. The criteria are in order of weight.
struct Nearness {
  bool has_same_inputs = false;
  bool has_same_label = false;
  bool is_same_step = false;
  bool has_same_options = false;
  std::int64_t size_likeness = 0;  ///< Minus the bytes by which the inputs differ in size.
  bool has_same_target = false;

  friend auto operator<=>(const Nearness&, const Nearness&) = default;
};

std::string describe_nearest(const Archive& pack, const Call& call, const Identity& now) {
  std::vector<StoredRecording> recordings = read_recordings(pack);
  std::erase_if(recordings, [&](const StoredRecording& recording) {
    return recording.manifest.compiler->tool != call.compiler->tool;
  });
  if (recordings.empty()) {
    return formatted("It holds nothing from {}", call.tool().title);
  }

  const auto nearness = [&](const StoredRecording& recording) {
    const Identity& recorded = recording.manifest.identity;
    const auto [less, more] = std::minmax(recorded.input_bytes, now.input_bytes);
    return Nearness{.has_same_inputs = recorded.inputs_digest == now.inputs_digest,
                    .has_same_label = recorded.label == now.label,
                    .is_same_step = recording.manifest.step == call.step,
                    .has_same_options = recorded.options == now.options,
                    .size_likeness = static_cast<std::int64_t>(less - more),
                    .has_same_target = recorded.target == now.target};
  };
  const Manifest& nearest = std::ranges::max_element(recordings, {}, nearness)->manifest;
  return formatted("The nearest recording is {}, but {}", nearest.identity.description(),
                   list_differences(call, now, nearest));
}

}  // namespace

std::string describe_miss(const Archive& pack, const Call& call, const Identity& identity,
                          const Miss& miss) {
  return formatted("{} has no answer for {}'s {}. {}.", pack.name(), call.tool().title,
                   identity.description(),
                   miss.reason.empty() ? describe_nearest(pack, call, identity)
                                       : "It was recorded, " + miss.reason);
}

}  // namespace kp::record
