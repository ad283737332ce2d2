#pragma once

#include <functional>
#include <set>
#include <span>

#include "compile/variant_plan.hpp"
#include "pack/draft.hpp"

namespace kp {

/// Builds modules and their variants into `draft`. Each compile's result goes through `note` first.
void build_variants(std::span<const VariedModule> modules, const std::set<Target>& targets,
                    const BuildOptions& how, const std::function<void(BuiltImage&)>& note,
                    detail::PackDraft& draft);

}  // namespace kp
