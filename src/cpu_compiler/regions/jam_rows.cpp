// Unroll-and-jam, across the rows of a block. A region that computes on tiles in shared memory gets
// a copy that runs several rows at once. They share the loads that do not depend on the row, and
// hide each other's latency.
//
//     sum += a[y][k] * b[k][x];      =>      v = b[k][x];
//                                            sum0 += a[y][k] * v;
//                                            sum1 += a[y + 1][k] * v;
//
// In a filter, a row reads much of what the next one does. Those loads are shared as well:
//
//     sum = tile[y][x] + tile[y + 1][x];      =>      v = tile[y + 1][x];
//                                                     sum0 = tile[y][x] + v;
//                                                     sum1 = v + tile[y + 2][x];
//
// Assumes: the kernel is cut into regions, and they have their runs.
// Guarantees: the copy does for `Jam::rows` rows, from `threadIdx.y` on, what the region does for
// one. Each thread's own instructions keep their order.
#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

/// In instructions, with all its rows.
constexpr unsigned max_jam_size = 1200;
/// How many values, over all its rows, may be on their way through the region. AVX2 has two
/// registers for each.
constexpr unsigned max_sums = 4;
/// A filter has its window's values in registers, as well as each row's sum.
constexpr unsigned filter_rows = 2;
constexpr unsigned min_overlap = 4;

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

/// Puts the other rows' copies right after each instruction. All rows take the first one's
/// branches.
void add_rows(Function& jam, unsigned rows) {
  SetVector<Instruction*> own = find_own(jam);
  own.remove_if(IsaPred<BranchInst>);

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
}

/// What a load reads: a type, at a base, plus multiples of indices, plus a constant.
struct Cell {
  const Type* type;
  const Value* base;
  std::vector<std::pair<const Value*, std::uint64_t>> terms;
  std::uint64_t offset;

  auto operator<=>(const Cell&) const = default;
};

Cell cell_of(const LoadInst& load) {
  MapVector<Value*, APInt> terms;
  APInt constant(64, 0);
  const Value* base = load.getPointerOperand();
  while (const auto* step = dyn_cast<GetElementPtrInst>(base)) {
    step->collectOffset(load.getDataLayout(), 64, terms, constant);
    base = step->getPointerOperand();
  }

  Cell cell = {.type = load.getType(), .base = base, .offset = constant.getZExtValue()};
  for (const auto& [index, scale] : terms) {
    cell.terms.emplace_back(index, scale.getZExtValue());
  }
  return cell;
}

/// A load by one of two jammed rows, which the other has made before, with no write in between.
struct Overlap {
  LoadInst* earlier;
  unsigned earlier_row;
  LoadInst* later;
};

/// `column` tells how far apart the two rows' addresses are.
std::vector<Overlap> find_overlaps(Function& region, const Shapes& column) {
  std::vector<Overlap> overlaps;
  std::map<Cell, std::pair<LoadInst*, unsigned>> known;
  for (Instruction& instruction : instructions(region)) {
    auto* load = dyn_cast<LoadInst>(&instruction);
    if (instruction.isTerminator() || isa<StoreInst>(instruction)) {
      known.clear();
    }
    if (load == nullptr || column.stride(load->getPointerOperand()).value_or(0) == 0) {
      continue;
    }

    Cell cell = cell_of(*load);
    for (const unsigned row : seq(filter_rows)) {
      const auto [first, is_new] = known.try_emplace(cell, load, row);
      if (!is_new && first->second.second != row) {
        overlaps.push_back({first->second.first, first->second.second, load});
      }
      cell.offset += *column.stride(load->getPointerOperand());
    }
  }
  return overlaps;
}

/// Rows of a kernel without races may take turns at plain loads and stores in any order.
bool can_interleave(Function& region) {
  return all_of(instructions(region), [](const Instruction& instruction) {
    return can_run_alone(instruction) && !instruction.isAtomic() &&
           (!instruction.mayHaveSideEffects() || isa<StoreInst>(instruction) ||
            primitive_of(&instruction) == Primitive::prefetch);
  });
}

/// Whether two rows take the same branches, and read largely the same cells.
bool is_filter(Function& region) {
  if (region.getInstructionCount() * filter_rows > max_jam_size || !can_interleave(region)) {
    return false;
  }

  const Flow flow(region);
  const Shapes column(flow, GroupModel::column(filter_rows));
  const std::size_t own_loads = count_if(instructions(region), [&](const Instruction& load) {
    return isa<LoadInst>(load) && !column.is_uniform(&load);
  });
  const std::size_t shared = find_overlaps(region, column).size();
  return column.divergent_branches().empty() && shared >= min_overlap && shared * 2 >= own_loads;
}

/// So that a value which one row has finished with leaves its register before the next is loaded.
void load_late(Instruction& load) {
  Instruction* place = load.getNextNode();
  while (!place->isTerminator() && !place->mayHaveSideEffects() &&
         !is_contained(place->operand_values(), &load)) {
    place = place->getNextNode();
  }
  load.moveBefore(place);
}

void jam_filter(Function& jam) {
  const Flow flow(jam);
  const auto overlaps = find_overlaps(jam, Shapes(flow, GroupModel::column(filter_rows)));
  add_rows(jam, filter_rows);

  const auto in_row = [](LoadInst* load, unsigned row) -> Instruction* {
    return row == 0 ? load : load->getNextNode();
  };
  std::vector<Instruction*> shared;
  for (const auto& [earlier, row, later] : overlaps) {
    in_row(later, 1 - row)->replaceAllUsesWith(shared.emplace_back(in_row(earlier, row)));
  }
  for_each(make_pointee_range(shared), load_late);
  run_passes(jam, "dce");
}

Function* copy_of(Function& region) {
  ValueToValueMapTy copies;
  return CloneFunction(&region, copies);
}

}  // namespace

void jam_rows(SimdDraft& draft) {
  Regions& regions = draft.regions;
  if (!regions.has_short_rows || regions.exits_apart || draft.strip.threads != 0 ||
      draft.variants.front().layout != abi::Layout::rows) {
    return;
  }

  for (const auto [number, region] : enumerate(regions.functions)) {
    if (regions.manners[number] != Manner::by_group) {
      continue;
    }

    if (const unsigned rows = rows_to_jam(*region, find_own(*region)); rows >= 2) {
      regions.jams[number] = {copy_of(*region), rows};
      add_rows(*regions.jams[number].body, rows);
    } else if (is_filter(*region)) {
      regions.jams[number] = {copy_of(*region), filter_rows};
      jam_filter(*regions.jams[number].body);
    }
  }
}

}  // namespace kp::cpu_compiler
