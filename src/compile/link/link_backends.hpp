#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "compile/link/link_input.hpp"
#include "kernelpack/options.hpp"

namespace kp {

/// What a linker said. Nothing in it has been checked.
struct RawLink {
  std::shared_ptr<void> handle;
  std::vector<std::string> flags;
  std::string log;
  std::string code;  ///< Empty if any step failed.
};

/// `options.lto` must be set if, and only if, some input is LTO-IR.
RawLink link_with_nvjitlink(std::span<const LinkInput> inputs, Target target,
                            const Options& options);

/// Needs a GPU, though not one of `target`.
RawLink link_with_driver(std::span<const LinkInput> inputs, Target target, const Options& options);

}  // namespace kp
