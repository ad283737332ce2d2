#include "compile/variant_plan.hpp"

#include <algorithm>
#include <map>

#include "compile/name_expressions.hpp"
#include "core/names.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

/// Defines by their macro's name.
using Macros = std::map<std::string, std::string, std::less<>>;

/// The module that `list` is for. If it names none, that is the one whose source has the kernel.
const ModuleDefinition& module_for(const VariantList& list,
                                   std::span<const ModuleDefinition* const> modules) {
  const std::string function = base_name(list.kernel_of(list.variants.front()));
  std::vector<const ModuleDefinition*> candidates;
  std::vector<std::string> names;
  for (const ModuleDefinition* module : modules) {
    const auto has_kernel = [&](const Source& input) { return mentions(input, function); };
    const bool fits = list.module.empty()
                          ? modules.size() == 1 || std::ranges::any_of(module->inputs, has_kernel)
                          : module->name == list.module;
    if (fits) {
      candidates.push_back(module);
    }
    names.push_back(module->name);
  }

  if (candidates.empty() && !list.module.empty()) {
    fail(ErrorKind::not_found, "There are variants of {}, but no module named {}. {}",
         list.full_name(), list.module, suggest(list.module, names));
  }
  if (candidates.size() != 1) {
    fail(ErrorKind::invalid_argument,
         "There are variants of {}, and {} sources mention {}. Name its module too: MODULE/{}.",
         list.kernel, candidates.empty() ? "no CUDA C++" : "several", function, list.kernel);
  }
  return *candidates.front();
}

void check_can_vary(const ModuleDefinition& module, const VariantList& list,
                    std::span<const ModuleDefinition* const> modules) {
  if (module.shares_symbols &&
      std::ranges::count_if(modules, &ModuleDefinition::shares_symbols) > 1) {
    fail(ErrorKind::unsupported,
         "{} cannot have variants, since its module {} shares symbols with others. Build it into a "
         "pack of its own, and merge the two.",
         list.kernel, module.name);
  }

  const bool has_source = std::ranges::count(module.inputs, CodeType::cuda, &Source::type) > 0;
  for (const Variant& variant : list.variants) {
    if (!has_source && !variant.defines.empty()) {
      fail(ErrorKind::invalid_argument,
           "The variant {} of {} has defines, but the module {} is already compiled.", variant.name,
           list.kernel, module.name);
    }
  }
}

const Variant* default_of(const VariantList& list, bool with_clusters) {
  const auto found = std::ranges::find_if(list.variants, [&](const Variant& variant) {
    return with_clusters || !has_cluster(variant);
  });
  return found == list.variants.end() ? nullptr : &*found;
}

/// The whole source is compiled for each variant, so it gets the macros that other kernels need.
/// Those that its own kernel's variants name are as it says, and so undefined if it omits them.
Macros macros_for(const Variant& variant, const VariantList& list, Macros macros) {
  for (const Variant& sibling : list.variants) {
    for (const std::string& define : sibling.defines) {
      macros.erase(std::string(macro_of(define)));
    }
  }
  for (const std::string& define : variant.defines) {
    macros.emplace(macro_of(define), define);
  }
  return macros;
}

Options with_macros(Options options, const Macros& macros) {
  std::erase_if(options.defines,
                [&](const std::string& define) { return macros.contains(macro_of(define)); });
  for (const auto& [macro, define] : macros) {
    options.defines.push_back(define);
  }
  return options;
}

/// Does nothing unless `kernel` is a template's instance.
void instantiate(const std::string& kernel, Options& options) {
  if (kernel.ends_with('>') && std::ranges::count(options.name_expressions, kernel) == 0) {
    options.name_expressions.push_back(kernel);
  }
}

}  // namespace

std::vector<VariedModule> take_varied_modules(std::vector<const ModuleDefinition*>& modules,
                                              const VariantLists& lists) {
  std::map<std::string, VariedModule> by_name;
  for (const auto& [name, variants] : lists) {
    const auto [module_name, kernel] = split_kernel_name(name);
    VariantList list{std::string(module_name), std::string(kernel), variants};
    check_variants(list);

    const ModuleDefinition& module = module_for(list, modules);
    check_can_vary(module, list, modules);
    list.module = module.name;

    VariedModule& varied = by_name[module.name];
    if (std::ranges::count(varied.lists, list.kernel, &VariantList::kernel) > 0) {
      fail(ErrorKind::invalid_argument, "There are two lists of variants of {}.", list.full_name());
    }
    varied.definition = &module;
    varied.lists.push_back(std::move(list));
  }

  std::erase_if(modules, [&](const auto* module) { return by_name.contains(module->name); });
  std::vector<VariedModule> taken;
  for (auto& [name, varied] : by_name) {
    std::ranges::sort(varied.lists, {}, &VariantList::kernel);
    taken.push_back(std::move(varied));
  }
  return taken;
}

VariantPlan plan_variants(const VariedModule& module, bool with_clusters) {
  const Options& options = module.definition->options;
  Macros defaults;
  for (const VariantList& list : module.lists) {
    const Variant* first = default_of(list, with_clusters);
    for (const std::string& define : (first != nullptr ? *first : list.variants.front()).defines) {
      defaults.emplace(macro_of(define), define);
    }
  }

  VariantPlan plan{.compiles = {with_macros(options, defaults)}};
  std::map<Macros, std::size_t> compiles = {{defaults, 0}};
  for (const VariantList& list : module.lists) {
    for (const Variant& variant : list.variants) {
      if (has_cluster(variant) && !with_clusters) {
        continue;
      }
      const Macros macros = macros_for(variant, list, defaults);
      const auto [compile, is_new] = compiles.emplace(macros, compiles.size());
      if (is_new) {
        plan.compiles.push_back(with_macros(options, macros));
      }
      plan.variants.push_back(
          {&list, &variant, compile->second, &variant == default_of(list, with_clusters)});
      instantiate(list.kernel_of(variant), plan.compiles[compile->second]);
    }
  }

  // A compile for one kernel's variant would otherwise warn of the others' unused templates.
  for (const PlannedVariant& planned : plan.variants) {
    const std::string kernel = planned.list->kernel_of(*planned.variant);
    for (Options& compile : plan.compiles) {
      if (planned.is_default &&
          std::ranges::count(compile.name_expressions, base_name(kernel), base_name) == 0) {
        instantiate(kernel, compile);
      }
    }
  }
  return plan;
}

}  // namespace kp
