// For GPUs: which of NVIDIA's compilers and linkers a job goes through.

#include <algorithm>
#include <set>

#include "compile/compiler_identity.hpp"
#include "compile/cuda_compiler.hpp"
#include "compile/link/link.hpp"
#include "compile/link/link_check.hpp"
#include "compile/link/ptx_check.hpp"
#include "compile/nvvm_compiler.hpp"
#include "compile/target_compiler.hpp"
#include "core/attributes.hpp"
#include "core/nvcc_flags.hpp"
#include "core/target_choice.hpp"
#include "system/home.hpp"
#include "system/log.hpp"
#include "toolchain/nvcc.hpp"
#include "toolchain/toolkit.hpp"

namespace kp {
namespace {

/// Whether a -gencode has the target's cubin assembled from the PTX of an older one.
bool has_other_virtual_target(const Request& request) {
  return virtual_target(request.options, request.target) !=
         with_kind(request.target, Target::Kind::ptx);
}

Image compile_source(const Job& job, std::size_t index, StepGoal goal, Trail& trail) {
  if (goal.for_linker && has_other_virtual_target(job.request)) {
    Job older = job;
    older.request.target = virtual_target(job.request.options, job.request.target);
    return compile_source(older, index, goal, trail);
  }
  const Source& source = job.request.inputs[index];
  return source.type == CodeType::cuda ? compile_cuda(job, index, goal, trail)
                                       : compile_nvvm(source, job.request, goal.output, trail);
}

std::vector<LinkInput> compile_for_linker(const Job& job, Target target, Trail& trail) {
  const Request& request = job.request;
  const bool lto = (request.options.lto || target.kind() == Target::Kind::ptx) &&
                   linker_for(request.options) == CompilerBackend::nvjitlink;
  std::vector<LinkInput> inputs;
  for (std::size_t i = 0; i < request.inputs.size(); ++i) {
    const Source& source = request.inputs[i];
    if (!is_source(source)) {
      std::ranges::move(prepare_link_inputs(source, target), std::back_inserter(inputs));
      continue;
    }
    // Under LTO a source is compiled twice: its symbols can only be checked in PTX.
    Trail discarded;
    LinkInput input{.name = source.name};
    if (lto) {
      input.image = compile_source(job, i, {CodeType::ltoir, true}, trail);
    }
    input.readable = compile_source(job, i, {CodeType::ptx, true}, lto ? discarded : trail);
    if (!lto) {
      input.image = *input.readable;
    }
    inputs.push_back(std::move(input));
  }
  return inputs;
}

/// A `static` kernel or variable that two inputs have under one symbol, if there is one. nvcc
/// marks each with its file, and NVRTC does not, so that the linked code cannot tell them apart.
std::optional<std::string> find_static_twin(std::span<const LinkInput> inputs) {
  std::set<std::string> seen;
  for (const LinkInput& input : inputs) {
    if (!input.readable) {
      continue;
    }
    const Image& image = *input.readable;
    for (const Symbol& symbol : symbols_of(image, input.name).symbols) {
      const bool is_listed =
          std::ranges::count(image.kernels, symbol.name, &KernelInfo::lowered_name) > 0 ||
          std::ranges::count(image.variables, symbol.name, &VariableInfo::lowered_name) > 0;
      if (is_listed && symbol.linkage == Symbol::Linkage::internal &&
          !seen.insert(symbol.name).second) {
        return symbol_text(symbol.name);
      }
    }
  }
  return std::nullopt;
}

Image link_job(const Job& job, Target target, Trail& trail) {
  std::vector<LinkInput> inputs = compile_for_linker(job, target, trail);
  std::optional<std::string> twin = find_static_twin(inputs);

  if (twin && !job.request.options.compiler && is_file(job.nvcc.program)) {
    Job with_nvcc = job;
    with_nvcc.request.options.compiler = "nvcc";
    try {
      Trail second_trail;
      inputs = compile_for_linker(with_nvcc, target, second_trail);
      trail = std::move(second_trail);
      twin = find_static_twin(inputs);
    } catch (const Error& refusal) {
      log_at(LogLevel::info, "nvcc could not tell the two of {} apart: {}", *twin, refusal.what());
    }
  }

  Image image = link_inputs(std::move(inputs), target, job.request.options, trail);
  if (twin) {
    image.attributes[attribute::static_twin] = *twin;
  }
  return image;
}

/// One source, as far as the output that was named and no further.
Image compile_unlinked(const Job& job, CodeType output, Trail& trail) {
  Image image = compile_source(job, 0, {output}, trail);
  if (image.kernels.empty() && output != CodeType::ltoir && !job.request.options.relocatable &&
      job.request.inputs.front().type == CodeType::cuda) {
    // Device functions on their own are dropped unless the code is relocatable.
    Job relocatable = job;
    relocatable.request.options.relocatable = true;
    trail = {};
    image = compile_source(relocatable, 0, {output}, trail);
  }
  return image;
}

/// Compiled code that a device can load as it is, if `source` is such.
std::optional<Image> as_it_is(const Source& source, Target target) {
  if (source.type != CodeType::ptx && source.type != CodeType::cubin &&
      source.type != CodeType::fatbin) {
    return std::nullopt;
  }
  std::optional<Image> image = prepare_link_inputs(source, target).front().readable;
  const bool loadable =
      image && image->type == loadable_type(target) && !symbols_of(*image, source.name).relocatable;
  return loadable ? image : std::nullopt;
}

Image compile_and_link(const Job& job, Linking linking, Trail& trail) {
  const auto& [inputs, target, options, named_output] = job.request;
  const CodeType output = named_output.value_or(loadable_type(target));
  const Target final_target =
      output == CodeType::ptx ? with_kind(target, Target::Kind::ptx) : target;
  const Source& source = inputs.front();

  if (inputs.size() > 1 || linking == Linking::always) {
    return link_job(job, final_target, trail);
  }
  if (!is_source(source)) {
    auto image = as_it_is(source, final_target);
    return image ? std::move(*image) : link_job(job, final_target, trail);
  }

  const bool separate = (options.relocatable || options.extensible_whole_program) && !named_output;
  const bool needs_assembler =
      output == CodeType::cubin &&
      (separate || source.type == CodeType::nvvm || has_other_virtual_target(job.request));
  if (output != CodeType::ltoir && (options.lto || needs_assembler)) {
    return link_job(job, final_target, trail);
  }
  return named_output ? compile_unlinked(job, output, trail)
                      : compile_source(job, 0, {output}, trail);
}

/// Thrust and CUB instantiate dozens of kernels for their host functions, and nothing else can use
/// them. They stay in the code, and are listed only if they are named or there are no others.
void hide_library_kernels(Image& image) {
  const auto is_internal = [&](const KernelInfo& kernel) {
    return belongs_to_library(kernel.name) &&
           std::ranges::none_of(image.lowered_names, [&](const auto& named) {
             return named.second == kernel.lowered_name;
           });
  };
  if (!std::ranges::all_of(image.kernels, is_internal)) {
    std::erase_if(image.kernels, is_internal);
  }
}

/// Nothing looks at PTX before a customer's driver does, unless we do.
void check_loadable(const Image& ptx, const Request& request, const Trail& trail) {
  const std::string& name = request.inputs.front().name;
  const auto missing = unresolved_symbols(symbols_of(ptx, name));
  if (!missing.empty()) {
    fail(ErrorKind::link,
         "{} could not be loaded as {}: it leaves {} undefined. Link it for an sm_ target.",
         names_of_inputs(request), request.target.name(), enumerate(missing));
  }

  // NVRTC tries the assembler on its own PTX.
  if (trail.stages.empty() || trail.stages.back() != Stage::nvrtc) {
    check_assembles(ptx, name);
  }
}

Image compile_for_gpu(const Job& job, Linking linking, Trail& trail,
                      std::chrono::milliseconds /*timeout*/) {
  Image image = compile_and_link(job, linking, trail);
  if (trail.passed(Stage::nvcc)) {
    hide_library_kernels(image);
  }
  if (!job.request.output && image.type == CodeType::ptx && !image.kernels.empty()) {
    check_loadable(image, job.request, trail);
  }
  return image;
}

void find_gpu_tools(Job& job) {
  job.nvcc = find_nvcc_tools(job.request.options.host_compiler);
  job.system_folders = toolkit_include_folders();
}

std::vector<std::string> gpu_worker_command() {
  if (const auto program = find_gpu_worker()) {
    return {*program, gpu_worker_argument};
  }
  return {};
}

}  // namespace

const TargetCompiler& gpu_target_compiler() {
  static const TargetCompiler compiler{
      .worker = {.find_command = gpu_worker_command, .explain_absence = explain_missing_gpu_worker},
      .runs_in_process = true,
      .makes_intermediate_code = true,
      .find_tools = find_gpu_tools,
      .identity = gpu_compiler_identity,
      .compile = compile_for_gpu};
  return compiler;
}

}  // namespace kp
