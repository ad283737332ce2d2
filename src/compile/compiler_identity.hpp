#pragma once

#include <optional>

#include "core/digest.hpp"
#include "kernelpack/request.hpp"

namespace kp {

/// Tells apart the builds of the compilers that would answer `request` here, without loading them
/// and wherever they are installed. Nothing if the one that it needs first is missing.
std::optional<Digest> compiler_identity(const Request& request);

}  // namespace kp
