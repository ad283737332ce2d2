// Each function here is the vector form of one in stamp.hpp or conflicts.cpp. A comparison gives -1
// in the elements where it holds.
#include "runtime/cpu/races/sweep.hpp"

#include <algorithm>

#include "system/processor/processor.hpp"

#define KP_SIMD_INLINE [[KP_SIMD]] [[gnu::always_inline]] inline

namespace kp::cpu::races {
namespace {

using Stamps [[gnu::vector_size(32), gnu::aligned(8), gnu::may_alias]] = Stamp;
/// AVX2 can shift only these to the right.
using Offsets [[gnu::vector_size(32)]] = std::uint64_t;
constexpr unsigned cells_at_once = sizeof(Stamps) / sizeof(Stamp);

KP_SIMD_INLINE Stamps& four(Stamp& first) {
  return *reinterpret_cast<Stamps*>(&first);
}

KP_SIMD_INLINE bool all(Stamps conditions) {
  return processor::all_set(conditions);
}

KP_SIMD_INLINE Stamps settles(const Horizon& horizon, Stamps earlier, Stamps current) {
  const Stamps differing = earlier ^ current;
  const Stamps in_block = (earlier < horizon.barrier) | ((differing & thread_bits) == 0) |
                          ((earlier < horizon.warp_sync) & ((differing & warp_bits) == 0));
  return (earlier < horizon.floor) | (in_block & ~(earlier < horizon.own));
}

KP_SIMD_INLINE Stamps distance(const Horizon& horizon, Stamps earlier, Stamps current) {
  const Stamps in_one_warp = ((earlier ^ current) & warp_bits) == 0;
  return (2 + in_one_warp + ((earlier < horizon.own) & 2)) & ~settles(horizon, earlier, current);
}

KP_SIMD_INLINE bool is_settled(const Horizon& horizon, Cell cell, Slot slot, Stamps current) {
  const Stamps latest = four(cell.latest(slot));
  const Stamps is_old = latest < horizon.floor;
  if (all(is_old)) {
    return true;
  }
  const Stamps is_alone = is_old | ((latest & has_second) == 0);
  return all(settles(horizon, latest, current)) &&
         (all(is_alone) || all(is_alone | settles(horizon, four(cell.second(slot)), current)));
}

KP_SIMD_INLINE void remember_reads(const Horizon& horizon, Cell cell, Stamps current) {
  Stamps& latest = four(cell.latest(Slot::read));
  if (is_settled(horizon, cell, Slot::read, current)) {
    latest = current;
    return;
  }

  Stamps& second = four(cell.second(Slot::read));
  const Stamps of_latest = distance(horizon, latest, current);
  const Stamps of_second = distance(horizon, second, current) & ~((latest & has_second) == 0);
  second = of_latest > of_second ? latest : second;
  latest = current | (has_second & ~((of_latest | of_second) == 0));
}

/// Returns the address at which it stopped.
template <bool Writes>
[[KP_SIMD]] Address sweep_range(Shadow& shadow, const GroupAccess& access, const Horizon horizon,
                                Address address, Address end) {
  const Stamp lane_zero = shadow.now + access.site.number * one_site + access.first_thread;
  const std::uint64_t lane_shift = std::countr_zero(access.bytes);

  while (address < end) {
    // As far as the cells are in one row.
    ShadowPage& page = shadow.page(address, access.bytes);
    const bool has_writes = page.holds(Slot::plain_write, horizon);
    const bool has_strong_writes = page.holds(Slot::strong_write, horizon);
    const bool has_reads = page.holds(Slot::read, horizon);
    page.note(Writes ? Slot::plain_write : Slot::read, lane_zero);

    const Address step = cells_at_once << page.shift;
    const Address stop = std::min(end, (address | ((Cell::row << page.shift) - 1)) + 1);
    Offsets offsets = (Offsets{0, 1, 2, 3} << page.shift) + (address - access.to.first);

    for (Stamp* column = &page.cell(address).latest(Slot::plain_write); address + step <= stop;
         address += step, offsets += step, column += cells_at_once) {
      const Cell cell(column);
      const Stamps current = lane_zero + reinterpret_cast<Stamps>(offsets >> lane_shift);
      if ((has_writes && !is_settled(horizon, cell, Slot::plain_write, current)) ||
          (has_strong_writes && !is_settled(horizon, cell, Slot::strong_write, current)) ||
          (Writes && has_reads && !is_settled(horizon, cell, Slot::read, current))) {
        return address;
      }

      if constexpr (Writes) {
        four(cell.latest(Slot::plain_write)) = current;
      } else {
        remember_reads(horizon, cell, current);
      }
    }
    if (address != stop) {
      break;
    }
  }
  return address;
}

}  // namespace

std::uint32_t sweep(Shadow& shadow, const GroupAccess& access, const Horizon& horizon) {
  const Address begin = access.address(access.lowest_lane);
  const Address end = access.address(access.highest_lane) + access.bytes;
  const Address reached = access.site.event == abi::Event::read
                              ? sweep_range<false>(shadow, access, horizon, begin, end)
                              : sweep_range<true>(shadow, access, horizon, begin, end);
  const unsigned lanes_done = (reached - access.to.first) >> std::countr_zero(access.bytes);
  return access.lanes & (~std::uint64_t{0} << lanes_done);
}

}  // namespace kp::cpu::races

#undef KP_SIMD_INLINE
