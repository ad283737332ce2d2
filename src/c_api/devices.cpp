// Devices, streams and events.

#include <algorithm>
#include <list>
#include <mutex>

#include "c_api/handles.hpp"

using namespace kp;
using namespace kp::c_api;

struct kp_event : Tagged<9> {
  Event event;
};

const kp_device* c_api::handle_of(Device device) {
  // Never destroyed: a garbage collector's threads may run on while the process exits.
  static auto& known = *new std::list<kp_device>;
  static std::mutex mutex;

  const std::scoped_lock lock(mutex);
  if (const auto found = std::ranges::find(known, device, &kp_device::device);
      found != known.end()) {
    return &*found;
  }
  known.push_back({{}, device, device.id(), device.name(), device.target().name()});
  return &known.back();
}

kp_status kp_device_get(const char* id, const kp_device** device, kp_error** error) {
  return giving(device, "device", error,
                [&] { return handle_of(Device::parse(not_null(id, "id"))); });
}

kp_status kp_device_best(const kp_pack* pack, const kp_device** device, kp_error** error) {
  return giving(device, "device", error, [&] {
    return handle_of(pack != nullptr ? Device::best(checked(pack, "pack").pack) : Device::best());
  });
}

kp_status kp_device_list(kp_strings** ids, kp_error** error) {
  return giving(ids, "ids", error, [&] {
    std::vector<std::string> found;
    std::ranges::transform(Device::all(), std::back_inserter(found), &Device::id);
    return new_strings(std::move(found));
  });
}

kp_status kp_device_get_info(const kp_device* device, kp_device_info* info, kp_error** error) {
  return guarded(error, [&] {
    const kp_device& known = checked(device, "device");
    write_info(info, {.kind = known.device.is_gpu() ? KP_DEVICE_CUDA : KP_DEVICE_CPU,
                      .index = static_cast<std::uint64_t>(known.device.index()),
                      .id = known.id.c_str(),
                      .name = known.name.c_str(),
                      .target = known.target.c_str()});
  });
}

kp_status kp_device_synchronize(const kp_device* device, kp_error** error) {
  return guarded(error, [&] { checked(device, "device").device.synchronize(); });
}

kp_status kp_stream_create(const kp_device* device, kp_stream** stream, kp_error** error) {
  return giving(stream, "stream", error,
                [&] { return new kp_stream{{}, Stream(checked(device, "device").device)}; });
}

kp_status kp_stream_borrow(const kp_device* device, void* native_handle, kp_stream** stream,
                           kp_error** error) {
  return giving(stream, "stream", error, [&] {
    return new kp_stream{{}, Stream::borrow(checked(device, "device").device, native_handle)};
  });
}

kp_status kp_stream_get_info(const kp_stream* stream, kp_stream_info* info, kp_error** error) {
  return guarded(error, [&] {
    const Stream& queue = checked(stream, "stream").stream;
    write_info(info, {.device = handle_of(queue.device()), .native_handle = queue.handle()});
  });
}

kp_status kp_stream_synchronize(const kp_stream* stream, kp_error** error) {
  return guarded(error, [&] { checked(stream, "stream").stream.synchronize(); });
}

kp_status kp_stream_wait(const kp_stream* stream, const kp_event* event, kp_error** error) {
  return guarded(error,
                 [&] { checked(stream, "stream").stream.wait(checked(event, "event").event); });
}

void kp_stream_release(kp_stream* stream) {
  release(stream);
}

kp_status kp_event_record(const kp_stream* stream, kp_event** event, kp_error** error) {
  return giving(event, "event", error,
                [&] { return new kp_event{{}, checked(stream, "stream").stream.record()}; });
}

kp_status kp_event_is_done(const kp_event* event, uint32_t* done, kp_error** error) {
  return guarded(error,
                 [&] { *not_null(done, "done") = checked(event, "event").event.done() ? 1 : 0; });
}

kp_status kp_event_synchronize(const kp_event* event, kp_error** error) {
  return guarded(error, [&] { checked(event, "event").event.synchronize(); });
}

kp_status kp_event_elapsed(const kp_event* start, const kp_event* end, double* milliseconds,
                           kp_error** error) {
  return guarded(error, [&] {
    const Event& first = checked(start, "start").event;
    *not_null(milliseconds, "milliseconds") = checked(end, "end").event.milliseconds_since(first);
  });
}

void kp_event_release(kp_event* event) {
  release(event);
}
