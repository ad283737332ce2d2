// Arrays and random numbers. These are only handles: kernelpack/_arrays gives them Python's
// manners.

#include <nanobind/ndarray.h>
#include <nanobind/stl/complex.h>
#include <nanobind/stl/pair.h>

#include "array/builtin.hpp"
#include "array/fold.hpp"
#include "array/sharing.hpp"
#include "kernelpack/array.hpp"
#include "kernelpack/array/views.hpp"
#include "kernelpack/random.hpp"
#include "loans.hpp"
#include "system/home.hpp"
#include "system/log.hpp"

namespace kp::python {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses)
KERNELPACK_ANNOTATED(OperandLike, "ArrayHandle | complex | tuple[complex, str]");
// NOLINTEND(bugprone-macro-parentheses)

using Extents = std::vector<std::int64_t>;
using TypeName = std::string_view;
using OptionalArray = std::optional<Array>;

Path& array_pack_folder() {
  static Path folder;
  return folder;
}

/// It is never closed, since arrays may outlive static objects.
const Pack& open_array_pack(const char* part) {
  // Here no operation can run, and the packs themselves cannot say why.
  if (const auto note = note_on_omitted_cpu_compiler(); note && !Device::best().is_gpu()) {
    warn_once("arrays without the CPU", *note);
  }
  return *new Pack(Pack::open(array_pack_folder() / formatted("{}.kpk", part)));
}

ScalarType to_element_type(TypeName name) {
  return find_scalar_type(name).value_or(ScalarType::none);
}

std::optional<ScalarType> to_element_type(const std::optional<TypeName>& name) {
  return name ? find_scalar_type(*name) : std::nullopt;
}

/// A Python number, or a pair of one and its type.
Number to_array_number(nb::handle value) {
  if (nb::isinstance<nb::tuple>(value)) {
    return to_array_number(value[0]).as(to_element_type(nb::cast<TypeName>(value[1])));
  }
  if (nb::isinstance<nb::bool_>(value)) {
    return value.is(nb::bool_(true));
  }
  if (PyComplex_Check(value.ptr())) {
    return nb::cast<std::complex<double>>(value);
  }
  if (nb::isinstance<nb::int_>(value)) {
    if (std::int64_t whole = 0; nb::try_cast(value, whole)) {
      return whole;
    }
    if (std::uint64_t large = 0; nb::try_cast(value, large)) {
      return large;
    }
  }
  return nb::cast<double>(nb::float_(value));
}

kp::Operand to_array_operand(nb::handle value) {
  return nb::isinstance<Array>(value) ? kp::Operand(nb::cast<const Array&>(value))
                                      : to_array_number(value);
}

std::vector<kp::Operand> to_array_operands(const std::vector<OperandLike>& values) {
  std::vector<kp::Operand> operands;
  std::ranges::transform(values, std::back_inserter(operands), to_array_operand);
  return operands;
}

/// An object with `__dlpack__`, which keeps `self` alive.
template <class... ReadOnly>
nb::object dlpack_exporter(nb::handle self, std::uint8_t code) {
  const auto& array = nb::cast<const Array&>(self);
  const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
  const nb::dlpack::dtype type{code, static_cast<std::uint8_t>(8 * size_of(array.type())), 1};
  const int device = array.device().is_gpu() ? nb::device::cuda::value : nb::device::cpu::value;
  return nb::cast(nb::ndarray<nb::array_api, ReadOnly...>(array.data(), shape.size(), shape.data(),
                                                          self, array.strides().data(), type,
                                                          device, array.device().index()));
}

/// Calls `Function` with the GIL released.
template <auto Function>
struct Released;

template <class Result, class... Parameters, Result (*Function)(Parameters...)>
struct Released<Function> {
  static Result call(Parameters... arguments) {
    return without_gil([&] { return Function(arguments...); });
  }
};

template <class Operation>
std::vector<std::string_view> operation_names(Operation last) {
  std::vector<std::string_view> names;
  for (int index = 0; index <= static_cast<int>(last); ++index) {
    names.push_back(name_of(static_cast<Operation>(index)));
  }
  return names;
}

ReduceOptions reduce_options(const std::optional<Axes>& axes, bool keepdims,
                             const std::optional<TypeName>& type = {}) {
  return {.axes = axes, .keepdims = keepdims, .type = to_element_type(type)};
}

ScanOptions scan_options(std::optional<int> axis, int kind,
                         const std::optional<TypeName>& type = {}) {
  return {.axis = axis, .kind = static_cast<ScanKind>(kind), .type = to_element_type(type)};
}

template <Array (*Locate)(const Array&, const ArgReduceOptions&)>
Array locate_extreme(const Array& self, std::optional<int> axis, bool keepdims) {
  return without_gil([&] { return Locate(self, {.axis = axis, .keepdims = keepdims}); });
}

void bind_array_layout(nb::class_<Array>& type) {
  type.def("__init__",
           [](Array* self, const Stream& stream, const Extents& shape, TypeName name) {
             new (self) Array(stream, shape, to_element_type(name));
           })
      .def_static("borrow", borrow_array)
      .def_prop_ro("stream", [](const Array& self) { return self.stream(); })
      .def_prop_ro("type", [](const Array& self) { return name_of(self.type()); })
      .def_prop_ro("shape", [](const Array& self) -> const Extents& { return self.shape(); })
      .def_prop_ro("strides", &Array::strides)
      .def_prop_ro("size", &Array::size)
      .def_prop_ro("address",
                   [](const Array& self) { return reinterpret_cast<std::uintptr_t>(self.data()); })
      .def_prop_ro("is_contiguous", &Array::is_contiguous)
      .def_prop_ro("is_read_only", &Array::is_read_only)
      .def(
          "slice",
          [](const Array& self, int axis, std::optional<std::int64_t> start,
             std::optional<std::int64_t> stop,
             std::int64_t step) { return self.slice({start, stop, step}, axis); },
          "axis"_a, "start"_a.none(), "stop"_a.none(), "step"_a)
      .def("at", &Array::at)
      .def("transpose", &Array::transpose)
      .def("broadcast_to",
           [](const Array& self, const Extents& shape) { return self.broadcast_to(shape); })
      .def("moveaxis", nb::overload_cast<const Array&, const Axes&, const Axes&>(moveaxis))
      .def("unstack", unstack)
      .def_static("broadcast_arrays", broadcast_arrays)
      .def("real", &Array::real)
      .def("imag", &Array::imag)
      .def("reshape",
           [](const Array& self, const Extents& shape) {
             return without_gil([&] { return self.reshape(shape); });
           })
      .def("make_ready_for",
           [](const Array& self, const Stream& stream) {
             without_gil([&] { arrays::begin_use(self, stream); });
           })
      .def("dlpack_exporter", [](nb::handle self, std::uint8_t code) {
        return nb::cast<const Array&>(self).is_read_only() ? dlpack_exporter<nb::ro>(self, code)
                                                           : dlpack_exporter<>(self, code);
      });
}

void bind_array_copies(nb::class_<Array>& type) {
  type.def("astype",
           [](const Array& self, TypeName name) {
             return without_gil([&] { return self.astype(to_element_type(name)); });
           })
      .def("to", [](const Array& self,
                    const Stream& stream) { return without_gil([&] { return self.to(stream); }); })
      .def("assign",
           [](const Array& self, const OperandLike& source) {
             const kp::Operand operand = to_array_operand(source);
             without_gil([&] { self.assign(operand); });
           })
      .def(
          "read",
          [](const Array& self, const nb::ndarray<nb::c_contig, nb::device::cpu>& host) {
            without_gil([&] { self.read({static_cast<std::byte*>(host.data()), host.nbytes()}); });
          },
          "host"_a.noconvert(), nb::sig("def read(self, host: object) -> None"))
      .def("save",
           [](const Array& self, const Path& file) { without_gil([&] { save_npy(file, self); }); })
      .def_static("load",
                  [](const Stream& stream, const Path& file) {
                    return without_gil([&] { return load_npy(stream, file); });
                  })
      .def_static(
          "arange",
          [](const Stream& stream, const std::vector<OperandLike>& range,
             const std::optional<TypeName>& name) {
            const std::vector<kp::Operand> numbers = to_array_operands(range);
            return without_gil([&] {
              return arange(stream, *numbers.at(0).number(), *numbers.at(1).number(),
                            *numbers.at(2).number(), to_element_type(name));
            });
          },
          "stream"_a, "range"_a, "type"_a.none())
      .def_static("concatenate", Released<concatenate>::call)
      .def("take", Released<take>::call, "indices"_a, "axis"_a.none())
      .def("put",
           [](const Array& self, const Array& indices, const OperandLike& values) {
             const kp::Operand operand = to_array_operand(values);
             without_gil([&] { put(self, indices, operand); });
           })
      .def("where", [](const Array& self, const OperandLike& a, const OperandLike& b) {
        const kp::Operand choices[] = {to_array_operand(a), to_array_operand(b)};
        return without_gil([&] { return where(self, choices[0], choices[1]); });
      });
}

void bind_array_operations(nb::class_<Array>& type) {
  type.def_static("unary_names", [] { return operation_names(UnaryOperation::fraction); })
      .def_static("binary_names", [] { return operation_names(BinaryOperation::logical_xor); })
      .def_static("result_type",
                  [](const std::vector<OperandLike>& operands) {
                    return name_of(result_type(to_array_operands(operands)));
                  })
      .def(
          "unary",
          [](const Array& self, int operation, const OptionalArray& out) {
            return without_gil(
                [&] { return apply(static_cast<UnaryOperation>(operation), self, out); });
          },
          "operation"_a, "out"_a.none())
      .def_static(
          "binary",
          [](int operation, const OperandLike& a, const OperandLike& b, const OptionalArray& out) {
            const kp::Operand inputs[] = {to_array_operand(a), to_array_operand(b)};
            return without_gil([&] {
              return apply(static_cast<BinaryOperation>(operation), inputs[0], inputs[1], out);
            });
          },
          "operation"_a, "a"_a, "b"_a, "out"_a.none())
      .def(
          "reduce",
          [](const Array& self, int operation, const std::optional<Axes>& axes, bool keepdims,
             const std::optional<TypeName>& name) {
            return without_gil([&] {
              return reduce(static_cast<FoldOperation>(operation), self,
                            reduce_options(axes, keepdims, name));
            });
          },
          "operation"_a, "axes"_a.none(), "keepdims"_a, "type"_a.none())
      .def(
          "scan",
          [](const Array& self, int operation, std::optional<int> axis, int kind,
             const std::optional<TypeName>& name) {
            return without_gil([&] {
              return scan(static_cast<FoldOperation>(operation), self,
                          scan_options(axis, kind, name));
            });
          },
          "operation"_a, "axis"_a.none(), "kind"_a, "type"_a.none())
      .def("argmin", locate_extreme<argmin>, "axis"_a.none(), "keepdims"_a)
      .def("argmax", locate_extreme<argmax>, "axis"_a.none(), "keepdims"_a)
      .def("dot", Released<dot>::call)
      .def_static("sum_products", Released<arrays::sum_products>::call);
}

template <class Definition>
Source fold_source_from(const std::vector<std::string>& fields) {
  return kp::to_source(Definition{fields.at(0), fields.at(1), fields.at(2), fields.at(3),
                                  fields.at(4), fields.at(5)});
}

void bind_custom_operations(nb::class_<Array>& type) {
  using Inputs = const std::vector<OperandLike>&;
  type.def_static("elementwise_source",
                  [](const std::vector<std::string>& fields) {
                    return kp::to_source(ElementwiseDefinition{fields.at(0), fields.at(1),
                                                               fields.at(2), fields.at(3)});
                  })
      .def_static("reduction_source", fold_source_from<ReductionDefinition>)
      .def_static("scan_source", fold_source_from<ScanDefinition>)
      .def_static(
          "run_elementwise",
          [](const Module& module, Inputs inputs, const std::vector<Array>& outputs) {
            const std::vector<kp::Operand> operands = to_array_operands(inputs);
            return without_gil([&] { return Elementwise(module).apply(operands, outputs); });
          })
      .def_static(
          "run_reduction",
          [](const Module& module, Inputs inputs, const std::optional<Axes>& axes, bool keepdims) {
            const std::vector<kp::Operand> operands = to_array_operands(inputs);
            return without_gil(
                [&] { return Reduction(module).apply(operands, reduce_options(axes, keepdims)); });
          },
          "module"_a, "inputs"_a, "axes"_a.none(), "keepdims"_a)
      .def_static(
          "run_scan",
          [](const Module& module, Inputs inputs, std::optional<int> axis, int kind) {
            const std::vector<kp::Operand> operands = to_array_operands(inputs);
            return without_gil(
                [&] { return Scan(module).apply(operands, scan_options(axis, kind)); });
          },
          "module"_a, "inputs"_a, "axis"_a.none(), "kind"_a);
}

using RealDraw = Array (random::Generator::*)(const Shape&, ScalarType, double, double);

template <RealDraw Draw>
Array draw_reals(random::Generator& self, const Extents& shape, TypeName name, double first,
                 double second) {
  return without_gil([&] { return (self.*Draw)(shape, to_element_type(name), first, second); });
}

template <class Engine>
random::Generator* make_generator(const Stream& stream, std::uint64_t seed,
                                  std::uint64_t subsequence) {
  return new Engine(stream, seed, subsequence);
}

void bind_generators(nb::module_& module) {
  using random::Generator;
  nb::class_<Generator>(module, "GeneratorHandle")
      .def_static("philox", make_generator<random::Philox>)
      .def_static("xorwow", make_generator<random::Xorwow>)
      .def_static("mrg32k3a", make_generator<random::Mrg32k3a>)
      .def_static(
          "sobol",
          [](const Stream& stream, int dimensions, std::optional<std::uint64_t> seed)
              -> Generator* { return new random::Sobol(stream, dimensions, seed); },
          "stream"_a, "dimensions"_a, "seed"_a.none())
      .def_prop_ro("offset", &Generator::offset)
      .def("skip", &Generator::skip)
      .def("bits",
           [](Generator& self, const Extents& shape) {
             return without_gil([&] { return self.bits(shape); });
           })
      .def("uniform", draw_reals<&Generator::uniform>)
      .def("normal", draw_reals<&Generator::normal>)
      .def("log_normal", draw_reals<&Generator::log_normal>)
      .def("poisson", [](Generator& self, const Extents& shape, double mean) {
        return without_gil([&] { return self.poisson(shape, mean); });
      });
}

void translate_index_error(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const IndexError& error) {
    const nb::object type =
        nb::module_::import_("kernelpack._arrays.array").attr("OutOfRangeError");
    PyErr_SetString(type.ptr(), error.what());
  }
}

}  // namespace

void bind_arrays(nb::module_& module) {
  nb::register_exception_translator(translate_index_error);
  nb::class_<Array> type(module, "ArrayHandle");
  type.def_static("set_up", [](nb::handle array_class, const Path& pack_folder) {
    register_array_reader(array_class, read_own_array);
    array_pack_folder() = pack_folder;
  });
  bind_array_layout(type);
  bind_array_copies(type);
  bind_array_operations(type);
  bind_custom_operations(type);
  bind_generators(module);
}

}  // namespace kp::python

// NOLINTNEXTLINE(bugprone-macro-parentheses)
#define KERNELPACK_OPEN_PART(part)                            \
  const kp::Pack& kp::embedded::kernelpack_array_##part() {   \
    static const Pack& pack = python::open_array_pack(#part); \
    return pack;                                              \
  }

KERNELPACK_OPEN_PART(core)
KERNELPACK_OPEN_PART(elementwise)
KERNELPACK_OPEN_PART(indexing)
KERNELPACK_OPEN_PART(reduce)
KERNELPACK_OPEN_PART(scan)
KERNELPACK_OPEN_PART(random)
