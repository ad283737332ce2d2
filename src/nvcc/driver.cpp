#include "nvcc/driver.hpp"

#include <algorithm>
#include <cstdio>

#include "nvcc/cuda_source.hpp"
#include "nvcc/device_link.hpp"
#include "nvcc/device_objects.hpp"
#include "nvcc/host_tools.hpp"
#include "nvcc/toolkit.hpp"
#include "system/parallel.hpp"
#include "system/process.hpp"
#include "system/text.hpp"
#include "toolchain/host_compiler.hpp"

namespace kp::nvcc {
namespace {

class Driver {
 public:
  explicit Driver(const Invocation& invocation) : invocation_(invocation) {}

  int run() {
    check_operands();
    check_host_compiler(invocation_);
    std::vector<std::string> files(invocation_.inputs.size());
    // Text for standard output must come in order.
    for_each_in_parallel(
        files.size(), [&](std::size_t input) { files[input] = compile(input); },
        invocation_.phase < Phase::compile ? 1 : 0);

    switch (invocation_.phase) {
      case Phase::device_link:
        write_device_link(files);
        return 0;
      case Phase::archive:
        make_archive(invocation_, files, output_or("a.a"));
        return 0;
      case Phase::link:
        link(files);
        return 0;
      case Phase::run:
        link(files);
        return run_program();
      default:
        return 0;
    }
  }

 private:
  void check_operands() const {
    const std::vector<Input>& inputs = invocation_.inputs;
    if (inputs.empty() && (invocation_.libraries.empty() || invocation_.phase <= Phase::compile)) {
      fail(ErrorKind::invalid_argument, "No input file was given. --help says more.");
    }
    const auto is_source = [](const Input& input) { return input.language.has_value(); };
    if (invocation_.phase <= Phase::compile && invocation_.output &&
        std::ranges::count_if(inputs, is_source) > 1) {
      fail(ErrorKind::invalid_argument, "Without a link, -o takes one source, not several.");
    }
    for (const Input& input : inputs) {
      std::error_code absent;
      if (invocation_.output && fs::equivalent(input.path, output_or(""), absent)) {
        fail(ErrorKind::invalid_argument, "The output {} is also an input.", input.path);
      }
    }
  }

  [[nodiscard]] std::string output_or(const fs::path& usual) const {
    return invocation_.output_folder / invocation_.output.value_or(usual);
  }

  fs::path make_folder(const std::string& name) const {
    create_private_folders(scratch_.path() / name);
    return fs::absolute(scratch_.path() / name);
  }

  /// Rules are for the object, and beside it unless they are all that is asked for.
  [[nodiscard]] RuleOptions rules_for(const fs::path& object) const {
    RuleOptions rules = invocation_.rules;
    if (invocation_.phase == Phase::dependencies) {
      rules.target = rules.target.value_or(escaped_for_make(invocation_.output_folder / object));
      rules.file = rules.file ? rules.file : invocation_.output;
    } else {
      rules.target = rules.target.value_or(escaped_for_make(output_or(object)));
      rules.file = rules.file.value_or(fs::path(output_or(object)).replace_extension(".d"));
    }
    return rules;
  }

  /// Gives the file that a link takes for an input.
  std::string compile(std::size_t index) const {
    const Input& input = invocation_.inputs[index];
    if (!input.language) {
      return input.path;
    }

    const fs::path folder = make_folder(std::to_string(index));
    const fs::path object = fs::path(input.path).filename().replace_extension(".o");
    std::optional<std::string> output;
    if (invocation_.writes_cxx && invocation_.phase == Phase::compile) {
      if (input.language != Language::cuda) {
        fail(ErrorKind::invalid_argument, "-cuda takes only CUDA sources, not {}.", input.path);
      }
      output = output_or(fs::path(input.path).filename().native() + ".cpp.ii");
    } else if (invocation_.phase > Phase::compile) {
      output = make_folder(formatted("{}/object", index)) / object;
    } else if (invocation_.phase == Phase::compile ||
               (invocation_.phase == Phase::preprocess && invocation_.output)) {
      output = output_or(object);
    }

    if (input.language == Language::cuda) {
      compile_cuda_source(invocation_, input, output, rules_for(object), folder);
    } else {
      compile_host_source(invocation_, input, output, rules_for(object));
    }
    return output.value_or("");
  }

  /// A build expects the object even if there was nothing to link.
  void write_device_link(const std::vector<std::string>& files) const {
    const fs::path folder = make_folder("link");
    const std::optional<std::string> object = link_device_code(invocation_, files, folder);
    join_objects(invocation_, {object ? *object : write_image_object(invocation_, folder, "", {})},
                 output_or("a_dlink.o"));
  }

  void link(std::vector<std::string> files) const {
    if (invocation_.links_device_code) {
      if (auto object = link_device_code(invocation_, files, make_folder("link"))) {
        files.push_back(std::move(*object));
      }
    }
    link_program(invocation_, files, output_or("a.out"));
  }

  [[nodiscard]] int run_program() const {
    Command command = invocation_.run_arguments;
    command.insert(command.begin(), fs::absolute(output_or("a.out")));
    if (!announce(invocation_, command)) {
      return 0;
    }
    return run_process(command, {.environment = current_environment()}).exit_code;
  }

  const Invocation& invocation_;
  TemporaryFolder scratch_;
};

}  // namespace

int run(std::span<const std::string> arguments) {
  Invocation invocation = read_command_line(arguments);
  if (invocation.query != Query::none) {
    std::fputs(answer(invocation.query).c_str(), stdout);
    return 0;
  }

  // CMake asks for these with an input that does not exist.
  if (invocation.verbose || invocation.dry_run) {
    std::fputs(describe_settings().c_str(), stderr);
  }
  tell_languages(invocation);
  keep_nvidia_out(invocation);
  return Driver(invocation).run();
}

}  // namespace kp::nvcc
