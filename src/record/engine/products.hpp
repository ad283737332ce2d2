#pragma once

// The code that this process has been given, so that it is recognised as a link's input.

#include <memory>

#include "record/model/recording.hpp"

namespace kp::record {

/// `renamed` says that the answer was recorded under other names than the request's.
void remember_products(const Request& request, const Identity& identity, const std::string& lineage,
                       const Answer& answer, bool renamed);

std::optional<Product> find_product(const Input& input);

/// If `input` is LTO-IR that still has its recording's names, the request that it answered. A real
/// linker needs that compiled afresh.
std::shared_ptr<const Request> request_behind_stale_names(const Input& input);

}  // namespace kp::record
