// Loads the libraries that the CPU compiler makes, and runs their kernels on all cores.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "kernelpack/error.hpp"
#include "system/shared_library.hpp"

namespace kp::cpu {

namespace abi {
struct Kernel;
struct KernelDetails;
struct Library;
}  // namespace abi

/// The x, y and z sizes of a grid or a block.
using Shape = std::array<std::uint32_t, 3>;

/// A range of memory.
struct Extent {
  void* address = nullptr;
  std::size_t size = 0;
};

/// The most shared memory, static and dynamic together, that a block may have.
inline constexpr std::size_t max_shared_bytes = std::size_t{1} << 20;

/// A kernel of a `Library`, valid while that lives.
struct KernelHandle {
  const abi::Library* library = nullptr;
  const abi::Kernel* kernel = nullptr;

  /// Whether it was built with `--cpu-checked` or `--cpu-races`, and so needs `buffers` at launch.
  [[nodiscard]] bool checked() const;
  /// Only for the libraries that have them: see `abi::Library`.
  [[nodiscard]] const abi::KernelDetails& details() const;
};

/// The kernel of that lowered name.
std::optional<KernelHandle> find_kernel(const abi::Library& library, std::string_view lowered_name);

/// A copy of the arguments of a kernel that has `details`, for a launch that comes later.
class StoredArguments {
 public:
  StoredArguments(KernelHandle kernel, void* const* arguments);
  StoredArguments(StoredArguments&&) = default;
  StoredArguments& operator=(StoredArguments&&) = default;

  /// As `launch` takes them.
  [[nodiscard]] void** values() const { return const_cast<void**>(words_.data()); }

 private:
  std::vector<void*> words_;
};

/// What stopped a running kernel. A `race` is any finding of `--cpu-races` but an overrun.
enum class Fault : std::uint8_t { other, assertion, out_of_bounds, wild_access, race };

class KernelFailure : public Error {
 public:
  KernelFailure(Fault fault, const std::string& message)
      : Error(ErrorKind::device, message), fault_(fault) {}

  [[nodiscard]] Fault fault() const { return fault_; }

 private:
  Fault fault_;
};

/// From now on, a kernel that touches unmapped memory fails its launch and not the process. It
/// takes over SIGSEGV and SIGBUS, and so is for whole programs, not for a library in another's
/// process.
void catch_wild_accesses();

/// A loaded `.so`, with its own copy of the module's variables. Needs no writable folder.
class Library {
 public:
  /// Copies and loads `bytes`. Throws if they are not a library that this version can run.
  explicit Library(std::span<const std::byte> bytes);

  [[nodiscard]] std::optional<KernelHandle> kernel(std::string_view lowered_name) const;
  /// A `__device__` or `__constant__` variable.
  [[nodiscard]] std::optional<Extent> variable(std::string_view lowered_name) const;

 private:
  SharedLibrary library_;
  const abi::Library* table_;
};

/// Runs a kernel, and all that it launches, to completion. Thread-safe. `arguments` is as for
/// `cuLaunchKernel`.
///
/// Blocks may wait for each other in any launch, so there is no cooperative flag. A checked kernel
/// may touch only `buffers` and memory of its own; other kernels ignore `buffers`.
/// Throws on an impossible shape, and a `KernelFailure` for a failed assertion, a trap, a deadlock
/// or a checked-mode fault.
/// An interruption stops it between blocks.
void launch(KernelHandle kernel, Shape grid, Shape block, std::size_t dynamic_shared_bytes,
            void** arguments, std::span<const Extent> buffers = {});

/// While one of these lives, this thread runs its launches by itself.
class OnOneCore {
 public:
  OnOneCore();
  OnOneCore(const OnOneCore&) = delete;
  OnOneCore& operator=(const OnOneCore&) = delete;
  ~OnOneCore();
};

/// How many threads run blocks: `KERNELPACK_THREADS`, or else the cores this process may use.
unsigned thread_count();

/// Such as "avx2" or "neon": the best set that this processor has, or `KERNELPACK_CPU_ISA`.
std::string_view instruction_set_name();

}  // namespace kp::cpu
