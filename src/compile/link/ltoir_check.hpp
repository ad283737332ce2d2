#pragma once

// LTO-IR is not a format that we can read, so nvJitLink is made to tell what is in it.

#include <span>
#include <vector>

#include "compile/link/link_input.hpp"
#include "compile/step.hpp"

namespace kp {

/// Makes each LTO-IR input readable by linking it, alone, to PTX. That shows its kernels, its
/// variables and what it leaves undefined, but not the functions that only others call. Returns the
/// inputs that it did this for.
std::vector<LinkInput> open_up_ltoir(std::span<LinkInput> inputs, Target target);

/// Throws if `opaque` defines a function that a PTX or cubin input defines too. nvJitLink notices
/// that only among LTO-IR, so it is given some that defines the others' names.
void check_against_ltoir(std::span<const LinkInput> opaque, std::span<const LinkInput> inputs,
                         Target target, Trail& trail);

/// For a link that failed: throws, with both versions, if some LTO-IR is from a later CUDA than
/// nvJitLink.
void check_ltoir_versions(std::span<const LinkInput> inputs, int linker_version);

}  // namespace kp
