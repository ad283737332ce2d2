// Reductions over a tile or a coalesced group.
#pragma once

#include <cooperative_groups/scan.h>

__KP_BEGIN_DEVICE

namespace cooperative_groups::__v1 {

template <unsigned Size, class Value, class Operation>
auto reduce(const thread_block_tile<Size>& tile, Value value, Operation operation) {
  __remove_cvref(decltype(operation(value, value))) total = value;
  constexpr unsigned lanes = Size < 32 ? Size : 32;
#pragma unroll
  for (unsigned distance = lanes / 2; distance > 0; distance /= 2) {
    total = operation(total, __kp::Tile<lanes>::shfl_xor(total, distance));
  }
  if constexpr (Size > 32) {
    total = tile.__combine(total, 0, 0, Size / 32, operation);
  }
  return total;
}

template <class Value, class Operation>
auto reduce(const coalesced_group& group, Value value, Operation operation) {
  __remove_cvref(decltype(operation(value, value))) own = value;
  return group.shfl(inclusive_scan(group, own, operation), group.num_threads() - 1);
}

template <class Group, class Atomic, class Value, class Operation>
void reduce_update_async(const Group& group, Atomic&& atomic, Value value, Operation operation) {
  auto total = reduce(group, value, operation);
  if (group.thread_rank() == 0) {
    cooperative_groups::__update(atomic, total, operation);
  }
}

/// `target` is a pointer or an atomic.
template <class Group, class Target, class Value, class Operation>
void reduce_store_async(const Group& group, Target&& target, Value value, Operation operation) {
  auto total = reduce(group, value, operation);
  if (group.thread_rank() == 0) {
    if constexpr (__is_pointer(__decay(Target))) {
      *target = total;
    } else {
      target.store(total);
    }
  }
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
