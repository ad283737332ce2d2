#pragma once

// Which programs a session watches, and which it supplies.

#include "kernelpack/record.hpp"
#include "record/model/session.hpp"

namespace kp::record {

/// Makes every program that has a stand-in lead to it.
void watch_all_programs(const Session& session, Environment& variables);

/// The same for a recording, which also notes the variables that name a compiler, such as CXX.
void prepare_programs_for_recording(const Session& session, Environment& variables);

/// Watches the programs that the pack has recorded, and puts them where applications look.
void supply_programs(const Session& session, const Archive& pack, bool fallback,
                     Environment& variables);

}  // namespace kp::record
