#pragma once

#include "kernelpack/variant.hpp"
#include "system/file.hpp"

namespace kp::cli {

/// Reads the JSON of `build --variants`, whose keys are the keywords of Python's `Variant`:
///
///     {"norm": [{"name": "wide", "defines": {"UNROLL": 4}, "block": 512, "tile": [1, null]}]}
VariantLists read_variants_file(const fs::path& file);

}  // namespace kp::cli
