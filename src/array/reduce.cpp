// The built-in reductions.

#include <algorithm>

#include "array/fold.hpp"
#include "array/layout.hpp"
#include "array/packed_reduce.hpp"
#include "array/types.hpp"
#include "system/text.hpp"

namespace kp {
namespace arrays {
namespace {

constexpr std::string_view fold_names[] = {"sum", "prod", "min", "max", "any", "all"};

bool gives_truth(FoldOperation operation) {
  return operation == FoldOperation::any || operation == FoldOperation::all;
}

/// As in NumPy, sums and products of integers have 64 bits.
ScalarType default_fold_type(FoldOperation operation, ScalarType input) {
  if (operation > FoldOperation::prod || kind_of(input) > Kind::integer) {
    return input;
  }
  const bool has_sign = input == ScalarType::boolean || is_signed_integer(input);
  return has_sign ? ScalarType::int64 : ScalarType::uint64;
}

}  // namespace

void check_has_elements(std::string_view who, const Array& x, const Axes& axes) {
  for (const int axis : axes) {
    if (x.shape()[axis] == 0) {
      fail(ErrorKind::invalid_argument, "{}: an array of shape {} has nothing along axis {}.", who,
           describe(x.shape()), axis);
    }
  }
}

bool has_dense_fold(const Walk& walk, ScalarType working) {
  constexpr ScalarType types[] = {ScalarType::int32, ScalarType::int64, ScalarType::float32,
                                  ScalarType::float64};
  return walk.device().is_gpu() && walk.size() > 0 &&
         std::ranges::any_of(types, [&](ScalarType type) {
           return walk.is_dense(fold_first_input, type) && working_type(type) == working;
         });
}

bool is_row_fold(const Walk& walk, Tiling tiling, const FoldPass& pass, ScalarType working) {
  const auto is_plain_row = [&](int operand) {
    const Access& access = walk.plan().operands[operand];
    return access.storage == static_cast<Storage>(working) && access.column_stride == 1;
  };
  return !walk.device().is_gpu() && tiling.team == 32 && kind_of(working) == Kind::real &&
         is_plain_row(fold_first_input) && (!pass.product || is_plain_row(fold_first_input + 1)) &&
         (pass.totals_only || is_plain_row(fold_output));
}

Fold builtin_fold(FoldOperation operation, ScalarType type) {
  const ScalarType working = working_type(type);
  return {
      .name = fold_names[static_cast<int>(operation)],
      .result = gives_truth(operation) ? ScalarType::boolean : type,
      .working = working,
      .pass = {.operation = static_cast<int>(operation)},
      .run =
          [=](Walk& walk, Tiling tiling, const FoldPass& pass) {
            const char* name = is_row_fold(walk, tiling, pass, working) ? "row_reduce" : "reduce";
            walk.run_tiled(reduce_kernel(name, working, walk.device()), tiling, pass);
          },
      .find_row_pass = find_packed_row_pass,
  };
}

Array fold_input(FoldOperation operation, const Array& x, std::optional<ScalarType>& type) {
  if (static_cast<std::size_t>(operation) >= std::size(fold_names)) {
    fail(ErrorKind::invalid_argument, "There is no fold with the number {}.",
         static_cast<int>(operation));
  }
  type = type.value_or(default_fold_type(operation, x.type()));
  return holds(*type, x.type()) ? x : x.astype(*type);
}

Array sum_products(std::string_view who, const Array& a, const Array& b, const Axes& axes) {
  Fold fold = builtin_fold(FoldOperation::sum, promote_types(a.type(), b.type()));
  fold.name = who;
  fold.pass.product = true;
  return reduce_with(fold, {a, b}, {.axes = axes});
}

}  // namespace arrays

using namespace arrays;

Array reduce(FoldOperation operation, const Array& x, const ReduceOptions& options) {
  std::optional<ScalarType> type = options.type;
  const Array input = fold_input(operation, x, type);
  Fold fold = builtin_fold(operation, *type);
  fold.try_layers = try_packed_layers;
  if (kind_of(fold.working) != Kind::complex) {
    fold.run_layers = [&](Walk& walk, Index count, Index stride) {
      walk.run(reduce_kernel("layer_reduce", fold.working, x.device()), fold.pass.operation, count,
               stride);
    };
  }
  if (operation == FoldOperation::min || operation == FoldOperation::max) {
    check_has_elements(fold.name, x, reduced_axes(options, x.ndim()));
  }
  return reduce_with(fold, {input}, options);
}

Array dot(const Array& a, const Array& b) {
  if (a.ndim() == 0 || b.ndim() == 0) {
    return sum_products("dot", a, b, {});
  }

  // The last axis of `a` meets the last but one of `b`.
  Axes order = reduced_axes({}, b.ndim());
  if (b.ndim() > 1) {
    std::swap(order[b.ndim() - 2], order.back());
  }
  const Array right = select_axes(b, order);
  if (a.shape().back() != right.shape().back()) {
    fail(ErrorKind::invalid_argument, "dot: the shapes {} and {} do not fit, as {} is not {}.",
         describe(a.shape()), describe(b.shape()), a.shape().back(), right.shape().back());
  }

  // The other axes of `b` come between those of `a` and the axis that is summed.
  Shape shape = a.shape();
  Strides strides = a.strides();
  shape.insert(shape.end() - 1, b.ndim() - 1, 1);
  strides.insert(strides.end() - 1, b.ndim() - 1, 0);
  return sum_products("dot", restride(a, shape, strides), right, {-1});
}

}  // namespace kp
