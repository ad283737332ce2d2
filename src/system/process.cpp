#include "system/process.hpp"

#include <fcntl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

#include "system/channel.hpp"
#include "system/text.hpp"
#include "system/this_process.hpp"

namespace kp {
namespace {

constexpr std::array forwarded_signals = {SIGHUP,  SIGINT,  SIGQUIT, SIGTERM,
                                          SIGUSR1, SIGUSR2, SIGALRM};

/// The child that signals go to, or 0.
std::atomic<pid_t> signal_receiver = 0;

void forward_signal(int signal, siginfo_t* info, void* /*context*/) {
  // A terminal signals its whole foreground group, but tells only a session's leader of a hang-up.
  const bool child_has_it = info->si_code == SI_KERNEL && (signal == SIGINT || signal == SIGQUIT);
  const pid_t child = signal_receiver;
  if (!child_has_it && child > 0 && info->si_pid != child) {
    const int saved_errno = errno;
    ::kill(child, signal);
    errno = saved_errno;
  }
}

/// Holds all of this thread's signals back while it lives.
class HeldSignals {
 public:
  HeldSignals() {
    sigset_t all;
    ::sigfillset(&all);
    ::pthread_sigmask(SIG_SETMASK, &all, &before_);
  }
  HeldSignals(const HeldSignals&) = delete;
  HeldSignals& operator=(const HeldSignals&) = delete;
  ~HeldSignals() { release(); }

  void release() const { ::pthread_sigmask(SIG_SETMASK, &before_, nullptr); }

 private:
  sigset_t before_{};
};

std::vector<char*> null_terminated(std::span<const std::string> texts) {
  std::vector<char*> pointers;
  for (const std::string& text : texts) {
    pointers.push_back(const_cast<char*>(text.c_str()));
  }
  pointers.push_back(nullptr);
  return pointers;
}

fs::path resolve_program(std::span<const std::string> command, const Environment& variables) {
  if (command.empty()) {
    fail(ErrorKind::invalid_argument, "There is no command to run.");
  }
  const std::string& name = command.front();
  if (contains(name, "/")) {
    return name;
  }

  const auto path = variables.find("PATH");
  const auto found = find_on_path(name, path == variables.end() ? "/bin:/usr/bin" : path->second);
  if (found.empty()) {
    fail(ErrorKind::not_found, "Cannot run {}: there is no such program on PATH.", name);
  }
  return found.front();
}

bool redirect_stream(int stream, const fs::path& file) {
  const int flags = O_CLOEXEC | (stream == STDIN_FILENO ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND);
  return file.empty() ||
         ::dup2(Descriptor(::open(file.c_str(), flags, 0600)).get(), stream) == stream;
}

/// All that a child needs to become the program. It is made beforehand, because the child borrows
/// our memory until then, and so must not allocate.
class ChildPlan {
 public:
  ChildPlan(std::span<const std::string> command, const ProcessOptions& options)
      : program(resolve_program(command, options.environment)),
        options_(options),
        arguments_(null_terminated(command)) {
    if (!options.title.empty()) {
      arguments_.front() = const_cast<char*>(options.title.c_str());
    }
    for (const auto& [name, value] : options.environment) {
      assignments_.push_back(name + "=" + value);
    }
    variables_ = null_terminated(assignments_);
  }

  /// Gives the child's id, or -1. A child that cannot become the program writes `errno` to
  /// `report`.
  ///
  /// `fork` would copy the page tables of an application that may have hundreds of gigabytes, and
  /// `posix_spawn` can neither limit a child nor tie it to its parent.
  [[gnu::noinline]] pid_t start(const HeldSignals& held, int report) const {
    // NOLINTBEGIN(bugprone-unsafe-functions,clang-analyzer-*fork)
    const pid_t child = ::vfork();
    if (child == 0) {
      become_program(held, report);
    }
    // NOLINTEND(bugprone-unsafe-functions,clang-analyzer-*fork)
    return child;
  }

  const fs::path program;

 private:
  [[noreturn, gnu::noinline]] void become_program(const HeldSignals& held, int report) const {
    drop_signal_handlers();
    held.release();

    if (const rlimit limit{options_.memory_limit, options_.memory_limit}; limit.rlim_cur != 0) {
      ::setrlimit(RLIMIT_AS, &limit);
    }
    if (options_.channel != nullptr) {
      report = keep_only_channel(report);
    } else {
      ::prctl(PR_SET_PDEATHSIG, SIGKILL);
    }
    if (options_.output_to_errors) {
      ::dup2(STDERR_FILENO, STDOUT_FILENO);
    }

    if (redirect_stream(STDIN_FILENO, options_.input_file) &&
        redirect_stream(STDOUT_FILENO, options_.output_file) &&
        redirect_stream(STDERR_FILENO, options_.error_file) &&
        (options_.working_folder.empty() || ::chdir(options_.working_folder.c_str()) == 0)) {
      ::execvpe(program.c_str(), arguments_.data(), variables_.data());
    }
    const int error = errno;
    ::_exit(::write(report, &error, sizeof error) > 0 ? 127 : 126);
  }

  /// A handler would run on the parent's memory. What is ignored stays so, as `nohup` expects.
  static void drop_signal_handlers() {
    for (int signal = 1; signal < NSIG; ++signal) {
      struct sigaction action{};
      if (::sigaction(signal, nullptr, &action) == 0 && action.sa_handler != SIG_IGN &&
          action.sa_handler != SIG_DFL) {
        std::signal(signal, SIG_DFL);
      }
    }
  }

  /// Gives the new number of `report`, which stays open until the program starts.
  int keep_only_channel(int report) const {
    constexpr int kept_report = Channel::inherited_number + 1;
    // Either may have the number that the other needs, so both step aside first.
    const int spare_report = ::fcntl(report, F_DUPFD, kept_report + 1);
    const int spare_channel = ::fcntl(options_.channel->number(), F_DUPFD, kept_report + 1);
    ::dup2(spare_channel, Channel::inherited_number);
    ::dup3(spare_report, kept_report, O_CLOEXEC);
    close_files_from(kept_report + 1);
    return kept_report;
  }

  const ProcessOptions& options_;
  std::vector<std::string> assignments_;
  std::vector<char*> arguments_;
  std::vector<char*> variables_;
};

}  // namespace

/// Passes signals on to a child. If threads run several children at once, only the first gets them.
class Process::SignalForwarding {
 public:
  explicit SignalForwarding(pid_t child) {
    if (pid_t none = 0; !signal_receiver.compare_exchange_strong(none, child)) {
      return;
    }
    struct sigaction forward{};
    forward.sa_sigaction = forward_signal;
    forward.sa_flags = SA_SIGINFO | SA_RESTART;
    for (const int signal : forwarded_signals) {
      ::sigaction(signal, &forward, &replaced_[signal]);
    }
  }
  SignalForwarding(const SignalForwarding&) = delete;
  SignalForwarding& operator=(const SignalForwarding&) = delete;

  ~SignalForwarding() {
    for (const auto& [signal, action] : replaced_) {
      ::sigaction(signal, &action, nullptr);
    }
    if (!replaced_.empty()) {
      signal_receiver = 0;
    }
  }

 private:
  std::map<int, struct sigaction> replaced_;
};

Process::Process(std::span<const std::string> command, const ProcessOptions& options)
    : parent_(::getpid()) {
  const ChildPlan plan(command, options);
  Pipe report;
  {
    const HeldSignals held;
    id_ = plan.start(held, report.writer.get());
    if (id_ < 0) {
      fail_system("run", plan.program);
    }
    if (options.forward_signals) {
      forwarding_ = std::make_unique<SignalForwarding>(id_);
    }
  }

  report.writer = Descriptor();
  if (int error = 0; TEMP_FAILURE_RETRY(::read(report.reader.get(), &error, sizeof error)) > 0) {
    wait();
    errno = error;
    fail_system("run", plan.program);
  }
}

Process::~Process() {
  kill();
  wait();
}

bool Process::is_ours() const {
  return parent_ == ::getpid();
}

void Process::kill() const {
  if (id_ != 0 && is_ours()) {
    ::kill(id_, SIGKILL);
  }
}

std::optional<CommandStatus> Process::wait() {
  int status = 0;
  const bool is_known = id_ != 0 && is_ours() && TEMP_FAILURE_RETRY(::waitpid(id_, &status, 0)) > 0;
  id_ = 0;
  forwarding_.reset();

  if (!is_known) {
    return std::nullopt;
  }
  if (WIFSIGNALED(status)) {
    return CommandStatus{128 + WTERMSIG(status), WTERMSIG(status)};
  }
  return CommandStatus{WEXITSTATUS(status)};
}

CommandStatus run_process(std::span<const std::string> command, const ProcessOptions& options) {
  const std::optional<CommandStatus> status = Process(command, options).wait();
  if (!status) {
    fail(ErrorKind::io, "Cannot learn how {} ended, because this process ignores SIGCHLD.",
         command.front());
  }
  return *status;
}

std::string describe_signal(int signal) {
  return ::strsignal(signal);
}

Environment current_environment() {
  Environment variables;
  for (char** next = environ; next != nullptr && *next != nullptr; ++next) {
    const std::string_view text = *next;
    if (const std::size_t equals = text.find('='); equals != std::string_view::npos) {
      variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return variables;
}

std::vector<fs::path> find_on_path(std::string_view name, std::string_view path_list) {
  std::vector<fs::path> found;
  for (const std::string_view folder : split(path_list, ':')) {
    const fs::path file = fs::path(folder.empty() ? "." : folder) / name;
    if (is_file(file) && ::access(file.c_str(), X_OK) == 0) {
      found.push_back(file);
    }
  }
  return found;
}

std::optional<fs::path> find_on_path(std::string_view name) {
  for (const fs::path& file : find_on_path(name, environment("PATH").value_or(""))) {
    if (file.is_absolute()) {
      return file;
    }
  }
  return std::nullopt;
}

}  // namespace kp
