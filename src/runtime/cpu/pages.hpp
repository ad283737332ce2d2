// Memory for stacks and shared memory.
#pragma once

#include <cstddef>
#include <span>

namespace kp::cpu {

/// Page-aligned memory with unspecified contents, committed only where it is touched. Each thread
/// keeps what it frees for its next launch.
class Pages {
 public:
  Pages() = default;
  /// Throws `std::bad_alloc` if the address space is used up.
  explicit Pages(std::size_t size);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  [[nodiscard]] std::byte* data() const { return memory_.data(); }

 private:
  std::span<std::byte> memory_;
};

}  // namespace kp::cpu
