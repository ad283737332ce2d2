#pragma once

// The code that has been handed out, so that it is recognised as a link's input. A library's is
// known in its process, and a program's throughout the session.

#include <memory>

#include "record/model/recording.hpp"

namespace kp::record {

/// `renamed` says that the reply was recorded under other names than the call's.
void remember_products(const Call& call, const Identity& identity, const Manifest& manifest,
                       const Reply& reply, bool renamed);

/// For the inputs of `call`.
FindProduct product_finder(const Call& call);

/// If `input` is LTO-IR that still has its recording's names, the call that it answered. A real
/// linker needs that compiled afresh.
std::shared_ptr<const Call> call_behind_stale_names(const Input& input);

}  // namespace kp::record
