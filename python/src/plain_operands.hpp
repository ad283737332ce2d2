#pragma once

// Most launches take only numbers, and contiguous arrays of CuPy's or PyTorch's that share a GPU
// and a stream. Those mean the same whatever the parameters are, so they become arguments as they
// are read. That saves a quarter of what such a launch costs outside the driver.

#include <bitset>
#include <span>

#include "foreign_array.hpp"

namespace kp::python {

/// A `bool`, an `int` or exactly a `float`.
std::optional<Argument> read_builtin_number(nb::handle object);

class PlainOperands {
 public:
  /// Leaves the room for arguments as it is, which a defaulted constructor could not.
  PlainOperands() {}  // NOLINT(modernize-use-equals-default)

  /// Says whether all `objects` are plain. It reports nothing, and a second reading does no harm.
  bool read(Objects objects, ArrayScope& scope);

  std::span<const Argument> arguments() const { return {arguments_, count_}; }
  /// Of the arrays, if there are any.
  const std::optional<Device>& device() const { return device_; }
  const ArrayOwner& owner() const { return owner_; }

  bool has_tensors() const { return tensors_.any(); }
  bool is_tensor(std::size_t position) const { return tensors_[position]; }

 private:
  static constexpr std::size_t most_arguments = 24;

  bool add_array(nb::handle object, ArrayReader reader, ArrayScope& scope);

  std::size_t count_ = 0;
  std::optional<Device> device_;
  ArrayOwner owner_;
  std::bitset<most_arguments> tensors_;
  union {
    Argument arguments_[most_arguments];
  };
};

}  // namespace kp::python
