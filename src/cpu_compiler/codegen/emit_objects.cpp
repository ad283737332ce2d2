// Machine code takes most of the compile time, so a large module is split among threads.
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/LegacyPassManager.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Target/TargetMachine.h>
#include <llvm/Transforms/Utils/SplitModule.h>

#include <future>

#include "cpu_compiler/codegen/codegen.hpp"
#include "cpu_compiler/ir/optimizer.hpp"

namespace kp::cpu_compiler {
namespace {

constexpr unsigned instructions_for_a_thread = 1500;
constexpr unsigned max_parts = 8;

/// These are global, and lld resets them whenever it links, so each module needs them set again.
void set_code_generator_options() {
  const auto set = [](StringRef name, StringRef value) {
    cl::getRegisteredOptions()[name]->addOccurrence(0, name, value);
  };
  // Expand 128-bit division and conversions in place: there is no compiler-rt to call.
  set("expand-div-rem-bits", "64");
  set("expand-fp-convert-bits", "64");
  // The registers of one wide value are independent chains, which the scheduler would run one
  // after another. In their original order they hide each other's latency.
  set("enable-misched", "false");
}

SmallString<0> emit_object(Module& module, TargetMachine& machine) {
  SmallString<0> object;
  raw_svector_ostream stream(object);
  legacy::PassManager passes;
  passes.add(createTargetTransformInfoWrapperPass(machine.getTargetIRAnalysis()));
  if (machine.addPassesToEmitFile(passes, stream, nullptr, CodeGenFileType::ObjectFile)) {
    throw std::runtime_error("this LLVM cannot write objects for " + module.getTargetTriple());
  }
  passes.run(module);
  return object;
}

/// Threads can share no LLVM context, so a part travels as bitcode.
SmallString<0> emit_part(const SmallString<0>& bitcode) {
  LLVMContext context;
  const auto module = cantFail(parseBitcodeFile({bitcode, ""}, context));
  return emit_object(*module, *make_target_machine(processor_of(*module)));
}

}  // namespace

std::vector<SmallString<0>> emit_objects(Module& module) {
  set_code_generator_options();
  // The count depends on the module alone, so that the output is the same on every machine.
  const unsigned parts =
      std::min(module.getInstructionCount() / instructions_for_a_thread + 1, max_parts);
  if (parts == 1) {
    return {emit_object(module, target_machine(processor_of(module)))};
  }
  std::vector<std::future<SmallString<0>>> pending;
  const auto start = [&](std::unique_ptr<Module> part) {
    SmallString<0> bitcode;
    raw_svector_ostream stream(bitcode);
    WriteBitcodeToFile(*part, stream);
    pending.push_back(std::async(std::launch::async, emit_part, std::move(bitcode)));
  };
  SplitModule(module, parts, start, /*PreserveLocals=*/false, /*RoundRobin=*/true);

  std::vector<SmallString<0>> objects;
  objects.reserve(parts);
  for (auto& object : pending) {
    objects.push_back(object.get());
  }
  return objects;
}

}  // namespace kp::cpu_compiler
