#include "compile/worker.hpp"

#include <algorithm>
#include <memory>
#include <mutex>
#include <set>

#include "compile/target_compiler.hpp"
#include "system/channel.hpp"
#include "system/interruption.hpp"
#include "system/log.hpp"
#include "system/process.hpp"

namespace kp {
namespace {

using Clock = std::chrono::steady_clock;

/// Workers of one kind can stand in for each other.
struct WorkerKind {
  const TargetCompiler* compiler;
  std::vector<std::string> command;
  std::optional<Digest> identity;

  friend bool operator==(const WorkerKind&, const WorkerKind&) = default;
};

WorkerKind kind_for(const Request& request) {
  const TargetCompiler& compiler = compiler_for(request.target);
  std::vector<std::string> command = compiler.worker.find_command();
  if (command.empty()) {
    fail(ErrorKind::not_found, "Cannot compile for {}: {}", request.target.name(),
         compiler.worker.explain_absence());
  }
  return {&compiler, std::move(command), compiler.identity(request)};
}

class Worker {
 public:
  explicit Worker(WorkerKind kind, std::pair<Channel, Channel> ends = Channel::make_pair())
      : kind_(std::move(kind)),
        channel_(std::move(ends.first)),
        // It must not hold the application's pipes open.
        process_(kind_.command, {.environment = current_environment(),
                                 .input_file = "/dev/null",
                                 .output_file = "/dev/null",
                                 .title = "kernelpack-worker",
                                 .channel = &ends.second}) {
    log_at(LogLevel::debug, "started worker {} from {}", process_.id(), kind_.command.front());
  }

  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Hanging up ends a worker, even a busy one, and lets an idle one remove its temporary files.
  ~Worker() {
    if (process_.is_ours()) {
      channel_.hang_up();
      process_.wait();
    }
  }

  const WorkerKind& kind() const { return kind_; }

  /// A worker says nothing unasked, so what there is to read is its end.
  bool is_waiting() const {
    return process_.is_ours() && !wait_for_socket(channel_.number(), SocketState::readable);
  }

  Outcome run(const Job& job, std::chrono::milliseconds timeout) {
    const std::string what =
        formatted("{} for {}", job.request.inputs.front().name, job.request.target.name());
    const auto deadline = Clock::now() + timeout;
    const auto wait = [&] {
      if (!wait_until(deadline)) {
        process_.kill();
        fail(ErrorKind::compile, "The compiler was stopped after {:g} s on {}.",
             std::chrono::duration<double>(timeout).count(), what);
      }
    };

    channel_.limit_sending(timeout);
    channel_.send(encode_job(job));
    const auto reply = channel_.receive(wait);
    if (!reply) {
      fail_ended(what);
    }
    return parsing("The compiler's answer", [&] { return decode_outcome(*reply); });
  }

 private:
  bool wait_until(Clock::time_point deadline) const {
    for (auto now = Clock::now(); now < deadline; now = Clock::now()) {
      const auto left = std::chrono::ceil<std::chrono::milliseconds>(deadline - now);
      const bool has_replied = wait_for_socket(channel_.number(), SocketState::readable,
                                               std::min(left, interruption_period));
      // First, since a terminal's Ctrl-C ends the worker too, and that is no crash.
      check_interruption();
      if (has_replied) {
        return true;
      }
    }
    return false;
  }

  [[noreturn]] void fail_ended(const std::string& what) {
    const std::optional<CommandStatus> status = process_.wait();
    if (!status) {
      fail(ErrorKind::compile, "The compiler ended before it was done with {}.", what);
    }
    if (status->signal != 0) {
      fail(ErrorKind::compile, "The compiler crashed on {}: {}.", what,
           describe_signal(status->signal));
    }

    constexpr int loader_failure = 127;
    const std::string_view remedy = kind_.compiler->worker.lacking_libraries;
    if (status->exit_code == loader_failure && !remedy.empty()) {
      fail(ErrorKind::not_found, "{}", remedy);
    }
    fail(ErrorKind::compile, "The compiler exited with status {} on {}.", status->exit_code, what);
  }

  WorkerKind kind_;
  Channel channel_;
  Process process_;
};

struct WaitingWorkers {
  std::mutex mutex;
  std::vector<std::unique_ptr<Worker>> workers;  ///< The latest last.
};

WaitingWorkers& waiting_workers() {
  // Never destroyed, so that exit does not wait for them: they end when their sockets close.
  static auto& waiting = *new WaitingWorkers;
  return waiting;
}

std::unique_ptr<Worker> take_worker(const WorkerKind& kind) {
  auto& [mutex, workers] = waiting_workers();
  std::unique_lock lock(mutex);
  std::erase_if(workers, [](const auto& worker) { return !worker->is_waiting(); });
  const auto found = std::find_if(workers.rbegin(), workers.rend(),
                                  [&](const auto& worker) { return worker->kind() == kind; });
  if (found == workers.rend()) {
    lock.unlock();
    return std::make_unique<Worker>(kind);
  }
  std::unique_ptr<Worker> worker = std::move(*found);
  workers.erase(std::next(found).base());
  return worker;
}

}  // namespace

Outcome run_in_worker(const Job& job, std::chrono::milliseconds timeout) {
  std::unique_ptr<Worker> worker = take_worker(kind_for(job.request));
  Outcome outcome = worker->run(job, timeout);
  const std::scoped_lock lock(waiting_workers().mutex);
  waiting_workers().workers.push_back(std::move(worker));
  return outcome;
}

WorkerBatch::~WorkerBatch() {
  auto& [mutex, workers] = waiting_workers();
  const std::scoped_lock lock(mutex);
  std::set<const TargetCompiler*> kept;
  for (std::size_t i = workers.size(); i-- > 0;) {
    if (!kept.insert(workers[i]->kind().compiler).second) {
      workers[i].reset();
    }
  }
  std::erase(workers, nullptr);
}

}  // namespace kp
