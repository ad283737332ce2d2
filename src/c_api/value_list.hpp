#pragma once

// The arguments of a Warp or Numba launch. The usual ones, which are numbers and arrays of numbers,
// are made in place, as a C++ launch makes them. With any other, all go by way of `read_values`,
// which also explains those that are wrong.

#include <span>
#include <vector>

#include "kernelpack/kernelpack.h"
#include "kernelpack/value.hpp"

namespace kp::c_api {

class ValueList {
 public:
  ValueList(const kp_argument* arguments, std::uint64_t count);
  ValueList(const ValueList&) = delete;
  ValueList& operator=(const ValueList&) = delete;

  std::span<const Value> get() const { return values_; }

 private:
  static constexpr std::size_t most_usual = 32;

  /// These hold nothing that needs destroying.
  alignas(Value) std::byte usual_[most_usual * sizeof(Value)];
  std::vector<Value> others_;
  std::span<const Value> values_;
};

}  // namespace kp::c_api
