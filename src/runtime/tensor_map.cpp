// The driver has one error for every rule of a tensor map, so each is checked here first.

#include "kernelpack/tensor_map.hpp"

#include <algorithm>
#include <array>

#include "core/scalar_table.hpp"
#include "kernelpack/kernel.hpp"
#include "runtime/cuda/context.hpp"
#include "runtime/cuda/foreign_context.hpp"
#include "runtime/cuda/tensor_map_driver.hpp"
#include "system/text.hpp"

namespace kp {
namespace {

using cuda::MapElement;

constexpr int first_with_tensor_maps = 90;
constexpr std::size_t most_map_dimensions = 5;
/// Of the array's address and strides, and of a box's rows, in bytes.
constexpr std::int64_t map_alignment = 16;
constexpr std::int64_t largest_map_extent = std::int64_t{1} << 32;
constexpr std::int64_t map_stride_limit = std::int64_t{1} << 40;
constexpr std::int64_t largest_box_extent = 256;
constexpr std::int64_t largest_element_stride = 8;

// In the order of the driver's numbers for them.
constexpr std::array swizzle_spans = {0, 32, 64, 128};
constexpr std::array promotion_sizes = {0, 64, 128, 256};

/// The types that a copy can compute with, as it does when it reduces. Others are only moved.
constexpr std::pair<ScalarType, MapElement> computed_elements[] = {
    {ScalarType::int32, MapElement::int32},     {ScalarType::int64, MapElement::int64},
    {ScalarType::float16, MapElement::float16}, {ScalarType::bfloat16, MapElement::bfloat16},
    {ScalarType::float32, MapElement::float32}, {ScalarType::float64, MapElement::float64},
};
constexpr std::pair<std::size_t, MapElement> moved_elements[] = {{1, MapElement::uint8},
                                                                 {2, MapElement::uint16},
                                                                 {4, MapElement::uint32},
                                                                 {8, MapElement::uint64}};

/// The arguments of the driver's call.
struct MapLayout {
  std::array<std::uint64_t, most_map_dimensions> shape{};
  std::array<std::uint64_t, most_map_dimensions - 1> strides{};
  std::array<std::uint32_t, most_map_dimensions> box{};
  std::array<std::uint32_t, most_map_dimensions> element_strides{};
};

[[noreturn]] void refuse_map(std::string_view reason,
                             ErrorKind kind = ErrorKind::invalid_argument) {
  fail(kind, "Cannot make a tensor map: {}.", reason);
}

/// A bare pointer does not tell its GPU, and the driver does.
Device gpu_for_map(const Argument::Pointer& first) {
  const Device device =
      first.device ? *first.device : Device::cuda(cuda::place_of(first.address).gpu);
  if (!device.is_gpu() || device.target().architecture() < first_with_tensor_maps) {
    refuse_map(formatted("bulk copies need a GPU of sm_90 or later, and the array is on {}",
                         device.is_gpu() ? "an " + device.target().name() : "the CPU"),
               ErrorKind::unsupported);
  }
  return device;
}

MapElement map_element(const Argument::Pointer& first, const TensorMapOptions& options) {
  const ScalarType type = first.element_type;
  if (options.nan_fill && traits_of(type).number_class != ScalarClass::real) {
    refuse_map("nan_fill needs elements of float16, bfloat16, float32 or float64");
  }
  if (options.tf32) {
    if (type != ScalarType::float32) {
      refuse_map("tf32 needs elements of float32");
    }
    return MapElement::tfloat32;
  }

  for (const auto& [computed, element] : computed_elements) {
    if (computed == type) {
      return element;
    }
  }
  for (const auto& [size, element] : moved_elements) {
    if (size == first.element_size) {
      return element;
    }
  }
  refuse_map(formatted("its elements must have 1, 2, 4 or 8 bytes, not {}", first.element_size));
}

template <class Choice>
Choice map_choice(std::string_view option, int bytes, const std::array<int, 4>& sizes) {
  const auto* found = std::ranges::find(sizes, bytes);
  if (found == sizes.end()) {
    refuse_map(formatted("{} must be 0, {}, {} or {} bytes, not {}", option, sizes[1], sizes[2],
                         sizes[3], bytes));
  }
  return static_cast<Choice>(found - sizes.begin());
}

void describe_map_array(const StridedView& array, MapLayout& layout) {
  if (array.dimensions < 1 || array.dimensions > most_map_dimensions) {
    refuse_map(formatted("the array must have 1 to {} dimensions, not {}", most_map_dimensions,
                         array.dimensions));
  }
  const std::size_t last = array.dimensions - 1;
  for (std::size_t axis = 0; axis <= last; ++axis) {
    if (array.shape[axis] < 1 || array.shape[axis] > largest_map_extent) {
      refuse_map(formatted("the array's extent along axis {} must be from 1 to 2^32, not {}", axis,
                           array.shape[axis]));
    }
    layout.shape[last - axis] = array.shape[axis];
  }

  if (!array.is_row_major(last)) {
    refuse_map(formatted("the array's last axis must be contiguous, but has a stride of {} bytes",
                         array.strides[last]));
  }
  for (std::size_t axis = 0; axis < last; ++axis) {
    // Where there is only one element, libraries give any stride, and none is ever taken.
    const std::int64_t stride = array.shape[axis] == 1 ? map_alignment : array.strides[axis];
    if (stride < 0 || stride >= map_stride_limit || stride % map_alignment != 0) {
      refuse_map(
          formatted("the array's stride along axis {} must be a multiple of {} bytes, from 0 to "
                    "below 2^40, not {}",
                    axis, map_alignment, stride));
    }
    layout.strides[last - 1 - axis] = stride;
  }

  if (reinterpret_cast<std::uintptr_t>(array.first.address) % map_alignment != 0) {
    refuse_map(formatted("the array's address must be a multiple of {}, not {}", map_alignment,
                         array.first.address));
  }
}

/// The driver lets this pass, but a store writes whole pieces of 16 bytes, also past a row's end.
void require_whole_pieces(const StridedView& array) {
  const std::size_t row_bytes = array.shape[array.dimensions - 1] * array.first.element_size;
  if (row_bytes % map_alignment != 0) {
    refuse_map(formatted(
        "the array's last axis spans {} bytes, and a store would overwrite what follows, up to a "
        "multiple of {}. Pad the array, or set read_only if no kernel stores through the map",
        row_bytes, map_alignment));
  }
}

/// Copies one number for each axis, from 1 to `largest`, into the driver's order.
void describe_map_axes(std::string_view what, std::span<const std::int64_t> numbers,
                       std::int64_t largest, std::span<std::uint32_t> described) {
  if (numbers.size() != described.size()) {
    refuse_map(formatted("the array has {}, but {} has {}", counted(described.size(), "dimension"),
                         what, numbers.size()));
  }
  for (std::size_t axis = 0; axis < numbers.size(); ++axis) {
    if (numbers[axis] < 1 || numbers[axis] > largest) {
      refuse_map(formatted("{} must be from 1 to {} along each axis, not {} along axis {}", what,
                           largest, numbers[axis], axis));
    }
    described[numbers.size() - 1 - axis] = numbers[axis];
  }
}

void describe_map_box(const StridedView& array, std::span<const std::int64_t> box,
                      const TensorMapOptions& options, MapLayout& layout) {
  describe_map_axes("the box", box, largest_box_extent,
                    std::span(layout.box).first(array.dimensions));
  const auto row_bytes = static_cast<std::int64_t>(box.back() * array.first.element_size);
  if (row_bytes % map_alignment != 0) {
    refuse_map(formatted("the box's last axis must span a multiple of {} bytes, not {}",
                         map_alignment, row_bytes));
  }
  if (options.swizzle != 0 && row_bytes > options.swizzle) {
    refuse_map(
        formatted("with a swizzle of {0}, the box's last axis may span at most {0} bytes, not {1}",
                  options.swizzle, row_bytes));
  }

  layout.element_strides.fill(1);
  if (!options.element_strides.empty()) {
    describe_map_axes("element_strides", options.element_strides, largest_element_stride,
                      std::span(layout.element_strides).first(array.dimensions));
  }
  if (layout.element_strides.front() != 1) {
    refuse_map("element_strides must be 1 along the last axis, where a copy cannot skip");
  }
}

/// From the first element to the end of the last. No stride is negative.
Argument::Pointer span_of_array(const StridedView& array) {
  Argument::Pointer span = array.first;
  span.size = span.element_size;
  for (std::size_t axis = 0; axis < array.dimensions; ++axis) {
    *span.size += static_cast<std::size_t>(array.shape[axis] - 1) * array.strides[axis];
  }
  return span;
}

std::size_t bytes_of_box(const StridedView& array, const MapLayout& layout,
                         const cuda::Context& context) {
  std::size_t bytes = array.first.element_size;
  for (std::size_t axis = 0; axis < array.dimensions; ++axis) {
    bytes *= blocks(layout.box[axis], layout.element_strides[axis]);
  }

  const std::size_t most_bytes =
      cuda::device_attribute(context.device, cuda::DeviceAttribute::shared_bytes_with_opt_in);
  if (bytes > most_bytes) {
    refuse_map(formatted("the box has {} bytes, and a block's shared memory at most {}", bytes,
                         most_bytes));
  }
  return bytes;
}

}  // namespace

struct TensorMap::State {
  cuda::OpaqueMap encoded{};
  Device device;
  StridedView array;
  Argument::Pointer span;
  std::vector<std::int64_t> box;
  TensorMapOptions options;
  std::size_t box_bytes = 0;
  std::shared_ptr<void> owner;
};

TensorMap::TensorMap(const StridedView& array, const std::vector<std::int64_t>& box,
                     const TensorMapOptions& options, std::shared_ptr<void> owner) {
  const Device device = gpu_for_map(array.first);
  if (array.first.read_only && !options.read_only) {
    refuse_map(
        "the array is read-only, and a kernel could store through the map. Set read_only if none "
        "does");
  }

  const MapElement element = map_element(array.first, options);
  const auto swizzle = map_choice<cuda::MapSwizzle>("swizzle", options.swizzle, swizzle_spans);
  const auto promotion =
      map_choice<cuda::MapPromotion>("l2_promotion", options.l2_promotion, promotion_sizes);
  MapLayout layout;
  describe_map_array(array, layout);
  describe_map_box(array, box, options, layout);
  if (!options.read_only) {
    require_whole_pieces(array);
  }

  const cuda::Context& context = cuda::primary_context(device.index());
  State state{.device = device,
              .array = array,
              .span = span_of_array(array),
              .box = box,
              .options = options,
              .box_bytes = bytes_of_box(array, layout, context),
              .owner = std::move(owner)};

  constexpr std::string_view action = "make a tensor map";
  const cuda::RelaxedScope api(context);
  const cuda::EncodeTiledMap encode = api->look_up("cuTensorMapEncodeTiled", action);
  cuda::check(
      encode(&state.encoded, element, array.dimensions, const_cast<void*>(array.first.address),
             layout.shape.data(), layout.strides.data(), layout.box.data(),
             layout.element_strides.data(), cuda::MapInterleave::none, swizzle, promotion,
             options.nan_fill ? cuda::MapFill::nan : cuda::MapFill::zero),
      action);
  state_ = std::make_shared<const State>(std::move(state));
}

Device TensorMap::device() const {
  return state_->device;
}

const StridedView& TensorMap::array() const {
  return state_->array;
}

const std::vector<std::int64_t>& TensorMap::box() const {
  return state_->box;
}

const TensorMapOptions& TensorMap::options() const {
  return state_->options;
}

std::size_t TensorMap::box_bytes() const {
  return state_->box_bytes;
}

std::span<const std::byte, TensorMap::size> TensorMap::bytes() const {
  return state_->encoded.bytes;
}

Argument TensorMap::kernel_argument() const {
  const Argument::Pointer* stored_to = state_->options.read_only ? nullptr : &state_->span;
  return Argument::tensor_map({bytes().data(), state_->device, stored_to});
}

}  // namespace kp
