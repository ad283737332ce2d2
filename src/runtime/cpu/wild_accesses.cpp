// Turns a kernel's segmentation fault into a failed launch, as on a GPU.
#include <array>
#include <csignal>
#include <cstdio>
#include <mutex>

#include "runtime/cpu/executor.hpp"
#include "runtime/cpu/task.hpp"

namespace kp::cpu {
namespace {

std::array<struct sigaction, NSIG> earlier_actions;

void on_wild_access(int signal, siginfo_t* details, void* state) {
  Task* task = Task::running();
  if (task == nullptr) {
    // It is the host's fault. Without a handler, the access is made again and ends the process.
    const struct sigaction& earlier = earlier_actions[signal];
    if ((earlier.sa_flags & SA_SIGINFO) != 0) {
      earlier.sa_sigaction(signal, details, state);
    } else {
      sigaction(signal, &earlier, nullptr);
      if (details->si_code <= 0) {
        raise(signal);  // It was sent, and so would not come again.
      }
    }
    return;
  }

  // The task is never resumed, so the signal's frame is dropped with it.
  std::array<char, 64> message = {};
  std::snprintf(message.data(), message.size(), "illegal access at address %#zx",
                reinterpret_cast<std::size_t>(details->si_addr));
  task->grid.fail(message.data(), Fault::wild_access);
  task->wait(Wait::finished);
}

}  // namespace

void catch_wild_accesses() {
  static std::once_flag once;
  std::call_once(once, [] {
    Task::keep_track();
    struct sigaction action = {};
    action.sa_sigaction = on_wild_access;
    // Go's runtime ends a program whose handler does not take a thread's stack for signals.
    action.sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK;
    for (const int signal : {SIGSEGV, SIGBUS}) {
      sigaction(signal, &action, &earlier_actions[signal]);
    }
  });
}

}  // namespace kp::cpu
