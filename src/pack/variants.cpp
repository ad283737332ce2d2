#include "pack/variants.hpp"

#include <algorithm>
#include <set>

#include "core/flat.hpp"
#include "core/names.hpp"
#include "core/target_choice.hpp"
#include "variants_generated.h"

namespace kp {
namespace {

constexpr const char* list_label = "list";
constexpr std::size_t longest_variant_name = 128;
constexpr std::int64_t most_block_threads = 1024;

bool is_variant_name(std::string_view name) {
  const auto is_allowed = [](char c) { return is_word_character(c) || contains("-+=.,", {&c, 1}); };
  return !name.empty() && name.size() <= longest_variant_name &&
         std::ranges::all_of(name, is_allowed);
}

/// What is wrong with a variant, as the rest of a sentence about it. Empty if nothing is.
std::string fault_of(const Variant& variant) {
  const std::pair<const char*, Dim3> shapes[] = {{"block", variant.block},
                                                 {"tile", variant.tile.value_or(Dim3())},
                                                 {"cluster", variant.cluster.value_or(Dim3())},
                                                 {"size_multiple", variant.size_multiple},
                                                 {"max_size", variant.max_size}};
  for (const auto& [field, shape] : shapes) {
    if (std::ranges::min(extents_of(shape)) < 1) {
      return formatted("has a {} of {}, and each extent must be at least 1", field,
                       extents_text(shape));
    }
  }

  const auto [x, y, z] = extents_of(variant.block);
  if (std::max({x, y, z}) > most_block_threads || x * y * z > most_block_threads) {
    return formatted("has a block of {}, and no device takes more than {} threads",
                     extents_text(variant.block), most_block_threads);
  }

  std::set<std::string_view> macros;
  for (const std::string& define : variant.defines) {
    const std::string_view macro = macro_of(define);
    if (macro.empty() || !std::ranges::all_of(macro, is_word_character)) {
      return formatted("has the define '{}', which is not NAME or NAME=VALUE", printable(define));
    }
    if (!macros.insert(macro).second) {
      return formatted("defines {} twice", macro);
    }
  }
  return "";
}

auto write_variant(flat::Builder& builder, const Variant& variant) {
  const auto name = flat::write(builder, variant.name);
  const auto defines = flat::write_texts(builder, variant.defines);
  const auto template_arguments = flat::write_texts(builder, variant.template_arguments);
  const auto kernel = flat::write(builder, variant.kernel);

  const auto stored = [](Dim3 shape) { return schema::Extents(shape.x, shape.y, shape.z); };
  const schema::Extents block = stored(variant.block);
  const schema::Extents tile = stored(variant.tile.value_or(Dim3()));
  const schema::Extents cluster = stored(variant.cluster.value_or(Dim3()));
  const schema::Extents size_multiple = stored(variant.size_multiple);
  const schema::Extents max_size = stored(variant.max_size);
  return schema::CreateVariant(builder, name, defines, template_arguments, &block,
                               variant.tile ? &tile : nullptr, variant.shared_bytes,
                               variant.cluster ? &cluster : nullptr, &size_multiple, &max_size,
                               kernel);
}

std::optional<Dim3> read_extents(const schema::Extents* stored) {
  if (stored == nullptr) {
    return std::nullopt;
  }
  return Dim3(stored->x(), stored->y(), stored->z());
}

Variant read_variant(const schema::Variant* stored) {
  return {.name = flat::text(stored->name()),
          .defines = flat::read_list(stored->defines(), flat::text),
          .template_arguments = flat::read_list(stored->template_arguments(), flat::text),
          .block = read_extents(stored->block()).value_or(Dim3()),
          .tile = read_extents(stored->tile()),
          .shared_bytes = stored->shared_bytes(),
          .cluster = read_extents(stored->cluster()),
          .size_multiple = read_extents(stored->size_multiple()).value_or(Dim3()),
          .max_size = read_extents(stored->max_size()).value_or(Dim3()),
          .kernel = flat::text(stored->kernel())};
}

std::string read_list_part(const Archive& archive, const std::string& full_name) {
  const auto entry = archive.find({variant_list_section, full_name});
  if (!entry || !entry->parts.contains(list_label)) {
    archive.fail_damaged(formatted("it lacks the variants of {}", printable(full_name)));
  }
  return archive.read(entry->parts.at(list_label));
}

VariantList read_variant_list(const Archive& archive, const std::string& full_name) {
  const std::string bytes = read_list_part(archive, full_name);
  const auto* stored = parsing(archive.name(), [&] {
    return &flat::verified<schema::VariantList>(bytes, "a list of variants");
  });

  VariantList list{flat::text(stored->module_()), flat::text(stored->kernel()),
                   flat::read_list(stored->variants(), read_variant)};
  check_variants(list);
  return list;
}

}  // namespace

std::string VariantList::full_name() const {
  return formatted("{}/{}", module, kernel);
}

std::string VariantList::module_of(const Variant& variant) const {
  // In "MODULE/KERNEL", the first of these brackets is taken to be the kernel's.
  std::string name = formatted("{}/{}/{}", module, kernel, variant.name);
  for (const auto& [bracket, stand_in] :
       {std::pair('<', '['), {'>', ']'}, {'(', '{'}, {')', '}'}}) {
    std::ranges::replace(name, bracket, stand_in);
  }
  return name;
}

std::string VariantList::kernel_of(const Variant& variant) const {
  const std::string& function = variant.kernel.empty() ? kernel : variant.kernel;
  if (variant.template_arguments.empty()) {
    return function;
  }
  return formatted("{}<{}>", function, join(variant.template_arguments, ", "));
}

std::string extents_text(Dim3 shape, std::int64_t usual) {
  const auto extents = extents_of(shape);
  std::size_t count = extents.size();
  while (count > 1 && extents[count - 1] == usual) {
    --count;
  }

  std::vector<std::string> texts;
  for (const std::int64_t extent : std::span(extents).first(count)) {
    texts.push_back(extent == whole_axis ? "*" : std::to_string(extent));
  }
  return join(texts, ",");
}

std::string_view macro_of(std::string_view define) {
  return define.substr(0, define.find_first_of("=("));
}

bool has_cluster(const Variant& variant) {
  return variant.cluster && std::ranges::max(extents_of(*variant.cluster)) > 1;
}

void check_variants(const VariantList& list) {
  const std::string kernel = printable(list.kernel);
  if (list.variants.empty()) {
    fail(ErrorKind::invalid_argument, "The list of variants of {} is empty.", kernel);
  }
  if (list.variants.size() > most_variants) {
    fail(ErrorKind::limit, "{} has {} variants, and the limit is {}.", kernel, list.variants.size(),
         most_variants);
  }

  std::set<std::string_view> names;
  for (const Variant& variant : list.variants) {
    if (!is_variant_name(variant.name)) {
      fail(ErrorKind::invalid_argument,
           "A variant of {} is named '{}'. Use 1 to {} letters, digits and any of _-+=., instead.",
           kernel, printable(variant.name), longest_variant_name);
    }
    if (!names.insert(variant.name).second) {
      fail(ErrorKind::invalid_argument, "Two variants of {} are named {}.", kernel, variant.name);
    }
    if (const std::string fault = fault_of(variant); !fault.empty()) {
      fail(ErrorKind::invalid_argument, "The variant {} of {} {}.", variant.name, kernel, fault);
    }
  }
}

std::string code_link(const Image& image) {
  return formatted("{}={}", image.target.name(), Digest::of(image.code).hex());
}

void write_variant_list(ArchiveWriter& archive, const VariantList& list) {
  flat::Builder builder;
  const auto module = flat::write(builder, list.module);
  const auto kernel = flat::write(builder, list.kernel);
  const auto variants = flat::write_list(builder, list.variants, write_variant);
  const Blob blob = archive.store(
      flat::finish(builder, schema::CreateVariantList(builder, module, kernel, variants)));

  archive.entry({variant_list_section, list.full_name()}).parts[list_label] = blob;
  for (const Variant& variant : list.variants) {
    archive.entry({variant_section, list.module_of(variant)});  // It may have code for no target.
  }
}

std::vector<VariantList> read_variant_lists(const Archive& archive) {
  std::vector<VariantList> lists;
  for (const std::string& name : entry_names(archive, variant_list_section)) {
    lists.push_back(read_variant_list(archive, name));
  }
  return lists;
}

VariantList find_variant_list(const Archive& archive, std::string_view name) {
  const std::vector<std::string> names = entry_names(archive, variant_list_section);
  const std::string ending = "/" + canonical_name(name);
  std::vector<std::string> matches;
  std::ranges::copy_if(names, std::back_inserter(matches), [&](const std::string& full_name) {
    return ("/" + canonical_name(full_name)).ends_with(ending);
  });

  if (matches.empty()) {
    fail(ErrorKind::not_found, "{} has no variants of a kernel named '{}'. {}", archive.name(),
         name, names.empty() ? "They are given when a pack is built." : suggest(name, names));
  }
  if (matches.size() > 1) {
    fail(ErrorKind::invalid_argument, "{} has variants of '{}' in {}. Ask for {}.", archive.name(),
         name, counted(matches.size(), "module"), enumerate(matches, "or"));
  }
  return read_variant_list(archive, matches.front());
}

std::string variants_digest(const Archive& archive, const VariantList& list, Target device) {
  Hasher hasher;
  hasher.add(read_list_part(archive, list.full_name()));
  for (const Variant& variant : list.variants) {
    const Entry entry = module_entry(archive, list.module_of(variant));
    const std::vector<Target> fitting = best_targets(targets_of(entry), device);
    for (const std::string& link : entry.links) {
      if (!fitting.empty() && link.starts_with(fitting.front().name() + "=")) {
        hasher.add(variant.name).add(link);
      }
    }
  }
  return hasher.finish().hex();
}

}  // namespace kp
