// Device memory. It is the host's, and copies take effect at once, so that tests can read values.

#include <algorithm>
#include <cstring>
#include <new>
#include <span>

#include "model.hpp"

namespace fake {
namespace {

/// A pool's handle tells its GPU.
constexpr Id first_pool = 500;

struct PoolProperties {
  int allocation_type;
  int handle_types;
  int location_type;
  int gpu;
};

void* as_pointer(Id address) {
  return reinterpret_cast<void*>(address);
}

Allocation& live_allocation(Id address) {
  Allocation& allocation = look_up(state().allocations, address, "allocation");
  if (allocation.is_freed) {
    misuse(invalid_value, "the memory is freed twice");
  }
  return allocation;
}

/// The GPU that has these bytes, or -1 for the host. Their allocation is added to `uses`.
int gpu_of(Id address, std::size_t size, Ids& uses) {
  const Id start = allocation_at(address);
  if (start == 0) {
    return -1;
  }
  const Allocation& allocation = state().allocations.at(start);
  if (address + size > start + allocation.size) {
    misuse(invalid_value, "the bytes reach past their allocation");
  }
  uses.insert(start);
  return allocation.gpu;
}

void queue_copy(Id to, Id from, std::size_t size, Id stream, const Ids& uses) {
  enqueue(use_stream(stream), uses);
  std::memmove(as_pointer(to), as_pointer(from), size);
}

Id allocate_at_once(std::size_t size, Reach reach) {
  if (size == 0) {
    misuse(invalid_value, "the size is 0");
  }
  require_relaxed_mode();
  return allocate(
      {.gpu = current_gpu(), .context = current_context(), .size = size, .reach = reach});
}

/// It waits for all streams. What that does to the capture of a blocking one is not documented.
void free_at_once(Id address, bool is_pinned) {
  Allocation& allocation = live_allocation(address);
  if (allocation.context != current_context()) {
    misuse(invalid_context, "the memory is not the current context's");
  }
  if ((allocation.reach == Reach::pinned) != is_pinned) {
    misuse(invalid_value, "another function frees this kind of memory");
  }
  require_relaxed_mode();
  forbid_blocking_capture(allocation.context);

  finish_context(allocation.context);
  allocation.is_freed = true;
  allocation.takes_memory = false;
  trace("free");
}

}  // namespace

Id allocate(const Allocation& allocation) {
  std::size_t taken = 0;
  for (const auto& [address, other] : state().allocations) {
    taken += other.gpu == allocation.gpu && other.takes_memory ? other.size : 0;
  }
  if (taken > state().memory_bytes || allocation.size > state().memory_bytes - taken) {
    throw out_of_memory;
  }

  // It is never given back, so that a use after its freeing can be told.
  void* bytes = ::operator new(allocation.size, std::align_val_t{256});
  const Id address = reinterpret_cast<Id>(bytes);
  state().allocations[address] = allocation;
  return address;
}

Id allocation_at(Id address) {
  const auto next = state().allocations.upper_bound(address);
  if (next == state().allocations.begin()) {
    return 0;
  }
  const auto& [start, allocation] = *std::prev(next);
  return address - start < allocation.size ? start : 0;
}

extern "C" {

int cuMemAlloc_v2(Id* address, std::size_t size) {
  return call(__func__, [&] { *address = allocate_at_once(size, Reach::gpu); });
}

int cuMemAllocManaged(Id* address, std::size_t size, unsigned /*flags*/) {
  return call(__func__, [&] { *address = allocate_at_once(size, Reach::managed); });
}

int cuMemHostAlloc(Id* address, std::size_t size, unsigned /*flags*/) {
  return call(__func__, [&] { *address = allocate_at_once(size, Reach::pinned); });
}

int cuMemFree_v2(Id address) {
  return call(__func__, [&] { free_at_once(address, /*is_pinned=*/false); });
}

int cuMemFreeHost(Id address) {
  return call(__func__, [&] { free_at_once(address, /*is_pinned=*/true); });
}

int cuMemPoolCreate(Id* pool, const PoolProperties* properties) {
  enum { pinned = 1, on_a_device = 1 };
  return call(__func__, [&] {
    if (properties->allocation_type != pinned || properties->location_type != on_a_device) {
      misuse(invalid_value, "a pool is of pinned memory on a device");
    }
    if (!state().gpus.at(properties->gpu).has_memory_pools) {
      misuse(not_supported, "the GPU has no pools");
    }
    require_relaxed_mode();
    *pool = first_pool + properties->gpu;
  });
}

int cuMemPoolSetAttribute(Id /*pool*/, int attribute, void* /*value*/) {
  enum { release_threshold = 4 };
  return call(__func__, [&] {
    if (attribute != release_threshold) {
      misuse(invalid_value, "there is no such attribute");
    }
    require_relaxed_mode();
  });
}

/// Memory counts as in use until the host has seen its freeing finish.
int cuMemPoolTrimTo(Id pool, std::size_t /*bytes_to_keep*/) {
  return call(__func__, [&] {
    require_relaxed_mode();
    for (auto& [address, allocation] : state().allocations) {
      if (first_pool + allocation.gpu == pool && allocation.is_freed &&
          !state().unfinished.contains(allocation.freed_by)) {
        allocation.takes_memory = false;
      }
    }
  });
}

int cuMemAllocFromPoolAsync(Id* address, std::size_t size, Id pool, Id stream_handle) {
  return call(__func__, [&] {
    Stream& stream = use_stream(stream_handle);
    require_relaxed_mode();

    const int gpu = static_cast<int>(pool - first_pool);
    *address = allocate({.gpu = gpu, .size = size, .graph = stream.graph});
    state().allocations.at(*address).made_by = enqueue(stream, {});
  });
}

int cuMemFreeAsync(Id address, Id stream_handle) {
  return call(__func__, [&] {
    Stream& stream = use_stream(stream_handle);
    Allocation& allocation = live_allocation(address);
    require_relaxed_mode();
    // Another graph's memory would be freed again at each replay.
    if (stream.graph != 0 && allocation.graph != stream.graph) {
      spoil(stream.graph, invalid_value, "the memory is not the graph's own");
    }
    for (const auto& [number, task] : state().unfinished) {
      if (task.uses.contains(address) && !comes_after(stream, number)) {
        misuse(illegal_address, "another stream may still use the memory");
      }
    }

    allocation.freed_by = enqueue(stream, {});
    allocation.is_freed = true;
    trace(formatted("free on {}", stream.name));
  });
}

/// The GPUs have no access to each other.
int cuMemcpyAsync(Id to, Id from, std::size_t size, Id stream) {
  return call(__func__, [&] {
    Ids uses;
    for (const int gpu : {gpu_of(to, size, uses), gpu_of(from, size, uses)}) {
      if (gpu >= 0 && gpu != current_gpu()) {
        misuse(invalid_value, "the memory is another GPU's");
      }
    }
    queue_copy(to, from, size, stream, uses);
  });
}

int cuMemcpyPeerAsync(Id to, Id to_context, Id from, Id from_context, std::size_t size, Id stream) {
  return call(__func__, [&] {
    Ids uses;
    if (gpu_of(to, size, uses) != look_up(state().contexts, to_context, "context").gpu ||
        gpu_of(from, size, uses) != look_up(state().contexts, from_context, "context").gpu) {
      misuse(invalid_value, "the memory is not of the context that is named");
    }
    queue_copy(to, from, size, stream, uses);
  });
}

int cuMemsetD8Async(Id to, unsigned char value, std::size_t size, Id stream) {
  return call(__func__, [&] {
    Ids uses;
    if (gpu_of(to, size, uses) != current_gpu()) {
      misuse(invalid_value, "the memory is not this GPU's");
    }
    enqueue(use_stream(stream), uses);
    std::memset(as_pointer(to), value, size);
  });
}

int cuPointerGetAttribute(void* value, int attribute, Id address) {
  enum { context = 1, memory_type = 2, device_address = 3, is_managed = 8, device_ordinal = 9 };
  enum { host = 1, device = 2 };
  return call(__func__, [&] {
    const Id start = allocation_at(address);
    if (start == 0 || state().allocations.at(start).is_freed) {
      throw invalid_value;
    }

    const Allocation& allocation = state().allocations.at(start);
    if (attribute == context) {
      *static_cast<Id*>(value) = allocation.context;
    } else if (attribute == memory_type) {
      *static_cast<int*>(value) = allocation.reach == Reach::pinned ? host : device;
    } else if (attribute == device_address) {
      current_context();
      *static_cast<Id*>(value) = address;
    } else if (attribute == is_managed) {
      *static_cast<int*>(value) = allocation.reach == Reach::managed ? 1 : 0;
    } else if (attribute == device_ordinal) {
      *static_cast<int*>(value) = allocation.gpu;
    } else {
      misuse(invalid_value, "there is no such attribute");
    }
  });
}

/// The map holds the address, so that a launch is seen to use the memory.
int cuTensorMapEncodeTiled(Id* map, int type, unsigned rank, Id address, const std::uint64_t* shape,
                           const std::uint64_t* strides, const unsigned* box, const unsigned* steps,
                           int /*interleave*/, int swizzle, int promotion, int fill) {
  constexpr std::size_t map_words = 16;
  const auto list = [](const auto* numbers, unsigned count) {
    std::vector<std::string> texts;
    for (const auto number : std::span(numbers, count)) {
      texts.push_back(std::to_string(number));
    }
    return kp::join(texts, ",");
  };

  return call(__func__, [&] {
    current_context();
    if (reinterpret_cast<Id>(map) % 64 != 0) {
      misuse(invalid_value, "the map is misaligned");
    }
    std::fill_n(map, map_words, address);
    state().last_tensor_map = formatted(
        "type {}, shape {}, strides {}, box {}, steps {}, swizzle {}, promotion {}, fill {}", type,
        list(shape, rank), list(strides, rank - 1), list(box, rank), list(steps, rank), swizzle,
        promotion, fill);
  });
}

}  // extern "C"
}  // namespace fake
