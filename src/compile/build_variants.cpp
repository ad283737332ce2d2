// A module with variants is still a module to those who know nothing of them: its own image has
// each kernel as its default variant has it, and no other variant's template instance.

#include "compile/build_variants.hpp"

#include <algorithm>

#include "core/attributes.hpp"
#include "core/names.hpp"
#include "core/target_choice.hpp"
#include "system/log.hpp"

namespace kp {
namespace {

/// Whether the kernel's default needs other macros than the module's own image has. The answer is
/// one for all targets, so that packs which were built for different ones merge.
bool stands_apart(const VariedModule& module, const VariantList& list) {
  const auto is_own_default = [&](const PlannedVariant& planned) {
    return planned.list == &list && planned.is_default && planned.compile != 0;
  };
  return std::ranges::any_of(plan_variants(module, true).variants, is_own_default) ||
         std::ranges::any_of(plan_variants(module, false).variants, is_own_default);
}

/// The compile's image, listing only the variant's kernel. If the CPU's compiler left that out, it
/// lists none, and says why when it is asked.
Image image_of_variant(const PlannedVariant& planned, Image image) {
  std::vector<KernelInfo> only;
  try {
    only.push_back(image.kernel(planned.list->kernel_of(*planned.variant)));
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::unsupported) {
      fail(error.kind(), "In the variant {} of {}: {}", planned.variant->name, planned.list->kernel,
           error.what());
    }
  }
  image.kernels = std::move(only);
  return image;
}

/// Different functions may name their parameters as they like.
bool takes_same_arguments(const KernelInfo& one, const KernelInfo& other) {
  return std::ranges::equal(one.parameters, other.parameters, [](Parameter left, Parameter right) {
    left.name.clear();
    right.name.clear();
    return left == right;
  });
}

/// `images` has one for each of the plan's variants.
void check_signatures(const VariantPlan& plan, std::span<const Image> images) {
  std::map<const VariantList*, std::size_t> firsts;
  for (std::size_t i = 0; i < images.size(); ++i) {
    if (images[i].kernels.empty()) {
      continue;
    }
    const std::size_t first = firsts.emplace(plan.variants[i].list, i).first->second;
    const KernelInfo& wanted = images[first].kernels.front();
    const KernelInfo& kernel = images[i].kernels.front();
    if (!takes_same_arguments(wanted, kernel)) {
      const bool reads_alike = wanted.declaration() == kernel.declaration();
      fail(ErrorKind::invalid_argument,
           "The variants of {} must have one signature, but {} is {} and {} is {}{}.",
           plan.variants[i].list->kernel, plan.variants[first].variant->name, wanted.declaration(),
           plan.variants[i].variant->name, kernel.declaration(),
           reads_alike ? " with a struct that is laid out differently" : "");
    }
  }
}

/// Variants in other code have other variables. The host is then refused them, but nothing can stop
/// one kernel from leaving a value there for another.
void note_copies(const VariedModule& module, const VariantPlan& plan,
                 std::span<const Image> variants, Image& own, std::set<std::string>& warnings) {
  std::vector<std::string> kernels;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const std::string& kernel = plan.variants[i].list->kernel;
    if (variants[i].code != own.code && std::ranges::count(kernels, kernel) == 0) {
      kernels.push_back(kernel);
    }
  }
  if (kernels.empty()) {
    return;
  }
  own.attributes[variant_copies_attribute] = enumerate(kernels);

  for (const VariableInfo& variable : own.variables) {
    // Libraries define many empty objects.
    if (!variable.constant && variable.size > 1) {
      warnings.insert(formatted(
          "In the module {}, variants with different macros each have their own copy of {}.",
          module.definition->name, variable.name));
    }
  }
}

/// Adds the module's own image. A default that stands apart goes into a part of the module instead.
void add_defaults(const VariedModule& module, const VariantPlan& plan,
                  std::span<const Image> variants, Image own, detail::PackDraft& draft) {
  std::set<std::string> wanted;
  for (const std::string& expression : module.definition->options.name_expressions) {
    for (const KernelInfo* kernel : matching_kernels(own, expression)) {
      wanted.insert(kernel->lowered_name);
    }
  }

  std::set<std::string> unwanted;
  std::set<std::string> homed;
  for (std::size_t i = 0; i < variants.size(); ++i) {
    const PlannedVariant& planned = plan.variants[i];
    if (variants[i].kernels.empty()) {
      continue;
    }
    const std::string& symbol = variants[i].kernels.front().lowered_name;

    // Where two lists have one kernel as their default, the first says how it is built.
    if (!planned.is_default || !homed.insert(symbol).second) {
      if (planned.list->kernel_of(*planned.variant).ends_with('>') && !wanted.contains(symbol)) {
        unwanted.insert(symbol);
      }
    } else if (stands_apart(module, *planned.list)) {
      Image part = variants[i];
      part.attributes[variant_copies_attribute] = planned.list->kernel;
      const auto number = planned.list - module.lists.data() + 2;
      draft.add(formatted("{}{}{}", module.definition->name, part_separator, number), part);
      wanted.erase(symbol);
      unwanted.insert(symbol);
    } else {
      wanted.insert(symbol);
      unwanted.erase(symbol);
    }
  }

  std::erase_if(own.kernels,
                [&](const KernelInfo& kernel) { return unwanted.contains(kernel.lowered_name); });
  draft.add(module.definition->name, own);
}

/// Adds a module and its variants for one target. `compiled` has an image for each of the plan's
/// compiles.
void add_varied_module(const VariedModule& module, const VariantPlan& plan,
                       std::span<BuiltImage> compiled, std::set<std::string>& warnings,
                       detail::PackDraft& draft) {
  for (BuiltImage& built : compiled) {
    built.image.attributes[attribute::shared_program] = Digest::of(built.image.code).hex();
  }
  std::vector<Image> variants;
  variants.reserve(plan.variants.size());
  for (const PlannedVariant& planned : plan.variants) {
    variants.push_back(image_of_variant(planned, compiled[planned.compile].image));
  }
  check_signatures(plan, variants);

  Image own = compiled.front().image;
  note_copies(module, plan, variants, own, warnings);
  add_defaults(module, plan, variants, std::move(own), draft);
  for (std::size_t i = 0; i < variants.size(); ++i) {
    draft.add_variant(plan.variants[i].list->module_of(*plan.variants[i].variant), variants[i]);
  }
}

/// "the variants narrow of forward and wide of backward".
std::string variants_in(const VariantPlan& plan, std::size_t compile) {
  std::vector<std::string> names;
  for (const PlannedVariant& planned : plan.variants) {
    if (planned.compile == compile) {
      names.push_back(formatted("{} of {}", planned.variant->name, planned.list->kernel));
    }
  }
  if (names.empty()) {
    return "the default variants";
  }
  return formatted("the variant{} {}", names.size() > 1 ? "s" : "", enumerate(names));
}

/// For each module and target, each compile of its plan.
std::vector<BuiltImage> compile_all(std::span<const VariedModule> modules,
                                    const std::set<Target>& targets, const BuildOptions& how) {
  std::vector<Request> requests;
  std::vector<std::string> purposes;
  for (const VariedModule& module : modules) {
    for (const Target target : targets) {
      const VariantPlan plan = plan_variants(module, has_clusters(target));
      for (std::size_t i = 0; i < plan.compiles.size(); ++i) {
        requests.push_back({module.definition->inputs, target, plan.compiles[i]});
        purposes.push_back(variants_in(plan, i));
      }
    }
  }

  try {
    return build(requests, how);
  } catch (const Error& error) {
    if (error.kind() != ErrorKind::compile) {
      throw;
    }
    // A compiler's log does not tell which variant it is about. Those that compiled are cached.
    for (std::size_t i = 0; i < requests.size(); ++i) {
      try {
        build(requests[i], {.cache = how.cache, .timeout = how.timeout});
      } catch (const Error& own) {
        fail(own.kind(), "While building {}: {}", purposes[i], own.what());
      }
    }
    throw;
  }
}

}  // namespace

void build_variants(std::span<const VariedModule> modules, const std::set<Target>& targets,
                    const BuildOptions& how, const std::function<void(BuiltImage&)>& note,
                    detail::PackDraft& draft) {
  std::vector<BuiltImage> answers = compile_all(modules, targets, how);
  std::ranges::for_each(answers, note);

  std::set<std::string> warnings;
  std::span<BuiltImage> rest = answers;
  for (const VariedModule& module : modules) {
    for (const Target target : targets) {
      const VariantPlan plan = plan_variants(module, has_clusters(target));
      add_varied_module(module, plan, rest.first(plan.compiles.size()), warnings, draft);
      rest = rest.subspan(plan.compiles.size());
    }
    for (const VariantList& list : module.lists) {
      write_variant_list(draft.archive(), list);
    }
  }
  std::ranges::for_each(warnings, report_warning);
}

}  // namespace kp
