#include "runtime/encoder.hpp"

#include <algorithm>
#include <cstring>

#include "core/members.hpp"
#include "core/parameter_types.hpp"
#include "runtime/conversion.hpp"
#include "runtime/time_units.hpp"
#include "runtime/value_shapes.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

template <class Content>
const Content* holding(const Value& value) {
  return std::get_if<Content>(&value.content());
}

/// The value, if it is an array of numbers that the host can read.
const StridedView* host_numbers(const Value& value) {
  const auto* view = holding<StridedView>(value);
  const bool readable = view != nullptr && view->first.device == Device::cpu() &&
                        view->first.element_type != ScalarType::none;
  return readable ? view : nullptr;
}

/// Copies a value that is `size` bytes of no stated type in the host's memory, and says if it was.
bool copy_untyped_bytes(const Value& value, std::size_t size, std::byte* out) {
  const void* data = nullptr;
  if (const auto* bytes = holding<Value::Bytes>(value)) {
    if (bytes->type == ScalarType::none && bytes->data.size() == size) {
      data = bytes->data.data();
    }
  } else if (const auto* view = holding<StridedView>(value)) {
    const Argument::Pointer& first = view->first;
    const bool is_untyped =
        first.element_type == ScalarType::none || first.element_type == ScalarType::uint8;
    if (is_untyped && !is_time(first.element_name) && first.device == Device::cpu() &&
        view->is_row_major() && view->element_count() * first.element_size == size) {
      data = first.address;
    }
  }

  if (data != nullptr) {
    std::memcpy(out, data, size);
  }
  return data != nullptr;
}

/// Where a part lies: its bytes, and the members and indices that lead to it.
struct Slot {
  const Parameter& type;
  std::byte* out;
  const Slot* parent = nullptr;
  std::optional<std::size_t> index;  ///< Set for an element. A member has its type's name.

  Slot member(const Parameter& member) const { return {member, out + member.offset, this}; }

  std::string path() const {
    if (parent == nullptr) {
      return "";
    }
    return parent->path() + (index ? formatted("[{}]", *index) : "." + type.name);
  }
};

class Encoder {
 public:
  explicit Encoder(const Encoding& encoding) : encoding_(encoding) {}

  void encode(const Slot& slot, const Value& value) const {
    const Parameter& type = slot.type;
    if (encoding_.is_adjoint && holding<std::monostate>(value) != nullptr) {
      return;
    }

    const auto* bytes = holding<Value::Bytes>(value);
    const bool is_typed_number = bytes != nullptr && bytes->type != ScalarType::none;
    const auto* argument = holding<Argument>(value);
    const bool is_tensor_map =
        argument != nullptr && argument->kind() == Argument::Kind::tensor_map;
    if (type.kind == Parameter::Kind::view) {
      encode_view(slot, value);
    } else if (type.kind == Parameter::Kind::array) {
      encode_elements(slot, element_of(type), type.shape, value);
    } else if (type.kind != Parameter::Kind::aggregate || is_typed_number || is_tensor_map) {
      encode_single(slot, value);
    } else if (is_vector(type)) {
      encode_vector(slot, value);
    } else if (!copy_untyped_bytes(value, type.size, slot.out)) {
      is_128_bit_integer(type) ? encode_single(slot, value) : encode_struct(slot, value);
    }
  }

 private:
  /// A number or a pointer. In PTX a 16-bit float is a struct, and a complex number is one
  /// anywhere.
  void encode_single(const Slot& slot, const Value& value) const {
    const Argument argument = single_argument(slot, value);
    const Misfit misfit = convert_argument(argument, slot.type, encoding_.device, slot.out);
    if (misfit == Misfit::kind) {
      refuse_value(slot, value);
    }
    check(slot, misfit, argument);
    const Argument::Kind kind = argument.kind();
    const bool leads_to_memory = kind == Argument::Kind::pointer ||
                                 kind == Argument::Kind::object ||
                                 kind == Argument::Kind::tensor_map;
    if (encoding_.arrays != nullptr && leads_to_memory) {
      encoding_.arrays->push_back(argument);
    }
  }

  Argument single_argument(const Slot& slot, const Value& value) const {
    if (const auto* argument = holding<Argument>(value)) {
      return *argument;
    }
    if (const auto* bytes = holding<Value::Bytes>(value)) {
      return Argument::bytes({bytes->data.data(), bytes->data.size(), 0, bytes->type});
    }
    if (holding<std::monostate>(value) != nullptr) {
      return Argument::pointer({});
    }
    const auto* view = holding<StridedView>(value);
    if (view == nullptr) {
      refuse_value(slot, value);
    }

    const bool wants_pointer = slot.type.kind == Parameter::Kind::pointer;
    if (!wants_pointer && view->dimensions == 0 && host_numbers(value) != nullptr) {
      return read_number(view->first.element_type, view->first.address);
    }
    if (view->dimensions == 0 && view->first.device == Device::cpu() &&
        is_time(view->first.element_name)) {
      return time_argument(slot, *view);
    }
    if (!view->is_row_major()) {
      refuse(slot, "but the array is not contiguous in row-major order");
    }
    Argument::Pointer pointer = view->first;
    pointer.size = view->element_count() * pointer.element_size;
    return Argument::pointer(pointer);
  }

  /// A datetime64 or timedelta64, as a count of the parameter's own unit.
  Argument time_argument(const Slot& slot, const StridedView& time) const {
    std::int64_t count = 0;
    std::memcpy(&count, time.first.address, sizeof count);

    const std::string_view given = time.first.element_name;
    if (const char* problem = convert_time(count, given, slot.type.type)) {
      refuse(slot, formatted("but got a {}{}", given, problem));
    }
    return Argument::integer(count);
  }

  /// One of CUDA's vectors is an array whose elements have names too.
  void encode_vector(const Slot& slot, const Value& value) const {
    const Parameter component = number_of_type(slot.type.scalar);
    const std::uint32_t count = slot.type.size / std::max(component.size, 1U);

    if (const auto* fields = holding<Value::Fields>(value)) {
      Parameter named = slot.type;
      named.members = vector_components(component.scalar, count);
      encode_fields({named, slot.out, slot.parent, slot.index}, *fields);
    } else {
      encode_elements(slot, component, std::span(&count, 1), value);
    }
  }

  /// Writes the elements of `shape`, which is all of an array's or its last dimensions. They are
  /// given as nested lists, as one flat list, as a host array, or as bytes.
  void encode_elements(const Slot& slot, const Parameter& element,
                       std::span<const std::uint32_t> shape, const Value& value) const {
    const std::size_t count = element_count(shape);
    const std::size_t size = count * element.size;

    const auto* items = holding<Value::List>(value);
    if (items != nullptr && (items->size() == shape[0] || items->size() == count)) {
      const bool are_rows = items->size() == shape[0] && shape.size() > 1;
      for (std::size_t i = 0; i < items->size(); ++i) {
        std::byte* out = slot.out + i * (size / items->size());
        if (are_rows) {
          encode_elements({slot.type, out, &slot, i}, element, shape.subspan(1), (*items)[i]);
        } else {
          encode({element, out, &slot, i}, (*items)[i]);
        }
      }
      return;
    }

    const StridedView* view = host_numbers(value);
    if (view != nullptr && spells_out(*view, element, shape)) {
      if (view->first.element_type == only_scalar_in(element) && view->is_row_major() &&
          view->element_count() * view->first.element_size == size) {
        std::memcpy(slot.out, view->first.address, size);
      } else {
        encode_elements(slot, element, shape, read_numbers(*view));
      }
      return;
    }

    if (copy_untyped_bytes(value, size, slot.out)) {
      return;
    }
    if (count != 1) {
      refuse_value(slot, value);
    }
    encode({element, slot.out, &slot, 0}, value);
  }

  /// Whether `view` has the numbers of an array of `element`s. Vectors are its last dimension.
  static bool spells_out(const StridedView& view, const Parameter& element,
                         std::span<const std::uint32_t> shape) {
    if (!is_vector(element)) {
      return !is_struct(element) && has_shape_or_is_flat(view, shape);
    }
    return view.dimensions == shape.size() + 1 &&
           std::equal(shape.begin(), shape.end(), view.shape.begin()) &&
           view.shape[shape.size()] * size_of(element.scalar) == element.size;
  }

  void encode_struct(const Slot& slot, const Value& value) const {
    const std::vector<Parameter>& members = slot.type.members;
    if (!has_members(slot.type)) {
      refuse(slot,
             formatted("whose members are not recorded, so it can only be given as its {}. A union "
                       "has none, nor has a struct with bit-fields, an anonymous union or virtual "
                       "functions, nor code that was built elsewhere or by an older kernelpack",
                       counted(slot.type.size, "byte")));
    }
    if (const auto* fields = holding<Value::Fields>(value)) {
      encode_fields(slot, *fields);
      return;
    }

    // As in C++, the extents that a dim3 is not given are 1.
    const bool is_dim3 = slot.type.type == "dim3";
    const auto* list = holding<Value::List>(value);
    const std::span items = list != nullptr ? std::span(*list) : std::span(&value, is_dim3 ? 1 : 0);
    const std::size_t fewest = is_dim3 ? 1 : members.size();
    if ((list == nullptr && !is_dim3) || items.size() < fewest || items.size() > members.size()) {
      refuse_value(slot, value);
    }
    for (std::size_t i = 0; i < items.size(); ++i) {
      encode(slot.member(members[i]), items[i]);
    }
    for (std::size_t i = items.size(); i < members.size(); ++i) {
      encode(slot.member(members[i]), 1);
    }
  }

  void encode_fields(const Slot& slot, const Value::Fields& fields) const {
    const std::vector<Parameter>& members = slot.type.members;
    for (const Value::Field& field : fields) {
      if (std::ranges::find(members, field.name, &Parameter::name) == members.end()) {
        refuse(slot, formatted("which has no field '{}'{}", field.name, layout_of(slot.type)));
      }
    }

    for (const Parameter& member : members) {
      const auto field = std::ranges::find(fields, member.name, &Value::Field::name);
      if (field == fields.end()) {
        if (!encoding_.is_adjoint) {
          refuse(slot, formatted("whose field '{}' is missing", member.name));
        }
      } else if (std::ranges::count(field, fields.end(), member.name, &Value::Field::name) > 1) {
        refuse(slot, formatted("whose field '{}' is given twice", member.name));
      } else {
        encode(slot.member(member), field->value);
      }
    }
  }

  /// A Warp or Numba array.
  void encode_view(const Slot& slot, const Value& value) const {
    const auto* view = holding<StridedView>(value);
    if (view != nullptr && has_elements_of(slot.type, *view)) {
      check_view(slot, *view);
    } else if (holding<std::monostate>(value) == nullptr) {
      refuse_value(slot, value);
    }
    if (const char* problem = encoding_.write_view(slot.type, view, slot.out)) {
      refuse(slot, problem);
    }
  }

  void check_view(const Slot& slot, const StridedView& view) const {
    const Parameter& type = slot.type;
    const Misfit misfit = encoding_.is_adjoint && view.first.read_only
                              ? Misfit::read_only
                              : check_memory(view.first, type, encoding_.device);
    check(slot, misfit, Argument::pointer(view.first));

    if (!view.is_row_major(type.shape.size())) {
      refuse(slot, "but the components of the array's elements are not contiguous");
    }
    if ((type.order == Parameter::Order::row_major && !view.is_row_major()) ||
        (type.order == Parameter::Order::column_major && !view.is_column_major())) {
      refuse(slot, "but the array is not contiguous in that order");
    }
    for (std::size_t axis = 0; axis < type.shape.size(); ++axis) {
      if (view.shape[axis] > 1 && view.strides[axis] % std::int64_t{type.element_alignment} != 0) {
        refuse(slot,
               formatted("but a stride of {} bytes misaligns its elements", view.strides[axis]));
      }
    }
  }

  void check(const Slot& slot, Misfit misfit, const Argument& argument) const {
    if (misfit != Misfit::none) {
      fail(ErrorKind::invalid_argument, "{} {}.", encoding_.subject(slot.path()),
           explain(misfit, argument, slot.type, encoding_.device));
    }
  }

  [[noreturn]] void refuse(const Slot& slot, std::string_view problem) const {
    fail(ErrorKind::invalid_argument, "{} is {}, {}.", encoding_.subject(slot.path()),
         type_text(slot.type), problem);
  }

  [[noreturn]] void refuse_value(const Slot& slot, const Value& value) const {
    const bool is_view = slot.type.kind == Parameter::Kind::view;
    refuse(slot, formatted("but got {}{}", describe_value(value),
                           layout_of(is_view ? element_of(slot.type) : slot.type)));
  }

  /// The end of a message about a struct, which shows what it holds.
  static std::string layout_of(const Parameter& type) {
    return has_members(type) ? formatted("; {} has {}", declaration_of(type_text(type), type),
                                         counted(type.size, "byte"))
                             : "";
  }

  const Encoding& encoding_;
};

}  // namespace

void encode(const Encoding& encoding, const Parameter& type, const Value& value, std::byte* out) {
  std::fill_n(out, type.size, std::byte{0});
  Encoder(encoding).encode({type, out}, value);
}

}  // namespace kp
