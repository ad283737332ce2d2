#pragma once

// C++ names: from symbols to what people write, and finding one by the other.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernelpack/image.hpp"

namespace kp {

/// A demangled symbol.
struct SourceName {
  std::string name;  ///< "physics::step<float>", without unnamed namespaces.
  /// Absent for a variable, and for a function with C linkage.
  std::optional<std::vector<std::string>> parameter_types;
};

SourceName demangle(const std::string& linked_symbol);

/// Takes apart what a demangler wrote: "void step<float>(float*)".
SourceName split_signature(const std::string& text);

/// Splits at the commas that are outside all brackets.
std::vector<std::string> split_arguments(std::string_view list);

/// One spelling for the many ways to write a name: no needless spaces, `const` first, standard
/// aliases resolved and literals bare. `k< size_t, 4u >` becomes `k<unsigned long,4>`.
std::string canonical_name(std::string_view name);

/// The last identifier of a name or symbol: "step" for `physics::step<float>`.
std::string base_name(std::string_view name);

/// The kernels that `name` could mean. Only those that match best are given, so a template does
/// not hide a plain function of the same name.
std::vector<const KernelInfo*> matching_kernels(const Image& image, std::string_view name);
std::vector<const VariableInfo*> matching_variables(const Image& image, std::string_view name);

}  // namespace kp
