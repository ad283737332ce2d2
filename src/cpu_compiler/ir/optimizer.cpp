#include "cpu_compiler/ir/optimizer.hpp"

#include <llvm-c/Target.h>
#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include <mutex>

namespace kp::cpu_compiler {
namespace {

constexpr StringLiteral triple = "x86_64-unknown-linux-gnu";
/// By `abi::InstructionSet`.
constexpr std::array processors = {"x86-64", "x86-64-v3", "x86-64-v4"};

void initialize_x86() {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
}

/// Analyses are dropped after each run, since our own passes do not say what they preserve.
class PassRunner {
 public:
  PassRunner() : builder_(&target_machine()) {
    // Not by type, since CUDA code puns types freely; nor GlobalsAA, which does not know that a
    // barrier lets other threads write.
    functions_.registerPass([this] {
      AAManager analyses;
      cantFail(builder_.parseAAPipeline(analyses, "basic-aa,scoped-noalias-aa"));
      return analyses;
    });
    builder_.registerModuleAnalyses(modules_);
    builder_.registerCGSCCAnalyses(cycles_);
    builder_.registerFunctionAnalyses(functions_);
    builder_.registerLoopAnalyses(loops_);
    builder_.crossRegisterProxies(loops_, functions_, cycles_, modules_);
  }

  void run(Function& function, StringRef pipeline) {
    FunctionPassManager passes;
    cantFail(builder_.parsePassPipeline(passes, pipeline));
    passes.run(function, functions_);
    forget();
  }

  void run(Module& module, StringRef pipeline) {
    ModulePassManager passes;
    cantFail(builder_.parsePassPipeline(passes, pipeline));
    passes.run(module, modules_);
    forget();
  }

 private:
  void forget() {
    modules_.clear();
    cycles_.clear();
    functions_.clear();
    loops_.clear();
  }

  PassBuilder builder_;
  LoopAnalysisManager loops_;
  FunctionAnalysisManager functions_;
  CGSCCAnalysisManager cycles_;
  ModuleAnalysisManager modules_;
};

PassRunner& pass_runner() {
  static PassRunner runner;
  return runner;
}

}  // namespace

std::unique_ptr<TargetMachine> make_target_machine() {
  static std::once_flag once;
  std::call_once(once, initialize_x86);
  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  options.TrapUnreachable = true;
  std::string error;
  return std::unique_ptr<TargetMachine>(
      TargetRegistry::lookupTarget(triple, error)
          ->createTargetMachine(triple, "x86-64", "", options, Reloc::PIC_));
}

TargetMachine& target_machine() {
  static const std::unique_ptr<TargetMachine> machine = make_target_machine();
  return *machine;
}

void set_instruction_set(Function& function, abi::InstructionSet instruction_set) {
  function.addFnAttr("target-cpu", processors[static_cast<std::size_t>(instruction_set)]);
  function.addFnAttr("tune-cpu", "generic");
  function.removeFnAttr("target-features");
  if (instruction_set != abi::InstructionSet::baseline) {
    function.addFnAttr("target-features", "+fast-gather,+fast-variable-perlane-shuffle");
    function.addFnAttr("prefer-vector-width", "512");
  }
}

bool is_for_baseline(const Function& function) {
  return function.getFnAttribute("target-cpu").getValueAsString() == processors.front();
}

void run_passes(Function& function, StringRef pipeline) {
  pass_runner().run(function, pipeline);
}

void run_passes(Module& module, StringRef pipeline) {
  pass_runner().run(module, pipeline);
}

void normalize_control_flow(Function& function) {
  // Lowering a switch can leave a dead loop, in which a pointer is defined by itself.
  run_passes(function, "lower-switch");
  EliminateUnreachableBlocks(function);
  run_passes(function, "fix-irreducible,loop-simplify,lcssa");
}

}  // namespace kp::cpu_compiler
