#include "runtime/cpu/races/uninitialised.hpp"

#include <algorithm>
#include <cstring>

namespace kp::cpu::races {

void UninitialisedBytes::reset(Address shared, std::size_t bytes) {
  shared_ = shared;
  states_.assign(bytes, lacks_value);
  states_.resize(bytes + sizeof(processor::Bytes16), has_value);
  if (!origins_of_bytes_.empty()) {
    origins_of_bytes_.clear();
    origins_of_reads_.clear();
  }
}

Range UninitialisedBytes::run_of_values(Address address, Range object) const {
  const auto address_of = [&](const void* found) {
    return shared_ + (static_cast<const std::uint8_t*>(found) - states_.data());
  };
  const void* before = memrchr(state(object.begin), lacks_value, address - object.begin);
  const void* after = std::memchr(state(address), lacks_value, object.end - address);
  return {before != nullptr ? address_of(before) + 1 : object.begin,
          after != nullptr ? address_of(after) : object.end};
}

/// A read of bytes that partly have a value is let through: it may be of a struct with padding.
std::uint32_t UninitialisedBytes::read(const GroupAccess& access) {
  if (has_values(access)) {
    return 0;
  }

  return lanes_where(access.lanes, [&](int lane) {
    const Address address = access.address(lane);
    std::uint8_t* first = state(address);
    if (std::find(first, first + access.bytes, has_value) != first + access.bytes) {
      return false;
    }

    if (const auto origin = origins_of_bytes_.find(address); origin != origins_of_bytes_.end()) {
      origins_of_reads_[access.site.number] = origin->second;
    } else {
      origins_of_reads_.erase(access.site.number);
    }
    if (access.site.event == abi::Event::update) {
      spoil(address, access.bytes, access.site.number);
    }
    return true;
  });
}

void UninitialisedBytes::write(const GroupAccess& access) {
  if (access.is_contiguous) {
    const Address first = access.address(access.lowest_lane);
    std::memset(state(first), has_value,
                access.address(access.highest_lane) + access.bytes - first);
    return;
  }
  for_each_lane(access.lanes, [&](int lane) {
    std::memset(state(access.address(lane)), has_value, access.bytes);
  });
}

void UninitialisedBytes::spoil(Address address, std::uint64_t bytes, SiteNumber site) {
  std::memset(state(address), lacks_value, bytes);
  for (const Address end = address + bytes; address < end; ++address) {
    origins_of_bytes_[address] = origin(site);
  }
}

UninitialisedBytes::SiteNumber UninitialisedBytes::origin(SiteNumber site) const {
  const auto found = origins_of_reads_.find(site);
  return found == origins_of_reads_.end() ? site : found->second;
}

}  // namespace kp::cpu::races
