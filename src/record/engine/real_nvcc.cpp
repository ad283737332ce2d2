// nvcc reads headers in other processes, so they cannot be watched as NVRTC's are. The host
// compiler lists those that it read, and a scan of the #include lines adds the places where it
// looked in vain.

#include <fcntl.h>
#include <sys/stat.h>

#include <algorithm>
#include <fstream>
#include <future>
#include <set>

#include "core/process.hpp"
#include "core/text.hpp"
#include "record/engine/nvcc_phase.hpp"
#include "record/engine/real_compilers.hpp"
#include "record/model/command_line.hpp"
#include "record/model/session.hpp"

namespace kp::record {
namespace {

/// Follows includes whatever conditions they are under, so it errs toward too many.
class IncludeScan {
 public:
  IncludeScan(std::vector<fs::path> folders, Accesses& accesses)
      : folders_(std::move(folders)), accesses_(accesses) {}

  void scan_file(const fs::path& file) {
    if (accesses_.emplace(file, true).second) {
      scan_text(read_file(file, limits::source_bytes), file.parent_path());
    }
  }

  void scan_text(std::string_view text, const fs::path& own_folder) {
    for (std::string_view line : split(without_byte_order_mark(text), '\n')) {
      line = trim(line);
      if (!line.starts_with('#')) {
        continue;
      }
      line = trim(line.substr(1));
      if (line.starts_with("include")) {
        follow(line.substr(line.starts_with("include_next") ? 12 : 7), own_folder);
      }
      for (std::size_t at = 0; (at = line.find("__has_include")) != std::string_view::npos;) {
        line.remove_prefix(std::min(line.find('(', at), line.size() - 1) + 1);
        follow(line, own_folder);
      }
    }
  }

  /// Looks for a header as the preprocessor does. `first_folder` is for a name in quotes.
  void look_for(std::string_view name, const fs::path& first_folder) {
    for (std::size_t i = first_folder.empty() ? 1 : 0; i < folders_.size(); ++i) {
      const fs::path path = tidy_path(i == 0 ? first_folder : folders_[i], name);
      if (is_file(path)) {
        return scan_header(path);
      }
      accesses_.emplace(path, false);
    }
  }

 private:
  void follow(std::string_view operand, const fs::path& own_folder) {
    operand = trim(operand);
    const bool quoted = operand.starts_with('"');
    if (quoted || operand.starts_with('<')) {
      const std::size_t end = operand.find(quoted ? '"' : '>', 1);
      look_for(operand.substr(1, end - 1), quoted ? own_folder : fs::path());
    }
  }

  /// Headers that include each other through ".." have no end of paths, but few real ones.
  void scan_header(const fs::path& path) {
    if (scanned_.insert(fs::canonical(path)).second) {
      scan_file(path);
    }
    accesses_.emplace(path, true);
  }

  std::vector<fs::path> folders_;
  Accesses& accesses_;
  std::set<fs::path> scanned_;
};

/// Gathers all that is written to a file while `work` runs. nvcc runs the host compiler several
/// times, and each run would overwrite the rules of the one before, so the file is a pipe.
std::string gather_writes(const fs::path& file, const std::function<void()>& work) {
  if (::mkfifo(file.c_str(), 0600) != 0) {
    fail_system("create", file);
  }
  std::future<std::string> text;
  {
    // The reader sees no end while this is open.
    const Descriptor held(::open(file.c_str(), O_RDWR | O_CLOEXEC));
    if (!held) {
      fail_system("open", file);
    }
    text = std::async(std::launch::async, [pipe = std::ifstream(file)]() mutable {
      return std::string(std::istreambuf_iterator(pipe), {});
    });
    work();
  }
  return text.get();
}

/// The prerequisites in a file of make rules.
std::vector<std::string> read_prerequisites(std::string_view rules) {
  std::vector<std::string> words(1);
  for (std::size_t at = 0; at < rules.size(); ++at) {
    const std::string_view rest = rules.substr(at);
    if (rest.starts_with("\\ ") || rest.starts_with("\\#") || rest.starts_with("$$")) {
      words.back() += rules[++at];
    } else if (rest.starts_with("\\\n") || rules[at] == ' ' || rules[at] == '\n') {
      words.emplace_back();
    } else {
      words.back() += rules[at];
    }
  }
  std::erase_if(words, [](const std::string& word) { return word.empty() || word.ends_with(':'); });
  return words;
}

void find_nvcc_headers(const Request& request, std::string_view rules, const fs::path& scratch,
                       Compilation& compilation) {
  const std::vector<Option> options = parse_options(Family::nvcc, request.options);
  IncludeScan scan(search_folders(request), compilation.accesses);
  for (const Option& option : options) {
    if (option.role == Role::pre_include) {
      scan.look_for(option.value, request.working_folder);
    }
  }
  std::set<fs::path> inputs;
  for (const Input& input : request.inputs) {
    const fs::path path = tidy_path(request.working_folder, input.name);
    inputs.insert(path);
    if (is_source_extension(input.kind)) {
      scan.scan_text(input.content, path.parent_path());
    }
  }

  // The headers that nvcc finds by itself are part of the compiler, as the system's are.
  const std::string own_headers = compilation.compiler_path.parent_path().native() + "/../";
  for (const std::string& name : read_prerequisites(rules)) {
    const fs::path path = tidy_path(request.working_folder, name);
    if (!name.starts_with(own_headers) && !name.starts_with(scratch.native()) &&
        !inputs.contains(path) && is_file(path)) {
      scan.scan_file(path);
    }
  }
}

}  // namespace

Compilation run_nvcc(const fs::path& nvcc, const Request& request) {
  const TemporaryFolder scratch;
  const NvccPhase& phase = nvcc_phase(request.options);
  const fs::path rules_file = scratch.path() / "rules";
  const fs::path product = scratch.path() / (std::string("out") + phase.extension);

  Compilation compilation{.compiler_path = fs::canonical(nvcc)};
  std::vector<std::string> command = {compilation.compiler_path};
  command.insert(command.end(), request.options.begin(), request.options.end());
  for (const Input& input : request.inputs) {
    command.push_back(input.name);
  }
  if (!request.inputs.empty()) {
    // Unlike nvcc's own -MD, this costs no second run of the preprocessor.
    command.insert(command.end(), {"-o", product, "-Xcompiler", "-MMD,-MF," + rules_file.native()});
  }
  ProcessOptions options{.environment = environment_without_stand_ins(),
                         .working_folder = request.working_folder,
                         .output_file = scratch.path() / "stdout",
                         .error_file = scratch.path() / "stderr",
                         .forward_signals = true};
  options.environment["TMPDIR"] = scratch.path();
  for (const char* name : nvcc_flag_variables) {
    options.environment.erase(name);  // They are in the request.
  }
  CommandStatus status;
  const std::string rules =
      gather_writes(rules_file, [&] { status = run_process(command, options); });

  Answer& answer = compilation.answer;
  answer.status = status.exit_code;
  const auto keep = [&](const char* label, const fs::path& file) {
    if (auto bytes = read_file_if_present(file); bytes && (!bytes->empty() || file == product)) {
      answer.outputs[label] = std::move(*bytes);
    }
  };
  keep(output::info, options.output_file);
  keep(output::log, options.error_file);
  if (status.exit_code == 0) {
    keep(phase.label, product);
  }
  find_nvcc_headers(request, rules, scratch.path(), compilation);
  if (status.signal != 0) {
    compilation.unrepeatable = formatted("signal {} ended nvcc", status.signal);
  }
  return compilation;
}

}  // namespace kp::record
