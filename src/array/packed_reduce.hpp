#pragma once

// Gives a built-in reduction to the packed kernels, where there is one for it.

#include "array/fold.hpp"

namespace kp::arrays {

Kernel reduce_kernel(std::string name, ScalarType type, Device device);

/// For `Fold::find_row_pass`.
std::optional<RowPass> find_packed_row_pass(const Fold& fold, const std::vector<Operand>& inputs);

/// For `Fold::try_layers`.
bool try_packed_layers(const Fold& fold, const Array& out, const Array& input);

}  // namespace kp::arrays
