// What every call goes through; devices and contexts; and the tests' controls.

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <mutex>
#include <utility>

#include "model.hpp"

namespace fake {
namespace {

struct PlannedFailure {
  int result = 0;
  int count = 0;
};

struct Calls {
  std::mutex mutex;
  const char* function = "";
  int count = 0;
  pid_t started_by = 0;
  std::map<std::string, PlannedFailure> failures;
  std::vector<std::string> trace;
  bool echoes = false;
  std::vector<std::string> faults;
};

Calls& calls() {
  static auto& all = *new Calls;  // Programs call the driver as they exit.
  return all;
}

thread_local Id context_of_thread = 0;

const char* give_text(std::string text) {
  static auto& given = *new std::string;
  given = std::move(text);
  return given.c_str();
}

/// Contexts count from 1, and the primary ones come first.
Id add_context(int gpu) {
  const Id context = state().contexts.size() + 1;
  state().contexts[context] = {.gpu = gpu};
  state().default_streams[context] = {.context = context};
  return context;
}

const Gpu& gpu_at(int index) {
  if (index < 0 || index >= std::ssize(state().gpus)) {
    misuse(invalid_device, "there is no such GPU");
  }
  return state().gpus[index];
}

}  // namespace

State& state() {
  static auto& all = *new State;
  return all;
}

Id new_id() {
  static Id last = 1000;
  return ++last;
}

int call(const char* function, const std::function<void()>& body) {
  const std::scoped_lock lock(calls().mutex);
  calls().function = function;
  ++calls().count;

  if (PlannedFailure& failure = calls().failures[function]; failure.count > 0) {
    --failure.count;
    return failure.result;
  }
  // A forked child finds the driver not started, too.
  if (calls().started_by != ::getpid() && function != std::string_view("cuInit")) {
    return not_initialized;
  }

  try {
    body();
    return success;
  } catch (Result result) {
    return result;
  }
}

void trace(const std::string& line) {
  calls().trace.push_back(line);
  if (calls().echoes) {
    std::puts(line.c_str());
    std::fflush(stdout);
  }
}

void misuse(Result result, const std::string& what) {
  calls().faults.push_back(formatted("{}: {}", calls().function, what));
  if (calls().echoes) {
    trace("FAULT in " + calls().faults.back());
  }
  throw result;
}

Id current_context() {
  if (context_of_thread == 0) {
    misuse(invalid_context, "no context is current");
  }
  return context_of_thread;
}

int current_gpu() {
  return state().contexts.at(current_context()).gpu;
}

extern "C" {

int cuInit(unsigned /*flags*/) {
  return call(__func__, [] {
    if (calls().started_by != 0) {
      return;
    }
    calls().started_by = ::getpid();
    if (state().gpus.empty()) {
      state().gpus.emplace_back();
    }
    for (int gpu = 0; gpu < std::ssize(state().gpus); ++gpu) {
      add_context(gpu);
    }
  });
}

int cuDriverGetVersion(int* version) {
  *version = state().version;
  return success;
}

/// It knows only two errors, as an old driver does not know new ones.
int cuGetErrorName(int result, const char** name) {
  *name = result == out_of_memory ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_ILLEGAL_ADDRESS";
  return result == out_of_memory || result == illegal_address ? success : invalid_value;
}

int cuGetErrorString(int result, const char** text) {
  *text = result == out_of_memory ? "out of memory" : "an illegal memory access";
  return result == out_of_memory || result == illegal_address ? success : invalid_value;
}

int cuDeviceGetCount(int* count) {
  return call(__func__, [&] { *count = static_cast<int>(state().gpus.size()); });
}

int cuDeviceGet(int* device, int index) {
  return call(__func__, [&] {
    gpu_at(index);
    *device = index;
  });
}

int cuDeviceGetName(char* name, int size, int gpu) {
  return call(__func__, [&] { std::snprintf(name, size, "Fake %d", gpu_at(gpu).architecture); });
}

int cuDeviceGetAttribute(int* value, int attribute, int index) {
  enum {
    multiprocessors = 16,
    multiprocessor_threads = 39,
    major = 75,
    minor = 76,
    shared_bytes_with_opt_in = 97,
    memory_pools = 115
  };
  return call(__func__, [&] {
    const Gpu& gpu = gpu_at(index);
    std::map<Id, int> values = {
        {multiprocessors, multiprocessor_count}, {multiprocessor_threads, most_resident_threads},
        {major, gpu.architecture / 10},          {minor, gpu.architecture % 10},
        {shared_bytes_with_opt_in, 227 * 1024},  {memory_pools, gpu.has_memory_pools}};
    *value = look_up(values, attribute, "attribute");
  });
}

int cuDevicePrimaryCtxRetain(Id* context, int gpu) {
  return call(__func__, [&] {
    gpu_at(gpu);
    require_relaxed_mode();
    *context = gpu + 1;
  });
}

int cuCtxCreate_v2(Id* context, unsigned /*flags*/, int gpu) {
  return call(__func__, [&] { *context = context_of_thread = add_context(gpu); });
}

int cuCtxGetCurrent(Id* context) {
  if (ignores_launches) {
    *context = context_of_thread;
    return success;
  }
  return call(__func__, [&] { *context = context_of_thread; });
}

int cuCtxSetCurrent(Id context) {
  return call(__func__, [&] {
    if (context != 0) {
      look_up(state().contexts, context, "context");
    }
    context_of_thread = context;
  });
}

int cuCtxGetDevice(int* gpu) {
  return call(__func__, [&] { *gpu = current_gpu(); });
}

int cuCtxSynchronize() {
  return call(__func__, [] {
    forbid_any_capture(current_context());
    trace(formatted("host waits for context {}", current_context()));
    finish_context(current_context());
  });
}

void fake_add_gpu(int architecture, bool has_memory_pools) {
  state().gpus.push_back({architecture, has_memory_pools});
}

void fake_set_version(int version) {
  state().version = version;
}

void fake_set_cluster_dims(int blocks) {
  state().cluster_dims = blocks;
}

void fake_set_memory(std::size_t bytes) {
  state().memory_bytes = bytes;
}

void fake_fail(const char* function, int result, int count) {
  calls().failures[function] = {result, count};
}

void fake_refuse_images(int cubin_result, int ptx_result) {
  state().cubin_result = static_cast<Result>(cubin_result);
  state().ptx_result = static_cast<Result>(ptx_result);
}

void fake_set_link_output(const char* cubin, std::size_t size) {
  state().link_output.assign(cubin, size);
}

const char* fake_take_trace() {
  return give_text(kp::join(std::exchange(calls().trace, {}), "; "));
}

void fake_ignore_launches() {
  ignores_launches = true;
}

void fake_echo_trace() {
  calls().echoes = true;
}

const char* fake_last_launch() {
  return give_text(state().last_launch);
}

const char* fake_last_arguments() {
  return give_text(state().last_arguments);
}

const char* fake_last_tensor_map() {
  return give_text(state().last_tensor_map);
}

const char* fake_take_faults() {
  return give_text(kp::join(std::exchange(calls().faults, {}), "\n"));
}

const char* fake_live_objects() {
  const State& all = state();
  const std::size_t allocations = std::ranges::count_if(all.allocations, [](const auto& entry) {
    return !entry.second.is_freed && entry.second.module == 0;
  });
  const std::pair<std::size_t, const char*> counts[] = {{allocations, "allocation"},
                                                        {all.events.size(), "event"},
                                                        {all.links.size(), "link"},
                                                        {all.modules.size(), "module"},
                                                        {all.streams.size(), "stream"}};

  std::vector<std::string> live;
  for (const auto& [count, kind] : counts) {
    if (count > 0) {
      live.push_back(kp::counted(count, kind));
    }
  }
  return give_text(kp::join(live, ", "));
}

int fake_call_count() {
  return calls().count;
}

void fake_finish_work() {
  state().unfinished.clear();
}

}  // extern "C"
}  // namespace fake
