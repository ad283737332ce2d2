// Devices, and the streams, events and memory on them.

#include <nanobind/ndarray.h>

#include "binding.hpp"
#include "host_buffer.hpp"
#include "kernelpack/memory.hpp"
#include "kernelpack/pack.hpp"
#include "kernelpack/variable.hpp"
#include "operands.hpp"
#include "runtime/ordering.hpp"

namespace kp::python {
namespace {

std::uintptr_t as_number(const void* handle) {
  return reinterpret_cast<std::uintptr_t>(handle);
}

void bind_device(nb::module_& module) {
  nb::class_<Device>(module, "Device", "Where kernels run: the CPU, or one GPU.")
      .def(
          "__init__", [](Device* self, const DeviceLike& id) { new (self) Device(to_device(id)); },
          "id"_a, "Reads 'cpu', 'cuda' or 'cuda:N'.")
      .def_static("cpu", Device::cpu)
      .def_static(
          "cuda", [](int index) { return without_gil([&] { return Device::cuda(index); }); },
          "index"_a = 0)
      .def_static(
          "all", [] { return without_gil(Device::all); }, "The GPUs in order, then the CPU.")
      .def_static(
          "best",
          [](const Pack* pack) {
            return without_gil(
                [&] { return pack != nullptr ? Device::best(*pack) : Device::best(); });
          },
          "pack"_a.none() = nb::none(), nb::sig("def best(pack: Pack | None = None) -> Device"),
          "The first GPU, of those that `pack` has code for, or else the CPU.")
      .def_prop_ro("is_gpu", &Device::is_gpu)
      .def_prop_ro("index", &Device::index, "The GPU's number; 0 for the CPU.")
      .def_prop_ro("id", &Device::id, "'cpu' or 'cuda:0'.")
      .def_prop_ro("name", &Device::name, "'NVIDIA H100 80GB HBM3'.")
      .def_prop_ro(
          "target", [](Device self) { return self.target().name(); },
          "What to build for this device: 'sm_90', or 'cpu'.")
      .def(
          "synchronize", [](Device self) { without_gil([&] { self.synchronize(); }); },
          "Waits for all work on the device, and raises if some of it failed.")
      .def(
          "__eq__",
          [](Device self, nb::handle other) {
            return nb::isinstance<Device>(other) && nb::cast<Device>(other) == self;
          },
          "other"_a.none())
      .def("__hash__", [](Device self) { return self.is_gpu() ? self.index() + 1 : 0; })
      .def("__str__", &Device::id)
      .def("__repr__", [](Device self) { return formatted("Device('{}')", self.id()); });
}

void bind_stream(nb::module_& module) {
  nb::class_<Event>(module, "Event", "A point in a stream, from `Stream.record`.")
      .def_prop_ro("device", &Event::device)
      .def_prop_ro(
          "handle", [](const Event& self) { return as_number(self.handle()); },
          "The cudaEvent_t, on a GPU.")
      .def_prop_ro("done", &Event::done, "Whether the stream has got this far.")
      .def("synchronize", [](const Event& self) { without_gil([&] { self.synchronize(); }); })
      .def(
          "milliseconds_since",
          [](const Event& self, const Event& start) {
            return without_gil([&] { return self.milliseconds_since(start); });
          },
          "start"_a, "Waits for this event, and gives the time from an earlier one.");

  nb::class_<Stream> stream(
      module, "Stream",
      "A queue of work that runs in order. Leaving a `with` block waits for it.\n\n"
      "On the CPU, work is complete when the call that queued it returns.");
  stream
      .def(
          "__init__",
          [](Stream* self, const DeviceLike& device) { new (self) Stream(to_device(device)); },
          "device"_a)
      .def_static(
          "default_on",
          [](const DeviceLike& device) { return Stream::default_on(to_device(device)); },
          "device"_a, "CUDA's legacy default stream.")
      .def_static(
          "borrow",
          [](const DeviceLike& device, const StreamLike& stream) {
            const Stream borrowed = to_stream(stream, to_device(device));
            // Arrays keep the library's stream, and not this object.
            return Stream::borrow(borrowed.device(), borrowed.handle(), share_with_library(stream));
          },
          "device"_a, "stream"_a,
          "Uses another library's stream, and keeps it alive; or a cudaStream_t given as a number.")
      .def_prop_ro("device", &Stream::device)
      .def_prop_ro(
          "handle", [](const Stream& self) { return as_number(self.handle()); },
          "The cudaStream_t; 0 for the default stream and on the CPU.")
      .def(
          "synchronize", [](const Stream& self) { without_gil([&] { self.synchronize(); }); },
          "Waits for the work queued so far, and raises if some of it failed.")
      .def("record", &Stream::record, "Marks the work queued so far.")
      .def(
          "wait",
          [](const Stream& self, const Event& event) { without_gil([&] { self.wait(event); }); },
          "event"_a, "Makes later work on this stream wait for `event`.")
      .def("__cuda_stream__",
           [](const Stream& self) { return nb::make_tuple(0, as_number(self.handle())); });
  make_context_manager(stream, [](const Stream& self, bool failed) {
    if (!failed) {
      without_gil([&] { self.synchronize(); });
    }
  });
}

void write_memory(const Memory& memory, nb::handle data) {
  const HostBuffer host(data, PyBUF_C_CONTIGUOUS);
  without_gil([&] { memory.write(host.bytes()); });
}

nb::object read_memory(const Memory& memory, nb::object out) {
  if (out.is_none()) {
    out = nb::handle(reinterpret_cast<PyObject*>(&PyByteArray_Type))(memory.size());
  }
  const HostBuffer host(out, PyBUF_C_CONTIGUOUS | PyBUF_WRITABLE);
  without_gil([&] { memory.read(host.bytes()); });
  return out;
}

/// In the order of `MemoryKind`.
constexpr const char* memory_kind_names[] = {"device", "pinned", "managed"};

nb::object view_on_host(nb::pointer_and_handle<Memory> memory) {
  const Device device = memory.p->device();
  if (device.is_gpu() && memory.p->kind() == MemoryKind::device) {
    fail(ErrorKind::invalid_argument,
         "The host cannot reach this memory of {}. Use read(), or allocate with Memory.pinned or "
         "Memory.managed.",
         device.id());
  }
  without_gil([&] {
    detail::require_running(Stream::default_on(device), "wait for memory");
    device.synchronize();
  });

  using Bytes = nb::ndarray<nb::memview, std::uint8_t, nb::ndim<1>>;
  return Bytes(memory.p->data(), {memory.p->size()}, memory.h).cast();
}

/// A buffer is copied as it is, and anything else is converted to the variable's type.
void write_variable(const Variable& variable, nb::handle data) {
  PyObject* object = data.ptr();
  Operands operands(variable.info().name, /*for_pointers=*/false);
  operands.read({&object, 1});
  if (PyObject_CheckBuffer(object) != 0) {
    operands.check_elements(variable.info());
    write_memory(variable.memory(), data);
    return;
  }
  const Value value = operands.as_value(variable.info());
  without_gil([&] { variable.write(value); });
}

nb::object read_variable(const Variable& variable, nb::object out) {
  PyObject* object = out.ptr();
  Operands operands(variable.info().name, /*for_pointers=*/false);
  operands.read({&object, 1});
  operands.check_elements(variable.info());
  return read_memory(variable.memory(), std::move(out));
}

constexpr const char* write_help = "Copies in a NumPy array or other buffer of exactly this size.";
constexpr const char* read_help = "Copies out, into `out` or else a new bytearray, and gives that.";

void bind_memory(nb::module_& module) {
  nb::class_<Memory>(module, "Memory",
                     "Untyped bytes on a device, which pass for any pointer. Each operation waits "
                     "for earlier work.")
      .def(
          "__init__",
          [](Memory* self, const DeviceLike& device, std::size_t size) {
            new (self) Memory(to_device(device), size);
          },
          "device"_a, "size"_a, "Allocates `size` bytes, which are not initialised.")
      .def_static(
          "borrow",
          [](const DeviceLike& device, std::uintptr_t address, std::size_t size) {
            return Memory::borrow(to_device(device), reinterpret_cast<void*>(address), size);
          },
          "device"_a, "address"_a, "size"_a, "Refers to memory that the caller keeps alive.")
      .def_static(
          "pinned",
          [](const DeviceLike& device, std::size_t size) {
            return Memory::pinned(to_device(device), size);
          },
          "device"_a, "size"_a,
          "Allocates memory of the host's that kernels on `device` can take too.")
      .def_static(
          "managed",
          [](const DeviceLike& device, std::size_t size) {
            return Memory::managed(to_device(device), size);
          },
          "device"_a, "size"_a,
          "Allocates memory that moves to whichever of the host and `device` touches it.")
      .def_prop_ro("device", &Memory::device)
      .def_prop_ro(
          "kind",
          [](const Memory& self) { return memory_kind_names[static_cast<int>(self.kind())]; },
          "'device', 'pinned' or 'managed'.")
      .def("host_view", view_on_host, nb::sig("def host_view(self) -> memoryview"),
           "Waits for the device, and gives the bytes in place, as `numpy.frombuffer` takes them.\n"
           "On a GPU they must be pinned or managed. The view keeps them alive.")
      .def_prop_ro("address", [](const Memory& self) { return as_number(self.data()); })
      .def_prop_ro("size", &Memory::size)
      .def("slice", &Memory::slice, "offset"_a, "size"_a, "A part, which keeps the whole alive.")
      .def("write", write_memory, "data"_a, write_help)
      .def("read", read_memory, "out"_a = nb::none(), read_help)
      .def(
          "copy_from",
          [](const Memory& self, const Memory& source) {
            without_gil([&] { self.copy_from(source); });
          },
          "source"_a, "Copies from memory of the same size, on any device.")
      .def(
          "fill",
          [](const Memory& self, std::uint8_t byte) {
            without_gil([&] { self.fill(std::byte{byte}); });
          },
          "byte"_a);
  register_as_no_array(nb::type<Memory>());

  nb::class_<Variable>(module, "Variable",
                       "A module's `__device__` or `__constant__` variable, on one device.")
      .def_prop_ro("info", &Variable::info)
      .def_prop_ro("memory", &Variable::memory)
      .def("write", write_variable, "data"_a,
           "Copies in a buffer of exactly this size, or converts a number, sequence or struct.")
      .def("read", read_variable, "out"_a = nb::none(), read_help);
}

}  // namespace

void bind_devices(nb::module_& module) {
  bind_device(module);
  bind_stream(module);
  bind_memory(module);
}

}  // namespace kp::python
