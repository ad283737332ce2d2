#include "cpu_compiler/regions/block_shape.hpp"

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned narrowest_row = 4;
constexpr unsigned rows_of_tall_block = 8;

/// The 16 of `blockIdx.x * 16 + threadIdx.x`; 0 for anything else.
unsigned tile_width_in(Instruction& sum) {
  using namespace PatternMatch;
  Value* block = nullptr;
  Value* thread = nullptr;
  std::uint64_t shift = 0;
  const bool matches =
      match(&sum, m_c_Add(m_Shl(m_Value(block), m_ConstantInt(shift)), m_Value(thread))) &&
      is_along_x(block, Primitive::block_index) && is_along_x(thread, Primitive::thread_index);
  return matches && shift <= Log2_32(abi::max_block_threads) ? 1U << shift : 0;
}

/// What an instruction adds to its first operand, if that is a constant; otherwise 0.
std::int64_t constant_added_by(Instruction& instruction) {
  using namespace PatternMatch;
  const APInt* number = nullptr;
  if (match(&instruction, m_AddLike(m_Value(), m_APInt(number)))) {
    return number->trySExtValue().value_or(0);
  }

  APInt offset(64, 0);
  const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
  const bool is_constant =
      address != nullptr && address->accumulateConstantOffset(address->getDataLayout(), offset);
  return is_constant ? offset.getSExtValue() : 0;
}

/// Whether a thread also takes elements further along its tile's row, as with `threadIdx.x + 16` in
/// a tile of 32.
bool steps_along_row(Function& region, unsigned tile_width) {
  const Flow flow(region);
  const Shapes shapes(flow, GroupModel::usual_group());
  return any_of(instructions(region), [&](Instruction& instruction) {
    const std::int64_t added = constant_added_by(instruction);
    const std::int64_t stride = added == 0 ? 0 : shapes.stride(&instruction).value_or(0);
    return added > 0 && stride > 0 && added % stride == 0 && added / stride < tile_width &&
           added / stride % narrowest_row == 0;
  });
}

/// How an address in shared memory moves with a thread's place.
struct TileIndex {
  std::uint64_t element = 0;  ///< In bytes, for each step along x.
  std::uint64_t pitch = 0;    ///< The same along y.
  bool has_other_terms = false;
};

TileIndex tile_index_of(const Instruction& instruction) {
  const auto* address = dyn_cast<GetElementPtrInst>(&instruction);
  MapVector<Value*, APInt> terms;
  APInt constant(64, 0);
  if (address == nullptr || primitive_of(getUnderlyingObject(address)) != Primitive::shared_base ||
      !address->collectOffset(address->getDataLayout(), 64, terms, constant)) {
    return {};
  }

  TileIndex index;
  for (const auto& [term, scale] : terms) {
    const Value* number = without_extension(term);
    if (is_along_x(number, Primitive::thread_index)) {
      index.element = scale.getZExtValue();
    } else if (primitive_of(number) == Primitive::thread_index && axis_of(number) == 1) {
      index.pitch = scale.getZExtValue();
    } else {
      index.has_other_terms = true;
    }
  }
  return index;
}

/// The 16 of `tile[threadIdx.y][threadIdx.x]` in rows of 16, with or without padding; or 0.
unsigned shared_width_in(const Instruction& instruction) {
  const TileIndex index = tile_index_of(instruction);
  if (index.element == 0 || index.has_other_terms) {
    return 0;
  }
  return bit_floor(std::min<std::uint64_t>(index.pitch / index.element, abi::max_block_threads));
}

}  // namespace

unsigned likely_row_length(const Regions& regions) {
  SetVector<unsigned> tile_widths;
  for (Function* region : regions.functions) {
    for (Instruction& instruction : instructions(*region)) {
      // Such a kernel is written for any length.
      if (is_along_x(&instruction, Primitive::block_size)) {
        return 0;
      }
      tile_widths.insert(tile_width_in(instruction));
      tile_widths.insert(shared_width_in(instruction));
    }
  }
  tile_widths.remove(0);

  const auto steps = [&](Function* region) {
    return steps_along_row(*region, tile_widths.front());
  };
  return tile_widths.size() == 1 && none_of(regions.functions, steps) ? tile_widths.front() : 0;
}

bool is_likely_tall(const Regions& regions, unsigned shared_bytes) {
  // An array with a single number for each row may be made for the most rows that a block can have.
  const auto has_many_rows = [&](const Instruction& instruction) {
    const std::uint64_t pitch = tile_index_of(instruction).pitch;
    return pitch > sizeof(double) && pitch <= shared_bytes / rows_of_tall_block;
  };
  return any_of(regions.functions,
                [&](Function* region) { return any_of(instructions(*region), has_many_rows); });
}

}  // namespace kp::cpu_compiler
