#include "operands.hpp"

#include <algorithm>
#include <utility>

#include "array/sharing.hpp"
#include "attributes.hpp"
#include "core/members.hpp"
#include "core/parameter_types.hpp"
#include "core/scalar_table.hpp"
#include "kernelpack/texture.hpp"
#include "runtime/conversion.hpp"
#include "runtime/cuda/unified_memory.hpp"
#include "runtime/time_units.hpp"
#include "runtime/value_shapes.hpp"
#include "runtime/variable_numbers.hpp"
#include "tensor_maps.hpp"
#include "torch_tensors.hpp"

namespace kp::python {
namespace {

constexpr int deepest_nesting = 32;

/// An integer that is outside the range of `int64_t`.
[[gnu::noinline]] Argument read_large_integer(nb::handle number, bool negative) {
  const std::uint64_t low = PyLong_AsUnsignedLongLongMask(number.ptr());
  const nb::object upper = number >> nb::int_(64);
  std::int64_t as_signed = 0;
  std::uint64_t as_unsigned = 0;
  if (negative ? !nb::try_cast(upper, as_signed) : !nb::try_cast(upper, as_unsigned)) {
    fail(ErrorKind::invalid_argument, "The integer does not fit in 128 bits.");
  }
  const std::uint64_t high = negative ? as_signed : as_unsigned;
  return high == 0 ? Argument::unsigned_integer(low)
                   : Argument::wide_integer({low, high, negative});
}

Argument read_integer(nb::handle number) {
  int overflow = 0;
  const long long value = PyLong_AsLongLongAndOverflow(number.ptr(), &overflow);
  return overflow == 0 ? Argument::integer(value) : read_large_integer(number, overflow < 0);
}

/// The names of the fields of a dataclass or an instance of a Warp struct; otherwise None.
nb::object attribute_names(nb::handle object) {
  const nb::object warp_struct = attribute_or(object, "_cls"_name);
  return attribute_or(warp_struct, "vars"_name, attribute_or(object, "__dataclass_fields__"_name));
}

nb::tuple map_names(nb::handle names, const auto& get) {
  nb::list values;
  for (const nb::handle name : names) {
    values.append(get(name));
  }
  return nb::tuple(values);
}

/// NumPy's scalars, and not its arrays of no dimensions.
bool is_scalar(const StridedView& view) {
  return view.dimensions == 0 && view.first.read_only && view.first.device == Device::cpu();
}

/// A NumPy record, a ctypes structure or an array of those.
bool is_host_record(const StridedView& view) {
  return view.first.element_type == ScalarType::none && view.first.device == Device::cpu();
}

bool names_component(nb::handle name, const Parameter& vector) {
  const nb::str text(name);
  const std::size_t count = vector.size / std::max<std::size_t>(size_of(vector.scalar), 1);
  return nb::len(text) == 1 && std::string_view("xyzw").find(text.c_str()) < count;
}

/// Begins the message of a failure with the argument that it is about.
template <class Work, class Subject>
auto explaining(const Work& work, const Subject& subject) {
  try {
    return work();
  } catch (const Error& error) {
    fail(error.kind(), "{}: {}", subject(), error.what());
  }
}

/// A host array or NumPy scalar, for a parameter that is no pointer.
Argument by_value(const StridedView& view, const Parameter& parameter) {
  const ScalarType type = view.first.element_type;
  if (view.dimensions == 0 && type != ScalarType::none) {
    return read_number(type, view.first.address);
  }
  const bool is_raw = type == ScalarType::none || type == ScalarType::uint8;
  if (!is_raw && parameter.scalar != ScalarType::none && type != parameter.scalar) {
    fail(ErrorKind::invalid_argument, "It is {}, but got an array of {}.", type_text(parameter),
         name_of(type));
  }
  return Argument::bytes({view.first.address, view.element_count() * view.first.element_size});
}

}  // namespace

std::optional<Argument> read_builtin_number(nb::handle object) {
  if (PyFloat_CheckExact(object.ptr())) {
    return Argument::real(PyFloat_AsDouble(object.ptr()));
  }
  if (PyBool_Check(object.ptr())) {
    const bool value = object.is(Py_True);
    return Argument::of(value);
  }
  return nb::isinstance<nb::int_>(object) ? std::optional(read_integer(object)) : std::nullopt;
}

Operands::Operands(const std::string& kernel, bool for_pointers)
    : kernel_(kernel), scope_{.for_pointers = for_pointers} {}

void Operands::read(Objects arguments) {
  operands_.reserve(operands_.size() + arguments.size());
  roots_.reserve(roots_.size() + arguments.size());
  for (PyObject* argument : arguments) {
    roots_.push_back(operands_.size());
    operands_.emplace_back();
    try {
      read_operand(roots_.back(), argument, 0);
    } catch (const Error& error) {
      unreadable_.emplace(roots_.size() - 1, error);
    } catch (const nb::python_error& error) {
      if (!error.matches(PyExc_ValueError) && !error.matches(PyExc_BufferError)) {
        throw;
      }
      const Error refusal(ErrorKind::invalid_argument, nb::str(error.value()).c_str());
      unreadable_.emplace(roots_.size() - 1, refusal);
    }
  }
}

void Operands::throw_if_unreadable(std::size_t position) const {
  if (unreadable_ && unreadable_->first == position) {
    throw unreadable_->second;
  }
}

void Operands::read_operand(std::size_t index, nb::handle object, int depth) {
  Operand& operand = operands_[index];
  operand.object = object;
  const auto read_own = [&](const auto& own) {
    operand.content = own.kernel_argument();
    note_device(own.device());
    if (own.device().is_gpu()) {
      add_owner({ArrayOwner::Kind::own_stream});
    }
  };

  if (const auto number = read_builtin_number(object)) {
    operand.content = *number;
  } else if (object.is_none() || read_as_array(operand)) {
    return;
  } else if (nb::isinstance<Memory>(object)) {
    read_own(nb::cast<const Memory&>(object));
  } else if (nb::isinstance<MappedArray>(object)) {
    read_tensor_map(index, nb::cast<const MappedArray&>(object));
  } else if (nb::isinstance<Texture>(object)) {
    read_own(nb::cast<const Texture&>(object));
  } else if (nb::isinstance<Surface>(object)) {
    read_own(nb::cast<const Surface&>(object));
  } else if (PyTuple_Check(object.ptr()) || PyList_Check(object.ptr())) {
    read_items(index, nb::tuple(object), nb::none(), depth);
  } else if (PyDict_Check(object.ptr())) {
    read_items(index, nb::tuple(object.attr("values")()), object, depth);
  } else if (PyComplex_Check(object.ptr())) {
    read_items(index, nb::make_tuple(object.attr("real"), object.attr("imag")), nb::none(), depth);
  } else if (const nb::object names = attribute_names(object); !names.is_none()) {
    const auto get = [&](nb::handle name) { return nb::getattr(object, name); };
    read_items(index, map_names(names, get), names, depth);
  } else if (const nb::object value = attribute_or(object, "value"_name);
             read_builtin_number(value)) {
    operand.content = *read_builtin_number(value);  // An Enum, or one of Warp's scalars.
  } else {
    fail(ErrorKind::invalid_argument,
         "A kernel cannot take a {}. It takes numbers, arrays, structs and None.",
         type_name_of(object));
  }
}

bool Operands::read_as_array(Operand& operand) {
  auto& array = operand.content.emplace<ForeignArray>();
  if (!read_array(operand.object, scope_, array)) {
    return false;
  }
  if (array.view.first.device && !is_scalar(array.view)) {
    note_device(*array.view.first.device);
    has_host_arrays_ |= !array.owner;
  }
  if (array.owner) {
    add_owner(*array.owner);
  }
  if (array.lender != nullptr) {
    lenders_.push_back(array.lender);
  }
  has_tensors_ |= array.tensor.is_valid();
  return true;
}

/// The array becomes an operand that belongs to no argument, so it is ordered and kept as all are.
void Operands::read_tensor_map(std::size_t index, const MappedArray& mapped) {
  operands_[index].content = mapped.map.kernel_argument();

  Operand& array = operands_.emplace_back();
  array.object = mapped.array;
  array.is_stored_to = !mapped.map.options().read_only;
  read_as_array(array);
  mapped.check_unmoved(std::get<ForeignArray>(array.content).view);
}

bool Operands::search_for_unified_array(Device gpu) const {
  return std::ranges::any_of(operands_, [&](const Operand& operand) {
    const auto* array = std::get_if<ForeignArray>(&operand.content);
    return array != nullptr && array->view.first.device == Device::cpu() &&
           !is_scalar(array->view) && cuda::is_unified(array->view.first, gpu);
  });
}

void Operands::read_skipped_shapes() {
  if (!std::exchange(scope_.for_pointers, false)) {
    return;
  }
  for (Operand& operand : operands_) {
    auto* array = std::get_if<ForeignArray>(&operand.content);
    if (array != nullptr && array->owner && array->view.dimensions == 0) {
      read_array(operand.object, scope_, *array);
    }
  }
}

void Operands::add_owner(const ArrayOwner& owner) {
  if (std::ranges::find(owners_, owner) == owners_.end()) {
    owners_.push_back(owner);
  }
}

nb::list Operands::array_objects() const {
  nb::list objects;
  for (const Operand& operand : operands_) {
    if (operand.object.is_valid()) {
      objects.append(operand.object);
    }
  }
  for (const nb::object& owner : scope_.owners) {
    objects.append(owner);
  }
  return objects;
}

void Operands::note_write_to(const Operand& operand) const {
  if (const auto* items = std::get_if<Items>(&operand.content)) {
    for (const Operand& item : std::span(operands_).subspan(items->first, items->count)) {
      note_write_to(item);
    }
  } else if (const auto* array = std::get_if<ForeignArray>(&operand.content);
             array != nullptr && !operand.is_only_read) {
    if (array->tensor.is_valid()) {
      note_tensor_write(array->tensor);
    } else if (array->lender != nullptr) {
      array->lender->note_write();
    }
  }
}

void Operands::note_writes_through_maps() const {
  for (const Operand& operand : operands_) {
    if (operand.is_stored_to) {
      note_write_to(operand);
    }
  }
}

void Operands::read_items(std::size_t index, const nb::tuple& items, nb::handle names, int depth) {
  if (depth >= deepest_nesting) {
    fail(ErrorKind::limit, "It nests more than {} deep.", deepest_nesting);
  }
  const nb::tuple keys = names.is_none() ? nb::tuple() : nb::tuple(names);
  scope_.owners.push_front(items);
  scope_.owners.push_front(keys);
  const std::size_t first = operands_.size();
  operands_[index].content = Items{first, items.size()};
  operands_.resize(first + items.size());
  for (std::size_t i = 0; i < items.size(); ++i) {
    if (i < keys.size()) {
      operands_[first + i].field_name = keys[i];
    }
    read_operand(first + i, items[i], depth + 1);
  }
}

void Operands::note_device(Device device) {
  if (!device_ || (*device_ != device && !device_->is_gpu())) {
    device_ = device;
  }
}

std::pmr::vector<Argument> Operands::as_arguments(const KernelInfo& kernel, RecordChecks& records) {
  if (roots_.size() != kernel.parameters.size()) {
    fail(ErrorKind::invalid_argument, "{} takes {}, but got {}.", kernel.declaration(),
         counted(kernel.parameters.size(), "argument"), roots_.size());
  }
  std::pmr::vector<Argument> arguments(&memory_);
  arguments.reserve(roots_.size());
  for (std::size_t i = 0; i < roots_.size(); ++i) {
    const Parameter& parameter = kernel.parameters[i];
    arguments.push_back(explaining(
        [&] {
          throw_if_unreadable(i);
          return to_argument(roots_[i], parameter, records);
        },
        [&] {
          const std::string name = parameter.name.empty() ? "" : formatted(" ({})", parameter.name);
          return formatted("Argument {}{} of {}", i + 1, name, kernel.declaration());
        }));
  }
  return arguments;
}

Argument Operands::to_argument(std::size_t index, const Parameter& parameter,
                               RecordChecks& records) {
  const Operand& operand = operands_[index];
  if (const auto* argument = std::get_if<Argument>(&operand.content)) {
    return *argument;
  }
  if (std::holds_alternative<Items>(operand.content)) {
    return items_to_argument(index, parameter, records);
  }
  const auto* array = std::get_if<ForeignArray>(&operand.content);
  if (array == nullptr) {
    return Argument::pointer({});
  }
  const StridedView& view = array->view;
  if (!view.is_row_major()) {
    fail(
        ErrorKind::invalid_argument,
        "The array is not C-contiguous, and a pointer carries no strides. Pass a contiguous copy.");
  }
  const bool wants_value = parameter.kind == Parameter::Kind::aggregate ||
                           (parameter.kind == Parameter::Kind::scalar && view.dimensions == 0);
  if (is_scalar(view) || (wants_value && view.first.device == Device::cpu())) {
    if (is_host_record(view)) {
      records.check(operand.object, parameter);
    }
    return by_value(view, parameter);
  }
  Argument::Pointer pointer = view.first;
  pointer.size = view.element_count() * pointer.element_size;
  return Argument::pointer(pointer);
}

Argument Operands::items_to_argument(std::size_t index, const Parameter& parameter,
                                     RecordChecks& records) {
  // Making a `Value` would add a quarter to a launch, so a tuple of numbers that fit a vector goes
  // without. Anything else, and every error, is left to the encoder.
  const auto [first, count] = std::get<Items>(operands_[index].content);
  const Parameter component = number_of_type(parameter.scalar);
  PyObject* object = operands_[index].object.ptr();
  if (is_vector(parameter) && count * component.size == parameter.size &&
      (PyTuple_CheckExact(object) || PyList_CheckExact(object))) {
    auto* bytes = static_cast<std::byte*>(memory_.allocate(parameter.size));
    const Device host = Device::cpu();
    std::byte* slot = bytes;
    const auto converts = [&](const Operand& item) {
      const auto* number = std::get_if<Argument>(&item.content);
      return number != nullptr &&
             convert_argument(*number, component, host,
                              std::exchange(slot, slot + component.size)) == Misfit::none;
    };
    if (std::ranges::all_of(std::span(operands_).subspan(first, count), converts)) {
      return Argument::bytes({bytes, parameter.size});
    }
  }
  return Argument::value(values_.emplace_front(items_to_value(index, &parameter, &records)));
}

std::vector<Value> Operands::as_values(std::size_t first, std::size_t count) {
  std::vector<Value> values;
  values.reserve(count);
  for (std::size_t i = first; i < first + count; ++i) {
    explaining([&] { throw_if_unreadable(i); },
               [&] {
                 return formatted("{} {} of {}", first == 0 ? "Argument" : "Adjoint", i - first + 1,
                                  kernel_);
               });
    values.push_back(to_value(roots_[i], nullptr, nullptr));
  }
  return values;
}

Value Operands::as_value(const VariableInfo& variable) {
  RecordChecks records;
  return explaining(
      [&] {
        throw_if_unreadable(0);
        return to_value(roots_.front(), variable.type ? &*variable.type : nullptr, &records);
      },
      [&] { return "The variable " + variable.name; });
}

void Operands::check_elements(const VariableInfo& variable) const {
  const Operand& operand = operands_[roots_.front()];
  const auto* array = std::get_if<ForeignArray>(&operand.content);
  if (unreadable_ || array == nullptr || !variable.type) {
    return;
  }
  check_numbers(variable, array->view.first.element_type);
  if (is_host_record(array->view)) {
    explaining([&] { RecordChecks().check(operand.object, *variable.type); },
               [&] { return "The variable " + variable.name; });
  }
}

/// `wanted` is the C++ type that the value is for. It is null for a Warp or Numba kernel, whose
/// overload is chosen by the values.
Value Operands::to_value(std::size_t index, const Parameter* wanted, RecordChecks* records) {
  Operand& operand = operands_[index];
  if (const auto* argument = std::get_if<Argument>(&operand.content)) {
    return *argument;
  }
  if (std::holds_alternative<Items>(operand.content)) {
    return items_to_value(index, wanted, records);
  }
  const auto* array = std::get_if<ForeignArray>(&operand.content);
  if (array == nullptr) {
    return {};
  }

  if (wanted != nullptr && wanted->kind == Parameter::Kind::pointer) {
    operand.is_only_read = !wanted->writable;
  } else if (wanted != nullptr && is_host_record(array->view)) {
    records->check(operand.object, *wanted);
    return array->view;
  }
  // A copy of the view, since taking a struct apart adds operands.
  return is_scalar(array->view) ? scalar_to_value(index, StridedView(array->view))
                                : Value(array->view);
}

Value Operands::items_to_value(std::size_t index, const Parameter* wanted, RecordChecks* records) {
  const auto [first, count] = std::get<Items>(operands_[index].content);

  // Names count for a C++ struct, also those of a named tuple, and for a vector if they are its
  // own.
  const nb::handle object = operands_[index].object;
  if (wanted != nullptr && PyTuple_Check(object.ptr()) && !PyTuple_CheckExact(object.ptr())) {
    const nb::tuple names(attribute_or(object, "_fields"_name, nb::tuple()));
    scope_.owners.push_front(names);
    for (std::size_t i = 0; i < std::min(count, names.size()); ++i) {
      operands_[first + i].field_name = names[i];
    }
  }
  const auto has_name = [&](const Operand& item) {
    return item.field_name.is_valid() &&
           (wanted == nullptr || is_struct(*wanted) ||
            (is_vector(*wanted) && names_component(item.field_name, *wanted)));
  };

  if (std::ranges::all_of(std::span(operands_).subspan(first, count), has_name)) {
    Value::Fields fields;
    fields.reserve(count);
    for (std::size_t i = 0; i < count; ++i) {
      const auto name = nb::cast<std::string>(nb::str(operands_[first + i].field_name));
      fields.push_back({name, to_value(first + i, part_of(wanted, name, i), records)});
    }
    return Value::fields(std::move(fields));
  }
  Value::List list;
  list.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    list.push_back(to_value(first + i, part_of(wanted, "", i), records));
  }
  return Value::list(std::move(list));
}

/// A structured or complex scalar is taken apart, so that each part is checked and converted.
Value Operands::scalar_to_value(std::size_t index, const StridedView& view) {
  const ScalarType type = view.first.element_type;
  const nb::handle object = operands_[index].object;
  const nb::object names = attribute_or(attribute_or(object, "dtype"_name), "names"_name);
  if (traits_of(type).number_class == ScalarClass::complex) {
    read_items(index, nb::make_tuple(object.attr("real"), object.attr("imag")), nb::none(), 0);
  } else if (!names.is_none()) {
    const auto get = [&](nb::handle name) { return nb::object(object[name]); };
    read_items(index, map_names(names, get), names, 0);
  } else if (is_time(view.first.element_name)) {
    return view;
  } else if (type == ScalarType::none) {
    return Argument::bytes({view.first.address, view.first.element_size});
  } else {
    return read_number(type, view.first.address);
  }
  return items_to_value(index, nullptr, nullptr);
}

}  // namespace kp::python
