// Builds the loop in which all groups run one region. It takes the quickest code that each can:
//
//     rows that come in bands         the region's jam          regions/jam_rows.cpp
//     full groups within a run        the run's body            regions/find_runs.cpp
//     any other group                 the region, under a mask
#pragma once

#include "cpu_compiler/simd/group.hpp"

namespace kp::cpu_compiler {

/// The variables through which a region hears from the last one, and speaks to the next.
struct Handover {
  Handover(Lanes& lanes, const Regions& regions);

  /// Those that `region` may read or change.
  [[nodiscard]] std::vector<AllocaInst*> used_by(Function& region) const;

  AllocaInst* next;         ///< The union of the bits of the regions that groups have named.
  AllocaInst* common_bits;  ///< Their intersection.
  AllocaInst* tally;        ///< The votes at a counting barrier.
  std::vector<Carried> carried;
};

/// The regions that can follow `region`; 0 stands for the kernel's end.
SetVector<ConstantInt*> followers_of(Function& region);

unsigned scratch_for_group(const Regions& regions, unsigned width);

class Rows;
void build_region_loop(Lanes& lanes, Rows& rows, const Handover& handover, const Regions& regions,
                       std::size_t region, const Variant& variant);

}  // namespace kp::cpu_compiler
