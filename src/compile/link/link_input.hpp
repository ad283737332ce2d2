#pragma once

#include <optional>
#include <span>
#include <string>

#include "kernelpack/image.hpp"

namespace kp {

/// Compiled code on its way to a linker.
struct LinkInput {
  std::string name;
  /// Of any GPU type. For an object, a library or LTO-IR it may tell no more than that.
  Image image;
  /// The PTX or cubin from which its symbols can be read: the image itself, a fatbin's or an
  /// object's best member, or the PTX of the source that some LTO-IR came from.
  std::optional<Image> readable;
};

/// Takes a compiled source apart, and throws if it cannot be linked for `target`.
LinkInput prepare_link_input(const Source& source, Target target);

}  // namespace kp
