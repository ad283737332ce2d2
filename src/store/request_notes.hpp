#pragma once

#include <string>
#include <vector>

#include "kernelpack/request.hpp"
#include "store/disk_cache.hpp"

namespace kp {

/// A key is a digest, and cannot say how two requests differ. So the cache keeps a note of the last
/// request that was compiled under each name for each target, from which a miss can be explained.
class RequestNotes {
 public:
  /// `generated` is the name of the module whose source is yet to be made, or else empty.
  RequestNotes(const DiskCache& cache, const Request& request, std::string_view generated,
               const Digest& key);

  /// "k.cu has changed", "-DN=8 is a new option and -DN=4 is no longer an option".
  std::string describe_change() const;

  void keep() const;

 private:
  const DiskCache& cache_;
  Digest subject_;
  std::string key_;
  /// A mark for the kind of each, then its text: an option, or an input's digest and name.
  std::vector<std::string> facts_;
};

}  // namespace kp
