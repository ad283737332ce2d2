#pragma once

// What `inspect` and `extract` tell of a pack's variants and winners.

#include <nlohmann/json_fwd.hpp>

#include "cli/contents.hpp"

namespace kp::cli {

/// An object for each kernel that has variants. Each of those has the keys that `build --variants`
/// reads, the "module" that has its code, and its "targets".
nlohmann::ordered_json variants_json(const Contents& contents);

void print_variants(const Contents& contents);

}  // namespace kp::cli
