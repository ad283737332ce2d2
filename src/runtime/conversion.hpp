#pragma once

#include <cstddef>
#include <string>

#include "kernelpack/argument.hpp"
#include "kernelpack/signature.hpp"

namespace kp {

/// Why an argument does not fit a parameter.
enum class Misfit {
  none,
  kind,
  range,
  size,
  alignment,
  element_type,
  read_only,
  device,
  address,
  tensor_map
};

/// Writes `argument` to `slot` as the `parameter.size` bytes that the kernel reads, if it fits.
/// This is on every launch's path, so it allocates and formats nothing. A `Value` never fits
/// here: see encoder.hpp.
Misfit convert_argument(const Argument& argument, const Parameter& parameter, Device device,
                        std::byte* slot);

/// Whether a kernel on `device` may use the memory at `pointer`, whatever its elements are. Before
/// it lets the CPU use a GPU's pinned or managed memory, it waits for that GPU.
Misfit check_memory(const Argument::Pointer& pointer, const Parameter& parameter, Device device);

/// For messages: "the integer 3", "an array of float32".
std::string describe_argument(const Argument& argument);

/// The rest of a sentence about the parameter: "is int, but got the number 2.5".
std::string explain(Misfit misfit, const Argument& argument, const Parameter& parameter,
                    Device device);

}  // namespace kp
