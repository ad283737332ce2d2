// From what Python users write to the library's values.

#include "attributes.hpp"
#include "binding.hpp"
#include "kernelpack/image.hpp"

namespace kp::python {
namespace {

bool is_path_object(nb::handle value) {
  return has_attribute(value, "__fspath__"_name);
}

std::string option_text(std::string_view name, nb::handle value) {
  if (nb::isinstance<nb::bool_>(value)) {
    return nb::cast<bool>(value) ? "true" : "false";
  }
  if (is_path_object(value)) {
    return nb::cast<Path>(value).string();
  }
  if (!nb::isinstance<nb::str>(value) && !PyNumber_Check(value.ptr())) {
    fail(ErrorKind::invalid_argument, "The option '{}' cannot be a {}.", name, type_name_of(value));
  }
  return nb::cast<std::string>(nb::str(value));
}

std::vector<std::string> option_values(std::string_view name, nb::handle value) {
  std::vector<std::string> values;
  if (name == "defines" && nb::isinstance<nb::dict>(value)) {
    for (const auto [macro, body] : nb::borrow<nb::dict>(value)) {
      values.push_back(option_text(name, macro) +
                       (body.is_none() ? "" : "=" + option_text(name, body)));
    }
  } else if (nb::isinstance<nb::list>(value) || nb::isinstance<nb::tuple>(value)) {
    for (const nb::handle item : value) {
      values.push_back(option_text(name, item));
    }
  } else if (!value.is_none()) {
    values.push_back(option_text(name, value));
  }
  return values;
}

nb::object stream_handle(nb::handle stream) {
  if (nb::isinstance<nb::int_>(stream)) {
    return nb::borrow(stream);
  }
  if (const nb::object protocol = attribute_or(stream, "__cuda_stream__"_name);
      !protocol.is_none()) {
    return (PyCallable_Check(protocol.ptr()) != 0 ? protocol() : protocol)[1];
  }
  // Other libraries keep a stream's handle in these.
  for (const nb::handle name : {"cuda_stream"_name, "ptr"_name}) {
    if (nb::object handle = attribute_or(stream, name); !handle.is_none()) {
      return handle;
    }
  }
  fail(ErrorKind::invalid_argument,
       "A {} is no stream. Pass a Stream, a cudaStream_t as a number, or an object with "
       "__cuda_stream__.",
       type_name_of(stream));
}

}  // namespace

Device to_device(nb::handle device) {
  if (nb::isinstance<Device>(device)) {
    return nb::cast<Device>(device);
  }
  const auto id = nb::cast<std::string>(nb::str(device));
  return without_gil([&] { return Device::parse(id); });
}

Stream to_stream(nb::handle stream, Device device) {
  if (nb::isinstance<Stream>(stream)) {
    return nb::cast<Stream>(stream);
  }
  // Warp has None for the default stream.
  const auto handle = nb::cast<std::optional<std::uintptr_t>>(stream_handle(stream)).value_or(0);
  return Stream::borrow(device, reinterpret_cast<void*>(handle));
}

std::vector<Target> to_targets(nb::handle targets) {
  const std::string names = join(option_values("targets", targets), ",");
  return without_gil([&] { return Target::parse_list(names); });
}

bool is_path(nb::handle source) {
  if (!nb::isinstance<nb::str>(source)) {
    return is_path_object(source);
  }
  // Code that declares or includes anything has one of these.
  return nb::cast<Path>(source).native().find_first_of("\n;{#") == std::string::npos;
}

Source to_source(nb::handle source) {
  if (nb::isinstance<Source>(source)) {
    return nb::cast<Source>(source);
  }
  if (nb::isinstance<Image>(source)) {
    const auto& image = nb::cast<const Image&>(source);
    return {image.code, formatted("image{}", extension_of(image.type)), image.type};
  }
  if (is_path(source)) {
    return Source::from_file(nb::cast<Path>(source));
  }
  if (!nb::isinstance<nb::str>(source)) {
    fail(ErrorKind::invalid_argument,
         "A {} is no source. Pass CUDA C++ as text, a path, or Source(code, type=...).",
         type_name_of(source));
  }
  return {nb::cast<std::string>(source)};
}

std::optional<CodeType> to_code_type(const std::optional<std::string>& name) {
  if (!name) {
    return std::nullopt;
  }
  std::vector<std::string> names;
  for (int index = 0; index <= static_cast<int>(CodeType::shared_object); ++index) {
    const auto type = static_cast<CodeType>(index);
    if (names.emplace_back(name_of(type)) == *name) {
      return type;
    }
  }
  fail(ErrorKind::invalid_argument, "There is no code type '{}'. {}", *name, suggest(*name, names));
}

Options to_options(const nb::kwargs& keywords) {
  const nb::object flags = keywords.get("flags", nb::none());
  Options options = Options::parse(option_values("flags", flags));
  for (const auto [key, value] : keywords) {
    const auto name = nb::cast<std::string>(key);
    if (name == "flags") {
      continue;
    }
    for (const std::string& text : option_values(name, value)) {
      options.set(name, text);
    }
  }
  return options;
}

nb::str to_text(std::string_view text) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace"));
}

std::string type_name_of(nb::handle object) {
  return nb::cast<std::string>(object.type().attr("__name__"));
}

}  // namespace kp::python
