#include "cpu_compiler/processors/processor.hpp"

namespace kp::cpu_compiler {
namespace {

const InstructionSetTraits* find_traits(const Processor& processor, abi::InstructionSet id) {
  const auto* found = find_if(processor.instruction_sets,
                              [&](const InstructionSetTraits& set) { return set.id == id; });
  return found == processor.instruction_sets.end() ? nullptr : found;
}

}  // namespace

const InstructionSetTraits& Processor::traits_of(abi::InstructionSet id) const {
  if (const InstructionSetTraits* traits = find_traits(*this, id)) {
    return *traits;
  }
  throw std::logic_error((triple + " has no instruction set " + name_of(id)).str());
}

const Processor& processor_of(const Module& module) {
  const bool is_arm = module.getTargetTriple() == aarch64_processor().triple;
  return is_arm ? aarch64_processor() : x86_64_processor();
}

const Processor& processor_of(const Function& function) {
  return processor_of(*function.getParent());
}

StringRef name_of(abi::InstructionSet instruction_set) {
  const InstructionSetTraits* traits = find_traits(x86_64_processor(), instruction_set);
  return (traits != nullptr ? traits : find_traits(aarch64_processor(), instruction_set))->name;
}

void set_instruction_set(Function& function, abi::InstructionSet instruction_set) {
  const auto set = [&](StringRef attribute, StringRef value) {
    function.removeFnAttr(attribute);
    if (!value.empty()) {
      function.addFnAttr(attribute, value);
    }
  };

  const InstructionSetTraits& traits = processor_of(function).traits_of(instruction_set);
  set("target-cpu", traits.cpu);
  set("tune-cpu", traits.tuning);
  set("target-features", traits.features);
  set("prefer-vector-width", traits.preferred_vector_bits);
}

bool converts_halves(const Function& function) {
  const StringRef cpu = function.getFnAttribute("target-cpu").getValueAsString();
  return none_of(processor_of(function).instruction_sets, [&](const InstructionSetTraits& set) {
    return set.cpu == cpu && !set.converts_halves;
  });
}

}  // namespace kp::cpu_compiler
