// Chooses how many lanes each variant has. Several registers to a value hide latency and share the
// scalar work, until a loop needs more registers than there are.
//
//     for (...) sum += x[i];           1 value goes round:      32 lanes
//     while (...) { x, y = f(x, y) }   about 8, with its mask:  16 lanes for AVX2, 32 for AVX-512
//
// Assumes: the kernel is cut into regions, and its variants are those of `plan_variants`.
// Guarantees: groups that have to be warps stay so, and every block that had a variant still has.
#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/block_shape.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

using abi::InstructionSet;

/// For the values that a round only has for a moment.
constexpr unsigned temporaries = 2;
/// For those that it holds while the divider works. More lanes would not make that any faster.
constexpr unsigned waiting_for_divider = 2;
/// In vector instructions. With more, the divider is not what a round waits for.
constexpr unsigned max_work_for_division = 24;

/// Whether it often divides or takes a root, and the rounds need not wait for each other to do so.
bool queues_at_divider(const Loop& loop, const Shapes& shapes) {
  SetVector<const Value*> carried;
  for (const PHINode& variable : loop.getHeader()->phis()) {
    if (!shapes.stride(&variable)) {
      carried.insert(&variable);
    }
  }
  for (std::size_t next = 0; next < carried.size(); ++next) {
    for (const User* user : carried[next]->users()) {
      if (loop.contains(cast<Instruction>(user))) {
        carried.insert(user);
      }
    }
  }

  unsigned work = 0;
  unsigned divisions = 0;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& operation : *block) {
      using namespace PatternMatch;
      const bool divides =
          match(&operation, m_CombineOr(m_FDiv(m_Value(), m_Value()), m_Sqrt(m_Value())));
      if (!shapes.stride(&operation)) {
        ++work;
        divisions += divides && !carried.contains(&operation) ? 1 : 0;
      }
    }
  }
  return divisions != 0 && work <= divisions * max_work_for_division;
}

/// Register pressure, in 32-bit values for each lane. One that is only read counts half, as an
/// instruction can take it from memory.
unsigned pressure_in(const Loop& loop, const Shapes& shapes) {
  const auto words_of = [&](const Value* value) -> unsigned {
    return shapes.stride(value) ? 0 : divideCeil(value->getType()->getScalarSizeInBits(), 32);
  };

  unsigned written = temporaries + (queues_at_divider(loop, shapes) ? waiting_for_divider : 0);
  for_each(loop.getHeader()->phis(), [&](const PHINode& phi) { written += words_of(&phi); });
  if (shapes.diverges(&loop)) {
    SmallVector<BasicBlock*> exits;
    loop.getUniqueExitBlocks(exits);
    for (const BasicBlock* exit : exits) {
      written += 1 + std::ranges::distance(exit->phis());
    }
  }

  SmallPtrSet<const Value*, 16> seen;
  unsigned read = 0;
  for (const BasicBlock* block : loop.blocks()) {
    for (const Instruction& instruction : make_range(block->getFirstNonPHIIt(), block->end())) {
      for (const Value* operand : instruction.operand_values()) {
        read +=
            loop.isLoopInvariant(operand) && seen.insert(operand).second ? words_of(operand) : 0;
      }
    }
  }
  return written + read / 2;
}

unsigned highest_pressure(const Regions& regions) {
  unsigned highest = 0;
  for (const auto [region, manner] : zip(regions.functions, regions.manners)) {
    const Flow flow(*region);
    if (manner == Manner::by_thread || flow.loops.empty()) {
      continue;
    }
    const Shapes shapes(flow, GroupModel::usual_group());
    for (const Loop* loop : flow.loops.getLoopsInPreorder()) {
      highest = std::max(highest, loop->isInnermost() ? pressure_in(*loop, shapes) : 0);
    }
  }
  return highest;
}

/// A few spills cost less than the latency that a narrower group would leave unhidden.
unsigned widest_that_fits(unsigned pressure, InstructionSet instruction_set) {
  const bool has_avx512 = instruction_set == InstructionSet::avx512;
  const unsigned words = has_avx512 ? 32 * 16 : 16 * 8;
  if (pressure * 32 <= words * 3 / 2) {
    return 32;
  }
  return has_avx512 || pressure * 16 <= words * 2 ? 16 : 8;
}

/// Each variant costs compile time. If the source says how long its rows are, the widest of AVX2's
/// that they fill takes all blocks.
void keep_likely_variant(std::vector<Variant>& variants, unsigned likely_row) {
  const auto best = find_if(variants, [&](const Variant& variant) {
    return variant.instruction_set == InstructionSet::avx2 && variant.width <= likely_row;
  });
  if (best != variants.end()) {
    best->shortest_row = variants.back().shortest_row;
    variants = {variants.front(), *best};
  }
}

}  // namespace

void choose_widths(SimdDraft& draft) {
  std::vector<Variant>& variants = draft.variants;
  if (variants.front().layout != abi::Layout::rows || draft.options.races) {
    return;
  }

  const unsigned size = draft.regions.size();
  const unsigned pressure = highest_pressure(draft.regions);
  const unsigned shortest = variants.back().shortest_row;

  // Fused rows are long, whatever the block's shape.
  if (draft.strip.fuses_rows && variants.size() > 2) {
    variants.pop_back();
    for (Variant& variant : variants) {
      // Where threads exit, AVX2 is slow in the groups that lack some, so those are best small.
      const bool may_lack_lanes =
          draft.regions.exits_apart && variant.instruction_set == InstructionSet::avx2;
      variant.width = size < long_kernel && !may_lack_lanes && draft.strip.threads >= 32 ? 32 : 16;
      variant.shortest_row = shortest;
    }
  }

  for (Variant& variant : variants) {
    variant.width = std::min(variant.width, widest_that_fits(pressure, variant.instruction_set));
  }
  if (variants.size() > 2 && variants[1].width == variants[2].width) {
    variants.erase(variants.begin() + 1);
  }

  // Rows of 32 are as common as rows of 16.
  const bool has_room = widest_that_fits(pressure, InstructionSet::avx2) == 32;
  if (variants.size() > 2 && size < long_kernel && has_room) {
    constexpr unsigned over_sixteen = 17;
    Variant wider = variants[1];
    wider.width = 32;
    wider.shortest_row = over_sixteen;
    variants.insert(variants.begin() + 1, wider);
  }

  if (variants.size() > 2) {
    keep_likely_variant(variants, likely_row_length(draft.regions));
  }
}

}  // namespace kp::cpu_compiler
