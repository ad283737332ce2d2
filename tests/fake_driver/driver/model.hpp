#pragma once

// What the fake driver knows. It states NVIDIA's numbers itself, and so checks kernelpack's.

#include <cstdint>
#include <functional>
#include <map>
#include <set>
#include <string>
#include <vector>

#include "binary/symbols.hpp"
#include "control.hpp"
#include "system/text.hpp"

namespace fake {

using kp::formatted;

enum Result : int {
  success = 0,
  invalid_value = 1,
  out_of_memory = 2,
  not_initialized = 3,
  invalid_device = 101,
  invalid_image = 200,
  invalid_context = 201,
  no_binary_for_gpu = 209,
  unsupported_ptx_version = 222,
  invalid_handle = 400,
  not_found = 500,
  not_ready = 600,
  illegal_address = 700,
  not_supported = 801,
  capture_unsupported = 900,
  capture_invalidated = 901,
  capture_merge = 902,
  capture_unjoined = 904,
  capture_isolation = 905,
  capture_implicit = 906,
  captured_event = 907,
  invalid_cluster_size = 912,
};

/// A handle, a device address or a task's number. None is ever used again.
using Id = std::uintptr_t;
using Ids = std::set<Id>;

constexpr int multiprocessor_count = 32;
constexpr int most_resident_threads = 2048;  ///< Of each.

struct Gpu {
  int architecture = 90;
  bool has_memory_pools = true;
};

struct Context {
  int gpu = 0;
  /// The default stream waits for the work of all blocking streams, and they for its.
  Ids blocking_work;
};

/// A launch, copy, allocation or the like that is queued or captured.
struct Task {
  Id context = 0;
  Ids uses;  ///< Modules and allocations.
};

struct Stream {
  Id name = 0;  ///< The handle, and 0 for a context's default stream.
  Id context = 0;
  bool is_blocking = true;
  Ids work;  ///< The tasks that the next one comes after.
  Id graph = 0;
  Ids captured_work;

  Ids& predecessors() { return graph != 0 ? captured_work : work; }
};

struct Event {
  Id context = 0;
  bool is_timed = false;
  Id stream_name = 0;
  Ids work;
  Id graph = 0;
};

struct UserObject {
  void* object = nullptr;
  void (*destroy)(void*) = nullptr;
};

struct Graph {
  Id context = 0;
  bool is_capturing = true;
  bool is_spoiled = false;
  std::map<Id, Task> nodes;
  Ids replays;
  std::vector<UserObject> objects;
};

enum class Reach { gpu, pinned, managed };

struct Allocation {
  int gpu = 0;
  Id context = 0;  ///< None for a pool's.
  std::size_t size = 0;
  Id module = 0;   ///< Of a variable.
  Id graph = 0;    ///< If it was allocated under capture.
  Id made_by = 0;  ///< The tasks that allocate and free a pool's.
  Id freed_by = 0;
  bool is_freed = false;
  bool takes_memory = true;  ///< A pool keeps what is freed until it is trimmed.
  Reach reach = Reach::gpu;
};

struct Module {
  Id context = 0;
  kp::SymbolTable table;
  std::map<std::string, Id> variables;
};

struct State {
  std::vector<Gpu> gpus;
  int version = 99000;
  int cluster_dims = 0;
  std::size_t memory_bytes = std::size_t{1} << 30;
  Result cubin_result = success;
  Result ptx_result = success;
  std::string link_output;
  std::string last_launch;
  std::string last_arguments;
  std::string last_tensor_map;

  std::map<Id, Context> contexts;
  std::map<Id, Stream> streams;
  std::map<Id, Stream> default_streams;  ///< By context.
  std::map<Id, Event> events;
  std::map<Id, Graph> graphs;
  std::map<Id, Allocation> allocations;  ///< Freed ones too.
  std::map<Id, Module> modules;
  Ids links;
  std::map<Id, Task> unfinished;
};

State& state();
/// See `fake_ignore_launches`. It is read with no lock.
inline bool ignores_launches = false;

Id new_id();

/// Runs the body of one of the API's functions, under the lock. The body may throw a `Result`.
int call(const char* function, const std::function<void()>& body);
void trace(const std::string& line);
/// Notes a fault, and ends the call.
[[noreturn]] void misuse(Result result, const std::string& what);

template <class Object>
Object& look_up(std::map<Id, Object>& objects, Id handle, std::string_view kind) {
  if (!objects.contains(handle)) {
    misuse(invalid_handle, formatted("there is no such {}", kind));
  }
  return objects.at(handle);
}

Id current_context();
int current_gpu();

/// A stream that is about to be given work or waited for.
Stream& use_stream(Id handle);
/// Queues or captures a task, and gives its number.
Id enqueue(Stream& stream, const Ids& uses);
/// Whether the next task of `stream` is sure to start after `task` has ended.
bool comes_after(Stream& stream, Id task);
void finish_context(Id context);

/// Each of these spoils the captures that it finds, and then ends the call.
void forbid_any_capture(Id context);
void forbid_blocking_capture(Id context);
/// For the calls that NVIDIA calls potentially unsafe.
void require_relaxed_mode();
[[noreturn]] void spoil(Id graph, Result result, const std::string& what);

/// A module of the current context's.
Module& current_module(Id handle);

Id allocate(const Allocation& allocation);
/// The start of the allocation that `address` lies in, or 0.
Id allocation_at(Id address);

}  // namespace fake
