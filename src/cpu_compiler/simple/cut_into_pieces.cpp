// Turns a thread into a state machine, as a compiler does with a coroutine. The kernel is cut at
// each stop, and wherever paths from two pieces meet, so no code is in more than one piece.
//
//     a();                          piece 1:  a();  goto piece 2;
//     do {                          piece 2:  values[lane] = v;  ...  return 3;
//       v = shuffle(v, ...);   =>   piece 3:  v = results[lane];
//     } while (more());                       if (more()) goto piece 2;
//     b();                                    b();  return 0;
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>

#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/simple/pieces.hpp"
#include "cpu_compiler/simple/simple.hpp"

namespace kp::cpu_compiler {
namespace {

using dispatcher::Stop;
using Heads = MapVector<BasicBlock*, Stop>;

constexpr auto stop_table = std::to_array<std::pair<Primitive, Stop>>({
    {Primitive::yield, Stop::turn},
    {Primitive::wait, Stop::spin},
    {Primitive::barrier, Stop::barrier},
    {Primitive::barrier_count, Stop::counting_barrier},
    {Primitive::grid_sync, Stop::grid},
    {Primitive::sync_warp, Stop::sync_warp},
    {Primitive::shuffle, Stop::shuffle},
    {Primitive::ballot, Stop::ballot},
    {Primitive::match_any, Stop::match_any},
    {Primitive::active_mask, Stop::active_mask},
});

Function* take_body(Function& kernel) {
  Builder builder(kernel.getContext());
  Type* pointer = builder.getPtrTy();
  auto* type =
      FunctionType::get(builder.getInt32Ty(), {pointer, pointer, builder.getInt64Ty()}, false);
  Function* function = retype(kernel, type);
  function->setAttributes(kernel.getAttributes());
  kernel.getArg(0)->replaceAllUsesWith(function->getArg(0));
  kernel.eraseFromParent();

  EliminateUnreachableBlocks(*function);
  for (ReturnInst* exit : all<ReturnInst>(*function)) {
    replace(exit, Builder(exit).CreateRet(builder.getInt32(dispatcher::no_piece)));
  }
  return function;
}

void yield_at_volatile_accesses(Function& function) {
  for (Instruction* access : accesses_that_give_way(function)) {
    Builder builder(access);
    call_primitive(builder, Primitive::yield, builder.getVoidTy());
  }
}

Value* operand_address(Builder& builder, std::size_t offset) {
  Function* function = builder.GetInsertBlock()->getParent();
  return lane_element(builder, function->getArg(1), function->getArg(2), offset,
                      builder.getInt32Ty());
}

void leave_operands(CallInst& call, Stop stop) {
  using dispatcher::Warp;
  Builder builder(&call);
  SmallVector<Value*> operands(call.args());
  if (stop == Stop::match_any) {
    operands.push_back(builder.CreateLShr(operands.back(), 32));
  }

  constexpr std::array arrays = {offsetof(Warp, masks), offsetof(Warp, values),
                                 offsetof(Warp, extras)};
  const unsigned first = stop == Stop::counting_barrier ? 1 : 0;
  for (const auto [operand, offset] : zip(operands, drop_begin(arrays, first))) {
    builder.CreateStore(builder.CreateZExtOrTrunc(operand, builder.getInt32Ty()),
                        operand_address(builder, offset));
  }
}

/// Starts a block in place of each stop.
Heads split_at_stops(Function& function) {
  Heads heads;
  // Backwards, so that an instruction is moved only once.
  const std::vector<CallInst*> calls = all<CallInst>(function);
  for (CallInst* call : reverse(calls)) {
    const Primitive primitive = primitive_of(call);
    const auto* row = find_if(stop_table, [&](const auto& row) { return row.first == primitive; });
    if (row == stop_table.end()) {
      continue;
    }

    leave_operands(*call, row->second);
    heads[call->getParent()->splitBasicBlock(call)] = row->second;
    Builder builder(call);
    Value* result = nullptr;
    if (!call->use_empty()) {
      Value* address = operand_address(builder, offsetof(dispatcher::Warp, results));
      result = builder.CreateLoad(call->getType(), address);
    }
    replace(call, result);
  }
  return heads;
}

bool is_multiple_of_block(const Value* value, unsigned depth) {
  const auto* operation = dyn_cast<Instruction>(value);
  if (operation == nullptr || depth == 0) {
    return false;
  }
  if (isa<CastInst, MulOperator, ShlOperator>(operation)) {
    return any_of(operation->operand_values(),
                  [&](const Value* operand) { return is_multiple_of_block(operand, depth - 1); });
  }
  return is_along_x(operation, Primitive::block_size);
}

/// In a grid-stride loop, a thread that ran on by itself would use one element of each cache line.
/// As a piece of its own, each round is run by all threads before the next.
void add_strided_loops(Function& function, Heads& heads) {
  constexpr unsigned most_factors = 4;
  const auto strides = [](const PHINode& index) {
    BinaryOperator* next = nullptr;
    Value* start = nullptr;
    Value* step = nullptr;
    return matchSimpleRecurrence(&index, next, start, step) &&
           next->getOpcode() == Instruction::Add && is_multiple_of_block(step, most_factors);
  };
  for (BasicBlock& block : function) {
    if (any_of(block.phis(), strides)) {
      heads.insert({&block, Stop::nothing});
    }
  }
}

/// Where paths meet only to return, each returns by itself and saves a piece.
void separate_returns(Function& function, const Heads& heads) {
  for (ReturnInst* exit : all<ReturnInst>(function)) {
    BasicBlock* block = exit->getParent();
    if (&block->front() != exit || heads.contains(block) || !block->hasNPredecessorsOrMore(2)) {
      continue;
    }
    for (BasicBlock* from : SetVector<BasicBlock*>(pred_begin(block), pred_end(block))) {
      BasicBlock* own = BasicBlock::Create(function.getContext(), "", &function, block);
      Builder(own).Insert(exit->clone());
      from->getTerminator()->replaceSuccessorWith(block, own);
    }
    block->eraseFromParent();
  }
}

/// Paths from two pieces meet where SSA form would put a phi for a variable that names the piece.
void add_meeting_points(Function& function, Heads& heads) {
  SmallPtrSet<BasicBlock*, 16> starts;
  for (BasicBlock* head : make_first_range(heads)) {
    starts.insert(head);
  }

  DominatorTree dominators(function);
  ForwardIDFCalculator frontier(dominators);
  frontier.setDefiningBlocks(starts);
  SmallVector<BasicBlock*> meetings;
  frontier.calculate(meetings);
  for (BasicBlock* meeting : meetings) {
    heads.insert({meeting, Stop::nothing});
  }
}

std::vector<Piece> gather_blocks(Function& function, const Heads& heads) {
  std::vector<Piece> list;
  DenseMap<const BasicBlock*, std::size_t> owners;
  for (BasicBlock* block : ReversePostOrderTraversal(&function)) {
    if (const auto* head = heads.find(block); head != heads.end()) {
      owners[block] = list.size();
      list.push_back({static_cast<unsigned>(dispatcher::first_piece + list.size()), head->second});
    }

    const std::size_t owner = owners.at(block);
    list[owner].blocks.push_back(block);
    for (const BasicBlock* next : successors(block)) {
      owners[next] = owner;
    }
  }
  return list;
}

void return_at_stops(const std::vector<Piece>& list) {
  for (const Piece& piece : list) {
    if (piece.stop != Stop::nothing) {
      Instruction* branch = piece.blocks.front()->getSinglePredecessor()->getTerminator();
      Builder builder(branch);
      replace(branch, builder.CreateRet(builder.getInt32(piece.number)));
    }
  }
}

}  // namespace

Pieces cut_into_pieces(Function& kernel, bool cuts_strided_loops) {
  Pieces pieces;
  pieces.function = take_body(kernel);
  Function& function = *pieces.function;
  yield_at_volatile_accesses(function);

  Heads heads = split_at_stops(function);
  if (cuts_strided_loops) {
    add_strided_loops(function, heads);
  }
  if (!heads.empty()) {
    separate_returns(function, heads);
    add_meeting_points(function, heads);
  }
  heads[&function.getEntryBlock()] = Stop::nothing;
  pieces.list = gather_blocks(function, heads);
  for (const Piece& piece : pieces.list) {
    pieces.numbers[piece.blocks.front()] = piece.number;
  }

  if (pieces.has_stops()) {
    keep_in_scratch(pieces);
    return_at_stops(pieces.list);
  }
  return pieces;
}

}  // namespace kp::cpu_compiler
