#include "cpu_compiler/simd/access.hpp"

#include <llvm/Analysis/VectorUtils.h>

#include "cpu_compiler/ir/primitives.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned few_lanes = 4;

}  // namespace

Access::Access(Values& values, const Instruction& origin, Value* pointer, std::int64_t offset,
               Type* element, Value* mask)
    : values_(values),
      lanes_(values.lanes),
      pointer_(pointer),
      offset_(offset),
      element_(element),
      wide_type_(lanes_.wide_type(element)),
      mask_(mask),
      size_(origin.getDataLayout().getTypeStoreSize(element)),
      guess_(values.guess(pointer)),
      is_private_(origin.hasMetadata(private_tag)),
      is_unmasked_(origin.hasMetadata(unmasked_tag)),
      walks_own_row_(isa<LoadInst>(origin) && values.is_in_loop(origin)),
      is_reversed_(guess_ && guess_->stride == lanes_.getInt64(-size_)),
      can_mask_((size_ >= 4 && lanes_.has_masked_access) || lanes_.has_mask_registers) {}

Value* Access::load() {
  const auto load_lane = [&](unsigned lane) {
    return lanes_.CreateAlignedLoad(element_, lane_address(lane), Align(1));
  };
  if (guess_ && guess_->is_uniform()) {
    return lanes_.either(
        guess_->holds, [&] { return lanes_.splat(load_lane(0)); }, [&] { return gather(); });
  }

  const auto strided = [&] {
    Value* wide = PoisonValue::get(wide_type_);
    for (unsigned lane = 0; lane < lanes_.width; ++lane) {
      wide = lanes_.CreateInsertElement(wide, load_lane(lane), lane);
    }
    return wide;
  };
  return choose([&] { return load_contiguous(); }, strided, [&] { return load_apart(); });
}

void Access::store(Value* wide) {
  const auto strided = [&]() -> Value* {
    for (unsigned lane = 0; lane < lanes_.width; ++lane) {
      Value* element = lanes_.CreateExtractElement(wide, lane);
      lanes_.CreateAlignedStore(element, lane_address(lane), Align(1));
    }
    return nullptr;
  };
  choose([&] { return store_contiguous(wide); }, strided, [&] { return store_apart(wide); });
}

Value* Access::choose(Path contiguous, Path strided, Path scattered) {
  if (!guess_) {
    return scattered();
  }
  Value* holds_for_all = lanes_.both(lanes_.every(mask_), guess_->holds);

  // A constant stride other than the element's size. AVX-512 gathers it well enough, and a load for
  // each lane is too much code for a rare group.
  const auto* stride = dyn_cast<ConstantInt>(guess_->stride);
  if (stride != nullptr && stride->getValue().abs() != size_) {
    if (stride->isZero() || lanes_.has_mask_registers || values_.is_rare) {
      return scattered();
    }
    return lanes_.either(holds_for_all, strided, scattered);
  }

  // A unit stride, or one that may turn out to be so at run time.
  Value* is_unit =
      lanes_.CreateICmpEQ(guess_->stride, lanes_.getInt64(is_reversed_ ? -size_ : size_));
  const bool allows_idle_lanes = is_private_ || can_mask_;
  Value* holds = allows_idle_lanes ? guess_->holds : holds_for_all;
  const auto apart = [&] {
    const bool is_worth_it = stride == nullptr && mask_ == lanes_.all_lanes() && walks_own_row_ &&
                             !lanes_.has_mask_registers;
    return is_worth_it ? lanes_.either(guess_->holds, strided, scattered) : scattered();
  };
  return lanes_.either(lanes_.both(is_unit, holds), contiguous, apart);
}

/// On AMD processors AVX2's masked stores are slow, and any masked access that misses the cache
/// takes twice as long as a plain one.
Value* Access::plain_if_full(Path plain, Path partial) {
  return lanes_.either(lanes_.every(mask_), plain, partial);
}

/// Where there is a guess, this is the rare path, and is best kept short.
Value* Access::each_lane(ArrayRef<Lanes::Operand> operands, Lanes::LaneBody body) {
  return guess_ ? lanes_.each_lane(mask_, operands, body)
                : lanes_.each_lane_unrolled(mask_, operands, body);
}

Value* Access::lane_address(unsigned lane) {
  const auto* stride = dyn_cast<ConstantInt>(guess_->stride);
  if (lane == 0 || stride != nullptr) {
    const std::int64_t distance = lane == 0 ? 0 : lane * stride->getSExtValue();
    return lanes_.CreatePtrAdd(guess_->base, lanes_.getInt64(offset_ + distance));
  }

  // Few multiples of the stride, so that they stay in registers.
  constexpr unsigned run_of_lanes = 4;
  const unsigned steps = (lane - 1) % run_of_lanes + 1;
  return lanes_.CreatePtrAdd(lane_address(lane - steps),
                             lanes_.CreateMul(guess_->stride, lanes_.getInt64(steps)));
}

Value* Access::lowest_address() {
  return lane_address(is_reversed_ ? lanes_.width - 1 : 0);
}

/// Whether it is to private memory, by a group of which only the first few lanes may be active.
bool Access::may_be_in_tree() const {
  return values_.is_short && is_private_ && !is_reversed_ && !lanes_.has_mask_registers &&
         mask_ != lanes_.all_lanes() && !lanes_.has_signs(mask_);
}

Value* Access::has_lanes_from(unsigned lane) {
  return lanes_.CreateICmpUGE(mask_, lanes_.getInt32(1U << lane));
}

Value* Access::load_contiguous() {
  Value* address = lowest_address();
  const auto plain = [&] { return lanes_.CreateAlignedLoad(wide_type_, address, Align(1)); };
  const auto masked = [&] {
    return lanes_.CreateMaskedLoad(wide_type_, address, Align(1), reorder(lanes_.expand(mask_)),
                                   Constant::getNullValue(wide_type_));
  };

  // In a tree's last steps, a whole register would straddle two that were only just stored. The
  // processor cannot forward those, and would wait until they are written.
  if (may_be_in_tree()) {
    const auto first_few = [&] {
      Value* few =
          lanes_.CreateAlignedLoad(FixedVectorType::get(element_, few_lanes), address, Align(1));
      return lanes_.CreateShuffleVector(
          few, createSequentialMask(0, few_lanes, lanes_.width - few_lanes));
    };
    return lanes_.either(has_lanes_from(few_lanes), plain, first_few);
  }

  // Private memory has slack to read, and without masked loads `choose` sends only full groups.
  if (is_private_ || !can_mask_) {
    return reorder(plain());
  }
  return reorder(plain_if_full(plain, masked));
}

Value* Access::store_contiguous(Value* wide) {
  Value* address = lowest_address();
  wide = reorder(wide);
  const auto plain = [&] { return lanes_.CreateAlignedStore(wide, address, Align(1)); };
  const auto partial = [&]() -> Value* {
    const bool is_cut_often = values_.is_short && !lanes_.has_signs(mask_);
    if (is_cut_often && !is_private_ && !lanes_.has_mask_registers && !is_reversed_) {
      return store_by_registers(wide);
    }
    Value* active = reorder(lanes_.expand(mask_));
    if (!is_private_ || lanes_.has_mask_registers) {
      return lanes_.CreateMaskedStore(wide, address, Align(1), active);
    }
    // No other processor touches private memory, so idle lanes can write back what is there.
    const auto blend_into = [&](unsigned count) {
      Value* part = lanes_.part(wide, 0, count);
      Value* old = lanes_.CreateAlignedLoad(part->getType(), address, Align(1));
      Value* chosen = is_reversed_ ? active : lanes_.expand_part(mask_, 0, count);
      return lanes_.CreateAlignedStore(lanes_.blend(chosen, part, old), address, Align(1));
    };
    if (may_be_in_tree() && lanes_.width > Lanes::avx2_width) {
      return lanes_.either(
          has_lanes_from(Lanes::avx2_width), [&] { return blend_into(lanes_.width); },
          [&] { return blend_into(Lanes::avx2_width); });
    }
    return blend_into(lanes_.width);
  };

  const bool is_full = mask_ == lanes_.all_lanes() || (!is_private_ && !can_mask_);
  if (is_full || is_unmasked_) {
    return plain();
  }
  if (is_private_ && lanes_.has_mask_registers) {
    return partial();
  }
  return plain_if_full(plain, partial);
}

/// Where a bound cuts a group, only one of its registers needs the slow masked store.
Value* Access::store_by_registers(Value* wide) {
  constexpr unsigned length = Lanes::avx2_width;
  for (unsigned lane = 0; lane < lanes_.width; lane += length) {
    Value* address = lanes_.CreateConstGEP1_64(element_, lowest_address(), lane);
    Value* part = lanes_.part(wide, lane, length);
    const auto plain = [&] { lanes_.CreateAlignedStore(part, address, Align(1)); };
    const auto masked = [&] {
      lanes_.CreateMaskedStore(part, address, Align(1), lanes_.expand_part(mask_, lane, length));
    };

    Value* bits = lanes_.bits_in_register(mask_, lane);
    lanes_.branch(lanes_.CreateIsNull(lanes_.CreateNot(bits)), plain,
                  [&] { lanes_.when(lanes_.CreateIsNotNull(bits), masked); });
  }
  return nullptr;
}

/// Of each register's lanes. A stride that only they have is not tried where the group's failed.
Stride Access::stride_in_registers() {
  const bool is_guessed = guess_ && isa<ConstantInt>(guess_->stride);
  return is_guessed ? std::nullopt : values_.stride_in_register(pointer_);
}

Value* Access::load_apart() {
  const Stride stride = stride_in_registers();
  if (stride != 0 && stride != size_) {
    return gather();
  }

  const auto by_register = [&] {
    const Addresses addresses(values_, pointer_, offset_, is_private_);
    SmallVector<Value*> parts;
    for (unsigned lane = 0; lane < lanes_.width; lane += Lanes::avx2_width) {
      Type* type = stride == 0 ? element_ : FixedVectorType::get(element_, Lanes::avx2_width);
      Value* part = lanes_.CreateAlignedLoad(type, addresses.of_lane(lane), Align(1));
      parts.push_back(stride == 0 ? lanes_.CreateVectorSplat(Lanes::avx2_width, part) : part);
    }
    return parts.size() == 1 ? parts.front() : concatenateVectors(lanes_, parts);
  };
  return plain_if_full(by_register, [&] { return gather(); });
}

Value* Access::store_apart(Value* wide) {
  const Stride stride = stride_in_registers();
  if (stride.value_or(0) == 0) {
    return scatter(wide);
  }

  const auto by_register = [&]() -> Value* {
    const Addresses addresses(values_, pointer_, offset_, is_private_);
    const unsigned length = stride == size_ ? Lanes::avx2_width : 1;
    Value* first = nullptr;
    for (unsigned lane = 0; lane < lanes_.width; lane += length) {
      const unsigned place = lane % Lanes::avx2_width;
      first = place == 0 ? addresses.of_lane(lane) : first;
      Value* part =
          length == 1 ? lanes_.CreateExtractElement(wide, lane) : lanes_.part(wide, lane, length);
      lanes_.CreateAlignedStore(
          part, lanes_.CreatePtrAdd(first, lanes_.getInt64(place * stride.value_or(0))), Align(1));
    }
    return nullptr;
  };
  return plain_if_full(by_register, [&] { return scatter(wide); });
}

Value* Access::gather() {
  const Addresses addresses(values_, pointer_, offset_, is_private_);
  if (size_ >= 4 && !lanes_.has_masked_access && !guess_) {
    return gather_unmasked(addresses);
  }

  const bool can_gather = size_ >= 4 && lanes_.has_masked_access;
  if (can_gather && !lanes_.has_mask_registers && lanes_.width > Lanes::avx2_width &&
      mask_ != lanes_.all_lanes() && !guess_) {
    return gather_by_registers(addresses);
  }
  if (can_gather) {
    return lanes_.CreateMaskedGather(wide_type_, addresses.all(), Align(1), lanes_.expand(mask_),
                                     Constant::getNullValue(wide_type_));
  }
  return each_lane(addresses.operand(), [&](Value*, ArrayRef<Value*> own) {
    return lanes_.CreateAlignedLoad(element_, addresses.at(own[0]), Align(1));
  });
}

/// NEON loads lane by lane. Idle lanes read a spare variable, which saves a branch for each.
Value* Access::gather_unmasked(const Addresses& addresses) {
  Value* pointers = addresses.all();
  if (mask_ != lanes_.all_lanes()) {
    Value* spare = lanes_.temporary(element_, 0);
    pointers = lanes_.blend(lanes_.expand(mask_), pointers, lanes_.splat(spare));
  }
  return lanes_.CreateMaskedGather(wide_type_, pointers, Align(1));
}

/// AVX2's gather takes as long for idle lanes as for active ones. Whole registers are idle in a
/// narrow block, under a test such as `threadIdx.x < n`, and in the last rounds of a search.
Value* Access::gather_by_registers(const Addresses& addresses) {
  constexpr unsigned length = Lanes::avx2_width;
  Constant* zeros = Constant::getNullValue(FixedVectorType::get(element_, length));
  SmallVector<Value*> parts;
  for (unsigned lane = 0; lane < lanes_.width; lane += length) {
    const auto gather_part = [&]() -> Value* {
      Value* pointers = addresses.at(lanes_.part(addresses.operand().value, lane, length));
      return lanes_.CreateMaskedGather(zeros->getType(), pointers, Align(1),
                                       lanes_.expand_part(mask_, lane, length), zeros);
    };
    parts.push_back(lanes_.either(lanes_.CreateIsNotNull(lanes_.bits_in_register(mask_, lane)),
                                  gather_part, [&] { return zeros; }));
  }
  return concatenateVectors(lanes_, parts);
}

Value* Access::scatter(Value* wide) {
  const Addresses addresses(values_, pointer_, offset_, is_private_);
  if (size_ >= 4 && lanes_.has_mask_registers) {
    return lanes_.CreateMaskedScatter(wide, addresses.all(), Align(1), lanes_.expand(mask_));
  }
  return each_lane({addresses.operand(), {wide, element_}}, [&](Value*, ArrayRef<Value*> own) {
    return lanes_.CreateAlignedStore(own[1], addresses.at(own[0]), Align(1));
  });
}

}  // namespace kp::cpu_compiler
