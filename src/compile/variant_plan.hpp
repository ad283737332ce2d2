#pragma once

// Which compiles a module's variants take. There is one for each set of macros, with all the
// template instances that are wanted under it.

#include <vector>

#include "kernelpack/build.hpp"
#include "pack/variants.hpp"

namespace kp {

struct VariedModule {
  const ModuleDefinition* definition = nullptr;
  std::vector<VariantList> lists;
};

/// Gives each list to the module that has its kernel, and takes those modules out of `modules`.
std::vector<VariedModule> take_varied_modules(std::vector<const ModuleDefinition*>& modules,
                                              const VariantLists& lists);

struct PlannedVariant {
  const VariantList* list = nullptr;
  const Variant* variant = nullptr;
  std::size_t compile = 0;  ///< In `VariantPlan::compiles`.
  bool is_default = false;  ///< It is the first of its list that is built for the target.
};

struct VariantPlan {
  /// The first is for the module's own image. It has the defaults' macros, and where two defaults
  /// differ in one, that of the kernel whose name comes first.
  std::vector<Options> compiles;
  std::vector<PlannedVariant> variants;
};

/// For a target that has clusters, or for one that lacks them. It refers to `module`.
VariantPlan plan_variants(const VariedModule& module, bool with_clusters);

}  // namespace kp
