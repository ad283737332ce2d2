#pragma once

// Learns kernels' C++ signatures from the compile that builds them.
//
// Text appended to the source declares, and never defines, a kernel template. A name expression
// instantiates it with the types, sizes and alignments of a kernel's parameters, and NVRTC answers
// with a mangled name that holds them all. The code is the same as without the probe.

#include <optional>
#include <string>
#include <vector>

#include "kernelpack/signature.hpp"

namespace kp {

/// A kernel template leaves no trace in the code, but cannot take a type from an unnamed namespace.
/// A variable template can, and is for a compile whose code is not kept.
enum class ProbeForm { kernel, variable };

/// What follows the source. `guesses` are names at global scope that the probes may ask about
/// even if the source turns out not to declare them.
std::string probe_declarations(ProbeForm form, const std::vector<std::string>& guesses);

/// The name expression that asks about `subject`: "::saxpy", "scale<float>".
std::string probe_expression(const std::string& subject);

/// The parameters that a probe's lowered name tells; nothing if the subject was no function.
std::optional<std::vector<Parameter>> read_probe(const std::string& lowered_name);

/// Whether a failed compile's log blames the probes, rightly or not.
bool blames_probes(std::string_view log);

}  // namespace kp
