#pragma once

#include "compile/step.hpp"

namespace kp {

/// Compiles NVVM IR, with libdevice, to `output`: PTX or LTO-IR.
Image compile_nvvm(const Source& source, const Request& request, CodeType output, Trail& trail);

}  // namespace kp
