#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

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
  /// Whether it is a fatbin or an object that has nothing but LTO-IR for the target.
  bool wraps_ltoir = false;

  bool is_ltoir() const { return wraps_ltoir || image.type == CodeType::ltoir; }
};

/// Takes a compiled source apart, and throws if it cannot be linked for `target`. The result is one
/// input, except for an object of several fatbins: nvJitLink would read only the first.
std::vector<LinkInput> prepare_link_inputs(const Source& source, Target target);

/// The device code of the members of the libraries among `inputs`, all of which gets linked.
std::vector<LinkInput> library_members(std::span<const LinkInput> inputs, Target target);

}  // namespace kp
