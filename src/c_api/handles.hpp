#pragma once

// The handles that more than one file looks into. Each holds a C++ object that keeps alive what it
// needs, and so they can be released in any order.

#include <memory>
#include <optional>

#include "c_api/boundary.hpp"
#include "kernelpack/memory.hpp"
#include "kernelpack/pack.hpp"

struct kp_public_key : kp::c_api::Tagged<3> {
  kp::PublicKey key;
};

struct kp_pack : kp::c_api::Tagged<4> {
  /// The copy of its bytes, if it has one. Whatever may read the pack later holds this too.
  std::shared_ptr<const std::string> bytes;
  kp::Pack pack;
};

struct kp_device : kp::c_api::Tagged<5> {
  kp::Device device;
  std::string id;
  std::string name;
  std::string target;
};

struct kp_stream : kp::c_api::Tagged<6> {
  kp::Stream stream;
};

struct kp_memory : kp::c_api::Tagged<7> {
  kp::Memory memory;
};

struct kp_parameter : kp::c_api::Tagged<8> {
  explicit kp_parameter(kp::Parameter whole);

  kp::Parameter parameter;  ///< Its members have moved to `members`.
  bool is_opaque;
  std::vector<std::int64_t> shape;
  std::vector<kp_parameter> members;
};

namespace kp::c_api {

/// The one handle of a device.
const kp_device* handle_of(Device device);

/// Nothing for null.
inline std::optional<Stream> optional_stream(const kp_stream* stream) {
  if (stream == nullptr) {
    return std::nullopt;
  }
  return checked(stream, "stream").stream;
}

}  // namespace kp::c_api
