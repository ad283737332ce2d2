// Streams, events, and the capture of graphs.

#include <algorithm>
#include <utility>

#include "model.hpp"

namespace fake {
namespace {

constexpr Id legacy_handle = 1;
constexpr int relaxed_mode = 2;
enum CaptureStatus : int { not_captured, capture_active, capture_spoiled };

thread_local int capture_mode = 0;
std::map<Id, UserObject>& loose_user_objects() {
  static auto& objects = *new std::map<Id, UserObject>;
  return objects;
}

Stream& find_stream(Id handle) {
  if (handle <= legacy_handle) {
    return state().default_streams.at(current_context());
  }
  return look_up(state().streams, handle, "stream");
}

/// The graph that a blocking stream of `context` is being captured into, or 0.
Id blocking_capture(Id context) {
  for (const auto& [handle, stream] : state().streams) {
    if (stream.context == context && stream.is_blocking && stream.graph != 0) {
      return stream.graph;
    }
  }
  return 0;
}

void add_unfinished(Ids& work, const Ids& more) {
  work.insert(more.begin(), more.end());
  std::erase_if(work, [](Id task) { return !state().unfinished.contains(task); });
}

void finish(const Ids& work) {
  for (const Id task : work) {
    state().unfinished.erase(task);
  }
}

/// An event that the host is to ask about.
Event& running_event(Id handle) {
  Event& event = look_up(state().events, handle, "event");
  if (event.graph != 0) {
    spoil(event.graph, captured_event, "the event was recorded under capture");
  }
  require_relaxed_mode();
  return event;
}

bool is_reached(const Event& event) {
  return std::ranges::none_of(event.work,
                              [](Id task) { return state().unfinished.contains(task); });
}

void require_alive(Id used, Id graph) {
  const auto allocation = state().allocations.find(used);
  if (allocation == state().allocations.end()) {
    look_up(state().modules, used, "module any more");
  } else if (allocation->second.is_freed && (graph == 0 || allocation->second.graph != graph)) {
    misuse(illegal_address, "the memory has been freed");
  }
}

void capture_status(Id handle, int* status, Id* graph) {
  const Stream& stream = find_stream(handle);
  if (stream.name == 0 && blocking_capture(stream.context) != 0) {
    throw capture_implicit;
  }

  *status = not_captured;
  if (stream.graph != 0) {
    *status = state().graphs.at(stream.graph).is_spoiled ? capture_spoiled : capture_active;
  }
  if (*status == capture_active && graph != nullptr) {
    *graph = stream.graph;
  }
}

}  // namespace

void spoil(Id graph, Result result, const std::string& what) {
  if (state().graphs.contains(graph)) {
    state().graphs.at(graph).is_spoiled = true;
  }
  misuse(result, what + ", which spoils the capture");
}

void forbid_any_capture(Id context) {
  for (const auto& [handle, graph] : state().graphs) {
    if (graph.is_capturing && graph.context == context) {
      spoil(handle, capture_unsupported, "a stream of the context is being captured");
    }
  }
}

void forbid_blocking_capture(Id context) {
  if (const Id graph = blocking_capture(context)) {
    spoil(graph, capture_implicit, "a blocking stream is being captured");
  }
}

/// Every capture is taken to be of the strictest mode, the global one.
void require_relaxed_mode() {
  for (const auto& [handle, graph] : state().graphs) {
    if (graph.is_capturing && capture_mode != relaxed_mode) {
      spoil(handle, capture_unsupported, "the thread's mode is not relaxed");
    }
  }
}

Stream& use_stream(Id handle) {
  Stream& stream = find_stream(handle);
  if (stream.graph != 0 && state().graphs.at(stream.graph).is_spoiled) {
    throw capture_invalidated;
  }

  if (stream.name == 0) {
    forbid_blocking_capture(stream.context);
    add_unfinished(stream.work, state().contexts.at(stream.context).blocking_work);
  } else if (stream.is_blocking) {
    add_unfinished(stream.work, state().default_streams.at(stream.context).work);
  }
  return stream;
}

bool comes_after(Stream& stream, Id task) {
  return !state().unfinished.contains(task) || stream.work.contains(task);
}

Id enqueue(Stream& stream, const Ids& uses) {
  for (const Id used : uses) {
    require_alive(used, 0);
    const auto allocation = state().allocations.find(used);
    if (stream.graph == 0 && allocation != state().allocations.end() &&
        !comes_after(stream, allocation->second.made_by)) {
      misuse(illegal_address, "the memory may not have been allocated yet");
    }
  }

  const Id task = new_id();
  auto& tasks = stream.graph != 0 ? state().graphs.at(stream.graph).nodes : state().unfinished;
  tasks[task] = {stream.context, uses};
  stream.predecessors().insert(task);
  if (stream.is_blocking) {
    add_unfinished(state().contexts.at(stream.context).blocking_work, stream.work);
  }
  return task;
}

void finish_context(Id context) {
  std::erase_if(state().unfinished,
                [&](const auto& task) { return task.second.context == context; });
}

extern "C" {

/// Handles count from 3, the first that CUDA gives no meaning.
int cuStreamCreate(Id* handle, unsigned flags) {
  constexpr unsigned non_blocking = 1;
  static Id last = 2;
  return call(__func__, [&] {
    const Id context = current_context();
    *handle = ++last;
    state().streams[last] = {
        .name = last, .context = context, .is_blocking = (flags & non_blocking) == 0};
  });
}

int cuStreamDestroy_v2(Id handle) {
  return call(__func__, [&] {
    look_up(state().streams, handle, "stream");
    state().streams.erase(handle);
  });
}

int cuStreamSynchronize(Id handle) {
  return call(__func__, [&] {
    const Stream& stream = use_stream(handle);
    if (stream.graph != 0) {
      spoil(stream.graph, capture_unsupported, "the stream is being captured");
    }
    require_relaxed_mode();

    trace(formatted("host waits for {}", stream.name));
    finish(stream.work);
  });
}

int cuStreamWaitEvent(Id stream_handle, Id event_handle, unsigned /*flags*/) {
  return call(__func__, [&] {
    Stream& stream = use_stream(stream_handle);
    const Event& event = look_up(state().events, event_handle, "event");
    if (stream.graph != 0 && event.graph != stream.graph) {
      spoil(stream.graph, event.graph == 0 ? capture_isolation : capture_merge,
            "the event is from outside the capture");
    }
    if (event.graph != 0 && stream.name == 0) {
      spoil(event.graph, capture_implicit, "the default stream cannot be captured");
    }
    if (event.graph != 0 && !look_up(state().graphs, event.graph, "graph").is_capturing) {
      misuse(invalid_value, "the event's capture has ended");
    }

    // A stream joins a capture by waiting for it.
    stream.graph = event.graph;
    stream.predecessors().insert(event.work.begin(), event.work.end());
    trace(formatted("{} waits for {}", stream.name, event.stream_name));
  });
}

int cuEventCreate(Id* handle, unsigned flags) {
  constexpr unsigned disable_timing = 2;
  return call(__func__, [&] {
    const Event event{.context = current_context(), .is_timed = (flags & disable_timing) == 0};
    *handle = new_id();
    state().events[*handle] = event;
  });
}

int cuEventDestroy_v2(Id handle) {
  return call(__func__, [&] {
    look_up(state().events, handle, "event");
    state().events.erase(handle);
  });
}

int cuEventRecord(Id event_handle, Id stream_handle) {
  return call(__func__, [&] {
    Stream& stream = use_stream(stream_handle);
    Event& event = look_up(state().events, event_handle, "event");
    if (event.context != stream.context) {
      misuse(invalid_handle, "the event and the stream are of different contexts");
    }

    event.stream_name = stream.name;
    event.work = stream.predecessors();
    event.graph = stream.graph;
  });
}

int cuEventQuery(Id handle) {
  return call(__func__, [&] {
    if (!is_reached(running_event(handle))) {
      throw not_ready;
    }
  });
}

int cuEventSynchronize(Id handle) {
  return call(__func__, [&] {
    const Event& event = running_event(handle);
    trace(formatted("host waits for an event of {}", event.stream_name));
    finish(event.work);
  });
}

/// Each task that the end waited for, and the start did not, takes a millisecond.
int cuEventElapsedTime(float* milliseconds, Id start_handle, Id end_handle) {
  return call(__func__, [&] {
    const Event& start = running_event(start_handle);
    const Event& end = running_event(end_handle);
    if (!start.is_timed || !end.is_timed) {
      misuse(invalid_handle, "the event takes no time stamp");
    }
    if (!is_reached(start) || !is_reached(end)) {
      misuse(not_ready, "the event has not been reached");
    }

    *milliseconds = static_cast<float>(
        std::ranges::count_if(end.work, [&](Id task) { return !start.work.contains(task); }));
  });
}

int cuThreadExchangeStreamCaptureMode(int* mode) {
  return call(__func__, [&] { std::swap(*mode, capture_mode); });
}

int cuStreamBeginCapture_v2(Id handle, int /*mode*/) {
  return call(__func__, [&] {
    Stream& stream = look_up(state().streams, handle, "stream");
    stream.graph = new_id();
    state().graphs[stream.graph] = {.context = stream.context};
  });
}

int cuStreamEndCapture(Id handle, Id* graph_handle) {
  return call(__func__, [&] {
    const Stream origin = look_up(state().streams, handle, "stream");
    Graph& graph = look_up(state().graphs, origin.graph, "capture");
    *graph_handle = origin.graph;
    graph.is_capturing = false;
    for (auto& [name, stream] : state().streams) {
      if (stream.graph == origin.graph) {
        stream.graph = 0;
        stream.captured_work.clear();
      }
    }

    if (graph.is_spoiled) {
      throw capture_invalidated;
    }
    if (origin.captured_work.size() != graph.nodes.size()) {
      misuse(capture_unjoined, "a stream joined the capture, and was never waited for");
    }
  });
}

int cuStreamIsCapturing(Id stream, int* status) {
  if (ignores_launches) {
    *status = 0;
    return success;
  }
  return call(__func__, [&] { capture_status(stream, status, nullptr); });
}

int cuStreamGetCaptureInfo_v2(Id stream, int* status, std::uint64_t* capture_id, Id* graph,
                              void* /*dependencies*/, void* /*dependency_count*/) {
  return call(__func__, [&] {
    capture_status(stream, status, graph);
    if (*status == capture_active && capture_id != nullptr) {
      *capture_id = find_stream(stream).graph;
    }
  });
}

int cuUserObjectCreate(Id* handle, void* object, void (*destroy)(void*), unsigned references,
                       unsigned flags) {
  constexpr unsigned no_destructor_sync = 1;
  return call(__func__, [&] {
    if (references != 1 || flags != no_destructor_sync) {
      misuse(invalid_value, "only one reference, with the required flag, is supported");
    }
    *handle = new_id();
    loose_user_objects()[*handle] = {object, destroy};
  });
}

int cuGraphRetainUserObject(Id graph, Id object, unsigned count, unsigned flags) {
  constexpr unsigned move = 1;
  return call(__func__, [&] {
    if (count != 1 || flags != move) {
      misuse(invalid_value, "the caller's reference would keep the object for good");
    }
    look_up(state().graphs, graph, "graph")
        .objects.push_back(look_up(loose_user_objects(), object, "user object"));
    loose_user_objects().erase(object);
    trace("graph keeps an object");
  });
}

/// The destructors run under the lock, so one that called the driver, as none may, would hang.
int cuGraphDestroy(Id handle) {
  return call(__func__, [&] {
    const Graph graph = look_up(state().graphs, handle, "graph");
    state().graphs.erase(handle);

    finish(graph.replays);
    for (const UserObject& object : graph.objects) {
      object.destroy(object.object);
    }
  });
}

int fake_replay(Id graph_handle, Id stream) {
  return call(__func__, [&] {
    Graph& graph = look_up(state().graphs, graph_handle, "graph");
    Ids uses;
    for (const auto& [number, node] : graph.nodes) {
      uses.insert(node.uses.begin(), node.uses.end());
    }
    for (const Id used : uses) {
      require_alive(used, graph_handle);
    }

    const Id replay = enqueue(use_stream(stream), {});
    state().unfinished.at(replay).uses = uses;
    graph.replays.insert(replay);
  });
}

}  // extern "C"
}  // namespace fake
