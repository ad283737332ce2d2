// The contract between the executor and the libraries that the CPU compiler makes.
//
// Libraries are stored in packs for ever, so nothing here may move or change its meaning. A new
// version may append fields to `Context` and `Services`, and the executor runs every version up to
// its own. A library exports one symbol, `kernelpack_library`, and imports only from libc and libm.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace kp::cpu::abi {

inline constexpr std::uint32_t version = 3;
/// What a library says that calls none of the later services, so that older executors run it too.
inline constexpr std::uint32_t first_version = 1;
inline constexpr const char* library_symbol = "kernelpack_library";

inline constexpr std::uint32_t warp_size = 32;
inline constexpr std::uint32_t max_block_threads = 1024;
/// SIMD code may read and rewrite this many bytes on either side of shared memory and scratch.
inline constexpr std::size_t slack_bytes = 4096;
/// Shared memory and scratch start at a multiple of this.
inline constexpr std::size_t memory_alignment = 4096;
/// Stack that a function must leave for the services and the C library.
inline constexpr std::uint32_t stack_reserve_bytes = 96 << 10;

/// A library is for one processor, on which each of these includes those before it. `baseline` is
/// scalar code for any model. x86-64 has its levels v3 and v4, and every aarch64 model has `neon`.
enum class InstructionSet : std::uint32_t { baseline, avx2, avx512, neon };

/// How the threads of a block are dealt to the lanes of a variant. All layouts but the first need
/// `gridDim.x * blockDim.x` to be below 2^31, except in a kernel's last variant.
enum class Layout : std::uint32_t {
  one_thread,  ///< The entry runs one thread. With the others it runs a block.
  rows,        ///< A group lies within one row along x; a row's last group may be partial.
  whole_rows,  ///< As `rows`, for a `blockDim.x` that is a multiple of the width.
  packed,      ///< A group is consecutive threads in linear order, across rows.
};

/// Threads that run together, one to a lane.
struct Group {
  std::array<std::uint32_t, 3> first;  ///< The index of the thread in lane 0.
  std::uint32_t lanes;                 ///< A bit for each lane that has a thread.
};

enum class WarpOperation : std::uint32_t { sync, shuffle, ballot, match_any, active_mask };

/// What a kernel wrote between `<<<` and `>>>`.
struct LaunchShape {
  std::array<std::uint32_t, 3> grid_size;
  std::array<std::uint32_t, 3> block_size;
  std::uint64_t shared_bytes;
  std::uint64_t stream;
};

/// `cudaStreamTailLaunch`.
inline constexpr std::uint64_t tail_stream = 3;

/// What a kernel built with `--cpu-races` tells the executor of.
enum class Event : std::uint32_t {
  read,
  write,
  update,  ///< An atomic operation whose effect depends on the old value.
  block_fence,
  device_fence,
  meeting,  ///< A warp operation in SIMD form. The value is its mask; without one, all lanes.
  /// The kernel may write the object at the address, or any if that is in none. These events come
  /// before all others.
  target,
  /// A value that may come from uninitialised shared memory is stored at the address. If the site
  /// has no bytes, it decides a branch or an address. The value is 0 if it is initialised, and else
  /// one more than the number of the read.
  use,
};

// The traits of a site.
inline constexpr std::uint32_t site_volatile = 1;
inline constexpr std::uint32_t site_atomic = 2;
inline constexpr std::uint32_t site_releases = 4;  ///< As if a fence came first.
inline constexpr std::uint32_t site_observes = 8;  ///< It writes, and the old value is used.
/// A read that, in SIMD form, no write to shared memory can meet between two barriers.
inline constexpr std::uint32_t site_unopposed = 16;
inline constexpr std::uint32_t site_has_value = 32;  ///< That of a write is what it stores.
inline constexpr std::uint32_t site_copies = 64;     ///< The value is the address of the source.
inline constexpr std::uint32_t site_fills = 128;     ///< The value is that of every byte.
/// A read that always has the same base, and that SIMD code leaves out within its `QuietRange`.
inline constexpr std::uint32_t site_may_be_quiet = 256;

inline constexpr std::uint32_t max_sites = 1 << 16;

/// A place in the code where an event happens. All those of a library are one array.
struct Site {
  const char* line;            ///< "file.cu:12".
  std::uint64_t object_bytes;  ///< As `known_size` is to `Services::check`.
  std::uint32_t bytes;         ///< For each lane of a group.
  std::uint32_t number;        ///< Its index in the array.
  Event event;
  std::uint32_t traits;
};

/// The addresses at which a site's reads are in bounds, initialised and free of races.
struct QuietRange {
  std::uintptr_t first;
  std::uint64_t count;
};

/// One of the accesses that a `Guard` stands before.
struct GuardedAccess {
  const char* site;      ///< As for `Services::check`.
  std::uint64_t offset;  ///< From the guard's address.
  std::uint64_t bytes;
};

/// An inline test of bounds, in a kernel built with `--cpu-checked`.
struct Guard {
  const GuardedAccess* accesses;  ///< In program order.
  /// If it is not zero, the object has this size and the guard's address is an offset into it.
  std::uint64_t object_bytes;
  std::uint32_t access_count;
  std::uint32_t slot;  ///< In `Context::known_objects`, where it otherwise looks for the object.
};

/// An access within this memory is in bounds if its base is within it too, or at its end.
struct KnownObject {
  std::uintptr_t first;
  std::uint64_t bytes;
};

inline constexpr std::uint32_t known_object_count = 64;

struct Context;

/// What compiled code can ask of the executor.
struct Services {
  // These suspend the caller, and need `Variant::suspends`.
  std::uint32_t (*barrier)(Context*, std::uint32_t predicate);
  /// `site` numbers the calls in program order.
  std::uint32_t (*warp)(Context*, WarpOperation, std::uint32_t site, std::uint32_t mask,
                        std::uint64_t value, std::uint32_t source);
  void (*grid_sync)(Context*);
  void (*yield)(Context*);  ///< Does nothing in other variants.
  void (*exit)(Context*);

  // These do not return.
  void (*fail)(Context*, const char* message);
  void (*assert_fail)(Context*, const char* expression, const char* file, std::uint32_t line,
                      const char* function);

  std::int32_t (*print)(Context*, const char* format, const std::byte* arguments);
  void* (*allocate)(Context*, std::uint64_t bytes);
  void (*release)(Context*, void* pointer);
  std::uint64_t (*clock)(Context*);
  /// Fails unless `size` bytes at `address` lie in the object that `base` points into. The object
  /// starts at `base` and has `known_size` bytes if that is not zero. `site` describes the access.
  void (*check)(Context*, const std::byte* address, std::uint64_t size, const std::byte* base,
                std::uint64_t known_size, const char* site);

  // Since version 2.

  /// Queues a kernel of the same library, to run once this grid has ended.
  void (*launch)(Context*, const char* kernel, const LaunchShape*, void** arguments);
  /// Likewise queues a copy, or a fill with `value` if `from` is null.
  void (*transfer)(Context*, void* to, const void* from, std::int32_t value, std::uint64_t bytes,
                   std::uint64_t stream);

  // These precede an event, in a kernel that is `kernel_watched`. They check bounds as `check`
  // does; `base` is 0 if it is not known.
  /// Returns `site->number + 1` if it is a read of uninitialised shared memory, and else 0.
  std::uint32_t (*watch_thread)(Context*, const Site* site, std::uintptr_t address,
                                std::uintptr_t base, std::uint64_t bytes, std::uint64_t value);
  /// For some `lanes` of one of `Context::groups`. These two return the lanes that make such a
  /// read.
  std::uint32_t (*watch_strided)(Context*, const Site*, std::uint32_t group, std::uint32_t lanes,
                                 std::uintptr_t address, std::int64_t stride, std::uintptr_t base,
                                 const std::uint64_t* values);
  /// If lanes have `bases` of their own, those replace `base`.
  std::uint32_t (*watch_scattered)(Context*, const Site*, std::uint32_t group, std::uint32_t lanes,
                                   const std::uintptr_t* addresses, std::uintptr_t base,
                                   const std::uint64_t* values, const std::uintptr_t* bases);
  /// SIMD code has brought all of its groups to a barrier.
  void (*watch_barrier)(Context*);

  // Since version 3.

  /// For a thread that has failed a guard's test: does `check` for each of its accesses. It may put
  /// their object in the guard's slot.
  void (*check_guarded)(Context*, const Guard*, const std::byte* address, const std::byte* base);
};

/// The only argument of an entry point.
struct Context {
  const Services* services;
  void** arguments;
  std::byte* shared;       ///< Static variables, then dynamic shared memory.
  std::byte* local_begin;  ///< The lowest address of the stack.
  std::byte* scratch;      ///< Above the stack: `Variant::scratch_bytes` for each group.
  std::byte* local_end;
  const Group* groups;
  /// For `Layout::packed`: for each group, the x of every lane, then the y, then the z.
  const std::uint32_t* lane_indices;
  std::uint32_t group_count;
  std::uint32_t static_shared_bytes;
  std::uint32_t dynamic_shared_bytes;
  std::array<std::uint32_t, 3> grid_size;
  std::array<std::uint32_t, 3> block_size;
  std::array<std::uint32_t, 3> block_index;
  /// SIMD code writes this before it calls a function or a service for one of its lanes.
  std::array<std::uint32_t, 3> thread_index;

  // Since version 2.

  const QuietRange* quiet_ranges;  ///< One for each site. Any service may change them.

  // Since version 3.

  KnownObject* known_objects;  ///< `known_object_count` of them, if it is `kernel_checked`.
};

/// One compilation of a kernel.
struct Variant {
  void (*entry)(Context*);
  InstructionSet instruction_set;
  Layout layout;
  std::uint32_t width;         ///< Lanes in a group: a power of two up to 32.
  std::uint32_t shortest_row;  ///< Not for use with a smaller `blockDim.x`.
  std::uint32_t stack_bytes;
  std::uint32_t scratch_bytes;
  std::uint32_t suspends;  ///< Whether it may call a service that suspends.
  /// If not 0, one call may run a strip: neighbouring blocks along x, from `block_index` on. The
  /// executor multiplies `group_count` by their number, and aims at rows of this many threads.
  std::uint16_t strip_threads;
  std::uint16_t fuses_rows;  ///< Whether groups straddle the blocks of a strip.
};

inline constexpr std::uint32_t max_strip_threads = 16384;
/// Each block of a strip has its shared memory at the next multiple of this.
inline constexpr std::uint32_t strip_shared_alignment = 1024;

inline constexpr std::uint32_t kernel_checked = 1;
/// Run with the processor's flush-to-zero and denormals-are-zero modes.
inline constexpr std::uint32_t kernel_flushes_denormals = 2;
/// Built with `--cpu-races`. It is `kernel_checked` too.
inline constexpr std::uint32_t kernel_watched = 4;

struct Kernel {
  const char* name;
  const Variant* variants;  ///< Best first. The last fits every launch and every processor.
  std::uint32_t variant_count;
  std::uint32_t static_shared_bytes;
  std::uint32_t flags;
  std::uint32_t reserved;
};

/// What it takes to launch a kernel whose image's description is not at hand.
struct KernelDetails {
  const std::uint32_t* parameter_sizes;
  std::uint32_t parameter_count;
  std::uint32_t most_threads;  ///< In a block, as `__launch_bounds__` may lower it.
};

struct Variable {
  const char* name;  ///< Empty for data that only the checker needs to know of.
  void* address;
  std::uint64_t size;
};

struct Library {
  std::uint32_t version;
  std::uint32_t kernel_count;
  std::uint32_t variable_count;
  std::uint32_t site_count;
  const Kernel* kernels;
  const Variable* variables;
  /// One for each kernel. Sure to be there only since version 2, and in a whole program's library.
  const KernelDetails* details;
};

}  // namespace kp::cpu::abi
