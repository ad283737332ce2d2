#include "runtime/cpu/processor.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <string>

#include <kernelpack/error.hpp>

#include "runtime/cpu/executor.hpp"
#include "system/parallel.hpp"
#include "system/processor/processor.hpp"

namespace kp::cpu {
namespace {

struct InstructionSetRow {
  std::string_view name;
  abi::InstructionSet below;  ///< A processor that has the set has this one too.
};

/// In the order of abi::InstructionSet.
constexpr InstructionSetRow instruction_sets[] = {
    {"baseline", abi::InstructionSet::baseline},
    {"avx2", abi::InstructionSet::baseline},
    {"avx512", abi::InstructionSet::avx2},
    {"neon", abi::InstructionSet::baseline},
};

constexpr unsigned max_threads = 4096;

std::string_view setting(const char* name) {
  const char* value = std::getenv(name);
  return value == nullptr ? "" : value;
}

abi::InstructionSet best_instruction_set() {
  const auto* row =
      std::ranges::find(instruction_sets, processor::best_simd_set(), &InstructionSetRow::name);
  return static_cast<abi::InstructionSet>(row - instruction_sets);
}

abi::InstructionSet choose_instruction_set() {
  const std::string_view wanted = setting("KERNELPACK_CPU_ISA");
  std::string available;
  for (abi::InstructionSet set = best_instruction_set();;) {
    const InstructionSetRow& row = instruction_sets[static_cast<std::size_t>(set)];
    if (wanted.empty() || wanted == row.name) {
      return set;
    }

    available.insert(0, row.name);
    if (set == abi::InstructionSet::baseline) {
      break;
    }
    available.insert(0, ", ");
    set = row.below;
  }
  throw Error(ErrorKind::invalid_argument, "KERNELPACK_CPU_ISA is '" + std::string(wanted) +
                                               "', but this processor has: " + available);
}

unsigned choose_thread_count() {
  const std::string_view wanted = setting("KERNELPACK_THREADS");
  if (wanted.empty()) {
    return usable_cores();
  }
  unsigned count = 0;
  const char* end = wanted.data() + wanted.size();
  if (std::from_chars(wanted.data(), end, count).ptr != end || count < 1 || count > max_threads) {
    throw Error(ErrorKind::invalid_argument, "KERNELPACK_THREADS is '" + std::string(wanted) +
                                                 "'; set it to a number from 1 to " +
                                                 std::to_string(max_threads));
  }
  return count;
}

}  // namespace

abi::InstructionSet instruction_set() {
  static const abi::InstructionSet chosen = choose_instruction_set();
  return chosen;
}

std::string_view instruction_set_name() {
  return instruction_sets[static_cast<std::size_t>(instruction_set())].name;
}

unsigned thread_count() {
  static const unsigned count = choose_thread_count();
  return count;
}

}  // namespace kp::cpu
