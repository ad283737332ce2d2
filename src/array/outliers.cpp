#include "array/outliers.hpp"

#include <algorithm>

#include "array/builtin.hpp"
#include "array/walk.hpp"
#include "kernelpack/array/creation.hpp"

namespace kp::arrays {

std::optional<Number> find_outlier(const Array& integers, std::int64_t low, std::int64_t high) {
  // The kernel sees the upper half of uint64 as negative.
  const bool wraps = integers.type() == ScalarType::uint64;
  const Array report = zeros<std::int64_t>(integers.stream(), 2);
  const Operand operands[] = {integers};
  Walk(integers.shape(), operands)
      .run(core_pack().module("kp_convert").kernel("find_outlier", integers.device()),
           wraps ? std::max<std::int64_t>(low, 0) : low, high, report.data());
  const auto found = report.to_vector<std::int64_t>();
  if (found[0] == 0) {
    return std::nullopt;
  }
  return wraps ? Number(static_cast<std::uint64_t>(found[1])) : Number(found[1]);
}

}  // namespace kp::arrays
