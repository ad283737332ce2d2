#include "runtime/cpu/pool.hpp"

#include <linux/futex.h>
#include <pthread.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <chrono>
#include <climits>
#include <csignal>
#include <cstdint>
#include <new>

#include "runtime/cpu/executor.hpp"
#include "system/interruption.hpp"
#include "system/processor/processor.hpp"

namespace kp::cpu {
namespace {

/// A number that threads can wait on. They spin first, since launches tend to come in bursts and
/// waking a sleeper takes longer than a small kernel does.
///
/// Here and in `Slot`, each side writes one word and then reads the other's. That needs sequential
/// consistency: with acquire and release, Arm could let both read the old value.
class Signal {
 public:
  [[nodiscard]] std::uint32_t value() const { return value_; }

  void add(int amount) {
    value_ += amount;
    if (sleepers_ != 0) {
      syscall(SYS_futex, &value_, FUTEX_WAKE_PRIVATE, INT_MAX);
    }
  }

  /// With a `timeout` it sleeps only once, and may return before the number has changed.
  void wait_while(std::uint32_t seen, const timespec* timeout = nullptr) {
    const auto deadline = std::chrono::steady_clock::now() + spin_time;
    while (value_ == seen && std::chrono::steady_clock::now() < deadline) {
      processor::pause();
    }
    while (value_ == seen) {
      ++sleepers_;
      syscall(SYS_futex, &value_, FUTEX_WAIT_PRIVATE, seen, timeout);
      --sleepers_;
      if (timeout != nullptr) {
        return;
      }
    }
  }

 private:
  static constexpr std::chrono::microseconds spin_time{100};
  alignas(64) std::atomic<std::uint32_t> value_ = 0;
  std::atomic<std::uint32_t> sleepers_ = 0;
};

class Pool {
 public:
  void share(SharedWork& work, unsigned helpers) {
    const auto slot =
        std::ranges::find_if(slots_, [](Slot& one) { return !one.taken.exchange(true); });
    if (slot == slots_.end()) {
      work.help();
      return;
    }
    slot->work = &work;
    posted_.add(1);
    if (helpers > wanted_) {
      wanted_ = helpers;
      grow();
    }
    work.help();
    slot->work = nullptr;

    constexpr timespec period = {.tv_nsec = std::chrono::nanoseconds(interruption_period).count()};
    while (const std::uint32_t count = slot->helping.value()) {
      slot->helping.wait_while(count, &period);
      work.idle();
    }
    slot->taken = false;
  }

 private:
  /// One caller's work. With several, a launch that began second still gets the cores in the end.
  struct Slot {
    Signal helping;
    std::atomic<bool> taken = false;
    std::atomic<SharedWork*> work = nullptr;

    void help() {
      if (work == nullptr) {
        return;
      }
      // Counted before the work is read, so that its owner cannot leave in between.
      helping.add(1);
      if (SharedWork* current = work) {
        current->help();
      }
      helping.add(-1);
    }
  };

  /// Starts one thread if more are wanted. Each new thread starts two more, which keeps the cost
  /// of a large pool away from the first launch. Without threads, launches are merely slower.
  void grow() {
    if (started_++ >= wanted_) {
      --started_;
      return;
    }
    start_background_thread(&Pool::serve, this);
  }

  static void* serve(void* self) {
    Pool& pool = *static_cast<Pool*>(self);
    pthread_setname_np(pthread_self(), "kernelpack");
    pool.grow();
    pool.grow();
    while (true) {
      const std::uint32_t seen = pool.posted_.value();
      for (Slot& slot : pool.slots_) {
        slot.help();
      }
      pool.posted_.wait_while(seen);
    }
  }

  Signal posted_;
  std::array<Slot, 8> slots_;
  std::atomic<unsigned> wanted_ = 0;
  std::atomic<unsigned> started_ = 0;
};

class IndexedWork final : public SharedWork {
 public:
  IndexedWork(std::size_t count, const std::function<void(std::size_t)>& work)
      : count_(count), work_(work) {}

  void help() noexcept override {
    for (std::size_t index = next_++; index < count_; index = next_++) {
      work_(index);
    }
  }
  void idle() noexcept override {}

 private:
  std::size_t count_;
  const std::function<void(std::size_t)>& work_;
  std::atomic<std::size_t> next_ = 0;
};

/// Never destroyed: its threads last as long as the process. A forked child has none of them.
Pool& pool() {
  static Pool* const instance = [] {
    pthread_atfork(nullptr, nullptr, [] { new (&pool()) Pool; });
    return new Pool;
  }();
  return *instance;
}

}  // namespace

void share(SharedWork& work, unsigned helpers) {
  if (helpers == 0) {
    work.help();
  } else {
    pool().share(work, helpers);
  }
}

void share_indices(std::size_t count, const std::function<void(std::size_t)>& work) {
  IndexedWork shared(count, work);
  share(shared, std::clamp<std::size_t>(count, 1, thread_count()) - 1);
}

bool start_background_thread(void* (*serve)(void*), void* argument) {
  // The application's signal handlers must not run on a kernel's small stack.
  sigset_t blocked;
  sigset_t previous;
  sigfillset(&blocked);
  for (const int fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF}) {
    sigdelset(&blocked, fault);
  }

  pthread_sigmask(SIG_SETMASK, &blocked, &previous);
  pthread_t thread{};
  const bool started = pthread_create(&thread, nullptr, serve, argument) == 0;
  if (started) {
    pthread_detach(thread);
  }
  pthread_sigmask(SIG_SETMASK, &previous, nullptr);
  return started;
}

}  // namespace kp::cpu
