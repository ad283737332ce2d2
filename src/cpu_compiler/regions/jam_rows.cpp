// Unroll-and-jam, across the rows of a block. A region that computes on tiles in shared memory gets
// a copy that runs several rows at once. They share the loads that do not depend on the row, and
// hide each other's latency.
//
//     sum += a[y][k] * b[k][x];      =>      v = b[k][x];
//                                            sum0 += a[y][k] * v;
//                                            sum1 += a[y + 1][k] * v;
//
// Assumes: the kernel is cut into regions, and they have their runs.
// Guarantees: the copy does for `Jam::rows` rows, from `threadIdx.y` on, what the region does for
// one. Each thread's own instructions keep their order.
#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

/// In instructions, with all its rows.
constexpr unsigned max_jam_size = 1200;
/// How many values, over all its rows, may be on their way through the region. AVX2 has two
/// registers for each.
constexpr unsigned max_sums = 4;

/// The instructions that differ from row to row, or that each row has to run.
SetVector<Instruction*> find_own(Function& region) {
  SetVector<Instruction*> own;
  for (Instruction& instruction : instructions(region)) {
    const Primitive primitive = primitive_of(&instruction);
    if (primitive == Primitive::scratch ||
        (primitive == Primitive::thread_index && axis_of(&instruction) == 1)) {
      own.insert(&instruction);
    }
  }

  for (std::size_t next = 0; next < own.size(); ++next) {
    for (User* user : own[next]->users()) {
      own.insert(cast<Instruction>(user));
    }
  }
  return own;
}

/// Rows can share a load only if none of them writes what it reads.
bool only_saves(const Instruction& instruction) {
  return !instruction.mayHaveSideEffects() || instruction.hasMetadata(unmasked_tag);
}

/// How many rows to jam; fewer than 2 if it would gain nothing.
unsigned rows_to_jam(Function& region, const SetVector<Instruction*>& own) {
  if (!all_of(instructions(region), only_saves) || any_of(own, IsaPred<BranchInst>)) {
    return 0;
  }

  const Flow flow(region);
  const Shapes shapes(flow, GroupModel::usual_group());
  unsigned sums = 0;
  unsigned shared_loads = 0;
  for (Instruction& instruction : instructions(region)) {
    const bool is_wide = accessed_address(&instruction) != nullptr &&
                         !shapes.is_uniform(accessed_address(&instruction));
    if (is_wide && isa<StoreInst>(instruction)) {
      sums += divideCeil(getLoadStoreType(&instruction)->getScalarSizeInBits(), 32);
    } else if (is_wide && !own.contains(&instruction)) {
      ++shared_loads;
    }
  }
  if (shared_loads == 0 || sums == 0) {
    return 0;
  }
  return bit_floor(std::min(max_sums / sums, max_jam_size / region.getInstructionCount()));
}

/// A source of `find_own`, as it is `row` rows further on.
Value* moved_down(Instruction& source, unsigned row, Builder& builder) {
  if (primitive_of(&source) == Primitive::thread_index) {
    return builder.CreateAdd(&source, builder.getInt32(row), "", true, true);
  }
  Value* step = call_primitive(builder, Primitive::row_scratch, builder.getInt64Ty());
  return builder.CreatePtrAdd(&source, builder.CreateMul(step, builder.getInt64(row)));
}

Function* make_jam(Function& region, unsigned rows) {
  ValueToValueMapTy first_row;
  Function* jam = CloneFunction(&region, first_row);
  const SetVector<Instruction*> own = find_own(*jam);

  for (unsigned row = rows - 1; row > 0; --row) {
    ValueToValueMapTy copies;
    std::vector<Instruction*> clones;
    for (Instruction* instruction : own) {
      Builder builder(instruction->getNextNode());
      if (is_contained({Primitive::scratch, Primitive::thread_index}, primitive_of(instruction))) {
        copies[instruction] = moved_down(*instruction, row, builder);
      } else {
        copies[instruction] = clones.emplace_back(builder.Insert(instruction->clone()));
      }
    }
    for (Instruction* clone : clones) {
      RemapInstruction(clone, copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
    }
  }
  return jam;
}

}  // namespace

void jam_rows(SimdDraft& draft) {
  Regions& regions = draft.regions;
  if (!regions.has_short_rows || regions.exits_apart || draft.strip.threads != 0 ||
      draft.variants.front().layout != abi::Layout::rows) {
    return;
  }

  for (const auto [number, region] : enumerate(regions.functions)) {
    const unsigned rows =
        regions.manners[number] == Manner::by_group ? rows_to_jam(*region, find_own(*region)) : 0;
    if (rows >= 2) {
      regions.jams[number] = {make_jam(*region, rows), rows};
    }
  }
}

}  // namespace kp::cpu_compiler
