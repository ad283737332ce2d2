#pragma once

// Your own elementwise operations, reductions and scans, from C++ expressions.
//
// A definition becomes CUDA source, and that an ordinary module: give it to `define_module`, or
// write it to a file for `kernelpack build`. An operation is made from the module alone, so where
// it runs there need be no source and no compiler.
//
//     kp::Elementwise saxpy(kp::define_module("saxpy", kp::to_source(kp::ElementwiseDefinition{
//         .inputs = "float a, float x, float y", .outputs = "float z", .body = "z = a * x + y"})));
//     kp::Array z = saxpy(2.0, x, y);
//
// A type is one of C's (`float`, `unsigned int`) or NumPy's (`int64`, `complex64`). Expressions see
// `float16` as `float`. An operation has at most 14 inputs and outputs together.

#include <string>
#include <utility>
#include <vector>

#include "kernelpack/array/array.hpp"
#include "kernelpack/array/reductions.hpp"
#include "kernelpack/module.hpp"
#include "kernelpack/source.hpp"

namespace kp {

struct ElementwiseDefinition {
  std::string inputs;   ///< "float a, float x".
  std::string outputs;  ///< "float y".
  /// Statements that set the outputs: "y = a * x". `i` is the element's position in C order.
  std::string body;
  std::string preamble;  ///< Includes and device functions.
};

struct ReductionDefinition {
  std::string inputs;    ///< "float x, float y".
  std::string type;      ///< Of the result: "double".
  std::string map;       ///< What each element contributes: "x * y". By default, the first input.
  std::string combine;   ///< Associative and commutative in `a` and `b`: "a + b".
  std::string identity;  ///< What `combine` leaves any value unchanged with: "0".
  std::string preamble;
};

/// Like a reduction, but `combine` need only be associative: `a` comes before `b`.
struct ScanDefinition {
  std::string inputs;
  std::string type;
  std::string map;
  std::string combine;
  std::string identity;
  std::string preamble;
};

/// The source stands alone: it includes no header of ours.
Source to_source(const ElementwiseDefinition& definition);
Source to_source(const ReductionDefinition& definition);
Source to_source(const ScanDefinition& definition);

// The inputs of each operation are broadcast together, and at least one must be an array. An array
// of another type than was declared is converted if that loses nothing, and otherwise refused.

class Elementwise {
 public:
  explicit Elementwise(Module module) : module_(std::move(module)) {}

  const Module& module() const { return module_; }

  /// Gives every output. Any `outputs` passed in are used, and must be of the declared types.
  std::vector<Array> apply(const std::vector<Operand>& inputs,
                           const std::vector<Array>& outputs = {}) const;

  /// Gives the first output.
  template <class... Inputs>
  Array operator()(const Inputs&... inputs) const {
    return apply({Operand(inputs)...}).front();
  }

 private:
  Module module_;
};

class Reduction {
 public:
  explicit Reduction(Module module) : module_(std::move(module)) {}

  const Module& module() const { return module_; }

  /// The definition decides the type, so `options` may not.
  Array apply(const std::vector<Operand>& inputs, const ReduceOptions& options = {}) const;

  template <class... Inputs>
  Array operator()(const Inputs&... inputs) const {
    return apply({Operand(inputs)...});
  }

 private:
  Module module_;
};

class Scan {
 public:
  explicit Scan(Module module) : module_(std::move(module)) {}

  const Module& module() const { return module_; }

  /// The definition decides the type, so `options` may not.
  Array apply(const std::vector<Operand>& inputs, const ScanOptions& options = {}) const;

  template <class... Inputs>
  Array operator()(const Inputs&... inputs) const {
    return apply({Operand(inputs)...});
  }

 private:
  Module module_;
};

}  // namespace kp
