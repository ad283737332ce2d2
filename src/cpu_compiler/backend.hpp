// The CPU back end: from the LLVM IR of a CUDA source to a shared library.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace llvm {
class Module;
}

namespace kp::cpu_compiler {

/// Contraction and approximate maths are not here: they are flags on the module's instructions.
struct BackendOptions {
  bool flush_denormals = false;   ///< Single-precision denormals count as zero (`--ftz`).
  bool debug = false;             ///< Keep debug information, optimise little, use the simple form.
  bool line_info = false;         ///< Keep line tables.
  bool simple_form = false;       ///< Run one thread at a time (`--cpu-form simple`).
  bool checked = false;           ///< Check every memory access (`--cpu-checked`).
  bool races = false;             ///< Watch every access (`--cpu-races`). Not with `checked`.
  bool skip_unsupported = false;  ///< Leave out a kernel that would be refused.
  bool for_aarch64 = false;       ///< In place of x86-64.
  std::string dump_after;         ///< One of `pass_names()`, or empty (`--cpu-dump`).
};

struct LoweredKernel {
  std::string name;    ///< The lowered name.
  std::string form;    ///< "simd" or "simple".
  std::string reason;  ///< Why the form is simple; empty otherwise.
  std::uint32_t static_shared_bytes = 0;
};

/// A `__device__` or `__constant__` variable that the host can read and write.
struct LoweredVariable {
  std::string name;  ///< The lowered name.
  std::uint64_t size = 0;
  bool constant = false;
};

struct LoweredLibrary {
  std::vector<std::byte> bytes;  ///< The `.so`, for `kp::cpu::Library`.
  std::vector<LoweredKernel> kernels;
  std::vector<LoweredVariable> variables;
  std::map<std::string, std::string> refused;  ///< Why each kernel was left out, by lowered name.
};

/// The source uses something that the CPU target cannot run. The message names it and its line.
class Refusal : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The attribute in which a kernel has the first number of its `__launch_bounds__`.
inline constexpr const char* most_threads_attribute = "kp-most-threads";

/// In the order of running.
std::vector<std::string> pass_names();

/// Compiles an unoptimised NVPTX module, which may use what <kernelpack/primitives.h> lists.
/// Kernels are those in `nvvm.annotations`. Throws `Refusal`, or `std::runtime_error` for a fault
/// of the compiler itself. The IR that `options` asks for is appended to `dump`, even if a later
/// pass throws.
LoweredLibrary lower(std::unique_ptr<llvm::Module> module, const BackendOptions& options,
                     std::string& dump);

}  // namespace kp::cpu_compiler
