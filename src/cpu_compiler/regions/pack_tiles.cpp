// Superword-level parallelism, for a kernel that keeps a tile of sums in each thread's registers.
// With a thread in each lane, 64 sums would need 64 vectors. With a row of the tile in each vector
// they need 8, and the thread's neighbouring operands are one load:
//
//     sum0 += a * b[j];
//     sum1 += a * b[j + 1];      =>      sums += splat(a) * load <8 x float>, &b[j];
//     ...
//
// Assumes: normalised control flow, and constant offsets split off their addresses.
// Guarantees: each sum adds the same products in the same order. Only the regions that use a
// thread's own vectors have to run one thread at a time, and the kernel allows that.
#include <llvm/Analysis/VectorUtils.h>

#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {
namespace {

/// Fewer sums fit the registers with a thread in each lane.
constexpr std::size_t least_tile = 16;
constexpr unsigned register_bytes = 32;
constexpr unsigned max_pack_depth = 512;

/// Values that are to lie side by side in a vector.
using Pack = SmallVector<Value*, 8>;

bool is_fma(const Value* value) {
  return PatternMatch::match(value, PatternMatch::m_Intrinsic<Intrinsic::fma>()) &&
         (value->getType()->isFloatTy() || value->getType()->isDoubleTy());
}

Value* operand_of(const Value* instruction, unsigned index) {
  return cast<Instruction>(instruction)->getOperand(index);
}

Value* other_factor(const Value* fma, const Value* factor) {
  return operand_of(fma, operand_of(fma, 0) == factor ? 1 : 0);
}

/// The place that a value is loaded from. Its base is null for any other value.
struct Source {
  LoadInst* load = nullptr;
  Value* base = nullptr;
  std::int64_t offset = 0;
};

Source source_of(Value* value) {
  // A small copy is made in integers.
  auto* load = dyn_cast<LoadInst>(isa<BitCastInst>(value) ? operand_of(value, 0) : value);
  if (load == nullptr || !load->isSimple()) {
    return {};
  }
  APInt offset(64, 0);
  Value* base = load->getPointerOperand()->stripAndAccumulateConstantOffsets(
      load->getDataLayout(), offset, /*AllowNonInbounds=*/true);
  return {load, base, offset.getSExtValue()};
}

/// Null unless all are instructions of one block.
Instruction* last_of(ArrayRef<Value*> values) {
  auto* last = dyn_cast<Instruction>(values.front());
  for (Value* value : values) {
    auto* instruction = dyn_cast<Instruction>(value);
    if (last == nullptr || instruction == nullptr ||
        instruction->getParent() != last->getParent()) {
      return nullptr;
    }
    last = last->comesBefore(instruction) ? instruction : last;
  }
  return last;
}

class TilePacker {
 public:
  explicit TilePacker(Function& function) : function_(function) {
    unsigned stretch = 0;
    for (const Instruction& instruction : instructions(function)) {
      stretch += instruction.mayWriteToMemory() || instruction.isTerminator() ? 1 : 0;
      stretches_[&instruction] = stretch;
    }
  }

  /// Returns whether it found any tile.
  bool run() {
    // Backwards, since a pack brings in all that leads to it.
    for (BasicBlock& block : reverse(function_)) {
      for_each(rows_in(block), [&](const Pack& row) { vector_of(row, 0); });
    }

    // Following one pack can add others.
    std::size_t next = 0;
    while (next < packs_.size()) {
      follow_into_phis(Pack(packs_[next++]));
    }

    hand_over_to_vectors();
    return !vectors_.empty();
  }

 private:
  /// Whether the values are loaded from neighbouring places, with nothing written in between.
  [[nodiscard]] bool lie_together(ArrayRef<Value*> values) const {
    const Source first = source_of(values.front());
    const std::int64_t size = values.front()->getType()->getScalarSizeInBits() / 8;
    return first.base != nullptr && all_of(enumerate(values), [&](const auto& item) {
             const Source own = source_of(item.value());
             return own.base == first.base &&
                    own.offset == first.offset + size * static_cast<std::int64_t>(item.index()) &&
                    stretches_.lookup(own.load) == stretches_.lookup(first.load);
           });
  }

  /// The last products of a tile's rows. Each row has one factor in common, and its other factors
  /// lie together, in halves at least.
  std::vector<Pack> rows_in(BasicBlock& block) const {
    const auto goes_on = [](const Use& use) {
      return is_fma(use.getUser()) && use.getOperandNo() == 2;
    };
    MapVector<Value*, Pack> by_factor;
    std::size_t count = 0;
    for (Instruction& sum : block) {
      if (is_fma(&sum) && none_of(sum.uses(), goes_on) && !lanes_.contains(&sum)) {
        ++count;
        by_factor[sum.getOperand(0)].push_back(&sum);
        by_factor[sum.getOperand(1)].push_back(&sum);
      }
    }

    std::vector<Pack> rows;
    SmallPtrSet<Value*, 32> taken;
    for (auto& [factor, sums] : by_factor) {
      if (none_of(sums, [&](Value* sum) { return taken.contains(sum); })) {
        const std::size_t known = rows.size();
        add_rows(factor, sums, rows);
        for_each(drop_begin(rows, known), [&](Pack& row) { taken.insert(row.begin(), row.end()); });
      }
    }

    // What is left over would be scalar code.
    const bool is_tile = taken.size() >= least_tile && taken.size() >= count * 7 / 8;
    return is_tile ? rows : std::vector<Pack>();
  }

  void add_rows(const Value* factor, Pack& sums, std::vector<Pack>& rows) const {
    // Halves may come from two places.
    MapVector<Value*, Pack> by_base;
    for (Value* sum : sums) {
      by_base[source_of(other_factor(sum, factor)).base].push_back(sum);
    }

    const std::size_t length = register_bytes * 8 / factor->getType()->getScalarSizeInBits();
    std::vector<Pack> halves;
    for (auto& [base, group] : by_base) {
      const auto offset_of = [&](Value* sum) {
        return source_of(other_factor(sum, factor)).offset;
      };
      sort(group, [&](Value* a, Value* b) { return offset_of(a) < offset_of(b); });
      for (ArrayRef<Value*> rest = group; rest.size() >= length / 2;
           rest = rest.drop_front(length / 2)) {
        halves.emplace_back(rest.take_front(length / 2));
        if (!lie_together(other_factors(halves.back(), factor))) {
          return;
        }
      }
    }

    for (std::size_t half = 0; half < halves.size(); half += 2) {
      rows.push_back(halves[half]);
      if (half + 1 < halves.size()) {
        append_range(rows.back(), halves[half + 1]);
      }
    }
  }

  static Pack other_factors(const Pack& sums, const Value* factor) {
    return map_to_vector<8>(sums, [&](Value* sum) { return other_factor(sum, factor); });
  }

  /// A vector that is there once all of `pack` is, or null if it has to be built from its elements.
  Value* vector_of(const Pack& pack, unsigned depth) {
    if (const auto known = vectors_.find(pack); known != vectors_.end()) {
      return known->second;
    }
    if (lie_together(pack)) {
      return vectors_[pack] = load(pack);
    }

    const bool is_free = none_of(pack, [&](Value* value) { return lanes_.contains(value); });
    if (!is_free || last_of(pack) == nullptr || all_equal(pack) || depth == max_pack_depth) {
      return nullptr;
    }
    if (all_of(pack, IsaPred<PHINode>)) {
      return merge(pack, depth);
    }
    return all_of(pack, is_fma) ? multiply_add(pack, depth) : nullptr;
  }

  /// The vector for use before `user`.
  Value* operand_for(const Pack& pack, Instruction* user, unsigned depth) {
    if (Value* vector = vector_of(pack, depth + 1)) {
      return vector;
    }

    Builder builder(user);
    if (all_equal(pack)) {
      return builder.CreateVectorSplat(pack.size(), reloaded(pack.front(), user));
    }
    const std::size_t half = pack.size() / 2;
    const std::array halves = {Pack(ArrayRef(pack).take_front(half)),
                               Pack(ArrayRef(pack).drop_front(half))};
    if (half > 1 && all_of(halves, [&](const Pack& part) { return lie_together(part); })) {
      return concatenateVectors(builder, {vector_of(halves[0], 0), vector_of(halves[1], 0)});
    }

    Value* vector = PoisonValue::get(type_of(pack));
    for (const auto [lane, value] : enumerate(pack)) {
      vector = builder.CreateInsertElement(vector, value, lane);
    }
    return vector;
  }

  /// A factor that is loaded just where it is used takes no register meanwhile.
  Value* reloaded(Value* factor, Instruction* user) const {
    const Source source = source_of(factor);
    if (source.load != factor || stretches_.lookup(source.load) != stretches_.lookup(user)) {
      return factor;
    }
    return Builder(user).Insert(source.load->clone());
  }

  static Type* type_of(const Pack& pack) {
    return FixedVectorType::get(pack.front()->getType(), pack.size());
  }

  static Value* load(const Pack& pack) {
    LoadInst* first = source_of(pack.front()).load;
    LoadInst* vector = Builder(first).CreateAlignedLoad(type_of(pack), first->getPointerOperand(),
                                                        first->getAlign());
    vector->setMetadata(private_tag, first->getMetadata(private_tag));
    return vector;
  }

  void define(const Pack& pack, Instruction* vector) {
    vectors_[pack] = vector;
    packs_.push_back(pack);
    for (const auto [lane, value] : enumerate(pack)) {
      lanes_[value] = {vector, lane};
    }
  }

  Value* merge(const Pack& pack, unsigned depth) {
    auto* first = cast<PHINode>(pack.front());
    PHINode* vector = Builder(first).CreatePHI(type_of(pack), first->getNumIncomingValues());
    define(pack, vector);
    for (BasicBlock* from : first->blocks()) {
      const int earlier = vector->getBasicBlockIndex(from);
      const Pack incoming = map_to_vector<8>(
          pack, [&](Value* phi) { return cast<PHINode>(phi)->getIncomingValueForBlock(from); });
      vector->addIncoming(earlier >= 0 ? vector->getIncomingValue(earlier)
                                       : operand_for(incoming, from->getTerminator(), depth),
                          from);
    }
    return vector;
  }

  Value* multiply_add(const Pack& pack, unsigned depth) {
    Value* common = operand_of(pack[0], 0);
    if (common != operand_of(pack[1], 0) && common != operand_of(pack[1], 1)) {
      common = operand_of(pack[0], 1);
    }
    const auto has_common = [&](Value* sum) {
      return operand_of(sum, 0) == common || operand_of(sum, 1) == common;
    };
    if (!all_of(pack, has_common)) {
      return nullptr;
    }

    // It is defined before its operands are, since a loop leads back to it.
    Instruction* last = last_of(pack);
    Value* unknown = PoisonValue::get(type_of(pack));
    CallInst* vector =
        Builder(last).CreateIntrinsic(type_of(pack), Intrinsic::fma, {unknown, unknown, unknown});
    stretches_[vector] = stretches_.lookup(last);
    define(pack, vector);

    const std::array operands = {
        Pack(pack.size(), common), other_factors(pack, common),
        map_to_vector<8>(pack, [](Value* sum) { return operand_of(sum, 2); })};
    for (const auto [index, operand] : enumerate(operands)) {
      vector->setArgOperand(index, operand_for(operand, vector, depth));
    }
    return vector;
  }

  /// Keeps a row together on its way out of the loops.
  void follow_into_phis(const Pack& pack) {
    for (User* user : to_vector(pack.front()->users())) {
      const auto* first = dyn_cast<PHINode>(user);
      Pack phis;
      for (Value* value : pack) {
        const auto found = find_if(value->users(), [&](const User* other) {
          const auto* phi = dyn_cast<PHINode>(other);
          return first != nullptr && phi != nullptr && phi->getParent() == first->getParent();
        });
        if (found != value->user_end()) {
          phis.push_back(*found);
        }
      }
      if (phis.size() == pack.size()) {
        vector_of(phis, 0);
      }
    }
  }

  /// What still uses a single sum takes it out of its vector, if that has been computed by then.
  void hand_over_to_vectors() {
    const DominatorTree dominators(function_);
    for (const auto& [scalar, place] : lanes_) {
      for (Use& use : make_early_inc_range(scalar->uses())) {
        auto* user = cast<Instruction>(use.getUser());
        if (lanes_.contains(user) || !dominators.dominates(place.first, use)) {
          continue;
        }
        const auto* phi = dyn_cast<PHINode>(user);
        Builder builder(phi == nullptr ? user : phi->getIncomingBlock(use)->getTerminator());
        use = builder.CreateExtractElement(place.first, place.second);
      }
    }
  }

  Function& function_;
  /// The same number for instructions with no write and no branch between them.
  DenseMap<const Instruction*, unsigned> stretches_;
  std::map<Pack, Value*> vectors_;
  std::vector<Pack> packs_;  ///< Those of sums, in the order of their finding.
  MapVector<Value*, std::pair<Instruction*, std::size_t>> lanes_;
};

}  // namespace

void pack_tiles(SimdDraft& draft) {
  Function& function = *draft.function;
  if (all_of(instructions(function), can_run_alone) && TilePacker(function).run()) {
    run_passes(function, "adce");
    normalize_control_flow(function);
    draft.has_tiles = true;
  }
}

}  // namespace kp::cpu_compiler
