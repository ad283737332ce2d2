// The programs that read no headers: ld, ptxas, nvlink and cuobjdump. A target among their options
// counts as any other option does, since the code that they are given decides what it can be.

#include "record/tools/marked_call.hpp"
#include "record/tools/program_arguments.hpp"
#include "record/tools/program_run.hpp"
#include "record/tools/tools.hpp"

namespace kp::record {
namespace {

constexpr Spelling linker_options[] = {
    {"-o", "--output", Takes::value, OptionRole::output},
    {"-L", "--library-path", Takes::joined, OptionRole::place},
};

constexpr Spelling cuda_tool_options[] = {
    {"-o", "--output-file", Takes::value, OptionRole::output},
    {"-optf", "--options-file", Takes::value, OptionRole::options_file},
    {"-L", "--library-path", Takes::joined, OptionRole::place},
    {"-ias", "--input-as-string", Takes::value, OptionRole::unsupported},
    {"-regbin", "--register-link-binaries", Takes::value, OptionRole::unsupported},
    {"-dot", "--dot-file", Takes::value, OptionRole::unsupported},
    {"-xelf", "--extract-elf", Takes::value, OptionRole::unsupported},
    {"-xptx", "--extract-ptx", Takes::value, OptionRole::unsupported},
    {"-xtext", "--extract-text", Takes::value, OptionRole::unsupported},
};

constexpr std::string_view plain_version_query[] = {"--version"};

bool makes_file(const Call& call) {
  return !call.inputs.empty() && &call.tool() != &cuobjdump_tool;
}

std::vector<Invocation> read_binary_arguments(const Compiler& compiler,
                                              const std::vector<std::string>& arguments) {
  const bool is_linker = compiler.tool == &ld_tool;
  Invocation invocation = start_invocation(compiler);
  MarkedCallWriter writer(invocation);
  for (const Option& option : read_options(*compiler.tool, arguments)) {
    if (is_linker && option.role == OptionRole::other) {
      writer.add_words({writer.mark_linker_word(option.name)});
    } else {
      writer.add(option);
    }
  }
  // Only a compiler that is left alone leads here with its start files.
  invocation.is_local = has_option(arguments, {"-plugin", "--eh-frame-hdr"});
  writer.finish();

  if (makes_file(invocation.call)) {
    invocation.product = output::file;
    invocation.is_executable = is_linker && !has_option(arguments, {"-r", "--relocatable"});
    if (invocation.output_file.empty()) {
      invocation.output_file = compiler.tool == &ptxas_tool ? "elf.o" : "a.out";
    }
  }
  return {std::move(invocation)};
}

Compilation run_binary_tool(const fs::path& real, const Call& call) {
  const ProgramRun run(real, call);
  std::vector<std::string> arguments = unmarked_arguments(call);
  const fs::path product = makes_file(call) ? run.scratch_file("out") : "";
  if (!product.empty()) {
    arguments.insert(arguments.end(), {"-o", product});
  }
  return run.execute(std::move(arguments), product, output::file);
}

constexpr Tool cuda_binary_tool(std::string_view name, bool takes_target_from_inputs) {
  return {.title = name,
          .work = "call",
          .other_inputs = "its files differ",
          .part = ToolkitPart::nvcc,
          .spellings = cuda_tool_options,
          .hash_inputs = hash_marked_inputs,
          .kernel_marker = ".entry",
          .run = run_binary_tool,
          .read_arguments = read_binary_arguments,
          .version_queries = plain_version_query,
          .takes_target_from_inputs = takes_target_from_inputs};
}

}  // namespace

constinit const Tool ptxas_tool = cuda_binary_tool("ptxas", /*takes_target_from_inputs=*/false);
constinit const Tool nvlink_tool = cuda_binary_tool("nvlink", /*takes_target_from_inputs=*/false);
constinit const Tool cuobjdump_tool =
    cuda_binary_tool("cuobjdump", /*takes_target_from_inputs=*/true);

constinit const Tool ld_tool = {
    .title = "ld",
    .work = "call",
    .other_inputs = "its files differ",
    .spellings = linker_options,
    .hash_inputs = hash_marked_inputs,
    .run = run_binary_tool,
    .read_arguments = read_binary_arguments,
    .version_queries = plain_version_query,
    .takes_target_from_inputs = true,
    .is_of_host = true,
};

}  // namespace kp::record
