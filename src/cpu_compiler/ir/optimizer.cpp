#include "cpu_compiler/ir/optimizer.hpp"

#include <llvm/Analysis/AliasAnalysis.h>
#include <llvm/MC/TargetRegistry.h>
#include <llvm/Passes/PassBuilder.h>
#include <llvm/Target/TargetMachine.h>

#include <map>
#include <mutex>

namespace kp::cpu_compiler {
namespace {

/// Analyses are dropped after each run, since our own passes do not say what they preserve.
class PassRunner {
 public:
  explicit PassRunner(const Processor& processor) : builder_(&target_machine(processor)) {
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

PassRunner& pass_runner(const Processor& processor) {
  static std::map<const Processor*, PassRunner> runners;
  return runners.try_emplace(&processor, processor).first->second;
}

}  // namespace

std::unique_ptr<TargetMachine> make_target_machine(const Processor& processor) {
  static std::once_flag once;
  std::call_once(once, [] {
    x86_64_processor().register_with_llvm();
    aarch64_processor().register_with_llvm();
  });

  TargetOptions options;
  options.AllowFPOpFusion = FPOpFusion::Strict;
  options.TrapUnreachable = true;
  std::string error;
  return std::unique_ptr<TargetMachine>(TargetRegistry::lookupTarget(processor.triple, error)
                                            ->createTargetMachine(processor.triple,
                                                                  processor.baseline().cpu, "",
                                                                  options, Reloc::PIC_));
}

TargetMachine& target_machine(const Processor& processor) {
  static std::map<const Processor*, std::unique_ptr<TargetMachine>> machines;
  std::unique_ptr<TargetMachine>& machine = machines[&processor];
  if (machine == nullptr) {
    machine = make_target_machine(processor);
  }
  return *machine;
}

void aim_at(Module& module, const Processor& processor) {
  module.setTargetTriple(processor.triple);
  module.setDataLayout(target_machine(processor).createDataLayout());
}

void run_passes(Function& function, StringRef pipeline) {
  pass_runner(processor_of(function)).run(function, pipeline);
}

void run_passes(Module& module, StringRef pipeline) {
  pass_runner(processor_of(module)).run(module, pipeline);
}

void normalize_control_flow(Function& function) {
  // Lowering a switch can leave a dead loop, in which a pointer is defined by itself.
  run_passes(function, "lower-switch");
  EliminateUnreachableBlocks(function);
  run_passes(function, "fix-irreducible,loop-simplify,lcssa");
}

}  // namespace kp::cpu_compiler
