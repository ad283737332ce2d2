// Variants, as a build takes them.

#include "tuned_kernel.hpp"

namespace kp::python {
namespace {

// NOLINTBEGIN(bugprone-macro-parentheses)
KERNELPACK_ANNOTATED(OpenExtentsLike, "int | collections.abc.Sequence[int | None]");
KERNELPACK_ANNOTATED(DefinesLike, "dict[str, typing.Any] | collections.abc.Sequence[str]");
KERNELPACK_ANNOTATED(TemplateArgumentsLike, "int | str | collections.abc.Sequence[int | str]");
// NOLINTEND(bugprone-macro-parentheses)

nb::list as_list(nb::handle items) {
  const bool is_many = nb::isinstance<nb::list>(items) || nb::isinstance<nb::tuple>(items);
  return is_many ? nb::list(items) : nb::list(nb::make_tuple(items));
}

/// Extents of which any may be None, for `whole_axis`. Those that are left out are `rest`.
Dim3 to_open_extents(nb::handle extents, std::string_view what, std::int64_t rest) {
  nb::list numbers;
  for (const nb::handle extent : as_list(extents)) {
    numbers.append(extent.is_none() ? nb::int_(whole_axis) : extent);
  }
  while (numbers.size() == 1 || numbers.size() == 2) {
    numbers.append(rest);
  }
  return to_dim3(numbers, what);
}

std::string template_argument_text(nb::handle argument) {
  if (nb::isinstance<nb::bool_>(argument)) {
    return argument.is(Py_True) ? "true" : "false";
  }
  if (!nb::isinstance<nb::str>(argument) && PyIndex_Check(argument.ptr()) == 0) {
    fail(ErrorKind::invalid_argument,
         "A template argument is an integer, or C++ as text, and not a {}.",
         type_name_of(argument));
  }
  return nb::str(argument).c_str();
}

void construct_variant(Variant* self, std::string name, const std::optional<DefinesLike>& defines,
                       const std::optional<TemplateArgumentsLike>& template_arguments,
                       const ExtentsLike& block, const std::optional<OpenExtentsLike>& tile,
                       std::size_t shared_bytes, const std::optional<ExtentsLike>& cluster,
                       const ExtentsLike& size_multiple,
                       const std::optional<OpenExtentsLike>& max_size,
                       const std::optional<std::string>& kernel) {
  Variant variant{.name = std::move(name),
                  .block = to_dim3(block, "block"),
                  .shared_bytes = shared_bytes,
                  .size_multiple = to_dim3(size_multiple, "size_multiple"),
                  .kernel = kernel.value_or("")};
  if (defines) {
    const nb::kwargs options;
    options["defines"] = *defines;
    variant.defines = to_options(options).defines;
  }
  for (const nb::handle argument : template_arguments ? as_list(*template_arguments) : nb::list()) {
    variant.template_arguments.push_back(template_argument_text(argument));
  }

  if (tile) {
    variant.tile = to_open_extents(*tile, "tile", 1);
  }
  if (cluster) {
    variant.cluster = to_dim3(*cluster, "cluster");
  }
  if (max_size) {
    variant.max_size = to_open_extents(*max_size, "max_size", whole_axis);
  }
  new (self) Variant(std::move(variant));
}

}  // namespace

nb::tuple to_extents_tuple(Dim3 shape) {
  const auto extent = [](std::int64_t number) {
    return number == whole_axis ? std::nullopt : std::optional(number);
  };
  return nb::make_tuple(extent(shape.x), extent(shape.y), extent(shape.z));
}

VariantLists to_variant_lists(nb::handle variants) {
  VariantLists lists;
  if (!variants.is_none() && !nb::try_cast(variants, lists)) {
    fail(ErrorKind::invalid_argument,
         "'variants' is a dictionary from a kernel's name to a list of Variant.");
  }
  return lists;
}

void bind_variants(nb::module_& module) {
  nb::class_<Variant>(module, "Variant",
                      "One way to compile and launch a kernel, for `build_pack`'s `variants`.")
      .def("__init__", construct_variant, "name"_a, nb::kw_only(), "defines"_a = nb::none(),
           "template_arguments"_a = nb::none(), "block"_a, "tile"_a = nb::none(),
           "shared_bytes"_a = 0, "cluster"_a = nb::none(), "size_multiple"_a = 1,
           "max_size"_a = nb::none(), "kernel"_a = nb::none(),
           "The grid is ceil(size / tile) on each axis. `tile` is by default the block, and None\n"
           "in it means that one block, or one cluster, takes that whole axis. The variant takes\n"
           "only sizes that are a multiple of `size_multiple` and at most `max_size`. `kernel`\n"
           "names its function, if that is not named as the kernel whose variant this is.")
      .def_ro("name", &Variant::name)
      .def_ro("defines", &Variant::defines, "Each is 'NAME' or 'NAME=VALUE'.")
      .def_ro("template_arguments", &Variant::template_arguments)
      .def_prop_ro("block", [](const Variant& self) { return to_extents_tuple(self.block); })
      .def_prop_ro(
          "tile",
          [](const Variant& self) { return to_extents_tuple(self.tile.value_or(self.block)); })
      .def_ro("shared_bytes", &Variant::shared_bytes)
      .def_prop_ro("cluster",
                   [](const Variant& self) {
                     return self.cluster ? std::optional(to_extents_tuple(*self.cluster))
                                         : std::nullopt;
                   })
      .def_prop_ro("size_multiple",
                   [](const Variant& self) { return to_extents_tuple(self.size_multiple); })
      .def_prop_ro("max_size", [](const Variant& self) { return to_extents_tuple(self.max_size); })
      .def_prop_ro("kernel",
                   [](const Variant& self) {
                     return self.kernel.empty() ? std::nullopt : std::optional(self.kernel);
                   })
      .def("__repr__", [](const Variant& self) { return formatted("<Variant {}>", self.name); });
}

}  // namespace kp::python
