// Prefix sums over a tile or a coalesced group.
#pragma once

#include <kernelpack/groups/operations.h>

__KP_BEGIN_DEVICE

namespace __kp {

/// What a thread has before and after adding its own value. The first thread has nothing before.
template <class Value>
struct Prefixes {
  Value before;
  Value after;
};

template <class Group, class Value, class Operation>
Prefixes<Value> scan_lanes(const Group& group, Value value, Operation operation) {
#pragma unroll
  for (unsigned distance = 1; distance < 32; distance *= 2) {
    if (distance < group.num_threads()) {
      Value earlier = group.shfl_up(value, distance);
      value = group.thread_rank() >= distance ? Value(operation(value, earlier)) : value;
    }
  }
  return {group.shfl_up(value, 1), value};
}

template <class Value, class Operation>
Prefixes<Value> scan(const cooperative_groups::coalesced_group& group, Value value,
                     Operation operation) {
  return scan_lanes(group, value, operation);
}

template <unsigned Size, class Value, class Operation>
Prefixes<Value> scan(const cooperative_groups::thread_block_tile<Size>& tile, Value value,
                     Operation operation) {
  if constexpr (Size <= 32) {
    return scan_lanes(tile, value, operation);
  } else {
    Prefixes<Value> own =
        scan_lanes(cooperative_groups::thread_block_tile<32>(0, 1), value, operation);
    unsigned warp = tile.thread_rank() / 32;
    Value earlier = tile.__combine(own.after, 31, 0, warp, operation);
    if (warp == 0) {
      return own;
    }
    return {__kp_lane() == 0 ? earlier : Value(operation(earlier, own.before)),
            operation(earlier, own.after)};
  }
}

/// Scans as if the value of `atomic` came first, and adds the group's total to it.
template <class Group, class Atomic, class Value, class Operation>
Prefixes<Value> scan_onto(const Group& group, Atomic& atomic, Value value, Operation operation) {
  Prefixes<Value> own = scan(group, value, operation);
  unsigned last = group.num_threads() - 1;
  if (group.thread_rank() == last) {
    value = cooperative_groups::__update(atomic, own.after, operation);
  }
  Value start = group.shfl(value, last);
  return {group.thread_rank() == 0 ? start : Value(operation(start, own.before)),
          operation(start, own.after)};
}

}  // namespace __kp

namespace cooperative_groups::__v1 {

template <class Group, class Value, class Operation = plus<Value>>
Value inclusive_scan(const Group& group, Value value, Operation operation = {}) {
  return __kp::scan(group, value, operation).after;
}

template <class Group, class Value, class Operation = plus<Value>>
Value exclusive_scan(const Group& group, Value value, Operation operation = {}) {
  Value before = __kp::scan(group, value, operation).before;
  return group.thread_rank() == 0 ? Value{} : before;
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
Value inclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                            Operation operation = {}) {
  return __kp::scan_onto(group, atomic, value, operation).after;
}

template <class Group, class Atomic, class Value, class Operation = plus<Value>>
Value exclusive_scan_update(const Group& group, Atomic&& atomic, Value value,
                            Operation operation = {}) {
  return __kp::scan_onto(group, atomic, value, operation).before;
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
