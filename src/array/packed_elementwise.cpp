#include "array/packed_elementwise.hpp"

#include <algorithm>
#include <cstring>
#include <utility>

#include "array/builtin.hpp"
#include "array/packed.hpp"
#include "array/types.hpp"

namespace kp::arrays {
namespace {

using Binary = BinaryOperation;
using Unary = UnaryOperation;

/// For each block. Larger ones measured 3% slower where there is one input.
constexpr Index gpu_threads = 128;

/// Below this, a second launch for the ends of the rows costs more than packets save.
constexpr Index fewest_for_two_launches = 1 << 20;

/// The operations on truth values that are logical ones by another name.
constexpr std::pair<Binary, Binary> logical_forms[] = {
    {Binary::add, Binary::logical_or},         {Binary::maximum, Binary::logical_or},
    {Binary::bitwise_or, Binary::logical_or},  {Binary::multiply, Binary::logical_and},
    {Binary::minimum, Binary::logical_and},    {Binary::bitwise_and, Binary::logical_and},
    {Binary::bitwise_xor, Binary::logical_xor}};

/// The plan for inputs that are numbers or arrays of `type`, if packets suit the walk.
std::optional<PackedPlan> plan_for(const Walk& walk, ScalarType type,
                                   std::initializer_list<const Operand*> inputs) {
  const auto is_stored_so = [&](const Operand* input) {
    return input->number() != nullptr || input->type() == type;
  };
  if (kind_of(type) == Kind::complex || !std::ranges::all_of(inputs, is_stored_so)) {
    return std::nullopt;
  }

  const Index width = packet_width(walk.device(), type);
  const Index columns = walk.plan().space.columns;
  const Index fewest_columns = walk.device().is_gpu() ? width : warp_size;
  if (columns < fewest_columns || (columns % width != 0 && walk.size() < fewest_for_two_launches)) {
    return std::nullopt;
  }

  std::optional<PackedPlan> plan = packed_plan(walk, static_cast<int>(inputs.size()) + 1, width);
  if (!plan) {
    return std::nullopt;
  }
  plan->columns -= columns % width;
  for (PackedOperand* operand = plan->operands + 1; const Operand* input : inputs) {
    if (const Number* number = input->number()) {
      std::memcpy(&operand->number, number->as(type).bytes().data(), sizeof operand->number);
    }
    ++operand;
  }
  return plan;
}

LaunchConfig lay_out(PackedPlan& plan, Device device, ScalarType type, Index packets) {
  if (!device.is_gpu()) {
    const Index rows = std::max<Index>(cpu_block_elements / plan.columns, 1);
    return {.grid = cut_into_blocks(plan, cpu_block_elements, rows), .block = warp_size};
  }

  // A short row has a smaller team, and a block then takes several.
  const Index per_thread = packets * packet_width(device, type);
  const Index team = std::min<Index>(blocks(plan.columns, per_thread), gpu_threads);
  const Index rows = std::min<Index>(gpu_threads / team, plan.rows);
  return {.grid = cut_into_blocks(plan, team * per_thread, rows), .block = {team, rows}};
}

/// Returns whether the plan covered all of the walk, and otherwise leaves the rest in it.
bool launch(Walk& walk, PackedPlan plan, const Kernel& kernel, int operation, ScalarType type,
            Index packets = packets_per_thread) {
  const LaunchConfig config = lay_out(plan, walk.device(), type, packets);
  walk.launch(kernel, config, plan, operation);
  walk.skip_columns(plan.columns);
  return walk.size() == 0;
}

bool launch_binary(Walk& walk, PackedPlan plan, Binary operation, ScalarType type) {
  if (operation == Binary::greater || operation == Binary::greater_equal) {
    operation = operation == Binary::greater ? Binary::less : Binary::less_equal;
    std::swap(plan.operands[1], plan.operands[2]);
  }
  if (type == ScalarType::boolean) {
    const auto* form =
        std::ranges::find(logical_forms, operation, &std::pair<Binary, Binary>::first);
    operation = form != std::end(logical_forms) ? form->second : operation;
  }

  OperationSet offered = packed::of_two_reals;
  if (kind_of(type) != Kind::real) {
    const bool needs_sign = is_signed_integer(type) && is_in(packed::ordering, operation);
    type = needs_sign ? type : bits_type(type);
    offered = size_of(type) == 1 ? packed::of_bytes : packed::of_unsigned;
  }
  if (!is_in(offered, operation)) {
    return false;
  }
  const Kernel kernel = elementwise_kernel("packed_binary", "binary", type, walk.device());
  return launch(walk, plan, kernel, static_cast<int>(operation), type);
}

/// For the unary operations that a binary kernel can do.
bool launch_as_binary(Walk& walk, PackedPlan plan, Unary operation, ScalarType type) {
  const PackedOperand x = plan.operands[1];
  const auto run = [&](Binary binary, const PackedOperand& a, const PackedOperand& b) {
    plan.operands[1] = a;
    plan.operands[2] = b;
    return launch_binary(walk, plan, binary, type);
  };
  switch (operation) {
    case Unary::logical_not:
      return run(Binary::equal, x, {.number = 0});
    case Unary::square:
      return run(Binary::multiply, x, x);
    case Unary::bitwise_invert:
      return run(Binary::bitwise_xor, x, {.number = ~0ULL});
    case Unary::negative:
      return kind_of(type) == Kind::integer && run(Binary::subtract, {.number = 0}, x);
    default:
      return false;
  }
}

}  // namespace

Kernel elementwise_kernel(std::string name, std::string_view arity, ScalarType type,
                          Device device) {
  const Kind kind = kind_of(type);
  std::string module = kind == Kind::complex ? "kp_complex" : "kp_integer";
  if (kind == Kind::real) {
    module = std::string("kp_real_").append(arity);
  }
  return builtin_kernel(elementwise_pack(), module, std::move(name), type, device);
}

bool run_packed(Walk& walk, UnaryOperation operation, ScalarType type, const Operand& x) {
  if (walk.size() == 0) {
    return true;
  }
  const std::optional<PackedPlan> plan = plan_for(walk, type, {&x});
  if (!plan) {
    return false;
  }

  const auto run = [&](const char* name, Index packets) {
    const Kernel kernel = elementwise_kernel(name, "unary", type, walk.device());
    return launch(walk, *plan, kernel, static_cast<int>(operation), type, packets);
  };
  if (kind_of(type) == Kind::real && is_in(packed::of_one_real, operation)) {
    return run("packed_unary", packets_per_thread);
  }
  const OperationSet maths = type == ScalarType::float32 ? packed::maths : packed::common_maths;
  if (walk.device().is_gpu() && is_in(maths, operation)) {
    return run("packed_maths", maths_packets_per_thread);
  }
  return launch_as_binary(walk, *plan, operation, type);
}

bool run_packed(Walk& walk, BinaryOperation operation, ScalarType type, const Operand& a,
                const Operand& b) {
  if (walk.size() == 0) {
    return true;
  }
  const std::optional<PackedPlan> plan = plan_for(walk, type, {&a, &b});
  return plan && launch_binary(walk, *plan, operation, type);
}

}  // namespace kp::arrays
