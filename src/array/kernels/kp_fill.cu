// Fills contiguous memory. It is a module of its own since it is often all that a program loads.

#include "packet.cuh"

using namespace kp::arrays;

#define KP_FILL(T)                                                                            \
  KP_KERNEL fill_##T(void* out, Index size, int rounds, uint64 value) {                       \
    const auto packet = Packet<T>::of(T(value));                                              \
    for_each_packet<packet_size<T>>(                                                          \
        size, rounds, [&](Index first) { packet.store(static_cast<T*>(out), first, size); }); \
  }

KP_FILL(uint8)
KP_FILL(uint16)
KP_FILL(uint32)
KP_FILL(uint64)
