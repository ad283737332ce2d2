#pragma once

// Where a call makes its compiler look for headers. A replay has no compiler to ask, so this
// follows the rules of NVRTC, and of GCC, whether nvcc calls it or the application.

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "record/model/call.hpp"

namespace kp::record {

/// The variables that give nvcc, or its host compiler, more folders.
inline constexpr std::array header_variables = {"CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH",
                                                "INCLUDES", "SYSTEM_INCLUDES"};

/// Their values in this process, for `Call::variables`.
std::map<std::string, std::string> current_header_variables();

/// The kinds of folder, in the order in which they are searched. The values are stored.
enum class Tier : std::uint8_t {
  quotes = 0,          ///< -iquote, which serves only names in quotes.
  include = 1,         ///< -I, and NVRTC's bundled headers.
  toolkit = 2,         ///< nvcc adds it by itself.
  late_include = 3,    ///< INCLUDES and CPATH.
  system_include = 4,  ///< -isystem.
  cccl = 5,            ///< nvcc adds it by itself.
  late_system = 6,     ///< SYSTEM_INCLUDES, CPLUS_INCLUDE_PATH and C_INCLUDE_PATH.
  system = 7,          ///< The host compiler adds it by itself.
  last = 8,            ///< -idirafter.
};

/// Whether such a folder comes with the compiler. No call names it, and no replay searches it.
inline bool is_implicit(Tier tier) {
  return tier == Tier::toolkit || tier == Tier::cccl || tier == Tier::system;
}

struct SearchFolder {
  fs::path path;
  Tier tier = Tier::include;
  bool is_bundle = false;  ///< NVRTC fills it with its own headers, if they are not there.
};

/// How a header is asked for. The values are stored.
enum class IncludeForm : std::uint8_t {
  quoted = 0,  ///< Beside the including file, and then in every folder.
  angled = 1,  ///< In every folder but those for quotes.
  next = 2,    ///< In the folders after the one that held the including file.
};

/// Where an including file lies.
struct Standpoint {
  /// Where a name in quotes is tried first. Empty if that step is switched off.
  fs::path folder;
  /// The index of the search folder at which `#include_next` goes on.
  std::size_t next = 0;
};

struct SearchPath {
  std::vector<SearchFolder> folders;  ///< Sorted by tier.
  /// Those of the command line, of each input and of each pre-included file, in that order.
  std::vector<Standpoint> starts;
  /// Each is a name in quotes, from its own start.
  std::vector<std::string> pre_includes;
  bool looks_beside_files = true;

  /// The index of the first folder that a search tries.
  std::size_t first_folder(IncludeForm form, const Standpoint& from) const;
  /// That of a header which was found at `file`, with `next` as the first folder not tried.
  Standpoint standpoint_of(const fs::path& file, std::size_t next) const;
  /// Puts in one of the compiler's own folders.
  void add_implicit(SearchFolder folder);
};

/// By the rules of the call's tool. Empty if that reads no headers.
SearchPath search_path(const Call& call);

/// The rules of NVRTC, which goes by its options alone.
SearchPath nvrtc_search_path(const Call& call);
/// Those of nvcc, whose host compiler has flags and variables of its own.
SearchPath nvcc_search_path(const Call& call);
/// Those of GCC and Clang.
SearchPath host_search_path(const Call& call);

/// Whether a program takes the source for C, which has other folders than C++.
bool compiles_c(const Call& call);

/// The source's folder, and those that the compiler's own options name. Stored recordings refer to
/// these by position, so neither the choice nor the order may change.
std::vector<fs::path> option_folders(const Call& call);

/// Those, and then every other folder of the search path, and those of further sources.
std::vector<fs::path> search_folders(const Call& call);

/// Whether NVRTC writes `file` by itself, as one of its bundled headers.
bool is_bundled(const SearchPath& path, const fs::path& file);

}  // namespace kp::record
