#include "cpu_compiler/dump.hpp"

#include <llvm/IR/AssemblyAnnotationWriter.h>
#include <llvm/Support/FormattedStream.h>

#include <set>

#include "cpu_compiler/analysis/shapes.hpp"

namespace kp::cpu_compiler {
namespace {

void print_grouping(const Variant& variant, raw_ostream& out) {
  constexpr std::array layouts = {"one thread", "lanes along a row", "lanes along whole rows",
                                  "lanes across rows"};
  if (variant.is_simple) {
    out << "loops over threads";
    return;
  }
  if (variant.layout != abi::Layout::one_thread) {
    out << variant.width << ' ';
  }
  out << layouts[static_cast<std::size_t>(variant.layout)];
}

void print_variant(const Variant& variant, raw_ostream& out) {
  out << ";   " << name_of(variant.instruction_set) << ", ";
  print_grouping(variant, out);
  if (variant.shortest_row > 1) {
    out << ", for rows of " << variant.shortest_row << " or more";
  }
  if (variant.strip.threads != 0) {
    out << ", in " << (variant.strip.fuses_rows ? "fused " : "") << "strips of "
        << variant.strip.threads;
  }
  if (variant.suspends) {
    out << ", may suspend";
  }
  if (variant.scratch_bytes != 0) {
    out << ", " << variant.scratch_bytes << " bytes of scratch";
  }
  if (variant.stack_bytes != 0) {
    out << ", " << variant.stack_bytes << " bytes of stack";
  }
  out << '\n';
}

void print_kernel(const KernelCode& kernel, raw_ostream& out) {
  out << "; Kernel " << kernel.name << '\n';
  if (kernel.static_shared_bytes != 0) {
    out << ";   " << kernel.static_shared_bytes << " bytes of shared memory\n";
  }
  if (kernel.hardware_flushes_denormals) {
    out << ";   the processor flushes denormals\n";
  }
  if (!kernel.simple_form_reason.empty()) {
    out << ";   only the simple form: " << kernel.simple_form_reason << '\n';
  }
  for (const Variant& variant : kernel.variants) {
    print_variant(variant, out);
  }
}

void print_plan(const SimdDraft& draft, raw_ostream& out) {
  for (const Variant& variant : draft.variants) {
    print_variant(variant, out);
  }

  const Regions& regions = draft.regions;
  if (!regions.functions.empty()) {
    out << ";   scratch: " << regions.lane_bytes << " bytes for each lane, and "
        << regions.group_bytes << " for the group\n";
  } else if (draft.locals.bytes != 0) {
    out << ";   scratch: " << draft.locals.bytes << " bytes for each lane\n";
  }
  if (regions.exits_apart) {
    out << ";   some threads may exit before a barrier\n";
  }

  constexpr std::array manners = {"by group", "by thread", "once", "by the first warp"};
  for (const auto [number, manner] : enumerate(regions.manners)) {
    if (manner != Manner::by_group) {
      out << ";   region " << number << " runs " << manners[static_cast<std::size_t>(manner)]
          << '\n';
    }
  }
}

class ShapeAnnotator : public AssemblyAnnotationWriter {
 public:
  ShapeAnnotator(Function& function, GroupModel model) : flow_(function), shapes_(flow_, model) {}

  void emitBasicBlockStartAnnot(const BasicBlock* block, formatted_raw_ostream& out) override {
    if (shapes_.is_join(block)) {
      out << "  ; lanes reconverge here\n";
    }
    if (flow_.loops.isLoopHeader(block) && shapes_.diverges(flow_.loops.getLoopFor(block))) {
      out << "  ; divergent loop\n";
    }
  }

  void printInfoComment(const Value& value, formatted_raw_ostream& out) override {
    constexpr unsigned comment_column = 70;
    if (const std::string shape = shape_of(value); !shape.empty()) {
      out.PadToColumn(comment_column) << "; " << shape;
    }
  }

 private:
  [[nodiscard]] std::string shape_of(const Value& value) const {
    if (const auto* branch = dyn_cast<BranchInst>(&value); branch && branch->isConditional()) {
      return shapes_.is_uniform(branch->getCondition()) ? "uniform" : "divergent";
    }
    if (value.getType()->isVoidTy()) {
      return "";
    }

    const Stride stride = shapes_.stride(&value);
    if (!stride) {
      return "varying";
    }
    return *stride == 0 ? "uniform" : "stride " + std::to_string(*stride);
  }

  const Flow flow_;
  const Shapes shapes_;
};

/// The functions that the next pass will read.
std::vector<Function*> working_functions(const SimdDraft& draft) {
  if (draft.function != nullptr) {
    return {draft.function};
  }

  std::vector<Function*> functions = draft.regions.functions;
  for (const auto& [region, run] : draft.regions.runs) {
    functions.insert(functions.end(), {run.extent, run.body});
  }
  for (const auto& [region, jam] : draft.regions.jams) {
    functions.push_back(jam.body);
  }
  return functions;
}

}  // namespace

void print_module(const Lowering& lowering, raw_ostream& out) {
  for (const KernelCode& kernel : lowering.kernels) {
    print_kernel(kernel, out);
  }
  for (const auto& [name, reason] : lowering.refused) {
    out << "; Left out " << name << ": " << reason << '\n';
  }
  out << lowering.module << '\n';
}

void print_functions(const SimdDraft& draft, raw_ostream& out) {
  print_kernel(draft.kernel, out);
  const std::vector<Function*> working = working_functions(draft);
  if (!working.empty()) {
    print_plan(draft, out);
  }

  for (const Function* function : working) {
    out << '\n' << *function;
  }
  for (const Variant& variant : draft.kernel.variants) {
    out << '\n' << *variant.entry;
  }
  out << '\n';
}

void print_shapes(const SimdDraft& draft, raw_ostream& out) {
  print_kernel(draft.kernel, out);
  std::set<std::pair<abi::Layout, unsigned>> printed;
  for (const Variant& variant : draft.variants) {
    if (!printed.emplace(variant.layout, variant.width).second) {
      continue;
    }

    for (Function* function : working_functions(draft)) {
      out << "\n; With ";
      print_grouping(variant, out);
      out << '\n';
      ShapeAnnotator annotator(*function, {variant.layout, variant.width});
      function->print(out, &annotator);
    }
  }
  out << '\n';
}

}  // namespace kp::cpu_compiler
