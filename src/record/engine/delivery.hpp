#pragma once

#include "record/model/tool.hpp"

namespace kp::record {

/// Does what the real program would with a reply: prints its messages, and writes its files.
void deliver(const Invocation& invocation, const Reply& reply);

}  // namespace kp::record
