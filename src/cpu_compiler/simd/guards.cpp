// Tests a guard of `--cpu-checked` for a whole group. Only the lanes that fail run it one by one.
//
//     guard(&x[t])             =>      a scalar test of the first and the last active lane
//     guard(&x[index[t]])      =>      a comparison of vectors
#include "cpu_compiler/ir/guard.hpp"
#include "cpu_compiler/simd/group.hpp"

namespace kp::cpu_compiler {
namespace {

/// Whether the first and the last active lane pass, and with them all between.
Value* ends_pass(Lanes& lanes, const GuardWindow& window, const Guess& guess, Value* mask) {
  const auto passes = [&](Value* lane) {
    Value* distance = lanes.CreateMul(lanes.CreateZExt(lane, lanes.getInt64Ty()), guess.stride);
    return window.holds(lanes, lanes.CreateAdd(guess.base, distance));
  };
  const auto count_zeros = [&](Intrinsic::ID from) {
    return lanes.CreateBinaryIntrinsic(from, mask, lanes.getTrue());
  };
  Value* first = count_zeros(Intrinsic::cttz);
  Value* last = lanes.CreateSub(lanes.getInt32(31), count_zeros(Intrinsic::ctlz));

  // With a huge stride, the addresses could wrap round and come back.
  constexpr std::uint64_t huge = std::uint64_t{1} << 48;
  Value* is_modest = lanes.CreateICmpULT(lanes.CreateAdd(guess.stride, lanes.getInt64(huge)),
                                         lanes.getInt64(2 * huge));
  return lanes.CreateAnd({is_modest, passes(first), passes(last)});
}

}  // namespace

void widen_guard(Values& values, CallInst& call, Value* mask, function_ref<void(Value*)> announce) {
  Lanes& lanes = values.lanes;
  const Guard guard(&call);
  const bool has_one_base = values.shapes.is_uniform(guard.base());
  const std::optional<Guess> guess = has_one_base ? values.guess(guard.address()) : std::nullopt;

  const auto one_by_one = [&](Value* suspects) -> Value* {
    values.replicate(call, suspects, announce);
    return nullptr;
  };
  const auto by_vector = [&]() -> Value* {
    GuardWindow window = guard.window(lanes, values.compact(guard.base()));
    if (has_one_base) {
      window = {lanes.splat(window.first), lanes.splat(window.count)};
    }
    Value* passing = lanes.mask_of(window.holds(lanes, values.wide(guard.address())));
    Value* suspects = lanes.CreateAnd(mask, lanes.CreateNot(passing));
    return lanes.either(
        lanes.CreateIsNull(suspects), [] { return nullptr; }, [&] { return one_by_one(suspects); });
  };
  if (!guess) {
    by_vector();
    return;
  }

  const GuardWindow window = guard.window(lanes, values.scalar(guard.base()));
  const bool is_certain = guess->holds == lanes.getTrue();
  lanes.either(
      lanes.both(guess->holds, ends_pass(lanes, window, *guess, mask)), [] { return nullptr; },
      [&] { return is_certain ? one_by_one(mask) : by_vector(); });
}

}  // namespace kp::cpu_compiler
