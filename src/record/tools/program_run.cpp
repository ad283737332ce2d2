#include "record/tools/program_run.hpp"

#include <algorithm>
#include <set>

#include "record/model/session.hpp"
#include "record/tools/nvcc.hpp"
#include "system/named_pipe.hpp"
#include "system/text.hpp"
#include "toolchain/host_compiler.hpp"

namespace kp::record {
namespace {

/// Whether a failure may have been for want of room, which says nothing about the call.
bool ran_out_of_space(const Reply& reply) {
  const std::string_view log = reply.output(output::log);
  const bool is_silent = log.empty() && reply.output(output::info).empty();
  return reply.status != 0 &&
         (is_silent ||
          contains(log, std::make_error_code(std::errc::no_space_on_device).message()) ||
          contains(log, "Disk quota exceeded"));
}

}  // namespace

/// The environment in which the program does what `call` says, and keeps its files in the scratch.
Environment ProgramRun::environment_for(const Call& call) const {
  Environment variables = environment_without_stand_ins();
  variables["TMPDIR"] = scratch_.path();
  for (const char* name : nvcc_flag_variables) {
    variables.erase(name);  // They are among nvcc's options.
  }

  for (const char* name : header_variables) {
    const auto wanted = call.variables.find(name);
    if (wanted == call.variables.end() || wanted->second.empty()) {
      variables.erase(name);
    } else {
      variables[name] = wanted->second;
    }
  }
  return variables;
}

/// The headers among the prerequisites: not the inputs, nor what is generated or precompiled, nor
/// what nvcc keeps by itself.
Accesses ProgramRun::headers_in_rules(std::string_view rules) const {
  std::set<fs::path> inputs;
  for (const Input& input : call_.inputs) {
    inputs.insert(tidy_path(call_.working_folder, input.name));
  }
  const fs::path scratch = tidy_path("/", scratch_.path());
  const fs::path stubs = program_.parent_path() / "crt";

  Accesses headers;
  for (const std::string& name : read_prerequisites(rules)) {
    const fs::path path = tidy_path(call_.working_folder, name);
    const bool is_made =
        name_under(scratch, path) || name.ends_with(".gch") || name.ends_with(".pch");
    if (!is_made && !name_under(stubs, path) && !inputs.contains(path) && is_file(path)) {
      headers[path] = true;
    }
  }
  return headers;
}

/// Those of nvcc's profile begin with its own folder.
std::vector<SearchFolder> ProgramRun::read_folder_list(std::string_view log) const {
  std::vector<SearchFolder> folders;
  for (const std::string_view folder : read_search_list(log).folders) {
    const fs::path path = tidy_path("/", folder);
    Tier tier = Tier::system;
    if (!call_.tool().is_of_host && name_under(program_.parent_path(), path)) {
      tier = path.filename() == "cccl" ? Tier::cccl : Tier::toolkit;
    }
    folders.push_back({path, tier});
  }
  return folders;
}

Compilation ProgramRun::execute(std::vector<std::string> arguments, const fs::path& product,
                                const char* label) const {
  arguments.insert(arguments.begin(), program_);
  ProcessOptions options{.environment = environment_for(call_),
                         .working_folder = call_.working_folder,
                         .output_file = scratch_file("stdout"),
                         .error_file = scratch_file("stderr"),
                         .forward_signals = true};
  const auto piped = std::ranges::find(call_.inputs, standard_input_name, &Input::name);
  if (piped != call_.inputs.end()) {
    options.input_file = scratch_file("stdin");
    Session::deposit(options.input_file, piped->content);
  }

  // The preprocessor may run several times, and each run writes its rules anew.
  CommandStatus status;
  const std::string rules =
      gather_writes(rules_file(), [&] { status = run_process(arguments, options); });

  Compilation compilation{{.status = status.exit_code}};
  Reply& reply = compilation.reply;
  const auto keep = [&](const char* as, const fs::path& file) {
    if (auto bytes = read_file_if_present(file); bytes && (!bytes->empty() || file == product)) {
      reply.outputs[as] = std::move(*bytes);
    }
  };
  keep(output::info, options.output_file);
  keep(output::log, options.error_file);
  if (status.exit_code == 0 && !product.empty()) {
    keep(label, product);
  }

  const std::string_view title = call_.tool().title;
  if (status.signal != 0) {
    compilation.unrepeatable = formatted("signal {} ended {}", status.signal, title);
  } else if (ran_out_of_space(reply)) {
    compilation.unrepeatable =
        formatted("{} failed, and its temporary folder seems to be full", title);
  } else {
    compilation.files.accesses = headers_in_rules(rules);
  }
  return compilation;
}

void ProgramRun::find_implicit_folders(std::vector<std::string> query,
                                       Compilation& compilation) const {
  if (!compilation.unrepeatable.empty() ||
      std::ranges::none_of(call_.inputs, is_source_extension, &Input::kind)) {
    return;
  }
  const fs::path empty = scratch_file(compiles_c(call_) ? "empty.c" : "empty.cpp");
  Session::deposit(empty, "");
  query.insert(query.begin(), {program_, "-E", empty});

  ProcessOptions options{.environment = environment_for({}),
                         .working_folder = call_.working_folder,
                         .output_file = "/dev/null",
                         .error_file = scratch_file("folders"),
                         .forward_signals = true};
  options.environment["LC_ALL"] = "C";
  if (const int signal = run_process(query, options).signal; signal != 0) {
    fail(ErrorKind::io, "Signal {} ended {}.", signal, call_.tool().title);
  }
  FilesRead& files = compilation.files;
  files.implicit_folders = read_folder_list(read_file(options.error_file));

  // A folder of the application's may lie inside one of the system's.
  const std::vector<fs::path> named = search_folders(call_);
  for (const auto& [header, found] : files.accesses) {
    const auto holds_it = [&](const fs::path& folder) {
      return name_under(folder, header).has_value();
    };
    if (std::ranges::any_of(named, holds_it) ||
        std::ranges::none_of(files.implicit_folders, holds_it, &SearchFolder::path)) {
      compilation.reply.headers.push_back(header);
    }
  }
}

}  // namespace kp::record
