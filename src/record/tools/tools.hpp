#pragma once

// The tools, and what those that are libraries have in common.

#include "record/model/tool.hpp"
#include "toolchain/libraries.hpp"

namespace kp::record {

extern const Tool nvrtc_tool;
extern const Tool nvvm_tool;
extern const Tool nvjitlink_tool;
extern const Tool nvcc_tool;
extern const Tool ptxas_tool;
extern const Tool nvlink_tool;
extern const Tool cuobjdump_tool;
extern const Tool gcc_tool;
extern const Tool gxx_tool;
extern const Tool cc_tool;
extern const Tool cxx_tool;
extern const Tool clang_tool;
extern const Tool clangxx_tool;
extern const Tool ld_tool;

/// Keeps a library's result in `reply` as it is stored, if there is one.
void keep_result(const ResultGetter& getter, const CompilerHandle& owner, const char* label,
                 Reply& reply);

/// A fact that is a list of numbers: "13,0".
std::string encode_numbers(std::span<const int> numbers);
std::vector<std::size_t> decode_numbers(std::string_view fact);

/// The facts "version" and "error N", of a library that has those functions.
Facts common_facts(int (*get_version)(int*, int*), const char* (*error_text)(int));

/// Loads a real NVRTC of any version, with its built-ins.
Nvrtc load_real_nvrtc(const fs::path& real);
Compilation run_real_nvrtc(const fs::path& real, const Call& call, FlowCallback flow);

/// Takes the step that `call` has come to. nvJitLink refuses an option or an input as soon as it
/// sees it, so a recording keeps a real link going in step with the application's.
Compilation take_link_step(NvJitLinkRun& link, const Call& call);

}  // namespace kp::record
