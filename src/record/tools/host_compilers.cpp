// GCC and Clang, under each of their names. The kind of an input that they preprocess is ".c" or
// ".cpp", by its language.

#include <algorithm>

#include "record/tools/marked_call.hpp"
#include "record/tools/program_arguments.hpp"
#include "record/tools/program_run.hpp"
#include "record/tools/tools.hpp"
#include "system/text.hpp"

namespace kp::record {
namespace {

/// Where nvcc has the same option, it goes by nvcc's long name.
constexpr Spelling host_options[] = {
    {"-I", "--include-directory", Takes::joined, OptionRole::include},
    {"-iquote", "-iquote", Takes::joined, OptionRole::include},
    {"-isystem", "-isystem", Takes::joined, OptionRole::system_include},
    {"-idirafter", "-idirafter", Takes::joined, OptionRole::system_include},
    {"-include", "-include", Takes::value, OptionRole::pre_include},
    {"-imacros", "-imacros", Takes::value, OptionRole::pre_include},
    {"-L", "--library-path", Takes::joined, OptionRole::place},
    {"-ffile-prefix-map", "-ffile-prefix-map", Takes::value, OptionRole::place},
    {"-fdebug-prefix-map", "-fdebug-prefix-map", Takes::value, OptionRole::place},
    {"-B", "-B", Takes::joined, OptionRole::tool},
    {"--sysroot", "--sysroot", Takes::value, OptionRole::tool},
    {"-o", "--output-file", Takes::joined, OptionRole::output},
    {"-M", "--generate-dependencies", Takes::nothing, OptionRole::dependencies},
    {"-MM", "--generate-nonsystem-dependencies", Takes::nothing, OptionRole::dependencies},
    {"-MD", "--generate-dependencies-with-compile", Takes::nothing, OptionRole::dependencies},
    {"-MMD", "--generate-nonsystem-dependencies-with-compile", Takes::nothing,
     OptionRole::dependencies},
    {"-MF", "--dependency-output", Takes::joined, OptionRole::dependencies},
    {"-MT", "--dependency-target-name", Takes::joined, OptionRole::dependencies},
    {"-MQ", "-MQ", Takes::joined, OptionRole::dependencies},
    {"-MP", "--generate-dependency-targets", Takes::nothing, OptionRole::dependencies},
    {"-D", "--define-macro", Takes::joined, OptionRole::other},
    {"-U", "-U", Takes::joined, OptionRole::other},
    {"-l", "-l", Takes::joined, OptionRole::other},
    {"-x", "-x", Takes::joined, OptionRole::other},
    {"-Xlinker", "-Xlinker", Takes::value, OptionRole::other},
};

/// How the options begin that read or write files which a recording cannot follow.
constexpr std::string_view unsupported_starts[] = {"-save-temps",
                                                   "-gsplit-dwarf",
                                                   "--coverage",
                                                   "-ftest-coverage",
                                                   "-fprofile-",
                                                   "-fauto-profile",
                                                   "-fdump-",
                                                   "-fstack-usage",
                                                   "-ftime-trace",
                                                   "-fplugin",
                                                   "-fmodule",
                                                   "-specs",
                                                   "--specs",
                                                   "-include-pch",
                                                   "-Wp,-M",
                                                   "-MG",
                                                   "-MJ",
                                                   "-###",
                                                   "-fsave-optimization-record",
                                                   "-fopt-info",
                                                   "-fcallgraph-info",
                                                   "-aux-info",
                                                   "--offload-arch=native",
                                                   "--cuda-gpu-arch=native"};

/// How those begin that ask what is installed here, or mark a step of a compiler's own.
constexpr std::string_view local_starts[] = {"-print-", "--print-", "-cc1"};

/// How those begin that choose the standard headers.
constexpr std::string_view header_choice_starts[] = {
    "-stdlib=", "-nostdinc", "--gcc-", "--target=", "-m32", "-mx32", "--sysroot", "-B"};

constexpr std::string_view host_version_queries[] = {
    "--version", "-v", "-dumpversion", "-dumpfullversion -dumpversion", "-dumpmachine"};

bool starts_with_any(std::string_view word, std::span<const std::string_view> starts) {
  return std::ranges::any_of(starts, [&](auto start) { return word.starts_with(start); });
}

bool is_header_name(const fs::path& name) {
  return has_option({name.extension()}, {".h", ".hh", ".hpp", ".hxx"});
}

/// `language` is that of the last -x. Empty for a file that is not preprocessed.
std::string source_kind(const Call& call, const fs::path& name, const std::string& language) {
  if (!language.empty() && language != "none") {
    if (language == "assembler" || language.ends_with("cpp-output")) {
      return "";
    }
    return contains(language, "++") || language == "cuda" ? ".cpp" : ".c";
  }

  const std::string extension = name.extension();
  if (has_option({extension}, {".c", ".h", ".S", ".sx"}) || name == standard_input_name) {
    return call.compiler->file_name.ends_with("++") ? ".cpp" : ".c";
  }
  const bool is_cpp = has_option({extension}, {".cc", ".cpp", ".cxx", ".c++", ".C", ".cu"});
  return is_cpp || is_header_name(name) ? ".cpp" : "";
}

/// The label of what a call makes. Null if it makes no file.
const char* host_product(const Call& call) {
  const auto is_header_language = [](const Option& option) {
    return option.name == "-x" && option.value.ends_with("-header");
  };
  if (call.inputs.empty() || has_option(call.options, {"-fsyntax-only"})) {
    return nullptr;
  }
  if (has_option(call.options, {"-E"})) {
    // With no source, it tells only of the compiler.
    const auto is_empty = [](const Input& input) { return trim(input.content).empty(); };
    return std::ranges::all_of(call.inputs, is_empty) ? output::file : output::preprocessed;
  }

  const bool names_language = has_option(call.options, {"-x", "-xc", "-xc++"});
  if (std::ranges::any_of(options_of(call), is_header_language) ||
      (!names_language && is_header_name(call.name))) {
    return output::precompiled;
  }
  return output::file;
}

void name_host_output(Invocation& invocation) {
  const Call& call = invocation.call;
  invocation.product = host_product(call);

  fs::path unless_named;
  if (invocation.product == output::precompiled) {
    unless_named = call.name + ".gch";
  } else if (has_option(call.options, {"-E"})) {
    unless_named = "-";
  } else if (has_option(call.options, {"-S", "-c"})) {
    unless_named =
        fs::path(call.name).stem().concat(has_option(call.options, {"-S"}) ? ".s" : ".o");
  } else {
    unless_named = "a.out";
    invocation.is_executable = true;
  }

  fs::path& file = invocation.output_file;
  file = file.empty() ? unless_named : file;
  file = file == "-" ? "" : file;
}

Invocation read_host_command(const Compiler& compiler, const std::vector<Option>& options) {
  Invocation invocation = start_invocation(compiler);
  MarkedCallWriter writer(invocation);
  std::string language;
  for (const Option& option : options) {
    const std::string& name = option.name;
    language = name == "-x" ? option.value : language;
    invocation.is_local |= starts_with_any(name, local_starts);

    if (starts_with_any(name, unsupported_starts)) {
      invocation.obstacle = "of " + name;
    } else if (is_operand(option)) {
      writer.add_words({writer.mark_file(name, source_kind(invocation.call, name, language))});
    } else if (option.role == OptionRole::pre_include && has_made_up_name(option.value) &&
               is_file(option.value)) {
      writer.add_words({name, writer.mark_file(option.value, input_kind::source)});
    } else if (name == "-Xlinker") {
      writer.add_words({name, writer.mark_linker_word(option.value)});
    } else if (name.starts_with("-Wl,")) {
      for (const std::string_view word : split(std::string_view(name).substr(4), ',')) {
        writer.add_words({"-Xlinker", writer.mark_linker_word(std::string(word))});
      }
    } else {
      writer.add(option);
    }
  }
  if (asks_only_for_rules(options)) {
    writer.add_words({"-E"});
  }

  writer.finish();
  name_host_output(invocation);
  plan_rules(options, invocation);
  return invocation;
}

std::vector<Invocation> read_host_arguments(const Compiler& compiler,
                                            const std::vector<std::string>& arguments) {
  const std::vector<Option> options = read_options(*compiler.tool, arguments);
  if (!has_option(words_of(options), {"-c", "-S", "-E", "-M", "-MM", "-fsyntax-only"})) {
    return {read_host_command(compiler, options)};
  }

  std::vector<Invocation> invocations;
  for (const std::vector<Option>& command : split_by_operand(options, is_operand)) {
    invocations.push_back(read_host_command(compiler, command));
  }
  return invocations;
}

/// Clang would stumble over what a replay has left in the place of a precompiled header.
void remove_placeholders(const Call& call, const std::vector<std::string>& arguments) {
  for (const Option& option : parse_options(call.tool(), arguments)) {
    for (const char* ending : {".gch", ".pch"}) {
      const fs::path file = call.working_folder / (option.value + ending);
      const auto status = option.role == OptionRole::pre_include ? file_status(file) : std::nullopt;
      if (status && status->is_regular && status->size < limits::name_bytes &&
          is_placeholder(read_file(file))) {
        fs::remove(file);
      }
    }
  }
}

Compilation run_host_compiler(const fs::path& real, const Call& call) {
  const ProgramRun run(real, call);
  const char* label = host_product(call);
  const fs::path product = label != nullptr ? run.scratch_file("out") : "";

  std::vector<std::string> arguments = unmarked_arguments(call);
  remove_placeholders(call, arguments);
  if (label != nullptr) {
    arguments.insert(arguments.end(), {"-o", product});
  }
  if (std::ranges::any_of(call.inputs, is_source_extension, &Input::kind)) {
    arguments.insert(arguments.end(), {"-MD", "-MF", run.rules_file()});
  }
  Compilation compilation = run.execute(std::move(arguments), product, label);

  std::vector<std::string> query = {"-v"};
  for (const Option& option : options_of(call)) {
    if (starts_with_any(option.name, header_choice_starts)) {
      query.insert(query.end(), option.words.begin(), option.words.end());
    }
  }
  run.find_implicit_folders(std::move(query), compilation);
  return compilation;
}

constexpr Tool host_compiler(std::string_view name) {
  return {.title = name,
          .work = "call",
          .other_inputs = "its files differ",
          .spellings = host_options,
          .hash_inputs = hash_marked_inputs,
          .search_path = host_search_path,
          .trace_includes = trace_from_files,
          .run = run_host_compiler,
          .read_arguments = read_host_arguments,
          .version_queries = host_version_queries,
          .takes_target_from_inputs = true,
          .is_of_host = true};
}

}  // namespace

constinit const Tool gcc_tool = host_compiler("gcc");
constinit const Tool gxx_tool = host_compiler("g++");
constinit const Tool cc_tool = host_compiler("cc");
constinit const Tool cxx_tool = host_compiler("c++");
constinit const Tool clang_tool = host_compiler("clang");
constinit const Tool clangxx_tool = host_compiler("clang++");

}  // namespace kp::record
