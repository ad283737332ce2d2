// A kernel cut at the places where a thread may have to wait, so that it needs no stack of its own.
#pragma once

#include "cpu_compiler/ir/lowering.hpp"
#include "cpu_compiler/simple/dispatcher/dispatcher.hpp"

namespace kp::cpu_compiler {

/// The read of a value from its slot.
struct Fetch {
  LoadInst* load;
  std::uint64_t slot;  ///< The offset of its array in a warp's scratch memory.
};

/// Blocks that a thread enters only by the first, and runs without waiting.
struct Piece {
  unsigned number;
  dispatcher::Stop stop;
  std::vector<BasicBlock*> blocks;
  /// Of values such as a loop's counter, which neighbouring threads probably have in common.
  std::vector<Fetch> probably_common;
};

struct Pieces {
  /// `i32(ptr context, ptr warp, i64 lane)`, where `warp` is the scratch memory of the thread's
  /// warp. A piece ends in a branch to another, or returns the number of the one after a stop.
  Function* function = nullptr;
  std::vector<Piece> list;                        ///< From `dispatcher::first_piece` on.
  DenseMap<const BasicBlock*, unsigned> numbers;  ///< Of the pieces, by their first blocks.
  std::uint64_t warp_bytes = 0;
  Align alignment = Align::Of<dispatcher::Warp>();

  [[nodiscard]] bool has_stops() const { return list.size() > 1; }
  [[nodiscard]] bool has_stop(dispatcher::Stop stop) const {
    return any_of(list, [&](const Piece& piece) { return piece.stop == stop; });
  }
};

/// The address of the lane's element of an array at `offset` in the warp's scratch memory.
inline Value* lane_element(Builder& builder, Value* warp, Value* lane, std::uint64_t offset,
                           Type* type) {
  Value* array = builder.CreateConstInBoundsGEP1_64(builder.getInt8Ty(), warp, offset);
  return builder.CreateInBoundsGEP(type, array, lane);
}

/// Takes the body of `kernel`, whose callees must not wait, and whose locals have fixed sizes.
/// Cutting grid-stride loops too makes them quicker, and the code longer.
Pieces cut_into_pieces(Function& kernel, bool cuts_strided_loops);

/// Makes each piece independent of the values and the local variables of the others.
void keep_in_scratch(Pieces& pieces);

/// What one loop over threads holds.
struct LoopPlan {
  std::vector<const Piece*> entered;   ///< The pieces at which the dispatcher may start threads.
  std::vector<const Piece*> followed;  ///< Others, which a thread runs if it comes to them.
};

/// The least code, or the quickest.
std::vector<LoopPlan> plan_one_loop(const Pieces& pieces);
std::vector<LoopPlan> plan_loops(const Pieces& pieces);

/// A function `void(ptr context, i32 begin, i32 end, i32 piece)` that starts each thread from
/// `begin` to `end` at that piece.
Function* build_thread_loop(const Pieces& pieces, const LoopPlan& plan);

/// Lines belong to the description of one function, so `function` needs a copy of `original`.
void keep_lines(Function& function, const DISubprogram& original);

}  // namespace kp::cpu_compiler
