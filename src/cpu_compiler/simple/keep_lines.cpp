#include "cpu_compiler/simple/pieces.hpp"

namespace kp::cpu_compiler {

void keep_lines(Function& function, const DISubprogram& original) {
  DISubprogram* scope = MDNode::replaceWithDistinct(original.clone());
  function.setSubprogram(scope);

  DenseMap<const MDNode*, MDNode*> cache;
  const auto moved = [&](const DebugLoc& place) {
    return DebugLoc::replaceInlinedAtSubprogram(place, *scope, function.getContext(), cache);
  };
  for (Instruction& instruction : instructions(function)) {
    const DebugLoc& place = instruction.getDebugLoc();
    instruction.setDebugLoc(place ? moved(place)
                                  : DebugLoc(DILocation::get(scope->getContext(), 0, 0, scope)));
    updateLoopMetadataDebugLocations(instruction, [&](Metadata* part) -> Metadata* {
      const auto* location = dyn_cast<DILocation>(part);
      return location == nullptr ? part : moved(location).get();
    });
  }
}

}  // namespace kp::cpu_compiler
