#include "c_api/arguments.hpp"

#include <cstddef>

#include "c_api/handles.hpp"
#include "core/members.hpp"
#include "core/parameter_types.hpp"
#include "runtime/conversion.hpp"
#include "runtime/value_shapes.hpp"
#include "system/text.hpp"

namespace kp::c_api {
namespace {

/// With `deepest_type`, it ends a list that holds itself.
constexpr std::uint64_t most_items = 65'536;

/// Any shorter, and a pointer's `address` would be read as null.
constexpr std::uint32_t least_argument_size = offsetof(kp_argument, size);

/// In the order of their bits.
constexpr const char* field_names[] = {
    "scalar_type", "flags", "integer", "unsigned_integer", "real",  "memory", "address",
    "size",        "count", "shape",   "strides",          "items", "name"};

/// By their numbers.
constexpr const char* kind_names[] = {"",        "NULL", "INTEGER", "UNSIGNED", "REAL",   "MEMORY",
                                      "POINTER", "VIEW", "BYTES",   "LIST",     "MEMBERS"};

/// Whether the elements of an array are the items of KP_ARGUMENT_MEMBERS.
enum class Named : bool { no, yes };

void check_stride(const kp_argument& element, std::uint32_t stride) {
  if (element.struct_size != stride || stride < least_argument_size) {
    fail(ErrorKind::invalid_argument,
         "`struct_size` is {}. It must be at least {}, and the same throughout an array.",
         element.struct_size, least_argument_size);
  }
}

void check_fields(const kp_argument& argument, Named named) {
  if (argument.kind < KP_ARGUMENT_NULL || argument.kind > KP_ARGUMENT_MEMBERS) {
    fail(ErrorKind::invalid_argument, "`kind` is {}, which is no kp_argument_kind.", argument.kind);
  }
  if (argument.scalar_type > KP_SCALAR_COMPLEX128) {
    fail(ErrorKind::invalid_argument, "`scalar_type` is {}, which is no kp_scalar_type.",
         argument.scalar_type);
  }
  check_flags(argument.flags, KP_ARGUMENT_READ_ONLY, "flags");

  // A number in the wrong field would otherwise be launched as zero.
  const unsigned read = fields_of_kind[argument.kind] | (named == Named::yes ? field::name : 0U);
  if (sets_only(argument, read)) {
    return;
  }
  for (unsigned bit = 0; bit < std::size(field_names); ++bit) {
    if (!sets_only(argument, read | ~(1U << bit))) {
      fail(ErrorKind::invalid_argument, "`{}` is set, but this KP_ARGUMENT_{} does not read it.",
           field_names[bit], kind_names[argument.kind]);
    }
  }
}

ScalarType scalar_of(const kp_argument& argument) {
  return static_cast<ScalarType>(argument.scalar_type);
}

Argument::Pointer read_pointer(const kp_argument& argument) {
  const ScalarType scalar = scalar_of(argument);
  const std::size_t element_size = scalar != ScalarType::none ? size_of(scalar) : argument.size;
  if (argument.size != 0 && argument.size != element_size) {
    fail(ErrorKind::invalid_argument, "`size` is {}, but one element of {} has {}.", argument.size,
         name_of(scalar), counted(element_size, "byte"));
  }
  Argument::Pointer pointer{.address = argument.address,
                            .element_type = scalar,
                            .element_size = element_size,
                            .read_only = (argument.flags & KP_ARGUMENT_READ_ONLY) != 0};

  if (argument.kind == KP_ARGUMENT_MEMORY || argument.memory != nullptr) {
    const Memory& memory = checked(argument.memory, "memory").memory;
    pointer.address = memory.data();
    pointer.device = memory.device();
    pointer.size = memory.size();
  }
  return pointer;
}

StridedView read_view(const kp_argument& argument) {
  if (argument.memory != nullptr && argument.address != nullptr) {
    fail(ErrorKind::invalid_argument, "A view has a `memory` or an `address`, and not both.");
  }
  const Argument::Pointer first = read_pointer(argument);
  if (first.element_size == 0) {
    fail(ErrorKind::invalid_argument, "A view needs the `scalar_type` or `size` of its elements.");
  }

  const std::uint64_t count = argument.count;
  const StridedView view =
      StridedView::make(first, {count != 0 ? not_null(argument.shape, "shape") : nullptr, count},
                        {argument.strides, argument.strides != nullptr ? count : 0});
  if (first.address == nullptr && view.element_count() != 0) {
    fail(ErrorKind::invalid_argument, "A view that is not empty needs a `memory` or an `address`.");
  }
  return view;
}

Argument read_bytes(const kp_argument& argument) {
  const ScalarType scalar = scalar_of(argument);
  if (scalar != ScalarType::none && argument.size != size_of(scalar)) {
    fail(ErrorKind::invalid_argument, "`size` is {}, but a number of type {} has {}.",
         argument.size, name_of(scalar), counted(size_of(scalar), "byte"));
  }
  return Argument::bytes(
      {.data = not_null(argument.address, "address"), .size = argument.size, .type = scalar});
}

/// Nothing for an argument that needs a `Value` to hold its parts or its bytes.
std::optional<Argument> read_plain(const kp_argument& argument) {
  switch (argument.kind) {
    case KP_ARGUMENT_NULL:
      return Argument::pointer({});
    case KP_ARGUMENT_MEMORY:
    case KP_ARGUMENT_POINTER:
      return Argument::pointer(read_pointer(argument));
    case KP_ARGUMENT_BYTES:
      return read_bytes(argument);
    default:
      return std::nullopt;
  }
}

/// A number that states its type is first converted to that, as if for a parameter.
Value with_type(const Argument& number, ScalarType type) {
  if (type == ScalarType::none) {
    return number;
  }

  const Parameter stated = number_of_type(type);
  std::byte bytes[sizeof(std::uint64_t)];
  if (convert_argument(number, stated, Device::cpu(), bytes) != Misfit::none) {
    fail(ErrorKind::invalid_argument, "`scalar_type` is {}, which cannot hold {}.", name_of(type),
         describe_argument(number));
  }
  return read_number(type, bytes);
}

/// Reads one array of arguments and all that is within it.
class ArgumentReader {
 public:
  /// Calls `use` with each element. An error's message gains the element's place.
  template <class Use>
  void for_each(const kp_argument* array, std::uint64_t count, const char* name, Named named,
                Use use) {
    if (count == 0) {
      return;
    }
    if (count > items_left_ || depth_ > deepest_type) {
      fail(ErrorKind::limit, "Arguments may nest {} deep and have {} items in all.", deepest_type,
           most_items);
    }
    items_left_ -= count;

    ++depth_;
    const std::uint32_t stride = not_null(array, name)->struct_size;
    const auto* bytes = reinterpret_cast<const std::byte*>(array);
    for (std::uint64_t index = 0; index < count; ++index) {
      try {
        const ReadStruct element(reinterpret_cast<const kp_argument*>(bytes + index * stride),
                                 "argument");
        check_stride(*element, stride);
        check_fields(*element, named);
        use(*element);
      } catch (const Error& error) {
        fail(error.kind(), "{}[{}]: {}", name, index, error.what());
      }
    }
    --depth_;
  }

  std::vector<Value> read_list(const kp_argument* array, std::uint64_t count, const char* name) {
    std::vector<Value> values;
    values.reserve(std::min(count, items_left_));
    for_each(array, count, name, Named::no,
             [&](const kp_argument& item) { values.push_back(read_value(item)); });
    return values;
  }

  Value read_value(const kp_argument& argument) {
    switch (argument.kind) {
      case KP_ARGUMENT_INTEGER:
        return with_type(Argument::integer(argument.integer), scalar_of(argument));
      case KP_ARGUMENT_UNSIGNED:
        return with_type(Argument::unsigned_integer(argument.unsigned_integer),
                         scalar_of(argument));
      case KP_ARGUMENT_REAL:
        return with_type(Argument::real(argument.real), scalar_of(argument));
      case KP_ARGUMENT_VIEW:
        return read_view(argument);
      case KP_ARGUMENT_LIST:
        return Value::list(read_list(argument.items, argument.count, "items"));
      case KP_ARGUMENT_MEMBERS:
        return read_members(argument);
      default:
        return *read_plain(argument);
    }
  }

 private:
  Value read_members(const kp_argument& argument) {
    Value::Fields fields;
    fields.reserve(std::min(argument.count, items_left_));
    for_each(argument.items, argument.count, "items", Named::yes, [&](const kp_argument& item) {
      fields.push_back({not_null(item.name, "name"), read_value(item)});
    });
    return Value::fields(std::move(fields));
  }

  std::uint64_t items_left_ = most_items;
  int depth_ = 0;
};

}  // namespace

std::vector<Value> read_values(const kp_argument* arguments, std::uint64_t count,
                               const char* name) {
  return ArgumentReader().read_list(arguments, count, name);
}

ArgumentList::ArgumentList(const kp_argument* arguments, std::uint64_t count) {
  arguments_.reserve(std::min(count, most_items));
  ArgumentReader reader;
  reader.for_each(arguments, count, "arguments", Named::no, [&](const kp_argument& argument) {
    if (const auto plain = read_plain(argument)) {
      arguments_.push_back(*plain);
      return;
    }

    Value value = reader.read_value(argument);
    if (const auto* number = std::get_if<Argument>(&value.content())) {
      arguments_.push_back(*number);
      return;
    }
    values_.reserve(count);  // So that none of them ever moves.
    arguments_.push_back(Argument::value(values_.emplace_back(std::move(value))));
  });
}

}  // namespace kp::c_api
