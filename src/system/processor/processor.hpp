// What differs between the processors that kernelpack runs on: a table of facts, and a few
// operations that each processor's own files define. No other folder may ask which one it is.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

// Each of these gives:
//   own_row                     its row of `families`
//   FloatMode, float_mode, set_float_mode
//                               this thread's rounding, flushing, traps and exception flags
//   kernel_float_mode           a GPU's: rounds to nearest, and never traps
//   pause                       for each turn of a loop that spins
//   best_simd_set               by its name in KERNELPACK_CPU_ISA
//   KP_SIMD, all_set            for code that uses the narrowest SIMD set
//   Bytes16, is_zero            for code that any model runs
#if defined(__x86_64__)
#include "system/processor/x86_64.hpp"
#elif defined(__aarch64__)
#include "system/processor/aarch64.hpp"
#else
#error "kernelpack runs on x86-64 and aarch64 processors"
#endif

namespace kp::processor {

struct Family {
  const char* name;  ///< As `uname -m` has it. Recordings store it.
  std::uint16_t elf_machine;
  const char* multiarch;        ///< Debian's folder in lib/.
  const char* toolkit_targets;  ///< A CUDA toolkit's folders in targets/, separated by spaces.
  bool has_unsigned_char;       ///< NVIDIA's compilers give kernels the `char` of their host.
};

// Servers' toolkits are for `sbsa`, and Jetson's for `aarch64`.
inline constexpr Family families[] = {
    {"x86_64", 62, "x86_64-linux-gnu", "x86_64-linux", false},
    {"aarch64", 183, "aarch64-linux-gnu", "sbsa-linux aarch64-linux", true},
};

inline constexpr const Family& own = families[own_row];

/// The name of the processor that an ELF file is for, if that is another of `families`. The loader
/// would say of such a library only that it does not exist.
const char* foreign_family(std::string_view elf_file);

/// The extensions of this processor that `-march=native` may put into code, sorted. Recordings
/// store their names.
const std::vector<std::string>& native_instruction_sets();

}  // namespace kp::processor
