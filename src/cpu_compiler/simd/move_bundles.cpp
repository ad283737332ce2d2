// Widens loads and stores. Memory holds a bundle as an array of structures, and the lanes want a
// structure of arrays:
//
//     x0 y0 z0 x1 y1 z1 ...      =>      <x0 x1 ...>  <y0 y1 ...>  <z0 z1 ...>
//
// A small bundle, such as a `uchar4`, moves as one integer for each lane. A larger one is
// transposed: in place if the lanes' bundles lie together, and otherwise by way of a buffer.
#include <llvm/Analysis/VectorUtils.h>

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simd/access.hpp"
#include "cpu_compiler/simd/addresses.hpp"
#include "cpu_compiler/simd/memory.hpp"
#include "cpu_compiler/simd/transpose.hpp"

namespace kp::cpu_compiler {
namespace {

class BundleMove {
 public:
  BundleMove(Values& values, const Bundle& bundle, Value* mask)
      : values_(values),
        lanes_(values.lanes),
        bundle_(bundle),
        first_(*bundle.members.front()),
        mask_(mask),
        element_(getLoadStoreType(&first_)),
        size_(first_.getDataLayout().getTypeStoreSize(element_)),
        count_(bundle.members.size()),
        guess_(values.guess(bundle.pointer)) {
    include_unused_members();
  }

  void load() {
    const Registers members = load_members();
    for (const auto [member, wide] : zip(bundle_.members, members)) {
      values_.define(member, lanes_.CreateBitCast(wide, lanes_.wide_type(member->getType())));
    }
  }

  void store() {
    Registers members;
    for (Instruction* member : bundle_.members) {
      Value* wide = values_.wide(member->getOperand(0));
      members.push_back(lanes_.CreateBitCast(wide, lanes_.wide_type(element_)));
    }

    if (goes_by_member()) {
      for (const auto [index, wide] : enumerate(members)) {
        access(index, element_).store(wide);
      }
    } else if (fits_integer()) {
      store_integer(members);
    } else {
      store_transposed(members);
    }
  }

 private:
  /// Null if the stride is not known until run time, or if there is none.
  [[nodiscard]] const ConstantInt* constant_stride() const {
    return guess_ ? dyn_cast<ConstantInt>(guess_->stride) : nullptr;
  }

  /// Members that the kernel does not want may be read too, if alignment keeps them on the page.
  /// Three members of a `float4` are then loaded as quickly as all four.
  void include_unused_members() {
    if (!isa<LoadInst>(first_) || element_->isPointerTy() || constant_stride() == nullptr) {
      return;
    }

    const std::uint64_t stride = constant_stride()->getZExtValue();
    const bool has_small_gap = stride > size_ * count_ && stride <= size_ * 4;
    if (has_small_gap && isPowerOf2_64(stride) && getLoadStoreAlignment(&first_) >= stride) {
      count_ = stride / size_;
    }
  }

  /// For a lone access, or where the bundles of neighbouring lanes overlap.
  [[nodiscard]] bool goes_by_member() const {
    const ConstantInt* stride = constant_stride();
    return count_ == 1 || (stride != nullptr && stride->getValue().abs().ult(size_ * count_));
  }

  [[nodiscard]] bool fits_integer() const {
    return size_ < 4 && size_ * count_ <= 8 && isPowerOf2_32(count_);
  }

  Access access(unsigned member, Type* type) {
    return {values_, first_, bundle_.pointer, bundle_.offset + member * size_, type, mask_};
  }

  Registers load_members() {
    if (goes_by_member()) {
      return load_each();
    }
    return fits_integer() ? load_integer() : load_transposed();
  }

  Registers load_each() {
    return map_to_vector(seq(count_),
                         [&](unsigned index) { return access(index, element_).load(); });
  }

  Registers load_integer() {
    Value* whole = access(0, lanes_.getIntNTy(size_ * count_ * 8)).load();
    return map_to_vector(seq(count_), [&](unsigned index) {
      return lanes_.CreateTrunc(lanes_.CreateLShr(whole, index * size_ * 8),
                                lanes_.wide_type(element_));
    });
  }

  void store_integer(const Registers& members) {
    Type* type = lanes_.getIntNTy(size_ * count_ * 8);
    Value* whole = Constant::getNullValue(lanes_.wide_type(type));
    for (const auto [index, member] : enumerate(members)) {
      Value* part =
          lanes_.CreateShl(lanes_.CreateZExt(member, whole->getType()), index * size_ * 8);
      whole = lanes_.CreateOr(part, whole);
    }
    access(0, type).store(whole);
  }

  Registers load_transposed() {
    Value* source = lanes_.either(
        lie_together(first_.hasMetadata(private_tag)), [&] { return first_address(); },
        [&] { return copy_bundles(/*to_buffer=*/true); });

    std::vector<Registers> pieces(count_);
    for (unsigned lane = 0; lane < lanes_.width; lane += register_length()) {
      const Registers structs = map_to_vector(
          seq(count_), [&](unsigned index) { return load_register(source, lane, index); });
      for (const auto [index, member] :
           enumerate(Transposer(lanes_, section_length()).to_members(structs))) {
        pieces[index].push_back(member);
      }
    }
    return map_to_vector(pieces, [&](const Registers& member) { return joined(member); });
  }

  void store_transposed(const Registers& members) {
    Value* in_place = lie_together(/*even_with_idle_lanes=*/false);
    Value* target = guess_ ? lanes_.CreateSelect(in_place, first_address(), buffer()) : buffer();
    for (unsigned lane = 0; lane < lanes_.width; lane += register_length()) {
      const Registers pieces = map_to_vector(
          members, [&](Value* member) { return lanes_.part(member, lane, register_length()); });
      for (const auto [index, part] :
           enumerate(Transposer(lanes_, section_length()).to_structs(pieces))) {
        store_register(part, target, lane, index);
      }
    }

    lanes_.either(
        in_place, [] { return nullptr; }, [&] { return copy_bundles(/*to_buffer=*/false); });
  }

  Value* lie_together(bool even_with_idle_lanes) {
    if (!guess_) {
      return lanes_.getFalse();
    }
    Value* fits = lanes_.CreateICmpEQ(guess_->stride, lanes_.getInt64(size_ * count_));
    if (!even_with_idle_lanes) {
      fits = lanes_.both(fits, lanes_.every(mask_));
    }
    return lanes_.both(fits, guess_->holds);
  }

  Value* first_address() {
    return lanes_.CreatePtrAdd(guess_->base, lanes_.getInt64(bundle_.offset));
  }

  /// In elements.
  [[nodiscard]] unsigned register_length() const {
    return std::min(lanes_.width, (lanes_.has_mask_registers ? 64 : 32) / size_);
  }

  /// How many elements a quick shuffle can mix: a whole register of AVX-512, and otherwise 16
  /// bytes.
  [[nodiscard]] unsigned section_length() const {
    if (lanes_.has_mask_registers && size_ >= 4) {
      return register_length();
    }
    return std::min(lanes_.width, 16 / size_);
  }

  Value* joined(const Registers& parts) {
    return parts.size() == 1 ? parts.front() : concatenateVectors(lanes_, parts);
  }

  /// The bundles of a section's lanes take `count_` vectors, of which this is number `index`.
  Value* section_address(Value* bundles, unsigned lane, unsigned index) {
    return lanes_.CreateConstGEP1_64(element_, bundles, lane * count_ + index * section_length());
  }

  Value* load_register(Value* bundles, unsigned lane, unsigned index) {
    Registers sections;
    for (unsigned at = 0; at < register_length(); at += section_length()) {
      sections.push_back(lanes_.CreateAlignedLoad(FixedVectorType::get(element_, section_length()),
                                                  section_address(bundles, lane + at, index),
                                                  Align(1)));
    }
    return joined(sections);
  }

  void store_register(Value* whole, Value* bundles, unsigned lane, unsigned index) {
    for (unsigned at = 0; at < register_length(); at += section_length()) {
      Value* section = lanes_.part(whole, at, section_length());
      lanes_.CreateAlignedStore(section, section_address(bundles, lane + at, index), Align(1));
    }
  }

  Value* buffer() {
    Type* one = ArrayType::get(element_, count_);
    return lanes_.temporary(ArrayType::get(one, lanes_.width), 0);
  }

  /// Copies each active lane's bundle between its own address and the buffer, which it returns.
  Value* copy_bundles(bool to_buffer) {
    const Addresses addresses(values_, bundle_.pointer, bundle_.offset,
                              first_.hasMetadata(private_tag));
    lanes_.each_lane(mask_, addresses.operand(), [&](Value* lane, ArrayRef<Value*> index) {
      Value* source = addresses.at(index.front());
      Value* target = lanes_.CreateGEP(ArrayType::get(element_, count_), buffer(),
                                       lanes_.CreateZExt(lane, lanes_.getInt64Ty()));
      if (!to_buffer) {
        std::swap(source, target);
      }
      return lanes_.CreateMemCpy(target, Align(1), source, Align(1), size_ * count_);
    });
    return buffer();
  }

  Values& values_;
  Lanes& lanes_;
  const Bundle& bundle_;
  Instruction& first_;
  Value* mask_;
  Type* element_;
  unsigned size_;
  unsigned count_;
  std::optional<Guess> guess_;
};

/// Of lanes that write one address, the last wins, as when threads run in order.
void store_to_one_address(Values& values, StoreInst& store, Value* mask) {
  Lanes& lanes = values.lanes;
  Value* value = values.compact(store.getValueOperand());
  if (!values.shapes.is_uniform(store.getValueOperand())) {
    // The highest active lane is 31 less the leading zeros, which is their `xor` with 31.
    Value* idle = lanes.CreateBinaryIntrinsic(Intrinsic::ctlz, mask, lanes.getTrue());
    value = lanes.CreateExtractElement(value, lanes.CreateXor(idle, 31));
  }
  copy_with(lanes, store, {value, values.scalar(store.getPointerOperand())});
}

}  // namespace

void widen_bundle(Values& values, const Bundle& bundle, Value* mask) {
  Instruction& first = *bundle.members.front();
  auto* store = dyn_cast<StoreInst>(&first);
  if (store == nullptr && values.shapes.is_uniform(&first)) {
    values.compute(first, mask);
  } else if (first.isAtomic() || !is_plain_element(getLoadStoreType(&first))) {
    values.define(&first, values.replicate(first, mask));
  } else if (store == nullptr) {
    BundleMove(values, bundle, mask).load();
  } else if (values.shapes.is_uniform(store->getPointerOperand())) {
    store_to_one_address(values, *store, mask);
  } else {
    BundleMove(values, bundle, mask).store();
  }
}

}  // namespace kp::cpu_compiler
