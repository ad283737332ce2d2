// The operations that reductions and scans take, and how each updates an atomic.
#pragma once

#include <cooperative_groups.h>

__KP_BEGIN_DEVICE

namespace cooperative_groups::__v1 {

#define __KP_OPERATION(name, expression, fetch)                \
  template <class Value>                                       \
  struct name {                                                \
    Value operator()(Value a, Value b) const {                 \
      return expression;                                       \
    }                                                          \
  };                                                           \
  template <class Atomic, class Value, class Operand>          \
  Value __update(Atomic& atomic, Value value, name<Operand>) { \
    return atomic.fetch(value);                                \
  }

// clang-format off
__KP_OPERATION(plus, a + b, fetch_add)
__KP_OPERATION(less, b < a ? b : a, fetch_min)
__KP_OPERATION(greater, a < b ? b : a, fetch_max)
__KP_OPERATION(bit_and, a & b, fetch_and)
__KP_OPERATION(bit_or, a | b, fetch_or)
__KP_OPERATION(bit_xor, a ^ b, fetch_xor)
// clang-format on

/// Returns what `atomic` held before.
template <class Atomic, class Value, class Operation>
Value __update(Atomic& atomic, Value value, Operation operation) {
  Value old = atomic.load();
  while (!atomic.compare_exchange_weak(old, operation(old, value))) {
  }
  return old;
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
