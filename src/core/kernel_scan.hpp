#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace kp {

/// A `__global__` function as the text of a source shows it.
struct ScannedKernel {
  std::string name;
  std::string scope;  ///< "a::b::", and "::" for each unnamed namespace; empty at the top.
  std::vector<std::string> parameter_names;  ///< Empty where a parameter has none.
  bool is_template = false;
  bool has_c_linkage = false;
  bool has_body = false;
};

/// Finds kernels without preprocessing, so the result is a good guess and no more: it has the
/// kernels of every `#if` branch, and none that a macro declares.
std::vector<ScannedKernel> scan_kernels(std::string_view source);

}  // namespace kp
