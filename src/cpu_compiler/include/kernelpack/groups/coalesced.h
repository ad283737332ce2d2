// Groups of any lanes of one warp, and the partitions that are chosen at run time.
#pragma once

#include <kernelpack/groups/implicit.h>

__KP_BEGIN_DEVICE

namespace cooperative_groups::__v1 {

class coalesced_group : public thread_group {
 public:
  explicit coalesced_group(unsigned lanes, unsigned rank = 0, unsigned count = 1)
      : thread_group(Kind::lanes, lanes), meta_rank_(rank), meta_size_(count) {}

  void sync() const { __syncwarp(__lanes()); }
  unsigned thread_rank() const { return __kp::rank_among(__lanes()); }
  unsigned num_threads() const { return __popc(__lanes()); }
  unsigned size() const { return num_threads(); }
  unsigned meta_group_rank() const { return meta_rank_; }
  unsigned meta_group_size() const { return meta_size_; }
  int any(int predicate) const { return __any_sync(__lanes(), predicate); }
  int all(int predicate) const { return __all_sync(__lanes(), predicate); }
  unsigned ballot(int predicate) const { return by_rank(__ballot_sync(__lanes(), predicate)); }

  template <class Value>
  Value shfl(Value value, unsigned rank) const {
    return __kp::shuffle(__lanes(), value, lane_of(rank));
  }

  template <class Value>
  Value shfl_up(Value value, unsigned delta) const {
    return shfl(value, thread_rank() - delta);
  }

  template <class Value>
  Value shfl_down(Value value, unsigned delta) const {
    return shfl(value, thread_rank() + delta);
  }

  template <class Value>
  unsigned match_any(Value value) const {
    return by_rank(__kp::match(__lanes(), value));
  }

  template <class Value>
  unsigned match_all(Value value, int& all_equal) const {
    return by_rank(__kp::match_all(__lanes(), __kp::match(__lanes(), value), &all_equal));
  }

 private:
  /// Or -1 if there is no such member.
  int lane_of(unsigned rank) const {
    unsigned lane = 0;
#pragma unroll
    for (unsigned step = 16; step > 0; step /= 2) {
      lane += __popc(__lanes() & ((1u << (lane + step)) - 1)) <= rank ? step : 0;
    }
    return rank < num_threads() ? lane : -1;
  }

  /// A mask with a bit for each member, from one with a bit for each lane.
  unsigned by_rank(unsigned mask) const {
    unsigned ranks = 0;
    for (unsigned rest = __lanes(), bit = 1; rest != 0; rest &= rest - 1, bit <<= 1) {
      ranks |= (mask & rest & -rest) != 0 ? bit : 0;
    }
    return ranks;
  }

  unsigned meta_rank_;
  unsigned meta_size_;
};

inline coalesced_group coalesced_threads() {
  return coalesced_group(__activemask());
}

inline thread_group tiled_partition(const thread_block&, unsigned size) {
  unsigned present = __kp::threads_in_block() - (__kp::rank_in_block() & ~31u);
  unsigned lanes = present >= 32 ? ~0u : (1u << present) - 1;
  return {thread_group::Kind::lanes, lanes & __kp::tile_lanes(size)};
}

inline coalesced_group tiled_partition(const thread_group& parent, unsigned size) {
  unsigned tile = parent.thread_rank() / size;
  return coalesced_group(__match_any_sync(parent.__lanes(), tile), tile,
                         (parent.num_threads() + size - 1) / size);
}

template <class Label>
coalesced_group labeled_partition(const thread_group& parent, Label label) {
  unsigned lanes = __kp::match(parent.__lanes(), label);
  unsigned leaders = __ballot_sync(parent.__lanes(), __kp::rank_among(lanes) == 0);
  return coalesced_group(lanes, __popc(leaders & ((lanes & -lanes) - 1)), __popc(leaders));
}

inline coalesced_group binary_partition(const thread_group& parent, bool predicate) {
  unsigned chosen = __ballot_sync(parent.__lanes(), predicate);
  unsigned others = parent.__lanes() & ~chosen;
  bool split = chosen != 0 && others != 0;
  return coalesced_group(predicate ? chosen : others, split && predicate, split ? 2 : 1);
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
