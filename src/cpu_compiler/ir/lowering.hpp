// A module on its way through the back end.
#pragma once

#include <set>

#include "cpu_compiler/backend.hpp"
#include "cpu_compiler/ir/llvm.hpp"
#include "cpu_compiler/processors/processor.hpp"

namespace kp::cpu_compiler {

/// Whether one call runs several blocks that lie side by side. See regions/plan_strips.cpp.
struct Strip {
  unsigned threads = 0;     ///< The best length for its rows, or 0 for a block at a time.
  bool fuses_rows = false;  ///< Groups may straddle its blocks.
};

/// An `abi::Variant` in the making.
struct Variant {
  abi::InstructionSet instruction_set = abi::InstructionSet::baseline;
  abi::Layout layout = abi::Layout::one_thread;
  unsigned width = 1;
  unsigned shortest_row = 1;
  Function* entry = nullptr;
  unsigned scratch_bytes = 0;
  unsigned stack_bytes = 0;
  bool suspends = false;
  bool is_simple = false;  ///< The simple form as loops over threads, which runs a whole block.
  Strip strip;
  std::vector<Function*> parts;  ///< Those that a long SIMD entry point calls for its regions.
};

struct KernelCode {
  std::string name;
  Function* function = nullptr;  ///< The code of one thread.
  std::vector<std::uint32_t> parameter_sizes;
  unsigned most_threads = abi::max_block_threads;
  unsigned static_shared_bytes = 0;
  Align shared_alignment;
  bool hardware_flushes_denormals = false;
  std::vector<Variant> variants;
  std::string simple_form_reason;  ///< Why it has no SIMD variant; empty if it has.
};

struct Lowering {
  Module& module;
  BackendOptions options;
  std::vector<KernelCode> kernels;
  std::vector<GlobalVariable*> variables;      ///< Those that the host may read and write.
  std::map<std::string, std::string> refused;  ///< Why each kernel was left out, by name.
  unsigned abi_version = abi::first_version;   ///< The oldest that has every service it calls.
  unsigned site_count = 0;                     ///< For `--cpu-races`.

  /// What the library is for. The module is that processor's only after `choose_processor`.
  [[nodiscard]] const Processor& processor() const {
    return options.for_aarch64 ? aarch64_processor() : x86_64_processor();
  }
  [[nodiscard]] bool is_kernel(const Function* function) const {
    return any_of(kernels, [&](const KernelCode& kernel) { return kernel.function == function; });
  }
  /// The entry points of all SIMD variants, and their parts.
  [[nodiscard]] SetVector<Function*> simd_entries() const;
};

/// Who runs a region. See regions/choose_manners.cpp.
enum class Manner : std::uint8_t {
  by_group,
  by_thread,      ///< Each thread in turn, as scalar code.
  once,           ///< The first group, for all.
  by_first_warp,  ///< The same in whole rows, where all warps then read what it has saved.
};

/// A region's code for neighbouring threads that behave alike. See regions/find_runs.cpp.
struct Run {
  /// `{i64, i1, i1}(ptr context, ptr tally, i32 last_tally)`: how many threads follow the first one
  /// in the run, whether they fill its group, and whether they have nothing to do.
  Function* extent = nullptr;
  Function* body = nullptr;  ///< Stands in for the region.
};

/// A region's code for several rows at once. See regions/jam_rows.cpp.
struct Jam {
  Function* body = nullptr;
  unsigned rows = 0;
};

/// A kernel cut at its barriers.
struct Regions {
  /// Each is `i32(ptr context, ptr tally, i32 last_tally)`. It runs one thread from the start, or
  /// from a barrier, and returns the region that follows its next barrier, or 0 when it exits.
  /// A counting barrier adds to `tally`, and the next region gets the total.
  std::vector<Function*> functions;
  std::map<std::size_t, Run> runs;  ///< By region, for those that have one.
  std::map<std::size_t, Jam> jams;
  std::vector<Type*> carried;  ///< The type of each slot of `Primitive::carried`.
  std::vector<Manner> manners;
  std::set<std::uint64_t> first_warp_slots;  ///< The offsets of those that such regions save to.
  std::vector<bool> follows_grid_sync;
  std::vector<bool> follows_watched_barrier;  ///< One that the race detector must hear of.
  bool exits_apart = false;           ///< Some threads may exit while others go on to a barrier.
  bool has_short_rows = false;        ///< Most likely of one or two groups.
  bool runs_by_column = false;        ///< Such groups are best visited down the block.
  bool may_race_to_barriers = false;  ///< Loaded values decide between barriers.
  unsigned lane_bytes = 0;            ///< Scratch memory for each lane of a group.
  unsigned group_bytes = 0;           ///< And once more for the group.
  Align alignment;                    ///< Of a group's scratch memory.

  /// In instructions.
  [[nodiscard]] unsigned size() const;
};

/// What a thread's local variables need of scratch memory.
struct LocalMemory {
  unsigned bytes = 0;
  Align alignment;
};

/// A kernel on its way to SIMD form. The passes work on a copy, so any of them can give up and
/// leave the kernel as it was.
struct SimdDraft {
  KernelCode& kernel;
  const BackendOptions& options;
  std::vector<Variant> variants;  ///< Those to be made, best first.
  Function* function = nullptr;   ///< The copy, with a region's signature, until it is cut up.
  LocalMemory locals;
  Strip strip;
  bool has_tiles = false;  ///< Threads have vectors of their own.
  Regions regions;

  /// Erases the copy and the regions from the module.
  void discard_functions();
};

// Sections stand in for the address spaces that a CPU lacks.
inline constexpr StringLiteral shared_section = "kernelpack_shared";
inline constexpr StringLiteral constant_section = "kernelpack_constant";

inline bool is_variable_in(const Value* value, StringRef section) {
  const auto* variable = dyn_cast<GlobalVariable>(value);
  return variable != nullptr && variable->getSection() == section;
}

/// Whether every object that `pointer` may point into passes `test`.
bool points_only_to(const Value* pointer, function_ref<bool(const Value*)> test);

/// The object that `pointer` points into; null if there may be several.
Value* only_object(Value* pointer);

/// Collects the loads through `pointer`. False if it has any other use than reading.
bool is_only_read(Value* pointer, SmallVectorImpl<LoadInst*>& loads);

/// `root` and the functions with a body that it may call, directly or not.
SetVector<Function*> reachable_functions(Function& root);

/// The first instruction that `root` may execute and that passes `test`, or null.
Instruction* find_reachable(Function& root, function_ref<bool(Instruction*)> test);

/// A function of another type that has taken over the name, the body and the uses of `old`. The
/// caller replaces the arguments of `old`, then erases it.
Function* retype(Function& old, FunctionType* type);

/// "file.cu:12", the line in the user's source that led to `instruction`.
std::string source_line(const Instruction& instruction);

/// Whether it is CCCL's or the standard library's. Our own headers have no lines.
bool is_library_header(StringRef path);

/// The size of the object that starts at `base`; zero if only the executor can know.
std::uint64_t known_size(const Value* base, const DataLayout& layout);

/// Whether the C library has a function of this name that kernels may call.
bool is_c_library_function(StringRef name);

}  // namespace kp::cpu_compiler
