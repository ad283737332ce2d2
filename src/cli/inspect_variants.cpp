#include "cli/inspect_variants.hpp"

#include <nlohmann/json.hpp>

#include "cli/command.hpp"
#include "core/target_choice.hpp"
#include "pack/winners.hpp"
#include "runtime/pack_state.hpp"

namespace kp::cli {
namespace {

using nlohmann::ordered_json;

ordered_json extents_json(Dim3 shape) {
  ordered_json json;
  for (const std::int64_t extent : extents_of(shape)) {
    json.push_back(extent == whole_axis ? ordered_json() : ordered_json(extent));
  }
  return json;
}

ordered_json variant_json(const Pack& pack, const VariantList& list, const Variant& variant) {
  return {{"name", variant.name},
          {"kernel", variant.kernel.empty() ? list.kernel : variant.kernel},
          {"defines", variant.defines},
          {"template_arguments", variant.template_arguments},
          {"block", extents_json(variant.block)},
          {"tile", extents_json(variant.tile.value_or(variant.block))},
          {"shared_bytes", variant.shared_bytes},
          {"cluster", variant.cluster ? extents_json(*variant.cluster) : ordered_json()},
          {"size_multiple", extents_json(variant.size_multiple)},
          {"max_size", extents_json(variant.max_size)},
          {"module", list.module_of(variant)},
          {"targets", names_of(pack.targets(list.module_of(variant)))}};
}

ordered_json winner_json(const Winner& winner) {
  return {{"device_name", winner.device_name},   {"device_target", winner.device_target.name()},
          {"size", extents_of(winner.size)},     {"variant", winner.variant},
          {"microseconds", winner.microseconds}, {"outdated", winner.is_outdated}};
}

std::string shape_facts(const Variant& variant) {
  std::string facts = "block " + extents_text(variant.block);
  if (variant.tile) {
    facts += "; tile " + extents_text(*variant.tile);
  }
  if (variant.cluster) {
    facts += "; cluster " + extents_text(*variant.cluster);
  }
  if (variant.shared_bytes != 0) {
    facts += formatted("; {} B shared", variant.shared_bytes);
  }
  if (const std::string multiple = extents_text(variant.size_multiple); multiple != "1") {
    facts += "; multiples of " + multiple;
  }
  if (const std::string largest = extents_text(variant.max_size, whole_axis); largest != "*") {
    facts += "; up to " + largest;
  }
  return facts;
}

void print_variant_list(const Pack& pack, const VariantList& list) {
  std::vector<std::vector<std::string>> rows;
  for (const Variant& variant : list.variants) {
    std::string code = list.kernel_of(variant);
    for (const std::string& define : variant.defines) {
      code += " -D" + define;
    }
    rows.push_back({variant.name, code, shape_facts(variant),
                    join(names_of(pack.targets(list.module_of(variant))), ",")});
  }
  print(formatted("variants of {}\n{}", printable(list.full_name()), tabulate(rows, "  ")));

  rows.clear();
  for (const Winner& winner : read_winners(*detail::PackState::of(pack).archive(), list)) {
    rows.push_back({winner.device_name, extents_text(winner.size), winner.variant,
                    winner.is_outdated ? "outdated: it was measured for other code"
                                       : formatted("{:.2f} µs", winner.microseconds)});
  }
  if (!rows.empty()) {
    print(formatted("winners of {}\n{}", printable(list.full_name()), tabulate(rows, "  ")));
  }
}

}  // namespace

ordered_json variants_json(const Contents& contents) {
  ordered_json json = ordered_json::array();
  if (!contents.pack()) {
    return json;
  }

  const Pack& pack = *contents.pack();
  const Archive& archive = *detail::PackState::of(pack).archive();
  for (const VariantList& list : read_variant_lists(archive)) {
    ordered_json kernel = {{"module", list.module},
                           {"name", list.kernel},
                           {"variants", ordered_json::array()},
                           {"winners", ordered_json::array()}};
    for (const Variant& variant : list.variants) {
      kernel["variants"].push_back(variant_json(pack, list, variant));
    }
    for (const Winner& winner : read_winners(archive, list)) {
      kernel["winners"].push_back(winner_json(winner));
    }
    json.push_back(std::move(kernel));
  }
  return json;
}

void print_variants(const Contents& contents) {
  if (const std::optional<Pack>& pack = contents.pack()) {
    for (const VariantList& list : read_variant_lists(*detail::PackState::of(*pack).archive())) {
      print_variant_list(*pack, list);
    }
  }
}

}  // namespace kp::cli
