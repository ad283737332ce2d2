// Which bytes of a block's shared memory hold no value.
//
// Reading one is no fault: threads at the edge of a tile often compute with garbage and then drop
// the result. Compiled code follows such a value, and says where it ends up. If that is shared
// memory again, those bytes have no value either.
#pragma once

#include <cstdint>
#include <cstring>
#include <unordered_map>
#include <vector>

#include "runtime/cpu/lanes.hpp"
#include "runtime/cpu/races/access.hpp"
#include "system/processor/processor.hpp"

namespace kp::cpu::races {

class UninitialisedBytes {
 public:
  /// Sites are named by their numbers.
  using SiteNumber = std::uint32_t;

  /// All of them, at a block's start.
  void reset(Address shared, std::size_t bytes);

  /// Whether the first byte of each lane has a value.
  [[nodiscard]] bool has_values(const GroupAccess& access) const {
    if (access.is_uniform) {
      return *state(access.to.first) == has_value;
    }
    if (access.is_contiguous && has_values(state(access.address(access.lowest_lane)),
                                           state(access.address(access.highest_lane)))) {
      return true;
    }
    std::uint8_t seen = has_value;
    for_each_lane(access.lanes, [&](int lane) { seen |= *state(access.address(lane)); });
    return seen == has_value;
  }

  /// The longest part of `object` around `address` in which all bytes have values.
  [[nodiscard]] Range run_of_values(Address address, Range object) const;

  /// Notes the effect of an access. Returns the lanes that read only bytes without a value.
  std::uint32_t apply(const GroupAccess& access) {
    if (access.site.event != abi::Event::write) {
      return read(access);
    }
    const std::uint32_t lanes = has(access.site, abi::site_observes) ? read(access) : 0;
    write(access);
    return lanes;
  }

  /// The bytes have been given a value that came from the read at `site`.
  void spoil(Address address, std::uint64_t bytes, SiteNumber site);

  /// Where the garbage that `site` last got was first read.
  [[nodiscard]] SiteNumber origin(SiteNumber site) const;

 private:
  enum State : std::uint8_t { has_value, lacks_value };

  /// It looks at whole vectors, and so may say no because of a byte just past `last`.
  static bool has_values(const std::uint8_t* first, const std::uint8_t* last) {
    processor::Bytes16 seen = {};
#pragma GCC unroll 1
    for (; first <= last; first += sizeof seen) {
      processor::Bytes16 states;
      std::memcpy(&states, first, sizeof states);
      seen |= states;
    }
    return processor::is_zero(seen);
  }

  std::uint32_t read(const GroupAccess& access);
  void write(const GroupAccess& access);
  std::uint8_t* state(Address address) { return states_.data() + (address - shared_); }
  [[nodiscard]] const std::uint8_t* state(Address address) const {
    return states_.data() + (address - shared_);
  }

  Address shared_ = 0;
  std::vector<std::uint8_t> states_;
  std::unordered_map<Address, SiteNumber> origins_of_bytes_;  ///< Those that were spoiled.
  std::unordered_map<SiteNumber, SiteNumber> origins_of_reads_;
};

}  // namespace kp::cpu::races
