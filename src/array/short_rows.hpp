#pragma once

// Joins the short rows of an elementwise operation into long ones.
//
// A row of three fills no warp and no packet. So, to add it to a matrix of 3,000,000 by 3, it is
// repeated 2,736 times and added to the same memory as a matrix of 1,096 by 8,208. The 1,344 short
// rows that are left over make one more row.

#include <functional>
#include <span>

#include "kernelpack/array/array.hpp"

namespace kp::arrays {

/// Calls `run` with operands, the output first, that between them do the work of `operands`: just
/// those, or a few parts with longer rows. No input may overlap the output, except by being it.
void with_long_rows(std::span<const Operand> operands,
                    const std::function<void(std::span<const Operand>)>& run);

/// How many rows of `columns` elements to join, for at least `wanted` elements in whole packets.
std::int64_t rows_to_join(std::int64_t columns, std::int64_t wanted);

}  // namespace kp::arrays
