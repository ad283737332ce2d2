#include "tensor_maps.hpp"

#include <algorithm>

namespace kp::python {
namespace {

using MapExtents = std::vector<std::int64_t>;

void make_tensor_map(MappedArray* self, nb::handle object, const MapExtents& box, int swizzle,
                     int l2_promotion, const MapExtents& element_strides, bool nan_fill, bool tf32,
                     bool read_only) {
  // An array that comes through DLPack lives as long as its capsule, which the scope has.
  const std::shared_ptr<ArrayScope> scope(new ArrayScope, delete_with_gil<ArrayScope>);
  ForeignArray array;
  if (!read_array(object, *scope, array)) {
    fail(ErrorKind::invalid_argument, "A tensor map is made from an array, not a {}.",
         type_name_of(object));
  }

  const TensorMapOptions options{.swizzle = swizzle,
                                 .l2_promotion = l2_promotion,
                                 .element_strides = element_strides,
                                 .nan_fill = nan_fill,
                                 .tf32 = tf32,
                                 .read_only = read_only};
  TensorMap map = without_gil([&] { return TensorMap(array.view, box, options, scope); });
  new (self) MappedArray{std::move(map), nb::borrow(object)};
}

}  // namespace

void MappedArray::check_unmoved(const StridedView& now) const {
  const StridedView& then = map.array();
  const bool is_shape_unread = now.dimensions == 0;
  const bool has_same_layout =
      is_shape_unread || (now.shape == then.shape && now.strides == then.strides);
  if (now.first.address != then.first.address ||
      now.first.element_type != then.first.element_type || !has_same_layout) {
    fail(ErrorKind::invalid_argument,
         "The tensor map's array has been moved or reshaped since. Make the map again.");
  }
}

void bind_tensor_maps(nb::module_& module) {
  nb::class_<MappedArray> type(
      module, "TensorMap",
      "Describes an array to the bulk copies of sm_90 and later, for a kernel's\n"
      "`const __grid_constant__ CUtensorMap` parameter. It keeps the array alive, and a launch\n"
      "is ordered with that array's work as if it took the array itself.");
  type.def(
          "__init__", make_tensor_map, "array"_a, "box"_a, nb::kw_only(), "swizzle"_a = 0,
          "l2_promotion"_a = 0, "element_strides"_a = nb::tuple(), "nan_fill"_a = false,
          "tf32"_a = false, "read_only"_a = false,
          "One copy moves one `box`, which is in the order of the array's shape. A kernel gives\n"
          "its coordinates the other way round.\n\n"
          "`swizzle` is 0, 32, 64 or 128 bytes, and `l2_promotion` 0, 64, 128 or 256. A copy "
          "takes\n"
          "every `element_strides`-th element. `nan_fill` loads NaN outside the array, and not 0.\n"
          "`tf32` rounds float32 as it loads. Unless `read_only`, each launch counts as a write.")
      .def_ro("array", &MappedArray::array)
      .def_prop_ro("device", [](const MappedArray& self) { return self.map.device(); })
      .def_prop_ro(
          "box", [](const MappedArray& self) { return nb::tuple(nb::cast(self.map.box())); },
          nb::sig("def box(self) -> tuple[int, ...]"))
      .def_prop_ro(
          "box_bytes", [](const MappedArray& self) { return self.map.box_bytes(); },
          "What one copy moves, and so what its barrier must expect.")
      .def_prop_ro("read_only",
                   [](const MappedArray& self) { return self.map.options().read_only; })
      .def(
          "__bytes__",
          [](const MappedArray& self) {
            return nb::bytes(self.map.bytes().data(), TensorMap::size);
          },
          "The CUtensorMap, for a kernel that reads it from memory. That keeps nothing alive.");
  register_as_no_array(type);
}

}  // namespace kp::python
