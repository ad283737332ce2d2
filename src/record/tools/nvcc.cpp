// nvcc. A call's inputs are the files on its command line, and the kind of each is its extension.

#include "record/tools/nvcc.hpp"

#include <algorithm>

#include "record/model/host_flags.hpp"
#include "record/tools/program_arguments.hpp"
#include "record/tools/program_inputs.hpp"
#include "record/tools/program_run.hpp"
#include "record/tools/tools.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

using namespace std::string_view_literals;

/// What nvcc is asked to make.
struct NvccPhase {
  std::string_view short_name;
  std::string_view long_name;
  const char* extension;  ///< Of the file that it makes.
  const char* label;
  const char* linked_file = nullptr;  ///< If it is a link, the file that it makes unless told.
};

/// The first that a command names applies. The last is for one that names none.
constexpr std::array nvcc_phases = {
    NvccPhase{"-E", "--preprocess", ".ii", output::preprocessed},
    NvccPhase{"-cubin", "--cubin", ".cubin", output::cubin},
    NvccPhase{"-ptx", "--ptx", ".ptx", output::ptx},
    NvccPhase{"-fatbin", "--fatbin", ".fatbin", output::file},
    NvccPhase{"-optix-ir", "--optix-ir", ".optixir", output::file},
    NvccPhase{"-ltoir", "--ltoir", ".ltoir", output::file},
    NvccPhase{"-c", "--compile", ".o", output::file},
    NvccPhase{"-dc", "--device-c", ".o", output::file},
    NvccPhase{"-dw", "--device-w", ".o", output::file},
    NvccPhase{"-dlink", "--device-link", ".o", output::file, "a_dlink.o"},
    NvccPhase{"", "", "", output::file, "a.out"},
};

constexpr std::string_view nvcc_version_queries[] = {"--version"};

const NvccPhase& nvcc_phase(const std::vector<Option>& options) {
  const auto is_named = [&](const NvccPhase& phase) {
    return std::ranges::any_of(options, [&](const Option& option) {
      return option.name == phase.short_name || option.name == phase.long_name;
    });
  };
  return *std::find_if(nvcc_phases.begin(), nvcc_phases.end() - 1, is_named);
}

/// `-dlink` goes with other phases too.
bool nvcc_links(const std::vector<Option>& options) {
  return nvcc_phase(options).linked_file != nullptr ||
         has_option(words_of(options), {"-dlink", "--device-link"});
}

/// The words of one of nvcc's variables. Quotes hold a word together, and stay for nvcc to read.
std::vector<std::string> words_in_variable(const char* name) {
  std::vector<std::string> words(1);
  bool in_quotes = false;
  char previous = ' ';
  for (const char c : environment(name).value_or("")) {
    in_quotes = in_quotes != (c == '"' && previous != '\\');
    if (!in_quotes && (c == ' ' || c == '\t' || c == '\n')) {
      words.emplace_back();
    } else {
      words.back() += c;
    }
    previous = c;
  }
  std::erase(words, "");
  return words;
}

std::vector<std::string> with_flags_from_environment(std::vector<std::string> arguments) {
  const auto before = words_in_variable(nvcc_flag_variables[0]);
  const auto after = words_in_variable(nvcc_flag_variables[1]);
  arguments.insert(arguments.begin(), before.begin(), before.end());
  arguments.insert(arguments.end(), after.begin(), after.end());
  return arguments;
}

bool is_input_file(const Option& option) {
  const std::string extension = fs::path(option.name).extension();
  const bool is_known = is_source_extension(extension) ||
                        has_option({extension}, {".ptx", ".cubin", ".fatbin", ".o", ".a", ".so"});
  return is_known && !option.name.starts_with('-') && is_file(option.name);
}

/// Whether an option brings in something that the call would not describe.
bool is_obstacle(const Option& option) {
  const bool is_other_file =
      option.name == "-" || (!option.name.starts_with('-') && is_file(option.name));
  const bool is_this_gpu = option.role == OptionRole::architecture && option.value == "native";
  return option.role == OptionRole::unsupported || is_other_file || names_stream(option) ||
         is_this_gpu;
}

Invocation read_nvcc_command(const Compiler& nvcc, const std::vector<Option>& options) {
  Invocation invocation = start_invocation(nvcc);
  Call& call = invocation.call;
  fs::path output_folder;
  for (const Option& option : options) {
    if (option.role == OptionRole::output) {
      (option.name == "--output-file" ? invocation.output_file : output_folder) = option.value;
    } else if (is_input_file(option)) {
      call.add_input(fs::path(option.name).extension(), option.name, read_file(option.name));
    } else if (is_obstacle(option)) {
      invocation.obstacle = "of " + join(option.words, " ");
    } else if (option.role != OptionRole::dependencies) {
      call.options.insert(call.options.end(), option.words.begin(), option.words.end());
    }
  }
  if (call.inputs.empty()) {
    return invocation;
  }

  call.name = call.inputs.front().name;
  const NvccPhase& phase = nvcc_phase(options);
  invocation.product = phase.label;
  invocation.is_executable = phase.short_name.empty();
  if (invocation.output_file.empty() && phase.label != output::preprocessed) {
    if (phase.linked_file != nullptr) {
      invocation.output_file = output_folder / phase.linked_file;
    } else {
      const fs::path stem = nvcc_links(options) ? "a_dlink" : fs::path(call.name).stem();
      invocation.output_file = (output_folder / stem).concat(phase.extension);
    }
  }
  plan_rules(options, invocation);
  return invocation;
}

std::vector<Invocation> read_nvcc_arguments(const Compiler& nvcc,
                                            const std::vector<std::string>& arguments) {
  std::vector<Option> options = read_options(nvcc_tool, with_flags_from_environment(arguments));
  if (asks_only_for_rules(options)) {
    options.push_back({.name = "-E", .words = {"-E"}});
  }
  if (nvcc_links(options)) {
    return {read_nvcc_command(nvcc, options)};
  }

  std::vector<Invocation> invocations;
  for (const std::vector<Option>& command : split_by_operand(options, is_input_file)) {
    invocations.push_back(read_nvcc_command(nvcc, command));
  }
  return invocations;
}

/// The toolkit's own libraries count as part of the compiler.
std::vector<std::string> nvcc_library_names(const std::vector<Option>& options) {
  const std::vector<std::string> words = words_of(options);
  std::vector<std::string> names;
  for (std::size_t index = 0; index < words.size(); ++index) {
    auto list = host_flag_value("--library", words, index);
    if (!has_option({words[index]}, {"-lineinfo", "-lcudadevrt", "-lcudart", "-lto"}) && !list &&
        std::ranges::count(options, words[index], &Option::name) != 0) {
      list = host_flag_value("-l", words, index);
    }
    for (const std::string_view name : list ? split(*list, ',') : std::vector<std::string_view>()) {
      names.emplace_back(name);
    }
  }
  return names;
}

void hash_nvcc_inputs(const Call& call, const FindProduct& find_product, Hasher& hasher,
                      Identity& identity) {
  hash_program_inputs(call, find_product, hasher, identity,
                      [&](const Input& input) { hash_source(call, input, hasher); });
  if (const std::vector<Option> options = options_of(call); nvcc_links(options)) {
    identity.libraries = static_library_digests(call, nvcc_library_names(options));
  }
}

bool nvcc_makes_host_code(const Call& call) {
  const NvccPhase& phase = nvcc_phase(options_of(call));
  return !call.inputs.empty() && (phase.linked_file != nullptr || phase.extension == ".o"sv);
}

/// The call's options that choose the host compiler, or its standard headers.
std::vector<std::string> host_choices(const std::vector<Option>& options) {
  std::vector<std::string> words;
  for (const Option& option : options) {
    if (option.role == OptionRole::tool) {
      words.insert(words.end(), option.words.begin(), option.words.end());
    }
  }

  for (const std::string& flag : host_flags(options)) {
    const bool is_plain = shell_words(flag) == std::vector{flag};
    if (is_plain && (flag.starts_with("-stdlib=") || flag.starts_with("--sysroot=") ||
                     flag.starts_with("--gcc-"))) {
      words.insert(words.end(), {"-Xcompiler", flag});
    }
  }
  return words;
}

Compilation run_real_nvcc(const fs::path& nvcc, const Call& call) {
  const std::vector<Option> options = options_of(call);
  const NvccPhase& phase = nvcc_phase(options);
  const ProgramRun run(nvcc, call);
  const fs::path product = run.scratch_file(std::string("out") + phase.extension);

  std::vector<std::string> arguments = call.options;
  for (const Input& input : call.inputs) {
    arguments.push_back(input.name);
  }
  if (!call.inputs.empty()) {
    // Unlike nvcc's own -MD, this costs no second run of the preprocessor. The quotes keep nvcc and
    // its shell from splitting the path.
    const std::string list_headers = formatted("-MD,-MF,\"{}\"", run.rules_file().native());
    arguments.insert(arguments.end(), {"-o", product, "-Xcompiler", list_headers});
  }
  Compilation compilation = run.execute(std::move(arguments), product, phase.label);

  std::vector<std::string> query = host_choices(options);
  query.insert(query.end(), {"-Xcompiler", "-v"});
  run.find_implicit_folders(std::move(query), compilation);
  compilation.files.implicit_headers = {"cuda_runtime.h"};
  return compilation;
}

void retarget_nvcc(Call& call, Target target) {
  if (turns_cubin_to_ptx(call, target)) {
    std::vector<Option> options = options_of(call);
    for (Option& option : options) {
      if (option.name == "-cubin" || option.name == "--cubin") {
        option.words = {"--ptx"};
      }
    }
    call.options = words_of(options);
  }
  replace_target(call, target);
}

}  // namespace

constinit const Tool nvcc_tool = {
    .title = "nvcc",
    .part = ToolkitPart::nvcc,
    .takes_lists = true,
    .hash_inputs = hash_nvcc_inputs,
    .makes_host_code = nvcc_makes_host_code,
    .search_path = nvcc_search_path,
    .trace_includes = trace_from_files,
    .run = run_real_nvcc,
    .read_arguments = read_nvcc_arguments,
    .version_queries = nvcc_version_queries,
    .retarget = retarget_nvcc,
    .takes_target_from_inputs = true,
};

}  // namespace kp::record
