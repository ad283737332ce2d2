// Checked mode: puts a guard before each memory access. Accesses at constant distances from each
// other share one, so that they cost one test and can still be moved together.
//
//     int row[4];                    guard(offset 4 * i, 4 bytes, of 16, "k.cu:7: ... write");
//     row[i] = 0;                    row[i] = 0;
//     x = p[j].x;           =>       guard(&p[j], 8 bytes, of p's object, "k.cu:8: ...", "k.cu:9:
//     ..."); y = p[j].y;                    x = p[j].x;  y = p[j].y;
//
// Assumes: shared variables and parameters are still objects of their own.
// Guarantees: control flow is normalised. A guard precedes every access, with the access's source
// line and the object from which its address was derived; a copy of variable length has a `check`.
// The guard of an object of known size sees only offsets, so a local array can still be
// interleaved.
#include "cpu_compiler/ir/memory_ranges.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

/// An address without its constant part: a pointer, and the indices added to it with their scales.
using VariablePart = std::pair<const Value*, std::map<const Value*, std::int64_t>>;

struct Neighbour {
  MemoryRange range;
  std::int64_t offset;  ///< The constant part of its address.
  std::int64_t bytes;
};

/// Accesses whose addresses have one variable part, in program order.
using Neighbours = std::vector<Neighbour>;

/// Larger offsets and lengths are left to the executor, so that sums of them cannot overflow.
constexpr unsigned most_offset_bits = 40;

std::pair<VariablePart, APInt> split_address(const Value* address, const DataLayout& layout) {
  MapVector<Value*, APInt> indices;
  APInt offset(64, 0);
  while (const auto* step = dyn_cast<GEPOperator>(address)) {
    step->collectOffset(layout, 64, indices, offset);
    address = step->getPointerOperand();
  }

  VariablePart part = {address, {}};
  for (const auto& [index, scale] : indices) {
    part.second[index] = scale.getSExtValue();
  }
  return {part, offset};
}

/// Whether a guard for `later` may stand before `earlier`: a thread that makes the one makes the
/// other, and no object is freed in between.
bool follows_directly(const Instruction* earlier, const Instruction* later) {
  if (earlier->getParent() != later->getParent()) {
    return false;
  }
  return none_of(make_range(earlier->getIterator(), later->getIterator()), [](const auto& between) {
    return isa<CallInst>(between) && !isa<MemIntrinsic>(between) && between.mayHaveSideEffects();
  });
}

class AccessChecker {
 public:
  void check(Function& function) {
    const std::vector<Neighbours> groups = group_accesses(function);
    for (const Neighbours& group : groups) {
      guard(group);
    }
    normalize_control_flow(function);
  }

 private:
  /// Also checks the accesses that can have no guard.
  static std::vector<Neighbours> group_accesses(Function& function) {
    std::vector<Neighbours> groups;
    std::map<VariablePart, std::size_t> open;
    const Instruction* previous = nullptr;
    for (const MemoryRange& range : memory_ranges(function)) {
      if (previous != nullptr && !follows_directly(previous, range.access)) {
        open.clear();
      }
      previous = range.access;

      const auto [part, offset] = split_address(range.address, function.getDataLayout());
      const auto* bytes = dyn_cast<ConstantInt>(range.bytes);
      if (bytes == nullptr || bytes->isZero() || !bytes->getValue().isIntN(most_offset_bits) ||
          !offset.isSignedIntN(most_offset_bits)) {
        Builder builder(range.access);
        check_range(builder, range, range.address, getUnderlyingObject(range.address, 0));
        continue;
      }

      const auto [place, is_new] = open.try_emplace(part, groups.size());
      if (is_new) {
        groups.emplace_back();
      }
      groups[place->second].push_back(
          {range, offset.getSExtValue(), static_cast<std::int64_t>(bytes->getZExtValue())});
    }
    return groups;
  }

  void guard(const Neighbours& group) {
    const Neighbour& leader = group.front();
    std::int64_t begin = leader.offset;
    std::int64_t end = leader.offset;
    for (const Neighbour& access : group) {
      begin = std::min(begin, access.offset);
      end = std::max(end, access.offset + access.bytes);
    }

    Builder builder(leader.range.access);
    const DataLayout& layout = leader.range.access->getDataLayout();
    Value* base = getUnderlyingObject(leader.range.address, 0);
    const std::uint64_t object_bytes = known_size(base, layout);
    Type* word = builder.getInt64Ty();
    Value* address = object_bytes != 0 ? offset_within(builder, leader.range.address, base, layout)
                                       : builder.CreatePtrToInt(leader.range.address, word);
    if (begin != leader.offset) {
      address = builder.CreateAdd(address, builder.getInt64(begin - leader.offset));
    }

    const std::uint64_t span = end - begin;
    const auto* fixed = dyn_cast<ConstantInt>(address);
    if (fixed != nullptr && span <= object_bytes && fixed->getZExtValue() <= object_bytes - span) {
      return;
    }
    const unsigned slot = object_bytes != 0 ? 0 : slot_of(base);
    call_primitive(
        builder, Primitive::guard, builder.getVoidTy(),
        {address, object_bytes != 0 ? builder.getInt64(0) : builder.CreatePtrToInt(base, word),
         describe(builder, group, begin, object_bytes, slot), builder.getInt64(span),
         builder.getInt64(object_bytes), builder.getInt32(slot)});
  }

  /// Bases that share a slot only take turns in it.
  unsigned slot_of(const Value* base) {
    return slots_.try_emplace(base, slots_.size() % abi::known_object_count).first->second;
  }

  /// An `abi::Guard`.
  Constant* describe(Builder& builder, const Neighbours& group, std::int64_t begin,
                     std::uint64_t object_bytes, unsigned slot) {
    const auto global = [&](ArrayRef<Constant*> fields) {
      Constant* value = ConstantStruct::getAnon(fields);
      return new GlobalVariable(*builder.GetInsertBlock()->getModule(), value->getType(), true,
                                GlobalValue::PrivateLinkage, value);
    };

    std::vector<Constant*> accesses;
    for (const Neighbour& access : group) {
      const std::string text = overrun_site(access.range);
      Constant*& site = sites_[text];
      if (site == nullptr) {
        site = builder.CreateGlobalString(text);
      }
      accesses.push_back(ConstantStruct::getAnon(
          {site, builder.getInt64(access.offset - begin), builder.getInt64(access.bytes)}));
    }
    return global({global(accesses), builder.getInt64(object_bytes), builder.getInt32(group.size()),
                   builder.getInt32(slot)});
  }

  DenseMap<const Value*, unsigned> slots_;
  std::map<std::string, Constant*> sites_;
};

}  // namespace

void check_accesses(Lowering& lowering) {
  AccessChecker checker;
  for (Function* function : definitions(lowering.module)) {
    checker.check(*function);
  }
}

}  // namespace kp::cpu_compiler
