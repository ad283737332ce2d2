#include "kernelpack/array/elementwise.hpp"

#include <algorithm>
#include <limits>

#include "array/builtin.hpp"
#include "array/layout.hpp"
#include "array/operation_rules.hpp"
#include "array/outliers.hpp"
#include "array/packed_elementwise.hpp"
#include "array/short_rows.hpp"
#include "array/walk.hpp"
#include "system/text.hpp"

namespace kp {

using namespace arrays;

namespace {

bool is_weak(const Operand& operand) {
  return operand.number() != nullptr && operand.number()->is_weak();
}

bool is_negative_integer(const Number& number) {
  const auto* value = std::get_if<std::int64_t>(&number.value());
  return value != nullptr && *value < 0;
}

bool is_comparison(BinaryOperation operation) {
  return operation >= BinaryOperation::equal && operation <= BinaryOperation::greater_equal;
}

/// The type that the operands are converted to before the operation.
ScalarType input_type(const OperationRule& rule, std::span<const Operand> inputs) {
  const ScalarType common = result_type(inputs);
  if (kind_of(common) > rule.highest || (rule.refuses_bool && common == ScalarType::boolean)) {
    fail(ErrorKind::invalid_argument, "{} is not defined for {}. Convert with astype first.",
         rule.name, name_of(common));
  }

  const bool integers_only = std::ranges::all_of(
      inputs, [](const Operand& input) { return kind_of(input.type()) <= Kind::integer; });
  if (rule.lowest == Kind::boolean || !integers_only) {
    return common;
  }
  if (rule.lowest == Kind::integer) {
    return common == ScalarType::boolean ? smallest_of(Kind::integer) : common;
  }

  // For a function of reals, integers become the smallest real type that holds them. A weak number
  // counts only where it has set the common type.
  ScalarType type = smallest_of(rule.lowest);
  for (const Operand& input : inputs) {
    if (!is_weak(input) || common == ScalarType::int64) {
      type = promote_types(type, input.type());
    }
  }
  return type;
}

/// Where results of type `result` are computed to, and how they then get to the caller's array.
class Destination {
 public:
  Destination(std::string_view who, std::span<const Operand> inputs, ScalarType result,
              const std::optional<Array>& out)
      : out_(out), array_(choose(who, inputs, result, out)) {}

  const Array& array() const { return array_; }

  /// An operand that stays as it is while `array()` is written.
  Operand protect(const Operand& input) const { return out_ ? clear_of(array_, input) : input; }

  Array finish() const {
    if (out_) {
      out_->assign(array_);
    }
    return out_.value_or(array_);
  }

 private:
  static Array choose(std::string_view who, std::span<const Operand> inputs, ScalarType result,
                      const std::optional<Array>& out) {
    const Stream stream = common_stream(who, inputs);
    Shape shape = common_shape(who, inputs);
    if (!out) {
      return {stream, std::move(shape), result};
    }

    check_output(who, *out, stream.device());
    const Operand both[] = {restride(*out, shape, Strides(shape.size())), *out};
    if (common_shape(who, both) != out->shape()) {
      fail(ErrorKind::invalid_argument, "{}: the result has the shape {}, and the output {}.", who,
           describe(shape), describe(out->shape()));
    }
    if (!may_store(out->type(), result)) {
      fail(ErrorKind::invalid_argument, "{}: the result is {}, which cannot be stored as {}.", who,
           name_of(result), name_of(out->type()));
    }

    return out->type() == result ? *out : Array(out->stream(), out->shape(), result);
  }

  const std::optional<Array>& out_;
  Array array_;
};

void run_general(Walk& walk, const char* arity, int operation, ScalarType type) {
  const ScalarType working = working_type(type);
  walk.run(elementwise_kernel(arity, arity, working, walk.device()), operation);
}

Array run_binary(BinaryOperation operation, const Operand& a, const Operand& b, ScalarType type,
                 const std::optional<Array>& out) {
  const OperationRule& rule = rule_of(operation);
  const Operand inputs[] = {as_input(a, type), as_input(b, type)};
  const Destination destination(rule.name, inputs, rule.result_for(type), out);
  const Operand operands[] = {destination.array(), destination.protect(inputs[0]),
                              destination.protect(inputs[1])};

  with_long_rows(operands, [&](std::span<const Operand> part) {
    Walk walk(part.front().array()->shape(), part);
    if (!run_packed(walk, operation, type, part[1], part[2])) {
      run_general(walk, "binary", static_cast<int>(operation), type);
    }
  });
  return destination.finish();
}

/// Exact for integers of any sign and size, which no one type holds.
Array compare_integers(BinaryOperation operation, const Operand& a, const Operand& b,
                       const std::optional<Array>& out) {
  // Operands that fit one array's type are compared in it, which a packed kernel can do.
  const ScalarType own = (a.array() != nullptr ? a : b).type();
  const auto fits = [&](const Operand& input) {
    return input.number() != nullptr ? holds_integer(own, *input.number()) : input.type() == own;
  };
  if (fits(a) && fits(b)) {
    return run_binary(operation, a, b, own, out);
  }
  if (a.type() != ScalarType::uint64 && b.type() != ScalarType::uint64) {
    return run_binary(operation, a, b, ScalarType::int64, out);
  }

  const bool signed_first = is_signed_integer(a.type());
  const Operand& other = signed_first ? a : b;
  const bool may_be_negative = other.number() != nullptr ? is_negative_integer(*other.number())
                                                         : is_signed_integer(other.type());
  if (!may_be_negative) {
    return run_binary(operation, a, b, ScalarType::uint64, out);
  }

  // Compared as unsigned, the answer is right wherever the signed operand is not negative.
  const Operand wrapped = other.array() != nullptr ? other : Operand(0);
  const Array as_unsigned = run_binary(operation, signed_first ? wrapped : a,
                                       signed_first ? b : wrapped, ScalarType::uint64, {});

  // Where it is negative it is the smaller one, so the answer is the same for all those elements.
  const bool wants_less =
      operation == BinaryOperation::less || operation == BinaryOperation::less_equal;
  const bool holds_if_negative =
      operation == BinaryOperation::not_equal ||
      (operation != BinaryOperation::equal && wants_less == signed_first);
  const auto sign_is = [&](BinaryOperation test) {
    return other.array() != nullptr ? Operand(apply(test, other, 0)) : holds_if_negative;
  };
  if (holds_if_negative) {
    return apply(BinaryOperation::logical_or, as_unsigned, sign_is(BinaryOperation::less), out);
  }
  return apply(BinaryOperation::logical_and, as_unsigned, sign_is(BinaryOperation::greater_equal),
               out);
}

bool is_two(const Operand& operand) {
  return operand.number() != nullptr &&
         operand.number()->as(ScalarType::complex128).value() == Number::Value(std::complex(2.0));
}

void check_integer_exponent(const Operand& exponent) {
  const bool negative =
      exponent.number() != nullptr
          ? is_negative_integer(*exponent.number())
          : is_signed_integer(exponent.type()) &&
                find_outlier(*exponent.array(), 0, std::numeric_limits<std::int64_t>::max());
  if (negative) {
    fail(ErrorKind::invalid_argument,
         "pow: an integer cannot be raised to a negative power. Convert it to a float first.");
  }
}

Array scale_by_power_of_two(const Operand& x, const Operand& exponent,
                            const std::optional<Array>& out) {
  if (kind_of(exponent.type()) > Kind::integer) {
    fail(ErrorKind::invalid_argument, "ldexp: the exponent must be an integer, not {}.",
         name_of(exponent.type()));
  }
  const ScalarType type = input_type(rule_of(BinaryOperation::ldexp), {&x, 1});
  return run_binary(BinaryOperation::ldexp, x, exponent, type, out);
}

/// Whether the operation leaves every value of `type` as it is.
bool changes_nothing(UnaryOperation operation, ScalarType type) {
  switch (operation) {
    case UnaryOperation::positive:
      return true;
    case UnaryOperation::conj:
      return kind_of(type) != Kind::complex;
    case UnaryOperation::floor:
    case UnaryOperation::ceil:
    case UnaryOperation::trunc:
    case UnaryOperation::round:
      return kind_of(type) <= Kind::integer;
    default:
      return false;
  }
}

}  // namespace

Array apply(UnaryOperation operation, const Array& x, const std::optional<Array>& out) {
  const OperationRule& rule = rule_of(operation);
  const Operand inputs[] = {x};
  ScalarType type = input_type(rule, inputs);

  // NumPy's two exceptions for bool.
  if (type == ScalarType::boolean && operation == UnaryOperation::bitwise_invert) {
    operation = UnaryOperation::logical_not;
  } else if (type == ScalarType::boolean && operation == UnaryOperation::round) {
    type = ScalarType::float16;
  }

  const Destination destination(rule.name, inputs, rule.result_for(type), out);
  if (changes_nothing(operation, type)) {
    destination.array().assign(x);
    return destination.finish();
  }

  // A kernel for real numbers stores no integers.
  const bool detour = rule.result == OperationRule::Result::int32;
  const Array target =
      detour ? Array(x.stream(), x.shape(), working_type(type)) : destination.array();
  const Operand operands[] = {target, destination.protect(x)};
  Walk walk(target.shape(), operands);
  if (!run_packed(walk, operation, type, operands[1])) {
    run_general(walk, "unary", static_cast<int>(operation), type);
  }
  if (detour) {
    destination.array().assign(target);
  }
  return destination.finish();
}

Array apply(BinaryOperation operation, const Operand& a, const Operand& b,
            const std::optional<Array>& out) {
  const OperationRule& rule = rule_of(operation);
  const bool integers = kind_of(a.type()) <= Kind::integer && kind_of(b.type()) <= Kind::integer;
  if (integers && is_comparison(operation)) {
    return compare_integers(operation, a, b, out);
  }
  if (operation == BinaryOperation::ldexp) {
    return scale_by_power_of_two(a, b, out);
  }

  // For a logical operation a number is only true or false, so it need not fit the array's type.
  const auto prepared = [&](const Operand& input) {
    const bool logical = operation >= BinaryOperation::logical_and && input.number() != nullptr;
    return logical ? input.number()->as(ScalarType::boolean) : input;
  };
  const Operand inputs[] = {prepared(a), prepared(b)};
  const ScalarType type = integers && operation == BinaryOperation::divide
                              ? ScalarType::float64
                              : input_type(rule, inputs);

  if (operation == BinaryOperation::pow && kind_of(type) == Kind::integer) {
    check_integer_exponent(b);
  }
  if (operation == BinaryOperation::pow && a.array() != nullptr && is_two(b)) {
    return run_binary(BinaryOperation::multiply, a, a, type, out);
  }
  return run_binary(operation, inputs[0], inputs[1], type, out);
}

}  // namespace kp
