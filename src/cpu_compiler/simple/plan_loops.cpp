// Decides which pieces share a loop over threads. A piece with a loop of its own can be vectorised,
// but each loop takes time to compile, and each change of loop is a round of the dispatcher.
//
//     do {
//       head();                   one loop:  head();
//       __syncthreads();    =>    another:   tail();  if (more()) head();
//       tail();
//     } while (more());
#include "cpu_compiler/simple/pieces.hpp"

namespace kp::cpu_compiler {
namespace {

using dispatcher::Stop;

/// In instructions.
constexpr std::size_t short_piece = 60;
/// Beyond this, as in a run of unrolled reductions, short pieces share one loop that stays scalar.
constexpr std::size_t most_short_loops = 40;

bool is_short(const Piece& piece) {
  std::size_t size = 0;
  for (const BasicBlock* block : piece.blocks) {
    size += block->size();
  }
  return size <= short_piece;
}

/// Whether threads come to it only from the dispatcher.
bool follows_stop(const Piece& piece) {
  return piece.stop != Stop::nothing || piece.number == dispatcher::first_piece;
}

/// The pieces to which `piece` branches.
SetVector<const Piece*> pieces_after(const Pieces& pieces, const Piece& piece) {
  SetVector<const Piece*> found;
  for (const BasicBlock* block : piece.blocks) {
    for (const BasicBlock* next : successors(block)) {
      if (const unsigned number = pieces.numbers.lookup(next)) {
        found.insert(&pieces.list[number - dispatcher::first_piece]);
      }
    }
  }
  return found;
}

/// Follows only a branch back to the head of a loop. What runs just once saves little, and may keep
/// the rest from being vectorised.
LoopPlan plan_own_loop(const Pieces& pieces, const Piece& piece) {
  LoopPlan plan = {.entered = {&piece}};
  for (const Piece* next : pieces_after(pieces, piece)) {
    if (next->number < piece.number && is_short(*next) && plan.followed.empty()) {
      plan.followed.push_back(next);
    }
  }
  return plan;
}

}  // namespace

std::vector<LoopPlan> plan_one_loop(const Pieces& pieces) {
  LoopPlan plan;
  for (const Piece& piece : pieces.list) {
    (follows_stop(piece) ? plan.entered : plan.followed).push_back(&piece);
  }
  return {plan};
}

std::vector<LoopPlan> plan_loops(const Pieces& pieces) {
  const auto may_share = [](const Piece& piece) {
    return is_short(piece) && piece.number != dispatcher::first_piece;
  };
  const bool is_crowded = std::cmp_greater(count_if(pieces.list, may_share), most_short_loops);

  SetVector<const Piece*> entered;
  for (const Piece& piece : pieces.list) {
    if (follows_stop(piece)) {
      entered.insert(&piece);
    }
  }

  std::vector<LoopPlan> plans;
  LoopPlan shared;
  for (std::size_t index = 0; index < entered.size(); ++index) {
    const Piece& piece = *entered[index];
    if (is_crowded && may_share(piece)) {
      shared.entered.push_back(&piece);
      entered.set_union(pieces_after(pieces, piece));
      continue;
    }

    const LoopPlan& plan = plans.emplace_back(plan_own_loop(pieces, piece));
    for (const Piece* held : concat<const Piece* const>(plan.entered, plan.followed)) {
      for (const Piece* next : pieces_after(pieces, *held)) {
        if (!is_contained(plan.followed, next)) {
          entered.insert(next);
        }
      }
    }
  }

  if (!shared.entered.empty()) {
    plans.push_back(shared);
  }
  return plans;
}

}  // namespace kp::cpu_compiler
