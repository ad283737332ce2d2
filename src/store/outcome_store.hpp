#pragma once

// Finds the outcome of a job with no compiler. In a store, a manifest under the job's key lists
// outcomes, each with the compiler and the headers that it is good for.

#include <optional>
#include <string>

#include "core/job.hpp"
#include "store/value_store.hpp"

namespace kp {

/// A job as a store sees it.
struct Query {
  const Job& job;
  Digest key;
  /// The compiler on this machine. If there is none, any compiler's outcome will do.
  std::optional<Digest> compiler;
  /// Likewise nvcc with its host compiler, which count only for the outcomes that they made.
  std::optional<Digest> nvcc;
  /// The job's inputs are made only on a miss, so their folders are kept with the outcome.
  bool generated = false;
};

/// Whether a store is this machine's alone. Only there do the stamps of files mean anything.
enum class Reach { local, shared };

/// An outcome, with what it was made by.
struct KeptOutcome {
  Outcome outcome;
  Digest compiler;
  std::optional<Digest> nvcc;
  std::vector<std::string> source_folders;  ///< For a generated job.
  /// For each dependency, the stamp of its file when that was last seen to match. Or empty.
  std::vector<std::uint64_t> stamps;
};

struct Lookup {
  std::optional<KeptOutcome> found;
  std::string why_not;  ///< For the log. Empty if the store has nothing under the key.
};

Lookup find_outcome(const ValueStore& store, Reach reach, const Query& query);

/// Does nothing if a header has changed since it was read.
void keep_outcome(const ValueStore& store, Reach reach, const Query& query,
                  const KeptOutcome& kept);

}  // namespace kp
