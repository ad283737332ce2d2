// Cooperative groups: the grid, blocks, tiles, and groups of the lanes that happen to be together.
#pragma once

#include <kernelpack/groups/coalesced.h>
#include <kernelpack/groups/tiles.h>

#define _COOPERATIVE_GROUPS_H_

__KP_BEGIN_DEVICE

namespace cooperative_groups::__v1 {

template <class Group>
void sync(const Group& group) {
  group.sync();
}

template <class Group>
void synchronize(const Group& group) {
  group.sync();
}

template <class Group>
auto thread_rank(const Group& group) {
  return group.thread_rank();
}

template <class Group>
auto group_size(const Group& group) {
  return group.num_threads();
}

template <class Group, class Function, class... Arguments>
void invoke_one(const Group& group, Function&& function, Arguments&&... arguments) {
  if (group.thread_rank() == 0) {
    function(static_cast<Arguments&&>(arguments)...);
  }
}

template <class Group, class Function, class... Arguments>
auto invoke_one_broadcast(const Group& group, Function&& function, Arguments&&... arguments) {
  __remove_cvref(decltype(function(static_cast<Arguments&&>(arguments)...))) result{};
  if (group.thread_rank() == 0) {
    result = function(static_cast<Arguments&&>(arguments)...);
  }
  return group.shfl(result, 0);
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
