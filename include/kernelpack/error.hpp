#pragma once

#include <stdexcept>
#include <string>

namespace kp {

/// Why an operation failed. Later releases may append kinds.
enum class ErrorKind {
  invalid_argument,  ///< The caller passed something that cannot be right.
  not_found,         ///< A file, module, kernel, variable, library or device is missing.
  corrupt,           ///< Stored bytes are truncated, altered or not of the expected format.
  unsupported,       ///< Valid, but not on this device, target or release.
  compile,           ///< A compiler refused the code, crashed or hung.
  link,              ///< Inputs could not be linked.
  device,            ///< The driver or a running kernel reported a fault.
  io,                ///< The operating system refused a file operation.
  out_of_memory,     ///< An allocation failed.
  limit,             ///< The input is past a documented limit of size or nesting.
  untrusted,         ///< A signature is required, and is missing or wrong.
};

/// The exception that kernelpack throws. Its message names what failed and what to do next.
class Error : public std::runtime_error {
 public:
  Error(ErrorKind kind, const std::string& message) : std::runtime_error(message), kind_(kind) {}

  ErrorKind kind() const noexcept { return kind_; }

 private:
  ErrorKind kind_;
};

}  // namespace kp
