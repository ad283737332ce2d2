#pragma once

#include "record/engine/stand_in.hpp"
#include "store/shared_store.hpp"

namespace kp::record {

struct Fallback {
  Reply reply;
  bool was_shared = false;  ///< It came from the shared store, and not from a compiler here.
};

/// Null without `--fallback`, or if there is no store that may be trusted.
const SharedStore* store_to_fall_back_on();

/// Answers a call that the pack missed, under `--fallback`: from the shared store if that can,
/// and else from a real compiler, whose reply it shares. Throws if there is no compiler.
Fallback fall_back(StandIn& stand_in, const Call& call, const Identity& identity);

}  // namespace kp::record
