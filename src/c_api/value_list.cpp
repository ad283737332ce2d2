#include "c_api/value_list.hpp"

#include <new>

#include "c_api/arguments.hpp"
#include "c_api/handles.hpp"
#include "kernelpack/error.hpp"

namespace kp::c_api {
namespace {

bool place_number(const kp_argument& argument, const Argument& number, Value* place) {
  new (place) Value(number);
  return argument.scalar_type == KP_SCALAR_NONE;
}

/// Whether it is numbers of a stated type in a kp_memory.
bool is_usual_array(const kp_argument& argument) {
  return argument.scalar_type != KP_SCALAR_NONE && argument.scalar_type <= KP_SCALAR_COMPLEX128 &&
         argument.size == 0 && argument.flags <= KP_ARGUMENT_READ_ONLY &&
         is_handle(argument.memory) && argument.address == nullptr;
}

Argument::Pointer first_element(const kp_argument& argument) {
  const Memory& memory = argument.memory->memory;
  const auto type = static_cast<ScalarType>(argument.scalar_type);
  return {.address = memory.data(),
          .element_type = type,
          .element_size = size_of(type),
          .read_only = argument.flags != 0,
          .device = memory.device(),
          .size = memory.size()};
}

bool place_memory(const kp_argument& argument, Value* place) {
  if (!is_usual_array(argument)) {
    return false;
  }

  StridedView view{.first = first_element(argument), .dimensions = 1};
  view.shape[0] = static_cast<std::int64_t>(*view.first.size / view.first.element_size);
  view.strides[0] = static_cast<std::int64_t>(view.first.element_size);
  new (place) Value(view);
  return true;
}

bool place_view(const kp_argument& argument, Value* place) {
  if (!is_usual_array(argument) || argument.shape == nullptr) {
    return false;
  }

  const std::span strides(argument.strides, argument.strides != nullptr ? argument.count : 0);
  try {
    new (place) Value(
        StridedView::make(first_element(argument), {argument.shape, argument.count}, strides));
    return true;
  } catch (const Error&) {
    return false;  // `read_values` says which argument it was.
  }
}

/// Makes a value at `place`, and says whether it could.
bool place_usual(const kp_argument& argument, Value* place) {
  if (argument.struct_size != sizeof argument || argument.name != nullptr) {
    return false;
  }
  switch (argument.kind) {
    case KP_ARGUMENT_INTEGER:
      return is_tidy<KP_ARGUMENT_INTEGER>(argument) &&
             place_number(argument, Argument::integer(argument.integer), place);
    case KP_ARGUMENT_REAL:
      return is_tidy<KP_ARGUMENT_REAL>(argument) &&
             place_number(argument, Argument::real(argument.real), place);
    case KP_ARGUMENT_MEMORY:
      return is_tidy<KP_ARGUMENT_MEMORY>(argument) && place_memory(argument, place);
    case KP_ARGUMENT_VIEW:
      return is_tidy<KP_ARGUMENT_VIEW>(argument) && place_view(argument, place);
    default:
      return false;
  }
}

}  // namespace

ValueList::ValueList(const kp_argument* arguments, std::uint64_t count) {
  auto* places = reinterpret_cast<Value*>(usual_);
  bool are_usual = arguments != nullptr && count <= most_usual;
  for (std::size_t i = 0; are_usual && i < count; ++i) {
    are_usual = place_usual(arguments[i], places + i);
  }

  if (are_usual) {
    values_ = {places, count};
  } else {
    others_ = read_values(arguments, count, "arguments");
    values_ = others_;
  }
}

}  // namespace kp::c_api
