// Splits the constant part off each index, so that neighbouring accesses are seen to share a base.
// That finds the members of a bundle and the rows of a tile, and leaves one address to compute.
//
//     x[i + 1]       =>      p = &x[i];  p[1]
//     x[i + 2]       =>                  p[2]
//
// Assumes: that LLVM's simplifications will not run again.
// Guarantees: a constant leaves an index only if the sum cannot have wrapped before it was widened.
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned max_sum_depth = 4;

/// A value that is `rest + constant`.
struct Split {
  Value* rest;
  std::int64_t constant = 0;
};

/// A sum that does not wrap as unsigned numbers does not wrap without one of its terms either.
Split split_unsigned(Value* value, Builder& builder, unsigned depth = 0) {
  using namespace PatternMatch;
  Value* left = nullptr;
  Value* right = nullptr;
  if (depth == max_sum_depth || !match(value, m_NUWAddLike(m_Value(left), m_Value(right)))) {
    return {value};
  }

  const Split first = split_unsigned(left, builder, depth + 1);
  if (const auto* constant = dyn_cast<ConstantInt>(right)) {
    return {first.rest, first.constant + static_cast<std::int64_t>(constant->getZExtValue())};
  }
  const Split second = split_unsigned(right, builder, depth + 1);
  if (first.constant == 0 && second.constant == 0) {
    return {value};
  }

  Instruction* sum = builder.Insert(cast<Instruction>(value)->clone());
  sum->setOperand(0, first.rest);
  sum->setOperand(1, second.rest);
  if (isa<OverflowingBinaryOperator>(sum)) {
    sum->setHasNoSignedWrap(false);
  }
  return {sum, first.constant + second.constant};
}

Split split_index(Value* index, Builder& builder) {
  using namespace PatternMatch;
  Value* narrow = without_extension(index);
  Value* rest = nullptr;
  ConstantInt* constant = nullptr;
  if (!index->getType()->isIntegerTy(64)) {
    return {index};
  }
  if (narrow == index) {
    return match(index, m_AddLike(m_Value(rest), m_ConstantInt(constant)))
               ? Split{rest, constant->getSExtValue()}
               : Split{index};
  }

  const auto& extension = *cast<Instruction>(index);
  if (isa<ZExtInst>(extension)) {
    if (const Split split = split_unsigned(narrow, builder); split.constant != 0) {
      return {builder.CreateZExt(split.rest, index->getType(), "", extension.hasNonNeg()),
              split.constant};
    }
  }
  if (extends_sign(extension) &&
      match(narrow, m_NSWAddLike(m_Value(rest), m_ConstantInt(constant)))) {
    return {builder.CreateSExt(rest, index->getType()), constant->getSExtValue()};
  }
  return {index};
}

void split_address(GetElementPtrInst& address) {
  Builder builder(&address);
  std::uint64_t bytes = 0;
  auto step = gep_type_begin(address);
  for (Use& index : address.indices()) {
    if (!isa<Constant>(index)) {
      const Split split = split_index(index, builder);
      index = split.rest;
      bytes += split.constant * step.getSequentialElementStride(address.getDataLayout());
    }
    ++step;
  }

  if (bytes != 0) {
    address.dropPoisonGeneratingFlags();
    Value* base = builder.Insert(address.clone());
    replace(&address, builder.CreatePtrAdd(base, builder.getInt64(bytes)));
  }
}

}  // namespace

void split_offsets(SimdDraft& draft) {
  Function& function = *draft.function;
  for (GetElementPtrInst* address : all<GetElementPtrInst>(function)) {
    split_address(*address);
  }
  run_passes(function, "early-cse,adce");
  normalize_control_flow(function);
}

}  // namespace kp::cpu_compiler
