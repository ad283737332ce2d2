// Copies that a group shares. On a CPU each thread's part is done when its call returns.
#pragma once

#include <cooperative_groups.h>

__KP_BEGIN_DEVICE

namespace __kp {

template <class Piece, class Group>
void copy_pieces(const Group& group, void* to, const void* from, size_t bytes) {
  for (size_t i = group.thread_rank(); i < bytes / sizeof(Piece); i += group.num_threads()) {
    static_cast<Piece*>(to)[i] = static_cast<const Piece*>(from)[i];
  }
}

}  // namespace __kp

namespace cooperative_groups::__v1 {

template <class Group>
void memcpy_async(const Group& group, void* to, const void* from, size_t bytes) {
  if ((size_t(to) | size_t(from) | bytes) % sizeof(unsigned) == 0) {
    __kp::copy_pieces<unsigned>(group, to, from, bytes);
  } else {
    __kp::copy_pieces<char>(group, to, from, bytes);
  }
}

/// Copies as many elements as both sides have.
template <class Group, class Element>
void memcpy_async(const Group& group, Element* to, size_t to_count, const Element* from,
                  size_t from_count) {
  memcpy_async(group, to, from, min(to_count, from_count) * sizeof(Element));
}

template <class Group>
void wait(const Group& group) {
  group.sync();
}

template <unsigned Stages, class Group>
void wait_prior(const Group& group) {
  group.sync();
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
