#pragma once

// The process's record of which images were used, from which a Recorder starts.

#include <memory>
#include <string>

#include "kernelpack/image.hpp"

namespace kp::detail {

void note_use(const std::string& module, const std::shared_ptr<const Image>& image);

/// The image's module is gone, so from now on only this record holds its memory.
void note_release(const Image* image);

}  // namespace kp::detail
