#include "cpu_compiler/simd/lanes.hpp"

#include <llvm/Analysis/VectorUtils.h>

namespace kp::cpu_compiler {
namespace {

/// The members of a struct, an array or a vector; none for a number or a pointer.
SmallVector<Type*> members_of(Type* type) {
  if (auto* vector = dyn_cast<FixedVectorType>(type)) {
    return SmallVector<Type*>(vector->getNumElements(), vector->getElementType());
  }
  if (type->isArrayTy()) {
    return SmallVector<Type*>(type->getArrayNumElements(), type->getArrayElementType());
  }
  return type->isStructTy() ? SmallVector<Type*>(type->subtypes()) : SmallVector<Type*>();
}

bool is_compound(const Type* type) {
  return type->isAggregateType() || type->isVectorTy();
}

Value* member_of(Builder& builder, Value* value, unsigned index) {
  return value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index)
                                        : builder.CreateExtractValue(value, index);
}

Value* assemble(Builder& builder, Type* type, unsigned count,
                function_ref<Value*(unsigned)> member) {
  Value* whole = PoisonValue::get(type);
  for (unsigned index = 0; index < count; ++index) {
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, member(index), index)
                               : builder.CreateInsertValue(whole, member(index), index);
  }
  return whole;
}

MDNode* usually_true(LLVMContext& context) {
  return MDBuilder(context).createBranchWeights(30, 1);
}

}  // namespace

Lanes::Lanes(Function& function, unsigned width, abi::InstructionSet instruction_set)
    : Builder(BasicBlock::Create(function.getContext(), "", &function)),
      width(width),
      processor(processor_of(function)),
      has_masked_access(processor.traits_of(instruction_set).has_masked_access),
      has_mask_registers(processor.traits_of(instruction_set).has_mask_registers),
      function_(function) {}

Type* Lanes::wide_type(Type* type) const {
  if (!is_compound(type)) {
    return FixedVectorType::get(type, width);
  }
  return StructType::get(type->getContext(), map_to_vector(members_of(type), [&](Type* member) {
                           return wide_type(member);
                         }));
}

Value* Lanes::splat(Value* scalar) {
  Type* type = scalar->getType();
  if (!is_compound(type)) {
    return CreateVectorSplat(width, scalar);
  }
  return assemble(*this, wide_type(type), members_of(type).size(),
                  [&](unsigned index) { return splat(member_of(*this, scalar, index)); });
}

Value* Lanes::part(Value* vector, unsigned first, unsigned count) {
  return CreateShuffleVector(vector, createSequentialMask(first, count, 0));
}

Constant* Lanes::steps(Type* type, std::int64_t stride) const {
  SmallVector<Constant*> elements;
  for (std::uint64_t lane = 0; lane < width; ++lane) {
    elements.push_back(ConstantInt::get(type, lane * stride));
  }
  return ConstantVector::get(elements);
}

Value* Lanes::blend(Value* condition, Value* chosen, Value* otherwise) {
  Type* type = chosen->getType();
  if (!type->isStructTy()) {
    return CreateSelect(condition, chosen, otherwise);
  }
  return assemble(*this, type, type->getStructNumElements(), [&](unsigned index) {
    Value* member = CreateExtractValue(chosen, index);
    return blend(condition, member, CreateExtractValue(otherwise, index));
  });
}

Value* Lanes::mask_of(Value* conditions) {
  // Frozen, or an undefined answer in an idle lane would spoil all the bits.
  return CreateZExt(CreateBitCast(CreateFreeze(conditions), getIntNTy(width)), getInt32Ty());
}

Value* Lanes::expand(Value* mask) {
  if (has_mask_registers && !isa<Constant>(mask)) {
    return CreateBitCast(CreateTrunc(mask, getIntNTy(width)), wide_type(getInt1Ty()));
  }
  return CreateIsNeg(signs_of(mask));
}

Value* Lanes::expand_part(Value* mask, unsigned first, unsigned count) {
  return CreateIsNeg(part(signs_of(mask), first, count));
}

Value* Lanes::bits_in_register(Value* mask, unsigned first) {
  Type* type = getIntNTy(avx2_width);
  return has_signs(mask) ? CreateBitCast(expand_part(mask, first, avx2_width), type)
                         : CreateTrunc(CreateLShr(mask, first), type);
}

Value* Lanes::signs_of(Value* mask) {
  if (Value* signs = signs_.lookup(mask)) {
    return signs;
  }
  // Lane k shifts bit k to the top.
  return CreateShl(splat(mask), CreateAdd(steps(getInt32Ty(), -1), splat(getInt32(31))));
}

Value* Lanes::any(Value* mask) {
  Value* signs = signs_.lookup(mask);
  if (signs == nullptr) {
    return CreateIsNotNull(mask);
  }

  for (unsigned half = width / 2; half >= avx2_width; half /= 2) {
    Value* lower = part(signs, 0, half);
    signs = CreateOr(lower, part(signs, half, half));
  }
  return CreateIsNotNull(CreateBitCast(CreateIsNeg(signs), getIntNTy(avx2_width)));
}

Value* Lanes::both(Value* first, Value* second) {
  if (isa<ConstantInt>(first)) {
    return first == getTrue() ? second : first;
  }
  return second == getTrue() ? first : CreateLogicalAnd(first, second);
}

Value* Lanes::widen_index(Value* index) {
  const auto* narrowed = dyn_cast<TruncInst>(index);
  return narrowed != nullptr ? narrowed->getOperand(0) : CreateZExt(index, getInt64Ty());
}

AllocaInst* Lanes::variable(Type* type) {
  BasicBlock& entry = function_.getEntryBlock();
  AllocaInst* memory = Builder(&entry, entry.begin()).CreateAlloca(type);
  memory->setAlignment(std::min(memory->getAlign(), Align(64)));
  return memory;
}

AllocaInst* Lanes::temporary(Type* type, unsigned purpose) {
  AllocaInst*& memory = temporaries_[{type, purpose}];
  if (memory == nullptr) {
    memory = variable(type);
  }
  return memory;
}

BasicBlock* Lanes::new_block() {
  return BasicBlock::Create(getContext(), "", &function_);
}

void Lanes::when(Value* condition, function_ref<void()> body) {
  if (condition == getTrue()) {
    body();
    return;
  }

  BasicBlock* inside = new_block();
  BasicBlock* after = new_block();
  CreateCondBr(condition, inside, after);
  SetInsertPoint(inside);
  body();
  CreateBr(after);
  SetInsertPoint(after);
}

void Lanes::branch(Value* condition, function_ref<void()> if_so, function_ref<void()> if_not,
                   Odds odds) {
  const std::array sides = {new_block(), new_block()};
  BasicBlock* after = new_block();
  CreateCondBr(condition, sides[0], sides[1],
               odds == Odds::usually ? usually_true(getContext()) : nullptr);
  for (const auto [block, body] : zip(sides, std::array{if_so, if_not})) {
    SetInsertPoint(block);
    body();
    CreateBr(after);
  }
  SetInsertPoint(after);
}

void Lanes::leave_unless(Value* condition, BasicBlock* elsewhere) {
  if (condition == getTrue()) {
    return;
  }

  BasicBlock* onward = new_block();
  CreateCondBr(condition, onward, elsewhere, usually_true(getContext()));
  SetInsertPoint(onward);
}

void Lanes::repeat(function_ref<Value*()> body) {
  BasicBlock* loop = new_block();
  CreateBr(loop);
  SetInsertPoint(loop);
  Value* again = body();

  BasicBlock* after = new_block();
  CreateCondBr(again, loop, after);
  SetInsertPoint(after);
}

void Lanes::count_to(Value* end, Value* step, function_ref<void(Value*)> body) {
  Value* zero = Constant::getNullValue(end->getType());
  if (end == step) {
    body(zero);
    return;
  }

  AllocaInst* counter = variable(end->getType());
  CreateStore(zero, counter);
  repeat([&] {
    Value* number = read(counter);
    body(number);
    Value* following = CreateNUWAdd(number, step);
    CreateStore(following, counter);
    return CreateICmpNE(following, end);
  });
}

Value* Lanes::either(Value* condition, function_ref<Value*()> usual, function_ref<Value*()> rare) {
  if (isa<ConstantInt>(condition)) {
    return condition == getTrue() ? usual() : rare();
  }

  BasicBlock* usual_block = new_block();
  BasicBlock* rare_block = new_block();
  BasicBlock* after = new_block();
  CreateCondBr(condition, usual_block, rare_block, usually_true(getContext()));

  const auto fill = [&](BasicBlock* block, function_ref<Value*()> body) {
    SetInsertPoint(block);
    Value* result = body();
    return std::pair(result, CreateBr(after)->getParent());
  };
  const std::array sides = {fill(usual_block, usual), fill(rare_block, rare)};
  SetInsertPoint(after);

  if (sides[0].first == nullptr || sides[0].first->getType()->isVoidTy()) {
    return nullptr;
  }
  PHINode* merged = CreatePHI(sides[0].first->getType(), 2);
  for (const auto& [result, block] : sides) {
    merged->addIncoming(result, block);
  }
  return merged;
}

/// A wide value in memory, where a lane can be picked at run time.
class Lanes::Spill {
 public:
  Spill(Lanes& lanes, Type* type, unsigned& purpose) : lanes_(&lanes), type_(type), element_(type) {
    if (is_compound(type)) {
      for (Type* member : members_of(type)) {
        members_.emplace_back(lanes, member, purpose);
      }
      return;
    }
    // A vector packs integers of odd sizes, and an array does not.
    if (type->isIntegerTy()) {
      element_ = lanes.getIntNTy(PowerOf2Ceil(std::max(type->getIntegerBitWidth(), 8U)));
    }
    memory_ = lanes.temporary(lanes.wide_type(element_), purpose++);
  }

  void write_all(Value* wide) const {
    if (memory_ != nullptr) {
      lanes_->CreateAlignedStore(lanes_->CreateZExt(wide, memory_->getAllocatedType()), memory_,
                                 memory_->getAlign());
    }
    for (const auto [index, member] : enumerate(members_)) {
      member.write_all(lanes_->CreateExtractValue(wide, index));
    }
  }

  [[nodiscard]] Value* read_all() const {
    Type* wide = lanes_->wide_type(type_);
    if (memory_ == nullptr) {
      return assemble(*lanes_, wide, members_.size(),
                      [&](unsigned index) { return members_[index].read_all(); });
    }
    return lanes_->CreateTrunc(
        lanes_->CreateAlignedLoad(memory_->getAllocatedType(), memory_, memory_->getAlign()), wide);
  }

  void write(Value* lane, Value* scalar) const {
    if (memory_ != nullptr) {
      lanes_->CreateStore(lanes_->CreateZExt(scalar, element_), address(lane));
    }
    for (const auto [index, member] : enumerate(members_)) {
      member.write(lane, member_of(*lanes_, scalar, index));
    }
  }

  Value* read(Value* lane) const {
    if (memory_ == nullptr) {
      return assemble(*lanes_, type_, members_.size(),
                      [&](unsigned index) { return members_[index].read(lane); });
    }
    return lanes_->CreateTrunc(lanes_->CreateLoad(element_, address(lane)), type_);
  }

 private:
  Value* address(Value* lane) const {
    return lanes_->CreateGEP(element_, memory_, lanes_->CreateZExt(lane, lanes_->getInt64Ty()));
  }

  Lanes* lanes_;
  Type* type_;
  Type* element_;
  AllocaInst* memory_ = nullptr;
  std::vector<Spill> members_;
};

Value* Lanes::collect_lanes(ArrayRef<Operand> operands, LaneBody body, LaneLoop loop) {
  unsigned purpose = 0;
  std::vector<std::optional<Spill>> spills(operands.size());
  for (auto [operand, spill] : zip(operands, spills)) {
    if (operand.value->getType() != operand.type) {
      spill.emplace(*this, operand.type, purpose).write_all(operand.value);
    }
  }

  std::optional<Spill> results;
  loop([&](Value* lane) {
    SmallVector<Value*> scalars;
    for (const auto [operand, spill] : zip(operands, spills)) {
      scalars.push_back(spill ? spill->read(lane) : operand.value);
    }

    Value* result = body(lane, scalars);
    if (result != nullptr && !result->getType()->isVoidTy()) {
      if (!results) {
        results.emplace(*this, result->getType(), purpose);
      }
      results->write(lane, result);
    }
  });
  return results ? results->read_all() : nullptr;
}

Value* Lanes::each_lane(Value* mask, ArrayRef<Operand> operands, LaneBody body) {
  return collect_lanes(operands, body, [&](function_ref<void(Value*)> visit) {
    if (mask == all_lanes()) {
      count_to(getInt32(width), getInt32(1), visit);
      return;
    }

    BasicBlock* before = GetInsertBlock();
    repeat([&] {
      PHINode* remaining = CreatePHI(getInt32Ty(), 2);
      visit(CreateBinaryIntrinsic(Intrinsic::cttz, remaining, getTrue()));

      // Clear the lowest bit, and go round while any is left.
      Value* rest = CreateAnd(remaining, CreateSub(remaining, getInt32(1)));
      remaining->addIncoming(mask, before);
      remaining->addIncoming(rest, GetInsertBlock());
      return CreateIsNotNull(rest);
    });
  });
}

Value* Lanes::each_lane_unrolled(Value* mask, ArrayRef<Operand> operands, LaneBody body) {
  if (mask != all_lanes()) {
    return each_lane(mask, operands, body);
  }

  constexpr unsigned unrolled_lanes = 8;
  return collect_lanes(operands, body, [&](function_ref<void(Value*)> visit) {
    count_to(getInt32(width), getInt32(unrolled_lanes), [&](Value* first) {
      for (unsigned lane = 0; lane < unrolled_lanes; ++lane) {
        visit(CreateNUWAdd(first, getInt32(lane)));
      }
    });
  });
}

}  // namespace kp::cpu_compiler
