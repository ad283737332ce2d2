// Adds barriers that the source does not have. One is harmless only where all threads that have not
// exited come to it together, and where none passes it by on its way to meet other threads.
//
//     if (t < n) { A; }
//     B;
//     v = __shfl_sync(~0u, v, 0);
//
// B may have a barrier. At A, it would hold some lanes back while the others reach the shuffle.
#include "cpu_compiler/analysis/convergence.hpp"
#include "cpu_compiler/ir/primitives.hpp"
#include "cpu_compiler/regions/regions.hpp"

namespace kp::cpu_compiler {

Instruction* add_barrier(Instruction* place) {
  Builder builder(place);
  return tag(call_primitive(builder, Primitive::barrier, builder.getVoidTy()), added_barrier_tag);
}

std::vector<Instruction*> add_harmless_barriers(ArrayRef<Instruction*> places, const Flow& flow,
                                                const Shapes& shapes) {
  if (places.empty()) {
    return {};
  }

  // The analyses ask which threads have a barrier ahead, so the new ones must be there to be
  // judged.
  const auto trials = map_to_vector(places, add_barrier);
  const auto unfit = blocks_unfit_for_barriers(flow, shapes);
  std::vector<Instruction*> kept;
  for (Instruction* barrier : trials) {
    if (unfit.contains(barrier->getParent())) {
      barrier->eraseFromParent();
    } else {
      kept.push_back(barrier);
    }
  }

  // Threads that pass an earlier barrier by may only do so if they have none ahead.
  if (barrier_out_of_step(flow, shapes) != nullptr) {
    remove_barriers(kept);
    return {};
  }
  return kept;
}

void remove_barriers(ArrayRef<Instruction*> barriers) {
  for_each(barriers, std::mem_fn(&Instruction::eraseFromParent));
}

}  // namespace kp::cpu_compiler
