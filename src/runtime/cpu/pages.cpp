#include "runtime/cpu/pages.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <array>
#include <bit>
#include <new>
#include <utility>

namespace kp::cpu {
namespace {

/// Enough for the stacks of the largest block.
constexpr std::size_t max_spares = 1100;

/// Mapped after each size, which is a power of two. Without it, the tops of a block's stacks would
/// all compete for a few sets of the TLB.
constexpr std::size_t stagger = 4096;

/// Freed mappings, by the logarithm of their size. Each list runs through the mappings themselves,
/// so this has no destructor and still works in a launch made while the thread is ending.
struct Spares {
  struct Link {
    Link* next;
  };
  std::array<Link*, 64> lists;
  std::size_t count;
  bool closed;
};
thread_local Spares spares;

struct SparesCloser {
  ~SparesCloser() {
    spares.closed = true;
    for (std::size_t order = 0; order < spares.lists.size(); ++order) {
      while (Spares::Link* link = spares.lists[order]) {
        spares.lists[order] = link->next;
        munmap(link, (std::size_t{1} << order) + stagger);
      }
    }
  }
};

}  // namespace

Pages::Pages(std::size_t size) {
  size = std::bit_ceil(std::max<std::size_t>(size, 4096));
  Spares::Link*& list = spares.lists[std::countr_zero(size)];
  void* memory = list;
  if (memory != nullptr) {
    list = list->next;
    --spares.count;
  } else {
    thread_local const SparesCloser closer;
    memory = mmap(nullptr, size + stagger, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED) {
      throw std::bad_alloc();
    }
    // Neighbouring stacks merge into one mapping, which huge pages would commit in full.
    madvise(memory, size + stagger, MADV_NOHUGEPAGE);
  }
  memory_ = {static_cast<std::byte*>(memory), size};
}

Pages::Pages(Pages&& other) noexcept : memory_(std::exchange(other.memory_, {})) {}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(memory_, other.memory_);
  return *this;
}

Pages::~Pages() {
  if (memory_.empty()) {
    return;
  }
  if (spares.closed || spares.count == max_spares) {
    munmap(memory_.data(), memory_.size() + stagger);
    return;
  }
  Spares::Link*& list = spares.lists[std::countr_zero(memory_.size())];
  list = new (memory_.data()) Spares::Link{list};
  ++spares.count;
}

}  // namespace kp::cpu
