#include "launch.hpp"

#include "launch_order.hpp"
#include "operands.hpp"
#include "plain_launch.hpp"

namespace kp::python {
namespace {

std::int64_t to_count(nb::handle number, std::string_view what) {
  int overflow = 0;
  const bool is_int = PyLong_CheckExact(number.ptr());
  std::int64_t count = is_int ? PyLong_AsLongAndOverflow(number.ptr(), &overflow) : 0;
  if (is_int ? overflow != 0 : !nb::try_cast(number, count)) {
    fail(ErrorKind::invalid_argument, "The {} is made of 64-bit integers, but has {}.", what,
         nb::repr(number).c_str());
  }
  return count;
}

bool is_sequence(nb::handle object) {
  // In the stable ABI each of the other questions is a call, and most extents are one integer.
  return !PyLong_CheckExact(object.ptr()) &&
         (nb::isinstance<nb::tuple>(object) || nb::isinstance<nb::list>(object));
}

WarpDim to_warp_dim(nb::handle extents) {
  if (!is_sequence(extents)) {
    return to_count(extents, "dim");
  }
  WarpDim dim;
  for (const nb::handle extent : extents) {
    dim.extents.push_back(to_count(extent, "dim"));
  }
  return dim;
}

/// Warp's tapes and captures do not see a launch of ours. This refuses one that they would miss,
/// and gives the stream of a capture that it can join.
nb::object reconcile_with_warp(NamedKernel& kernel, Device device, const LaunchRequest& request,
                               Objects arguments) {
  nb::object given = is_given(request.stream) ? nb::borrow(request.stream) : nb::none();
  if (PyDict_GetItemString(PyImport_GetModuleDict(), "warp") == nullptr) {
    return given;
  }
  static const nb::handle reconcile =
      nb::object(nb::module_::import_("kernelpack.warp._direct").attr("reconcile")).release();
  nb::list values;
  for (const nb::handle argument : arguments) {
    values.append(argument);
  }
  return reconcile(nb::find(kernel), device.is_gpu() ? device.index() : -1, values, given);
}

void launch_warp(const WarpKernel& kernel, const std::string& name, const LaunchRequest& request,
                 Operands& operands, std::size_t count, std::optional<Objects> adjoints) {
  if (!is_given(request.dim) || is_given(request.grid) || is_given(request.block) ||
      request.shared_bytes != 0 || request.cooperative) {
    fail(ErrorKind::invalid_argument,
         "{} is a Warp kernel. It takes a dim, and its grid, block and shared memory follow.",
         name);
  }
  if (is_given(request.cluster) || request.programmatic || request.shared_carveout) {
    fail(
        ErrorKind::invalid_argument,
        "{} is a Warp kernel, which takes no cluster, programmatic or shared_carveout. Its cluster "
        "is the cluster_dim that it was built with.",
        name);
  }
  const LaunchOrder order(request.stream, kernel.device(), operands);
  const WarpLaunch config{to_warp_dim(request.dim), order.stream(), request.tiled};
  const std::vector<Value> values = operands.as_values(0, count);
  if (adjoints) {
    const std::vector<Value> adjoint_values = operands.as_values(count, adjoints->size());
    order.run([&] { kernel.backward(config, values, adjoint_values); });
  } else {
    order.run([&] { kernel.launch_with(config, values); });
  }
}

/// A backward kernel writes only its adjoints, which follow the `count` arguments.
void note_writes(NamedKernel& kernel, Device device, const Operands& operands, std::size_t count,
                 bool is_backward) {
  if (!operands.tracks_writes()) {
    return;
  }
  const std::vector<bool>& written = kernel.written_parameters(device);
  for (std::size_t i = 0; i < count; ++i) {
    if (is_backward || written[i]) {
      operands.note_write(is_backward ? count + i : i);
    }
  }
  operands.note_writes_through_maps();
}

/// For a CUDA C++ or Numba kernel, and with no stream yet.
LaunchConfig to_config(const NamedKernel& kernel, const LaunchRequest& request) {
  if (!is_given(request.grid) || !is_given(request.block) || is_given(request.dim) ||
      request.tiled) {
    fail(ErrorKind::invalid_argument,
         "{0} is no Warp kernel, so it takes a grid and a block: {0}[grid, block](...).",
         kernel.name());
  }
  return {.grid = to_dim3(request.grid, "grid"),
          .block = to_dim3(request.block, "block"),
          .shared_bytes = request.shared_bytes,
          .cooperative = request.cooperative,
          .cluster = to_cluster(request.cluster),
          .programmatic = request.programmatic,
          .shared_carveout = request.shared_carveout};
}

/// Says whether the launch was a plain one, and so has been made.
bool launch_if_plain(NamedKernel& kernel, const LaunchRequest& request, Objects arguments) {
  PlainLaunch plain;
  if (!kernel.is_known_to_take_pointers() || !plain.read(kernel, request, arguments)) {
    return false;
  }
  plain.run(kernel, to_config(kernel, request));
  return true;
}

/// For a CUDA C++ or Numba kernel. The stream of `config` is set here.
void launch_on_grid(NamedKernel& kernel, Device device, LaunchConfig& config, nb::handle stream,
                    Operands& operands) {
  const NamedKernel::Loaded& loaded = kernel.on(device);
  const LaunchOrder order(stream, device, operands);
  config.stream = order.stream();

  if (const auto* cuda = std::get_if<Kernel>(&loaded)) {
    const auto arguments = operands.as_arguments(cuda->info(), kernel.record_checks());
    order.run([&] { cuda->launch_with(config, arguments); });
  } else {
    const std::vector<Value> values = operands.as_values(0, operands.count());
    order.run([&] { std::get<NumbaKernel>(loaded).launch_with(config, values); });
  }
  note_writes(kernel, device, operands, operands.count(), /*is_backward=*/false);
}

void launch_loaded(NamedKernel& kernel, Device device, LaunchRequest& request, Operands& operands,
                   Objects arguments, const std::optional<Objects>& adjoints) {
  if (const auto* warp = std::get_if<WarpKernel>(&kernel.on(device))) {
    const nb::object stream =
        reconcile_with_warp(kernel, device, request, adjoints ? Objects() : arguments);
    request.stream = stream;
    launch_warp(*warp, kernel.name(), request, operands, arguments.size(), adjoints);
    note_writes(kernel, device, operands, arguments.size(), adjoints.has_value());
    return;
  }

  LaunchConfig config = to_config(kernel, request);
  launch_on_grid(kernel, device, config, request.stream, operands);
}

/// `[grid, block]`, `[grid, block, stream]` or `[grid, block, stream, shared_bytes]`, as in Numba.
LaunchRequest read_subscript(nb::handle subscript) {
  const Py_ssize_t size = nb::isinstance<nb::tuple>(subscript) ? Py_SIZE(subscript.ptr()) : 0;
  if (size < 2 || size > 4) {
    return {};
  }
  const auto item = [&](Py_ssize_t index) { return PyTuple_GetItem(subscript.ptr(), index); };
  LaunchRequest request{.grid = item(0), .block = item(1)};
  if (size > 2) {
    request.stream = item(2);
  }
  if (size > 3) {
    request.shared_bytes = to_count(item(3), "size of shared memory");
  }
  return request;
}

}  // namespace

TupleItems::TupleItems(const nb::tuple& tuple) : count_(tuple.size()) {
  PyObject** items = few_;
  if (count_ > std::size(few_)) {
    many_.resize(count_);
    items = many_.data();
  }
  for (std::size_t i = 0; i < count_; ++i) {
    items[i] = PyTuple_GetItem(tuple.ptr(), static_cast<Py_ssize_t>(i));
  }
}

Dim3 to_dim3(nb::handle extents, std::string_view what) {
  if (!is_sequence(extents)) {
    return to_count(extents, what);
  }
  const std::size_t size = nb::len(extents);
  if (size < 1 || size > 3) {
    fail(ErrorKind::invalid_argument, "The {} has 1 to 3 extents, not {}.", what, size);
  }
  const auto extent = [&](std::size_t axis) {
    return axis < size ? to_count(extents[axis], what) : 1;
  };
  return {extent(0), extent(1), extent(2)};
}

std::optional<Dim3> to_cluster(nb::handle extents) {
  return is_given(extents) ? std::optional(to_dim3(extents, "cluster")) : std::nullopt;
}

Device choose_device(NamedKernel& kernel, const LaunchRequest& request, const Operands& operands) {
  if (is_given(request.device)) {
    return to_device(request.device);
  }
  if (const auto bound = kernel.bound_device()) {
    return *bound;
  }
  if (is_given(request.stream) && nb::isinstance<Stream>(request.stream)) {
    return nb::cast<const Stream&>(request.stream).device();
  }
  return operands.device() ? *operands.device() : kernel.default_device();
}

void launch_configured(NamedKernel& kernel, Device device, const LaunchConfig& shape,
                       nb::handle stream, Operands& operands) {
  LaunchConfig config = shape;
  launch_on_grid(kernel, device, config, stream, operands);
}

void launch(NamedKernel& kernel, LaunchRequest request, Objects arguments,
            std::optional<Objects> adjoints) {
  if (!adjoints && launch_if_plain(kernel, request, arguments)) {
    return;
  }

  Operands operands(kernel.name(), kernel.is_known_to_take_pointers());
  operands.read(arguments);
  if (adjoints) {
    operands.read(*adjoints);
  }
  const Device device = choose_device(kernel, request, operands);
  launch_loaded(kernel, device, request, operands, arguments, adjoints);
}

void launch_subscripted(NamedKernel& kernel, nb::handle subscript, Objects arguments) {
  LaunchRequest request = read_subscript(subscript);
  if (launch_if_plain(kernel, request, arguments)) {
    return;
  }

  Operands operands(kernel.name(), kernel.is_known_to_take_pointers());
  operands.read(arguments);
  const Device device = choose_device(kernel, request, operands);
  if (std::holds_alternative<WarpKernel>(kernel.on(device))) {
    request = {.dim = subscript};
  }
  launch_loaded(kernel, device, request, operands, arguments, {});
}

}  // namespace kp::python
