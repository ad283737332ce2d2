// Carries values from one piece to another. Cheap arithmetic on a thread's position and the
// kernel's arguments is computed again. Any other value has a slot for each lane, which is written
// where the value is made and read at the start of each piece that uses it.
//
//     piece 1:  v = x[t];                   piece 1:  v = x[t];  slot[lane] = v;
//     piece 2:  x[t + 1] = v;       =>      piece 2:  x[threadIdx.x + 1] = slot[lane];
//
// No value is taken to be the same for two threads, so this needs no analysis of divergence. It
// only notes which are likely to be, for the loop over threads to test.
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simple/pieces.hpp"

namespace kp::cpu_compiler {
namespace {

/// In instructions. Addresses that are computed again can be seen to be consecutive.
constexpr unsigned longest_recomputation = 40;

/// Reserves `bytes` for each lane of a warp, and returns their offset.
std::uint64_t reserve(Pieces& pieces, std::uint64_t bytes, Align alignment) {
  const std::uint64_t offset = alignTo(pieces.warp_bytes, alignment);
  pieces.warp_bytes = offset + bytes * abi::warp_size;
  pieces.alignment = std::max(pieces.alignment, alignment);
  return offset;
}

Value* own_element(Builder& builder, const Pieces& pieces, std::uint64_t offset, Type* type) {
  return lane_element(builder, pieces.function->getArg(1), pieces.function->getArg(2), offset,
                      type);
}

void move_locals(Pieces& pieces) {
  for (IntrinsicInst* call : all<IntrinsicInst>(*pieces.function)) {
    if (call->isLifetimeStartOrEnd()) {
      call->eraseFromParent();
    }
  }

  for (AllocaInst* local : all<AllocaInst>(*pieces.function)) {
    const std::uint64_t bytes =
        alignTo(*local->getAllocationSize(local->getDataLayout()), local->getAlign());
    const std::uint64_t offset = reserve(pieces, bytes, local->getAlign());
    Builder builder(local);
    replace(local,
            own_element(builder, pieces, offset, ArrayType::get(builder.getInt8Ty(), bytes)));
  }
}

/// Whether its result depends on nothing but its operands and the thread.
bool is_repeatable(const Instruction& value) {
  if (value.isIntDivRem()) {
    return isa<Constant>(value.getOperand(1));
  }
  const bool is_arithmetic =
      isa<BinaryOperator, CastInst, GetElementPtrInst, ICmpInst, SelectInst, MinMaxIntrinsic>(
          value);
  return (is_arithmetic && value.getType()->isIntOrPtrTy()) ||
         reach_of(primitive_of(&value)) == Reach::pure ||
         (value.hasMetadata(LLVMContext::MD_invariant_load) && !value.isVolatile());
}

/// The values that are computed from a thread's position, from memory or from a call.
DenseSet<const Value*> find_personal_values(const Function& function) {
  SetVector<const Value*> found;
  found.insert(function.getArg(2));
  for (const Instruction& value : instructions(function)) {
    const bool is_position =
        is_contained({Primitive::thread_index, Primitive::lane}, primitive_of(&value));
    if (is_position || (value.mayReadOrWriteMemory() && !is_repeatable(value))) {
      found.insert(&value);
    }
  }
  for (std::size_t next = 0; next < found.size(); ++next) {
    found.insert(found[next]->user_begin(), found[next]->user_end());
  }
  return {found.begin(), found.end()};
}

class Carrier {
 public:
  explicit Carrier(Pieces& pieces)
      : pieces_(pieces), personal_(find_personal_values(*pieces.function)) {}

  void run() {
    for (Piece& piece : pieces_.list) {
      for (BasicBlock* block : piece.blocks) {
        owners_[block] = &piece;
      }
    }
    for (const Piece& piece : pieces_.list) {
      replace_phis(*piece.blocks.front());
    }

    // A value's piece comes before the pieces that use it.
    for (const Piece& piece : pieces_.list) {
      std::vector<Instruction*> code;
      for (BasicBlock* block : piece.blocks) {
        append_range(code, make_pointer_range(*block));
      }
      fetch_operands(piece, code);
    }
  }

 private:
  /// Truth values are kept as words, which is what vector comparisons give.
  static Type* stored_type(Type* type) {
    return type->isIntegerTy(1) ? Type::getInt32Ty(type->getContext()) : type;
  }

  Align slot_alignment(Type* type) const {
    return pieces_.function->getDataLayout().getABITypeAlign(stored_type(type));
  }

  std::uint64_t new_slot(Type* type) {
    const TypeSize bytes = pieces_.function->getDataLayout().getTypeAllocSize(stored_type(type));
    return reserve(pieces_, bytes, slot_alignment(type));
  }

  void write_slot(Builder& builder, std::uint64_t slot, Value* value) const {
    Type* type = stored_type(value->getType());
    builder.CreateStore(builder.CreateZExt(value, type), own_element(builder, pieces_, slot, type));
  }

  Value* read_slot(Builder& builder, std::uint64_t slot, const Value* original) {
    Type* type = stored_type(original->getType());
    LoadInst* load = builder.CreateLoad(type, own_element(builder, pieces_, slot, type));
    Value* value = builder.CreateTrunc(load, original->getType());
    if (personal_.contains(original)) {
      personal_.insert(value);
    } else if (type->isPointerTy() || type->isIntegerTy(32) || type->isIntegerTy(64)) {
      owners_.at(load->getParent())->probably_common.push_back({load, slot});
    }
    return value;
  }

  /// Each edge into `head` writes the slots of its phis, in a block of its own.
  void replace_phis(BasicBlock& head) {
    const SmallVector<PHINode*> phis(make_pointer_range(head.phis()));
    if (phis.empty()) {
      return;
    }
    const auto slots = map_to_vector(phis, [&](PHINode* phi) { return new_slot(phi->getType()); });

    for (BasicBlock* from : SetVector<BasicBlock*>(pred_begin(&head), pred_end(&head))) {
      BasicBlock* edge = BasicBlock::Create(head.getContext(), "", head.getParent(), &head);
      from->getTerminator()->replaceSuccessorWith(&head, edge);
      Piece* owner = owners_.at(from);
      owner->blocks.push_back(edge);
      owners_[edge] = owner;

      Builder builder(edge);
      for (const auto [phi, slot] : zip(phis, slots)) {
        write_slot(builder, slot, phi->getIncomingValueForBlock(from));
      }
      builder.CreateBr(&head);
    }

    Builder builder(head.getFirstNonPHI());
    for (const auto [phi, slot] : zip(phis, slots)) {
      Value* value = read_slot(builder, slot, phi);
      slots_[value] = slot;
      personal_.erase(phi);
      replace(phi, value);
    }
  }

  void fetch_operands(const Piece& piece, ArrayRef<Instruction*> code) {
    Builder builder(&piece.blocks.front()->front());
    fetched_.clear();
    for (Instruction* instruction : code) {
      note_cost(*instruction);
      for (Use& operand : instruction->operands()) {
        const auto* value = dyn_cast<Instruction>(operand.get());
        if (value != nullptr && owners_.at(value->getParent()) != &piece) {
          operand = fetch(builder, operand);
        }
      }
    }
  }

  /// Only the values that may be computed again get a cost.
  void note_cost(const Instruction& value) {
    if (!is_repeatable(value)) {
      return;
    }
    unsigned cost = 1;
    for (const Value* operand : value.operand_values()) {
      if (isa<Instruction>(operand) && !costs_.contains(operand)) {
        return;
      }
      cost += costs_.lookup(operand);
    }
    if (cost <= longest_recomputation) {
      costs_[&value] = cost;
    }
  }

  Value* fetch(Builder& builder, Value* wanted) {
    auto* value = dyn_cast<Instruction>(wanted);
    if (value == nullptr) {
      return wanted;
    }
    if (Value* known = fetched_.lookup(value)) {
      return known;
    }

    Value* copy = costs_.contains(value) ? recompute(builder, *value)
                                         : read_slot(builder, slot_of(*value), value);
    fetched_[value] = copy;
    return copy;
  }

  Value* recompute(Builder& builder, Instruction& value) {
    Instruction* copy = value.clone();
    for (Use& operand : copy->operands()) {
      operand = fetch(builder, operand);
    }
    const unsigned cost = costs_.at(&value);
    costs_[copy] = cost;
    return builder.Insert(copy);
  }

  std::uint64_t slot_of(Instruction& value) {
    const auto [slot, is_new] = slots_.try_emplace(&value, 0);
    if (is_new) {
      slot->second = new_slot(value.getType());
      Builder builder(&**value.getInsertionPointAfterDef());
      write_slot(builder, slot->second, &value);
    }
    return slot->second;
  }

  Pieces& pieces_;
  DenseSet<const Value*> personal_;
  DenseMap<const BasicBlock*, Piece*> owners_;
  DenseMap<const Value*, unsigned> costs_;
  DenseMap<const Value*, std::uint64_t> slots_;
  DenseMap<const Value*, Value*> fetched_;  ///< For the current piece.
};

}  // namespace

void keep_in_scratch(Pieces& pieces) {
  pieces.warp_bytes = sizeof(dispatcher::Warp);
  move_locals(pieces);
  Carrier(pieces).run();
  pieces.warp_bytes = alignTo(pieces.warp_bytes, pieces.alignment);
}

}  // namespace kp::cpu_compiler
