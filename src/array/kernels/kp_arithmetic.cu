// The four basic operations on dense arrays of one type. A null operand is a constant.

#include <kernelpack/array/operations.hpp>

#include "packet.cuh"

using namespace kp::arrays;
using kp::BinaryOperation;

template <class Stored, class T>
__device__ void arithmetic(BinaryOperation operation, Stored* out, const Stored* a, const Stored* b,
                           Stored constant, Index size, int rounds) {
  using Values = Packet<Stored>;
  for_each_packet<packet_size<Stored>>(size, rounds, [&](Index first) {
    const Values x = a != nullptr ? Values::load(a, first, size) : Values::of(constant);
    const Values y = b != nullptr ? Values::load(b, first, size) : Values::of(constant);
    Values result;
    const auto compute = [&](auto function) {
#pragma unroll
      for (int k = 0; k < packet_size<Stored>; ++k) {
        result.values[k] = cast<Stored>(function(cast<T>(x.values[k]), cast<T>(y.values[k])));
      }
    };
    if (operation == BinaryOperation::add) {
      compute([](T p, T q) { return p + q; });
    } else if (operation == BinaryOperation::subtract) {
      compute([](T p, T q) { return p - q; });
    } else if (operation == BinaryOperation::multiply || is_integer<T>) {
      compute([](T p, T q) { return p * q; });
    } else {
      compute([](T p, T q) { return p / q; });
    }
    result.store(out, first, size);
  });
}

#define KP_ARITHMETIC(Stored, T)                                                                 \
  KP_KERNEL arithmetic_##Stored(void* out, Index size, int rounds, int operation, const void* a, \
                                const void* b, uint64 constant) {                                \
    arithmetic<Stored, T>(BinaryOperation(operation), static_cast<Stored*>(out),                 \
                          static_cast<const Stored*>(a), static_cast<const Stored*>(b),          \
                          bit_cast<Stored>(constant), size, rounds);                             \
  }

// Signed integers wrap just as these do.
KP_ARITHMETIC(uint8, uint32)
KP_ARITHMETIC(uint16, uint32)
KP_ARITHMETIC(uint32, uint32)
KP_ARITHMETIC(uint64, uint64)
KP_ARITHMETIC(float16, float)
KP_ARITHMETIC(float32, float)
KP_ARITHMETIC(float64, double)
