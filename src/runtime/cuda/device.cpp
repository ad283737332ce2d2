#include <array>
#include <atomic>
#include <cstdint>
#include <mutex>

#include "runtime/backend.hpp"
#include "runtime/cuda/code.hpp"
#include "runtime/cuda/holding.hpp"
#include "runtime/cuda/unloading.hpp"
#include "runtime/ordering.hpp"
#include "system/text.hpp"

namespace kp::cuda {
namespace {

using detail::Capture;
using detail::Handle;

class CudaBackend final : public detail::Backend {
 public:
  explicit CudaBackend(int index) : index_(index), context_{.api = &driver()} {
    check(driver().device_get(&context_.device, index), "open a GPU");
    const int major = device_attribute(context_.device, DeviceAttribute::capability_major);
    const int minor = device_attribute(context_.device, DeviceAttribute::capability_minor);
    target_ = Target(Target::Kind::cubin, 10 * major + minor);
  }

  /// A context takes a tenth of a second and much memory, so listing devices makes none.
  const Context& context() {
    // Each launch from Python comes here, and `call_once` is slow even when it has nothing to do.
    if (has_context_.load(std::memory_order_acquire)) [[likely]] {
      return context_;
    }
    std::call_once(context_made_, [&] {
      const RelaxedCapture relaxed(driver());
      check(driver().retain_primary_context(&context_.handle, context_.device),
            formatted("start cuda:{}", index_));
    });
    has_context_.store(true, std::memory_order_release);
    return context_;
  }

  int index() const override { return index_; }
  Target target() const override { return target_; }

  std::string name() const override {
    std::array<char, 256> name{};
    check(driver().device_name(name.data(), name.size() - 1, context_.device), "name a GPU");
    return name.data();
  }

  void synchronize() override {
    release_finished();  // The modules that graphs have left are then unloaded too.
    check(finish_and_unload(context()), finishing);
    release_finished();
  }

  Handle allocate(std::size_t size) override {
    void* address = nullptr;
    allocating(size, [&] { return api()->allocate(&address, size); });
    return plain(address);
  }

  Handle allocate_pooled(std::size_t size, const Stream& stream) override {
    detail::require_usable(stream);
    if (pool() == nullptr) {
      return kept_by_capture(allocate(size), stream);
    }

    const std::uint64_t capture = stream.handle() != nullptr ? capture_id(stream.handle()) : 0;
    void* address = nullptr;
    allocating(size,
               [&] { return api()->allocate_from_pool(&address, size, pool(), stream.handle()); });
    return pooled(address, stream, capture);
  }

  Handle allocate_shared(std::size_t size, MemoryKind kind) override {
    void* address = nullptr;
    if (kind == MemoryKind::managed) {
      allocating(size, [&] { return api()->allocate_managed(&address, size, attach_globally); });
      return plain(address);
    }
    allocating(size, [&] { return api()->allocate_pinned(&address, size, portable_and_mapped); });
    return plain(address, MemoryKind::pinned);
  }

  /// The plain copy need not reach a pool's memory on another GPU, and the one for peers does.
  void copy(detail::CopySide to, detail::CopySide from, void* stream) override {
    void* target = const_cast<void*>(to.address);
    if (to.device.is_gpu() && from.device.is_gpu() && to.device != from.device) {
      check(api()->copy_peer(target, primary_context(to.device.index()).handle, from.address,
                             primary_context(from.device.index()).handle, to.size, stream),
            "copy memory between GPUs");
    } else {
      check(api()->copy(target, from.address, to.size, stream), "copy memory");
    }
  }

  void fill(void* to, std::byte value, std::size_t size, void* stream) override {
    check(api()->fill(to, static_cast<unsigned char>(value), size, stream), "fill memory");
  }

  Handle create_stream() override {
    void* created = nullptr;
    check(api()->create_stream(&created, 0), "create a stream");
    return {created, [this](void* stream) { api()->destroy_stream(stream); }};
  }

  void synchronize_stream(void* stream) override {
    check(api()->synchronize_stream(stream), finishing);
    release_finished();
  }

  Capture capture_of(void* stream) override {
    const ContextScope scope(context());
    return cuda::capture_of(*context_.api, stream);
  }

  std::uint64_t capture_id(void* stream) override {
    const ContextScope scope(context());
    return cuda::capture_id(*context_.api, stream);
  }

  void hold(void* stream, Handle object) override {
    release_finished();
    cuda::hold(context(), stream, std::move(object));
  }

  Handle record_event(void* stream, detail::Timed timed) override {
    void* created = nullptr;
    const unsigned flags = timed == detail::Timed::yes ? 0 : event_without_timing;
    check(api()->create_event(&created, flags), "create an event");
    Handle owned(created, [this](void* event) { api()->destroy_event(event); });
    check(api()->record_event(created, stream), "record an event");
    return owned;
  }

  void wait_event(void* stream, void* event) override {
    check(api()->wait_event(stream, event, 0), "wait for an event");
  }

  bool event_done(void* event) override {
    const Result result = api()->query_event(event);
    check(result == not_ready ? success : result, finishing);
    return result == success;
  }

  void synchronize_event(void* event) override {
    check(api()->synchronize_event(event), finishing);
  }

  double elapsed_milliseconds(void* start, void* end) override {
    float milliseconds = 0;
    check(api()->elapsed_time(&milliseconds, start, end), "time two events");
    return milliseconds;
  }

  std::unique_ptr<detail::DeviceCode> load(const Image& image) override {
    return load_code(context(), image);
  }

 private:
  static constexpr std::string_view finishing = "finish the work queued on the GPU";

  RelaxedScope api() { return RelaxedScope(context()); }

  /// The driver waits for all streams as it frees, so a capture that can be seen is sat out. For
  /// the others there is only relaxed mode, on which NVIDIA's own NCCL relies in the same way.
  Handle plain(void* address, MemoryKind kind = MemoryKind::device) {
    const auto free = [this, kind](void* memory) {
      if (capture_of(nullptr) == Capture::barred) {
        cuda::hold(context(), nullptr, plain(memory, kind));
      } else if (kind == MemoryKind::pinned) {
        api()->free_pinned(memory);
      } else {
        api()->free(memory);
      }
    };
    return {address, free};
  }

  /// Frees in the order of `stream`. `made_in` is the capture that allocated the memory, or 0. Any
  /// other capture cannot take the freeing, and its graph may use the memory, so then that waits.
  Handle pooled(void* address, const Stream& stream, std::uint64_t made_in) {
    const auto free = [this, stream, made_in](void* memory) {
      if (capture_of(stream.handle()) == Capture::none ||
          (made_in != 0 && made_in == capture_id(stream.handle()))) {
        api()->free_in_order(memory, stream.handle());
      } else {
        cuda::hold(context(), stream.handle(), pooled(memory, stream, made_in));
      }
    };
    return {address, free};
  }

  /// Where there is no pool, a graph cannot allocate, so it keeps what is dropped in its capture.
  Handle kept_by_capture(const Handle& memory, const Stream& stream) {
    const auto drop = [this, stream, kept = memory](void* /*address*/) mutable {
      if (detail::is_captured(stream)) {
        cuda::hold(context(), stream.handle(), kept);
      }
      kept.reset();
    };
    return {memory.get(), drop};
  }

  /// A pool of our own, since it keeps what is freed and other libraries' settings must stand.
  /// Null if the device has no pools.
  void* pool() {
    std::call_once(pool_made_, [&] {
      if (device_attribute(context_.device, DeviceAttribute::supports_memory_pools) != 0) {
        const PoolProperties properties{.device = context_.device};
        std::uint64_t keep_everything = UINT64_MAX;
        void* created = nullptr;
        check(api()->create_pool(&created, &properties), "create a memory pool");
        check(
            api()->set_pool_attribute(created, PoolAttribute::release_threshold, &keep_everything),
            "create a memory pool");
        pool_ = created;
      }
    });
    return pool_;
  }

  /// Frees what is only waiting for work to finish, and the pool's spare memory.
  void reclaim_memory() {
    // What the first wait lets go is freed in stream order, and counts as in use until the second.
    synchronize();
    synchronize();
    if (pool_ != nullptr) {
      api()->trim_pool(pool_, 0);
    }
  }

  /// Tries an allocation, and if memory is short, once more with all spare memory reclaimed.
  template <class Allocate>
  void allocating(std::size_t size, Allocate try_allocate) {
    release_finished();
    Result result = try_allocate();
    if (result == out_of_memory) {
      reclaim_memory();
      result = try_allocate();
    }
    if (result != success) {
      fail_driver(result, formatted("allocate {} on cuda:{}", format_size(size), index_));
    }
  }

  int index_;
  Target target_;
  Context context_;
  std::once_flag context_made_;
  std::atomic<bool> has_context_ = false;
  std::atomic<void*> pool_ = nullptr;
  std::once_flag pool_made_;
};

std::vector<detail::Backend*> find_gpus() {
  int count = 0;
  check(driver().device_count(&count), "count the GPUs");
  std::vector<detail::Backend*> backends(count);
  for (int index = 0; index < count; ++index) {
    backends[index] = new CudaBackend(index);
  }
  return backends;
}

}  // namespace

int device_attribute(int device, DeviceAttribute attribute) {
  int value = 0;
  check(driver().device_attribute(&value, attribute, device), "ask about a GPU");
  return value;
}

const Context& primary_context(int index) {
  return static_cast<CudaBackend&>(detail::Backend::of(Device::cuda(index))).context();
}

}  // namespace kp::cuda

const std::vector<kp::detail::Backend*>& kp::detail::cuda_backends() {
  static const auto& backends = *new std::vector(cuda::find_gpus());
  return backends;
}
