// The groups that a launch makes, and the type that can stand for any group.
#pragma once

__KP_BEGIN_DEVICE

namespace __kp {

inline unsigned rank_in_block() {
  return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
}

inline unsigned threads_in_block() {
  return blockDim.x * blockDim.y * blockDim.z;
}

inline unsigned long long rank_of_block() {
  return (1ull * blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
}

inline unsigned long long blocks_in_grid() {
  return 1ull * gridDim.x * gridDim.y * gridDim.z;
}

inline unsigned rank_among(unsigned lanes) {
  return __popc(lanes & ((1u << __kp_lane()) - 1));
}

/// The `size` neighbouring lanes of which the caller is one. `size` is a power of two.
inline unsigned tile_lanes(unsigned size) {
  return size >= 32 ? ~0u : ((1u << size) - 1) << (__kp_lane() & -size);
}

/// What tiles of several warps meet in. It takes shared memory only in kernels that have them.
struct TileScratch {
  unsigned arrivals[32];            ///< For each tile of each size.
  unsigned long long slots[32][4];  ///< For each warp.
};

inline TileScratch& tile_scratch() {
  __shared__ TileScratch scratch;
  return scratch;
}

inline void sync_warps(unsigned size) {
  unsigned* arrivals = &tile_scratch().arrivals[(1024 + rank_in_block()) / size];
  unsigned everyone = (__atomic_fetch_add(arrivals, 1, __ATOMIC_ACQ_REL) | (size - 1)) + 1;
  while (int(__atomic_load_n(arrivals, __ATOMIC_ACQUIRE) - everyone) < 0) {
  }
}

}  // namespace __kp

namespace cooperative_groups::__v1 {

class thread_group {
 public:
  enum class Kind { lanes, warps, block, grid };

  /// `members` is a mask of lanes, or for several warps a number of threads.
  thread_group(Kind kind, unsigned members) : kind_(kind), members_(members) {}

  void sync() const {
    switch (kind_) {
      case Kind::lanes:
        return __syncwarp(members_);
      case Kind::warps:
        return __kp::sync_warps(members_);
      case Kind::block:
        return __syncthreads();
      case Kind::grid:
        return __kp_grid_sync();
    }
  }

  unsigned long long num_threads() const {
    if (is_whole()) {
      return __kp::threads_in_block() * (kind_ == Kind::grid ? __kp::blocks_in_grid() : 1);
    }
    return kind_ == Kind::lanes ? __popc(members_) : members_;
  }

  unsigned long long thread_rank() const {
    unsigned rank = __kp::rank_in_block();
    if (is_whole()) {
      return rank + (kind_ == Kind::grid ? __kp::rank_of_block() * __kp::threads_in_block() : 0);
    }
    return kind_ == Kind::lanes ? __kp::rank_among(members_) : rank % members_;
  }

  unsigned long long size() const { return num_threads(); }

  /// The members that are in the caller's warp.
  unsigned __lanes() const { return kind_ == Kind::lanes ? members_ : ~0u; }

 private:
  bool is_whole() const { return kind_ >= Kind::block; }

  Kind kind_;
  unsigned members_;
};

class thread_block : public thread_group {
 public:
  struct arrival_token {};

  thread_block() : thread_group(Kind::block, 0) {}

  static void sync() { __syncthreads(); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token&&) { sync(); }
  static unsigned thread_rank() { return __kp::rank_in_block(); }
  static unsigned num_threads() { return __kp::threads_in_block(); }
  static unsigned size() { return num_threads(); }
  static dim3 group_index() { return blockIdx; }
  static dim3 thread_index() { return threadIdx; }
  static dim3 dim_threads() { return blockDim; }
  static dim3 group_dim() { return blockDim; }
};

class grid_group : public thread_group {
 public:
  struct arrival_token {};

  grid_group() : thread_group(Kind::grid, 0) {}

  static bool is_valid() { return true; }
  static void sync() { __kp_grid_sync(); }
  static arrival_token barrier_arrive() { return {}; }
  static void barrier_wait(arrival_token&&) { sync(); }
  static unsigned long long thread_rank() { return grid_group().thread_group::thread_rank(); }
  static unsigned long long num_threads() { return grid_group().thread_group::num_threads(); }
  static unsigned long long size() { return num_threads(); }
  static unsigned long long block_rank() { return __kp::rank_of_block(); }
  static unsigned long long num_blocks() { return __kp::blocks_in_grid(); }
  static dim3 block_index() { return blockIdx; }
  static dim3 dim_blocks() { return gridDim; }
  static dim3 group_dim() { return gridDim; }

  static dim3 dim_threads() {
    return {gridDim.x * blockDim.x, gridDim.y * blockDim.y, gridDim.z * blockDim.z};
  }

  static dim3 thread_index() {
    return {blockIdx.x * blockDim.x + threadIdx.x, blockIdx.y * blockDim.y + threadIdx.y,
            blockIdx.z * blockDim.z + threadIdx.z};
  }
};

/// Older GPUs need this for tiles of several warps.
template <unsigned MaxBlockSize = 1024>
struct block_tile_memory {};

inline thread_block this_thread_block() {
  return {};
}

template <unsigned MaxBlockSize>
thread_block this_thread_block(block_tile_memory<MaxBlockSize>&) {
  return {};
}

inline grid_group this_grid() {
  return {};
}

}  // namespace cooperative_groups::__v1

__KP_END_DEVICE
