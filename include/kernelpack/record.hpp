#pragma once

// Recording what an unmodified application compiles, and answering it later with no compiler.
// These functions are in `kernelpack::record`. docs/recording.md describes what they cover.

#include <cstddef>
#include <filesystem>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "kernelpack/detail/home.hpp"
#include "kernelpack/signing.hpp"
#include "kernelpack/target.hpp"

namespace kp {

struct RecordOptions {
  bool append = false;          ///< Add to the pack if it exists, instead of replacing it.
  bool keep_source = false;     ///< Store sources and headers too, for `retarget_pack`.
  std::vector<Target> targets;  ///< What to build for besides. A CPU is for Warp alone.
};

struct ReplayOptions {
  /// On a miss, use the shared store or a real compiler if there is one.
  bool fallback = false;
  /// Refuse the pack unless it is signed with this key, in every process that reads it.
  std::optional<PublicKey> key;
  /// Count as a miss whatever is compiled, even by a tool of which the pack recorded nothing.
  /// Without `fallback`, frameworks' own compilers are kept from answering. After any miss,
  /// `run_command` gives a status of 1 in the place of 0.
  bool strict = false;

  friend bool operator==(const ReplayOptions&, const ReplayOptions&) = default;
};

/// How a command ended.
struct CommandStatus {
  int exit_code = 0;  ///< As a shell reports it: 128 plus the signal, if one ended the command.
  int signal = 0;     ///< That signal, or 0.
};

struct RecordReport {
  CommandStatus status;
  /// False if nothing was recorded, and the command failed or its compiles were lost. The
  /// pack is then left as it was.
  bool written = false;
  /// The distinct compiles of this run, by compiler: "NVRTC", "NVVM", "nvJitLink", or a
  /// program's name, such as "nvcc" or "g++".
  std::map<std::string, std::size_t> compiles;
  /// The files kept from frameworks that carry their own compiler, by framework: "Inductor",
  /// "JAX", "Triton" or "Warp".
  std::map<std::string, std::size_t> cache_files;
  std::size_t rebuilt = 0;            ///< Recordings made for `RecordOptions::targets`.
  std::vector<std::string> problems;  ///< What could not be recorded or rebuilt, and why.
  std::size_t warp_kernels = 0;       ///< Warp's kernels that were built into modules.
};

struct RunReport {
  CommandStatus status;
  std::vector<std::string> misses;  ///< One message for each request that the pack did not answer.
};

struct RetargetReport {
  std::size_t rebuilt = 0;
  std::vector<std::string> problems;  ///< Recordings that did not build for a target, and why.
};

/// Runs `command`, a program and its arguments, and writes all that it and its children compile to
/// `pack`. The command shares this process's standard streams, and while it runs it is passed the
/// signals that other processes send to this one. Its failure is reported, not thrown.
///
/// If `pack` cannot be written at the end, the recording goes to another file, which the error
/// names. A signal that comes after the command stops the build for other targets, and takes effect
/// once the pack is written.
RecordReport record_command(const std::filesystem::path& pack, std::span<const std::string> command,
                            const RecordOptions& options = {});

/// Runs `command` in the same way, with `pack` in the place of the compilers. With `fallback`,
/// `pack` may be empty: all compiles then go to the shared store.
RunReport run_command(const std::filesystem::path& pack, std::span<const std::string> command,
                      const ReplayOptions& options = {});

/// Does for the rest of this process, and for its children, what `run_command` does for a command.
/// Misses are reported on standard error when the process exits.
///
/// Call it before starting threads and before a framework loads a compiler; it throws if one is
/// already loaded. A second call with the same arguments changes nothing, and any other throws.
///
/// Returns the environment variables that it set, for hosts that keep a copy, as Python does.
std::map<std::string, std::string> start_replay(const std::filesystem::path& pack,
                                                const ReplayOptions& options = {});

/// The misses since `start_replay`, in this process and its children.
std::vector<std::string> replay_misses();

/// Copies a pack's recorded compiles, without source, to the store that KERNELPACK_REMOTE names,
/// and returns their number. Throws if it cannot copy them all.
std::size_t seed_store(const std::filesystem::path& pack);

/// Copies a pack that was recorded with `keep_source`, and builds each of its recordings for
/// `targets` too. It needs the compilers but no GPU. `output` may be `input`. A failed write
/// and a signal lose no work, as with `record_command`.
RetargetReport retarget_pack(const std::filesystem::path& input,
                             const std::filesystem::path& output, std::span<const Target> targets);

/// Writes the modules and recordings of all `inputs` to one pack, which may be one of them. Throws
/// if two hold different images of one module for one target.
void merge_packs(std::span<const std::filesystem::path> inputs,
                 const std::filesystem::path& output);

/// Copies a pack without its recordings' source and its modules' PTX listings.
void strip_pack(const std::filesystem::path& input, const std::filesystem::path& output);

}  // namespace kp
