// What lets Warp's own `wp.launch` run a pack's CPU code: C functions with the signatures of those
// that Warp compiles. Warp calls them through ctypes, and from its C++ when it replays a graph.

#include <ffi.h>

#include <atomic>
#include <chrono>
#include <exception>

#include "binding.hpp"
#include "core/attributes.hpp"
#include "frameworks/host_library.hpp"
#include "frameworks/warp_forms.hpp"
#include "pack/modules.hpp"
#include "record/model/session.hpp"
#include "runtime/cpu/executor.hpp"
#include "runtime/pack_state.hpp"
#include "toolchain/stand_in_layout.h"

namespace kp::python {
namespace {

/// No exception may cross Warp's frames, so a launch's failure waits here for Python to raise it.
thread_local std::exception_ptr warp_failure;

/// Learns whether a kernel's launches are so short that sharing them among cores costs more than it
/// saves. An iterative solver makes thousands of those.
class CoreChoice {
 public:
  template <class Launch>
  void run(std::int64_t threads, const Launch& launch) {
    // A run of quick launches on all cores earns a trial on one, which costs little beside them.
    const double count = static_cast<double>(threads);
    const bool is_alone = count * seconds_per_thread_ < short_launch ||
                          quick_launches_ >= trial_period * cpu::thread_count();
    std::optional<cpu::OnOneCore> alone;
    if (is_alone) {
      alone.emplace();
    }

    const auto start = std::chrono::steady_clock::now();
    launch();
    const std::chrono::duration<double> taken = std::chrono::steady_clock::now() - start;

    if (is_alone) {
      seconds_per_thread_.store(taken.count() / count, std::memory_order_relaxed);
    }
    const bool is_quick = !is_alone && taken.count() < 3 * short_launch;
    quick_launches_.store(is_quick ? quick_launches_ + 1 : 0, std::memory_order_relaxed);
  }

 private:
  static constexpr double short_launch = 50e-6;  ///< About what it takes to wake a thread.
  static constexpr unsigned trial_period = 4;

  std::atomic<double> seconds_per_thread_ = 1;  ///< On one core, when that was last tried.
  std::atomic<unsigned> quick_launches_ = 0;
};

/// One direction of a kernel, as `void(bounds*, arguments*)` or `void(bounds*, arguments*,
/// adjoints*)`. Those take no context, so each gets an address of its own from libffi.
class WarpEntryPoint {
 public:
  WarpEntryPoint(Module module, std::string_view symbol, bool is_backward)
      : module_(std::move(module)),
        kernel_(frameworks::describe_warp_kernel(module_.image(Target::host_cpu()).kernel(symbol))),
        is_backward_(is_backward),
        entry_(!is_backward       ? kernel_.forward
               : kernel_.backward ? *kernel_.backward
                                  : kernel_.indirect_backward.value()) {
    if (kernel_.native) {
      library_.emplace(module_.image(Target::host_cpu()));
    } else {
      module_.image(Device::cpu());
    }

    static ffi_type* pointers[] = {&ffi_type_pointer, &ffi_type_pointer, &ffi_type_pointer};
    closure_.reset(static_cast<ffi_closure*>(ffi_closure_alloc(sizeof(ffi_closure), &address_)));
    if (!closure_ ||
        ffi_prep_cif(&signature_, FFI_DEFAULT_ABI, is_backward ? 3 : 2, &ffi_type_void, pointers) !=
            FFI_OK ||
        ffi_prep_closure_loc(closure_.get(), &signature_, enter, this, address_) != FFI_OK) {
      fail(ErrorKind::out_of_memory, "There is no executable memory for an entry point of {}.",
           kernel_.name);
    }
  }
  WarpEntryPoint(const WarpEntryPoint&) = delete;
  WarpEntryPoint& operator=(const WarpEntryPoint&) = delete;

  std::uintptr_t address() const { return reinterpret_cast<std::uintptr_t>(address_); }

 private:
  static void enter(ffi_cif* /*signature*/, void* /*result*/, void** given, void* context) {
    if (warp_failure) {
      return;  // An earlier kernel of this graph failed, and the rest would build on it.
    }
    const auto& self = *static_cast<const WarpEntryPoint*>(context);
    const auto pointer = [&](int index) { return *static_cast<std::byte**>(given[index]); };
    try {
      self.run(pointer(0), {pointer(1), self.is_backward_ ? pointer(2) : nullptr});
    } catch (...) {
      warp_failure = std::current_exception();
    }
  }

  void run(const std::byte* bytes, frameworks::WarpArguments arguments) const {
    if (library_) {
      library_->call(entry_.symbol, bytes, arguments.values, arguments.adjoints);
    } else if (const frameworks::WarpBounds bounds(kernel_, bytes); !bounds.empty()) {
      cores_.run(bounds.thread_count(), [&] {
        frameworks::launch_quickest_form(module_, Device::cpu(), kernel_, entry_, bounds, arguments,
                                         std::nullopt);
      });
    }
  }

  Module module_;
  frameworks::WarpDescription kernel_;
  bool is_backward_;
  frameworks::WarpEntry entry_;
  std::optional<frameworks::HostLibrary> library_;
  mutable CoreChoice cores_;
  ffi_cif signature_{};
  std::unique_ptr<ffi_closure, void (*)(void*)> closure_{nullptr, ffi_closure_free};
  void* address_ = nullptr;
};

void raise_warp_failure(const nb::args& /*of_ctypes*/) {
  if (warp_failure) [[unlikely]] {
    std::rethrow_exception(std::exchange(warp_failure, nullptr));
  }
}

std::map<std::string, std::string> warp_indexes(const Pack& pack) {
  const Archive& archive = *detail::PackState::of(pack).archive();
  std::map<std::string, std::string> indexes;
  archive.for_each(module_section, [&](const Entry& module) {
    if (auto index = module_attribute(archive, module, attribute::warp_index)) {
      indexes.emplace(module.key.name, std::move(*index));
    }
  });
  return indexes;
}

}  // namespace

void bind_warp_bridge(nb::module_& module) {
  nb::class_<WarpEntryPoint>(module, "WarpEntryPoint", "A C function that runs a Warp kernel.")
      .def(nb::init<Module, std::string_view, bool>(), "module"_a, "symbol"_a, "is_backward"_a)
      .def_prop_ro("address", &WarpEntryPoint::address);
  module.def("raise_warp_failure", raise_warp_failure, "ignored"_a,
             "Raises what an entry point on this thread could not. It serves as ctypes' errcheck.");

  module.def("warp_indexes", warp_indexes, "pack"_a, "The index of each module that has one.");
  module.def(
      "set_warp_index",
      [](Image& image, std::string index, bool is_recorded) {
        image.attributes[attribute::warp_index] = std::move(index);
        if (is_recorded) {
          image.attributes[attribute::recorded] = "";
        }
      },
      "image"_a, "index"_a, "is_recorded"_a);
  module.def(
      "warp_description",
      [](const Module& code, std::string_view target, const std::string& stem) {
        const Image& image = code.image(Target::parse(target));
        const auto native =
            std::ranges::find(image.kernels, stem + "_cpu_forward", &KernelInfo::lowered_name);
        const KernelInfo& kernel =
            native != image.kernels.end() ? *native : image.kernel(stem + "_cuda_kernel_forward");
        frameworks::describe_warp_kernel(kernel);
        return kernel.attributes.at(frameworks::warp_attribute);
      },
      "module"_a, "target"_a, "stem"_a, "A kernel's JSON, checked, with no copy of its image.");

  module.def(
      "add_session_note",
      [](std::string_view message) {
        record::Session(environment(KERNELPACK_SESSION_VARIABLE).value()).add_note(message, "");
      },
      "message"_a, "Tells the launcher of a miss, or of something that was not recorded.");
}

}  // namespace kp::python
