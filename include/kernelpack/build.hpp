#pragma once

#include <chrono>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "kernelpack/cache.hpp"
#include "kernelpack/detail/home.hpp"
#include "kernelpack/image.hpp"
#include "kernelpack/request.hpp"
#include "kernelpack/variant.hpp"

namespace kp {

struct BuildProgress {
  std::size_t done = 0;
  std::size_t total = 0;
  std::string finished;  ///< What was just done: "blur.cu for sm_90".
};

/// How to go about a build. Nothing here changes the code.
struct BuildOptions {
  CacheOptions cache;
  /// How many compilers run at once; 0 for one on each core.
  unsigned jobs = 0;
  /// A compiler that takes longer over one request is stopped, and the build fails.
  std::chrono::milliseconds timeout = std::chrono::minutes(30);
  /// Called after each request, from any thread but one at a time.
  std::function<void(const BuildProgress&)> progress;
};

/// The answer to a request.
struct BuiltImage {
  Image image;
  bool cached = false;
  std::string log;  ///< The compiler's messages, kept in the cache too.
  /// The files that were included, as they are now found on this machine.
  std::vector<std::filesystem::path> headers;
};

/// Answers requests from the cache, or else with compilers in worker processes. Needs no GPU.
/// Throws the error of the first request that fails; what was compiled by then stays cached.
std::vector<BuiltImage> build(std::span<const Request> requests, const BuildOptions& how = {});
BuiltImage build(const Request& request, const BuildOptions& how = {});

/// What a module of a pack is made from.
struct ModuleDefinition {
  std::string name;
  /// Several are linked together. A single cubin, fatbin or `.so` is taken as it is, and so is PTX
  /// for its own `compute_*` target.
  std::vector<Source> inputs;
  Options options;
  /// The modules of a pack that have this set are linked into one program, in which they share
  /// device functions and variables. Each lists the kernels of its own first input. They must have
  /// the same options, but for their name expressions.
  bool shares_symbols = false;
};

/// One module for each file, named after its stem, as `kernelpack build` has it. A name expression
/// goes to the files that mention its name. With `relocatable` or `lto`, a file that declares no
/// kernel is linked into the others, and the CUDA C++ files that do declare some share symbols.
std::vector<ModuleDefinition> modules_from_files(std::span<const std::filesystem::path> files,
                                                 const Options& options = {});

struct PackOptions {
  std::vector<Target> targets;
  /// Store each cubin's PTX, for `Image::ptx` and `kernelpack inspect --ptx`.
  bool listings = true;
  /// For `Pack::tuned_kernel`. The modules themselves are built with the defaults.
  VariantLists variants;
};

struct BuildSummary {
  std::size_t compiled = 0;  ///< Images that a compiler made just now.
  std::size_t cached = 0;
  std::string log;  ///< The compilers' messages, each once.
  std::vector<std::filesystem::path> headers;
};

/// Builds every module for every target, and writes the pack atomically.
/// A module with no kernel is an error.
BuildSummary build_pack(std::span<const ModuleDefinition> modules,
                        const std::filesystem::path& file, const PackOptions& pack,
                        const BuildOptions& how = {});

/// One fatbin of cubins and PTX for different targets.
Image make_fatbin(std::span<const Image> images);

}  // namespace kp
