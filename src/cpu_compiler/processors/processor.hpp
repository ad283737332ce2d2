// What the back end must know of a kind of processor. Each has its row in a file of this folder,
// and no other folder names one's registers or intrinsics.
#pragma once

#include "cpu_compiler/ir/llvm.hpp"

namespace kp::cpu_compiler {

struct InstructionSetTraits {
  abi::InstructionSet id;
  StringLiteral name;

  // As LLVM spells them.
  StringLiteral cpu;
  StringLiteral tuning;
  StringLiteral features = "";
  StringLiteral preferred_vector_bits = "";

  unsigned register_bytes = 16;
  bool converts_halves = true;
  /// Whether loads, stores and gathers of 32- and 64-bit elements can pass over idle lanes.
  bool has_masked_access = false;
  /// Whether masked loads and stores of any element are as cheap as plain ones.
  bool has_mask_registers = false;
};

struct Processor {
  StringLiteral triple;
  void (*register_with_llvm)();
  ArrayRef<const char*> linker_arguments;
  /// The object file of simple/dispatcher/.
  ArrayRef<unsigned char> dispatcher_object;

  /// The baseline, then the set that most models have, then any better one.
  ArrayRef<InstructionSetTraits> instruction_sets;
  /// Whether other cores see its loads and stores in program order, but for a load that passes a
  /// store.
  bool has_total_store_order;
  /// Whether LLVM's code for `fmax` and `fmin` takes those as it takes quiet NaNs.
  bool passes_over_signalling_nans;

  /// From `narrowed_at_once` floats to the bits of as many `__half`s.
  Value* (*narrow_halves)(Builder& builder, Value* reals);
  unsigned narrowed_at_once;
  /// Reciprocal square roots to 11 bits, for a vector of 4 or 8 floats. Null if it has none as
  /// good.
  Value* (*estimate_rsqrt)(Builder& builder, Value* reals);

  [[nodiscard]] const InstructionSetTraits& baseline() const { return instruction_sets[0]; }
  [[nodiscard]] const InstructionSetTraits& usual_set() const { return instruction_sets[1]; }
  /// Throws if it is another processor's.
  [[nodiscard]] const InstructionSetTraits& traits_of(abi::InstructionSet id) const;
};

const Processor& x86_64_processor();
const Processor& aarch64_processor();

/// By the module's triple; x86-64 if it has none.
const Processor& processor_of(const Module& module);
const Processor& processor_of(const Function& function);

StringRef name_of(abi::InstructionSet instruction_set);

/// Each function chooses its own among those of its module's processor.
void set_instruction_set(Function& function, abi::InstructionSet instruction_set);
bool converts_halves(const Function& function);

}  // namespace kp::cpu_compiler
