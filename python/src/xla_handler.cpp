// What XLA calls to launch a kernel, on its own threads and with no GIL.

#include <algorithm>
#include <functional>
#include <map>
#include <mutex>

#include "named_kernel.hpp"
#include "system/overloaded.hpp"
#include "tuned_kernel.hpp"
#include "xla_call.hpp"

namespace kp::python {
namespace {

using XlaLaunch = std::function<void(XlaCall&)>;

/// A kernel that was wrapped, on each device where it has run.
class XlaKernel {
 public:
  explicit XlaKernel(std::function<XlaLaunch(Device)> load) : load_(std::move(load)) {}

  const XlaLaunch& on(Device device) {
    const std::scoped_lock lock(mutex_);
    XlaLaunch& launch = loaded_[{device.is_gpu(), device.index()}];
    if (!launch) {
      launch = load_(device);
    }
    return launch;
  }

 private:
  std::function<XlaLaunch(Device)> load_;
  std::mutex mutex_;
  std::map<std::pair<bool, int>, XlaLaunch> loaded_;
};

/// By the names that compiled programs hold. Such a program may run at any time, so none is
/// removed.
class XlaKernels {
 public:
  static XlaKernels& all() {
    static auto& kernels = *new XlaKernels;
    return kernels;
  }

  void add(const std::string& name, const std::function<XlaLaunch(Device)>& load) {
    const std::scoped_lock lock(mutex_);
    kernels_.try_emplace(name, load);
  }

  XlaKernel& find(std::string_view name) {
    const std::scoped_lock lock(mutex_);
    const auto found = kernels_.find(name);
    if (found == kernels_.end()) {
      fail(ErrorKind::not_found,
           "The program calls the kernel {}, which this process has not wrapped. Call "
           "kernelpack.jax.wrap on it, from a pack with the same code.",
           name);
    }
    return found->second;
  }

 private:
  std::mutex mutex_;
  std::map<std::string, XlaKernel, std::less<>> kernels_;
};

std::vector<Argument> arguments_for(const std::vector<Value>& values) {
  std::vector<Argument> arguments;
  arguments.reserve(values.size());
  std::ranges::transform(values, std::back_inserter(arguments), Argument::value);
  return arguments;
}

void launch_from_xla(const NamedKernel::Loaded& kernel, bool is_adjoint, XlaCall& call) {
  const std::vector<Value> values = call.arguments();
  const auto launch_warp = [&](const WarpKernel& warp) {
    if (!is_adjoint) {
      return warp.launch_with(call.warp_launch(), values);
    }
    const auto adjoints = values.begin() + std::ssize(values) / 2;
    warp.backward(call.warp_launch(), std::vector<Value>(values.begin(), adjoints),
                  std::vector<Value>(adjoints, values.end()));
  };

  std::visit(
      Overloaded{[&](const Kernel& cuda) {
                   cuda.launch_with(call.launch_config(), arguments_for(values));
                 },
                 [&](const NumbaKernel& numba) { numba.launch_with(call.launch_config(), values); },
                 launch_warp},
      kernel);
}

void launch_tuned_from_xla(const TunedKernel& kernel, XlaCall& call) {
  const std::vector<Value> values = call.arguments();
  kernel.launch_with({call.extents("size"), call.stream()}, arguments_for(values));
}

void register_named(const std::string& name, const NamedKernel& kernel, bool is_adjoint) {
  XlaKernels::all().add(name, [=](Device device) -> XlaLaunch {
    return std::bind_front(launch_from_xla, kernel.load(device), is_adjoint);
  });
}

void register_tuned(const std::string& name, const NamedTunedKernel& kernel, bool /*is_adjoint*/) {
  XlaKernels::all().add(
      name, [pack = kernel.pack(), tuned = kernel.list().full_name()](Device device) -> XlaLaunch {
        return std::bind_front(launch_tuned_from_xla, pack.tuned_kernel(tuned, device));
      });
}

/// Answers XLA's question as to which version of its interface the handler speaks.
bool answer_metadata_query(const xla::CallFrame& frame) {
  xla::Extension* extension = frame.head.extension;
  if (extension == nullptr || extension->type != xla::Extension::metadata) {
    return false;
  }

  // XLA refuses a version that is newer than its own, and in time one that is much older.
  xla::Metadata& metadata = *reinterpret_cast<xla::MetadataQuery*>(extension)->metadata;
  metadata.version = {{sizeof(xla::Version)},
                      0,
                      std::min(frame.api->version.minor_number, xla::newest_minor_version)};
  metadata.traits = 0;
  return true;
}

xla::Failure* to_xla_failure(const xla::Api& api, const std::exception& exception) {
  const auto* error = dynamic_cast<const Error*>(&exception);
  xla::MakeFailure request{.message = exception.what(), .code = xla::ErrorCode::internal};
  if (error != nullptr && error->kind() == ErrorKind::invalid_argument) {
    request.code = xla::ErrorCode::invalid_argument;
  } else if (error != nullptr && error->kind() == ErrorKind::out_of_memory) {
    request.code = xla::ErrorCode::resource_exhausted;
  }
  return api.make_failure(&request);
}

template <bool on_gpu>
xla::Failure* handle_xla_call(xla::CallFrame* frame) noexcept {
  if (answer_metadata_query(*frame)) {
    return nullptr;
  }

  xla::GetDevice where{.context = frame->context};
  xla::GetStream queue{.context = frame->context};
  if constexpr (on_gpu) {
    xla::Failure* failure = frame->api->get_device(&where);
    failure = failure != nullptr ? failure : frame->api->get_stream(&queue);
    if (failure != nullptr) {
      return failure;
    }
  }

  try {
    const Device device = on_gpu ? Device::cuda(where.index) : Device::cpu();
    XlaCall call(*frame,
                 on_gpu ? Stream::borrow(device, queue.stream) : Stream::default_on(device));
    XlaKernels::all().find(call.kernel_name()).on(device)(call);
    return nullptr;
  } catch (const std::exception& exception) {
    return to_xla_failure(*frame->api, exception);
  }
}

}  // namespace

void bind_xla(nb::module_& module) {
  module.def(
      "xla_handler",
      [](bool on_gpu) {
        return nb::capsule(
            reinterpret_cast<void*>(on_gpu ? handle_xla_call<true> : handle_xla_call<false>));
      },
      "on_gpu"_a, nb::sig("def xla_handler(on_gpu: bool) -> object"));

  module.def("register_xla_kernel", register_named, "name"_a, "kernel"_a, "is_adjoint"_a);
  module.def("register_xla_kernel", register_tuned, "name"_a, "kernel"_a, "is_adjoint"_a);
}

}  // namespace kp::python
