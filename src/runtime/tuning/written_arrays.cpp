#include "runtime/tuning/written_arrays.hpp"

#include <algorithm>

#include "core/members.hpp"
#include "runtime/conversion.hpp"
#include "runtime/encoder.hpp"
#include "system/text.hpp"

namespace kp::detail {
namespace {

/// The pointers, objects and tensor maps that an argument is, or holds. Throws as a launch with it
/// would.
std::vector<Argument> arrays_in(const Argument& argument, const Parameter& parameter, Device device,
                                const std::string& subject) {
  std::vector<std::byte> slot(parameter.size);
  std::vector<Argument> arrays;
  if (argument.kind() == Argument::Kind::value) {
    const auto name_part = [&](const std::string& path) { return subject + path; };
    encode({.device = device, .subject = name_part, .arrays = &arrays}, parameter,
           argument.as_value(), slot.data());
    return arrays;
  }

  if (const Misfit misfit = convert_argument(argument, parameter, device, slot.data());
      misfit != Misfit::none) {
    fail(ErrorKind::invalid_argument, "{} {}.", subject,
         explain(misfit, argument, parameter, device));
  }
  if (argument.kind() == Argument::Kind::pointer || argument.kind() == Argument::Kind::object ||
      argument.kind() == Argument::Kind::tensor_map) {
    arrays.push_back(argument);
  }
  return arrays;
}

/// The memory of `array`, if the kernel may write to it by way of that parameter.
const Argument::Pointer* written_part(const Argument& array, const Parameter& parameter) {
  if (array.kind() == Argument::Kind::tensor_map) {
    return array.as_tensor_map().stored_to;
  }
  // Code that was compiled elsewhere may have lost its types, and then any pointer may be written.
  const bool may_write = reaches_writable_memory(parameter) || parameter.type.empty();
  if (!may_write || array.kind() != Argument::Kind::pointer) {
    return nullptr;
  }
  const Argument::Pointer& pointer = array.as_pointer();
  return pointer.read_only || pointer.address == nullptr ? nullptr : &pointer;
}

/// Whether the kernel may write, by way of an argument with these `arrays`, outside all of them.
bool hides_writes(const Parameter& parameter, std::span<const Argument> arrays) {
  const bool points_to_pointers =
      std::ranges::count(parameter.type, '*') > 1 && !parameter.type.starts_with("const ");
  if (parameter.kind == Parameter::Kind::pointer && points_to_pointers) {
    return true;
  }
  if (arrays.empty()) {
    return reaches_writable_memory(parameter);  // An address as a number, or a struct as bytes.
  }
  return std::ranges::any_of(arrays, [&](const Argument& array) {
    if (array.kind() == Argument::Kind::object) {
      return array.as_object().name == "surface";
    }
    const Argument::Pointer* pointer = written_part(array, parameter);
    return pointer != nullptr && !pointer->size;
  });
}

/// What a parameter tells of its array.
struct ArrayRole {
  std::string name;
  ScalarType type = ScalarType::none;
  bool is_compared = true;
};

void add_array(const Argument::Pointer& pointer, Device device, const ArrayRole& role,
               std::vector<WrittenArray>& written) {
  const std::size_t size = pointer.size.value_or(0);
  if (size == 0) {
    return;
  }

  written.push_back({.name = role.name,
                     .type = role.type != ScalarType::none ? role.type : pointer.element_type,
                     .memory = Memory::borrow(device, const_cast<void*>(pointer.address), size),
                     .is_compared = role.is_compared});
}

void check_scratch_names(const KernelInfo& kernel, std::span<const std::string> scratch) {
  for (const std::string& name : scratch) {
    if (name.empty() || std::ranges::count(kernel.parameters, name, &Parameter::name) == 0) {
      fail(ErrorKind::invalid_argument, "'{}' is named as scratch, but is no parameter of {}.",
           name, kernel.declaration());
    }
  }
}

}  // namespace

std::vector<WrittenArray> find_written_arrays(const Kernel& kernel,
                                              std::span<const Argument> arguments,
                                              const TuningOptions& options) {
  const KernelInfo& info = kernel.info();
  if (arguments.size() != info.parameters.size()) {
    fail(ErrorKind::invalid_argument, "{} takes {}, but got {}.", info.declaration(),
         counted(info.parameters.size(), "argument"), arguments.size());
  }
  check_scratch_names(info, options.scratch);

  std::vector<WrittenArray> written;
  for (std::size_t i = 0; i < arguments.size(); ++i) {
    const Parameter& parameter = info.parameters[i];
    const std::string place =
        formatted("{}{}", i + 1, parameter.name.empty() ? "" : " (" + parameter.name + ")");
    const std::string subject = formatted("Argument {} of {}", place, info.declaration());
    const std::vector<Argument> arrays =
        arrays_in(arguments[i], parameter, kernel.device(), subject);
    if (options.also_written.empty() && hides_writes(parameter, arrays)) {
      fail(ErrorKind::invalid_argument,
           "{} leads to memory that tuning could not put back, since its place or size is not "
           "known. Pass an array, or name the arrays behind it in `also_written`.",
           subject);
    }

    const bool is_pointer = parameter.kind == Parameter::Kind::pointer;
    const bool is_scratch = std::ranges::count(options.scratch, parameter.name) > 0;
    for (std::size_t n = 0; n < arrays.size(); ++n) {
      const Argument::Pointer* pointer = written_part(arrays[n], parameter);
      if (pointer == nullptr) {
        continue;
      }
      const std::string name = arrays.size() == 1
                                   ? "argument " + place
                                   : formatted("array {} of argument {}", n + 1, place);
      add_array(*pointer, kernel.device(),
                {name, is_pointer ? parameter.scalar : ScalarType::none, !is_scratch}, written);
    }
  }

  for (std::size_t i = 0; i < options.also_written.size(); ++i) {
    const Argument& array = options.also_written[i];
    if (array.kind() != Argument::Kind::pointer || !array.as_pointer().size ||
        array.as_pointer().read_only ||
        check_memory(array.as_pointer(), {}, kernel.device()) != Misfit::none) {
      fail(ErrorKind::invalid_argument,
           "Item {} of `also_written` must be a writable array of known size on {}.", i + 1,
           kernel.device().id());
    }
    add_array(array.as_pointer(), kernel.device(), {formatted("item {} of `also_written`", i + 1)},
              written);
  }

  if (std::ranges::none_of(written, &WrittenArray::is_compared)) {
    fail(ErrorKind::invalid_argument,
         "{} is given no array to write, so its variants cannot be compared. If it writes through "
         "a pointer in memory, name those arrays in `also_written`.",
         info.declaration());
  }
  return written;
}

}  // namespace kp::detail
