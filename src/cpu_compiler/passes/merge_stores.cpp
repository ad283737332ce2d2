// Sinks the stores that several branches make to the same place. Each would be a masked store for
// some of the lanes, and together they are often a plain one for all.
//
//     if (found) { out[t] = slot; return; }            if (found) { v = slot; goto end; }
//     if (empty) { out[t] = -1; return; }      =>      if (empty) { v = -1; goto end; }
//                                                      ...  end: out[t] = v;
//
// Assumes: normalised control flow, and that LLVM's simplifications will not run again.
// Guarantees: a store moves past nothing that touches memory. Control flow is normalised.
#include "cpu_compiler/analysis/shapes.hpp"
#include "cpu_compiler/ir/optimizer.hpp"
#include "cpu_compiler/passes/passes.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned max_address_depth = 4;
/// How many different places are looked for among one block's predecessors.
constexpr std::size_t max_places = 4;

using Stores = std::vector<StoreInst*>;

/// The store with which `block` ends before it goes on to its only successor, or null.
StoreInst* final_store(BasicBlock& block) {
  for (Instruction& instruction : reverse(block)) {
    if (instruction.mayReadOrWriteMemory()) {
      auto* store = dyn_cast<StoreInst>(&instruction);
      return block.getSingleSuccessor() != nullptr && store != nullptr && store->isSimple()
                 ? store
                 : nullptr;
    }
  }
  return nullptr;
}

/// Whether they are one value, or are computed alike from the same values.
bool are_alike(const Value* a, const Value* b, unsigned depth = 0) {
  if (a == b) {
    return true;
  }

  const auto* first = dyn_cast<Instruction>(a);
  const auto* second = dyn_cast<Instruction>(b);
  return first != nullptr && second != nullptr && depth < max_address_depth &&
         isa<GetElementPtrInst, CastInst, BinaryOperator>(first) && !first->isIntDivRem() &&
         first->isSameOperationAs(second) &&
         all_of(
             zip(first->operand_values(), second->operand_values()),
             [&](const auto& pair) {
               return are_alike(std::get<0>(pair), std::get<1>(pair), depth + 1);
             });
}

std::vector<Stores> find_mergeable(Function& function) {
  const Flow flow(function);
  const Shapes shapes(flow, GroupModel::usual_group());
  std::vector<Stores> found;
  for (BasicBlock* join : flow.order()) {
    std::vector<Stores> places;
    for (BasicBlock* from : predecessors(join)) {
      StoreInst* store = shapes.is_join(join) ? final_store(*from) : nullptr;
      if (store == nullptr || shapes.stride(store->getPointerOperand()).value_or(0) == 0 ||
          flow.loops.getLoopFor(from) != flow.loops.getLoopFor(join)) {
        continue;
      }

      const auto place = find_if(places, [&](const Stores& others) {
        return store->isSameOperationAs(others.front()) &&
               are_alike(store->getPointerOperand(), others.front()->getPointerOperand());
      });
      if (place != places.end()) {
        place->push_back(store);
      } else if (places.size() < max_places) {
        places.push_back({store});
      }
    }
    copy_if(places, std::back_inserter(found),
            [](const Stores& stores) { return stores.size() > 1; });
  }
  return found;
}

/// The one value that stands for all of these alike `values`, computed anew where they differ.
Value* rebuild(ArrayRef<Value*> values, Builder& builder) {
  if (all_equal(values)) {
    return values.front();
  }

  Instruction* copy = cast<Instruction>(values.front())->clone();
  for_each(values, [&](Value* value) { copy->andIRFlags(value); });
  for (Use& operand : copy->operands()) {
    const auto of = [&](Value* value) {
      return cast<Instruction>(value)->getOperand(operand.getOperandNo());
    };
    operand = rebuild(map_to_vector(values, of), builder);
  }
  return builder.Insert(copy);
}

void merge(const Stores& stores) {
  const auto sources = map_to_vector(stores, [](StoreInst* store) { return store->getParent(); });
  BasicBlock* meeting = SplitBlockPredecessors(sources.front()->getSingleSuccessor(), sources, "");

  Builder builder(meeting, meeting->begin());
  PHINode* value = builder.CreatePHI(getLoadStoreType(stores.front()), stores.size());
  for (StoreInst* store : stores) {
    value->addIncoming(store->getValueOperand(), store->getParent());
  }

  builder.SetInsertPoint(meeting->getTerminator());
  Value* address = rebuild(
      map_to_vector(stores, [](StoreInst* store) { return store->getPointerOperand(); }), builder);
  Instruction* merged = builder.Insert(stores.front()->clone());
  merged->setOperand(0, value);
  merged->setOperand(1, address);
  for_each(stores, std::mem_fn(&Instruction::eraseFromParent));
}

}  // namespace

void merge_stores(SimdDraft& draft) {
  Function& function = *draft.function;
  const std::vector<Stores> found = find_mergeable(function);
  if (found.empty()) {
    return;
  }

  for_each(found, merge);
  run_passes(function, "adce");
  normalize_control_flow(function);
}

}  // namespace kp::cpu_compiler
