#pragma once

#include <functional>
#include <string_view>

namespace kp {

/// This release, as "major.minor.patch".
std::string_view version() noexcept;

/// Receives what did not stop an operation but deserves a look, such as an ignored option.
/// It may be called from any thread.
using WarningHandler = std::function<void(std::string_view message)>;

/// Installs the process's warning handler and returns the previous one.
/// An empty handler restores the default, which prints to standard error.
WarningHandler set_warning_handler(WarningHandler handler);

}  // namespace kp
