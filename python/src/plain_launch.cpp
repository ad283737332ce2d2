#include "plain_launch.hpp"

#include <new>

#include "array_protocols.hpp"
#include "operands.hpp"
#include "runtime/cuda/foreign_context.hpp"
#include "runtime/cuda/holding.hpp"
#include "torch_tensors.hpp"

namespace kp::python {
namespace {

bool is_number_or_none(nb::handle object) {
  return PyFloat_CheckExact(object.ptr()) || nb::isinstance<nb::int_>(object) || object.is_none();
}

}  // namespace

bool PlainLaunch::read(const NamedKernel& kernel, const LaunchRequest& request, Objects arguments) {
  if (is_given(request.stream) || arguments.size() > most_arguments) {
    return false;
  }

  objects_ = arguments;
  try {
    if (!read_arguments() || !device_) {
      return false;
    }
  } catch (const Error&) {
    return false;
  } catch (const nb::python_error& error) {
    if (!error.matches(PyExc_Exception)) {
      throw;  // An interrupt would not come again.
    }
    return false;
  }

  const Device wanted = is_given(request.device) ? to_device(request.device)
                                                 : kernel.bound_device().value_or(*device_);
  return wanted == *device_ && cuda::current_foreign_context(device_->index()) == nullptr;
}

bool PlainLaunch::read_arguments() {
  // The types come first, so that few launches have an array read twice.
  ArrayReader readers[most_arguments];
  for (std::size_t i = 0; i < objects_.size(); ++i) {
    const bool is_array = !is_number_or_none(objects_[i]);
    readers[i] = is_array ? known_reader_of(objects_[i]) : nullptr;
    if (is_array && readers[i] != read_cupy_array && readers[i] != read_torch_tensor) {
      return false;
    }
  }

  for (std::size_t i = 0; i < objects_.size(); ++i) {
    if (readers[i] != nullptr) {
      if (!add_array(i, readers[i])) {
        return false;
      }
    } else if (PyFloat_CheckExact(objects_[i])) {
      new (&arguments_[i]) Argument(Argument::real(PyFloat_AsDouble(objects_[i])));
    } else {
      new (&arguments_[i])
          Argument(read_builtin_number(objects_[i]).value_or(Argument::pointer({})));
    }
  }
  return true;
}

bool PlainLaunch::add_array(std::size_t position, ArrayReader reader) {
  ForeignArray array;
  const StridedView& view = array.view;
  if (!reader(objects_[position], scope_, array) || !array.owner ||
      (view.dimensions != 0 && !view.is_row_major())) {
    return false;
  }

  if (!device_) {
    device_ = view.first.device;
    stream_ = array.owner->handle;
  } else if (device_ != view.first.device || stream_ != array.owner->handle) {
    return false;
  }

  // Only a kernel on the CPU needs the array's size.
  new (&arguments_[position]) Argument(Argument::pointer(view.first));
  tensors_[position] = array.tensor.is_valid();
  return true;
}

void PlainLaunch::run(NamedKernel& kernel, LaunchConfig config) const {
  const Kernel& loaded = std::get<Kernel>(kernel.on(*device_));
  if (stream_ != nullptr) {
    config.stream = Stream::borrow(*device_, stream_);
  }
  cuda::release_finished();
  without_gil([&] { loaded.launch_with(config, {arguments_, objects_.size()}); });

  if (tensors_.any()) {
    const std::vector<bool>& written = kernel.written_parameters(*device_);
    for (std::size_t i = 0; i < objects_.size(); ++i) {
      if (tensors_[i] && written[i]) {
        note_tensor_write(objects_[i]);
      }
    }
  }
}

}  // namespace kp::python
