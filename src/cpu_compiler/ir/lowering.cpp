#include "cpu_compiler/ir/lowering.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/Support/Path.h>

namespace kp::cpu_compiler {

SetVector<Function*> Lowering::simd_entries() const {
  SetVector<Function*> entries;
  for (const KernelCode& kernel : kernels) {
    for (const Variant& variant : kernel.variants) {
      if (variant.layout != abi::Layout::one_thread && !variant.is_simple) {
        entries.insert(variant.entry);
        entries.insert(variant.parts.begin(), variant.parts.end());
      }
    }
  }
  return entries;
}

unsigned Regions::size() const {
  unsigned total = 0;
  for (const Function* region : functions) {
    total += region->getInstructionCount();
  }
  return total;
}

void SimdDraft::discard_functions() {
  if (function != nullptr) {
    std::exchange(function, nullptr)->eraseFromParent();
  }
  for (Function* region : std::exchange(regions.functions, {})) {
    region->eraseFromParent();
  }
  for (const auto& [region, run] : std::exchange(regions.runs, {})) {
    run.extent->eraseFromParent();
    run.body->eraseFromParent();
  }
  for (const auto& [region, jam] : std::exchange(regions.jams, {})) {
    jam.body->eraseFromParent();
  }
}

bool points_only_to(const Value* pointer, function_ref<bool(const Value*)> test) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return all_of(objects, test);
}

Value* only_object(Value* pointer) {
  SmallVector<const Value*> objects;
  getUnderlyingObjects(pointer, objects, nullptr, 0);
  return objects.size() == 1 ? const_cast<Value*>(objects.front()) : nullptr;
}

bool is_only_read(Value* pointer, SmallVectorImpl<LoadInst*>& loads) {
  return all_of(pointer->uses(), [&](Use& use) {
    if (auto* load = dyn_cast<LoadInst>(use.getUser())) {
      loads.push_back(load);
      return true;
    }
    if (const auto* copy = dyn_cast<MemTransferInst>(use.getUser())) {
      return &use == &copy->getRawSourceUse();
    }
    return isa<GetElementPtrInst>(use.getUser()) && is_only_read(use.getUser(), loads);
  });
}

SetVector<Function*> reachable_functions(Function& root) {
  SetVector<Function*> found;
  found.insert(&root);
  for (std::size_t next = 0; next < found.size(); ++next) {
    for (const CallInst* call : all<CallInst>(*found[next])) {
      if (auto* callee = dyn_cast<Function>(call->getCalledOperand())) {
        if (!callee->isDeclaration()) {
          found.insert(callee);
        }
        continue;
      }
      for (Function* candidate : definitions(*root.getParent())) {
        if (candidate->hasAddressTaken()) {
          found.insert(candidate);
        }
      }
    }
  }
  return found;
}

Instruction* find_reachable(Function& root, function_ref<bool(Instruction*)> test) {
  for (Function* function : reachable_functions(root)) {
    for (Instruction& instruction : instructions(*function)) {
      if (test(&instruction)) {
        return &instruction;
      }
    }
  }
  return nullptr;
}

Function* retype(Function& old, FunctionType* type) {
  Function* function = Function::Create(type, old.getLinkage(), "", old.getParent());
  function->takeName(&old);
  function->splice(function->begin(), &old);
  function->setSubprogram(old.getSubprogram());
  old.replaceAllUsesWith(function);
  return function;
}

std::string source_line(const Instruction& instruction) {
  const DILocation* location = instruction.getDebugLoc();
  for (const Instruction* next = &instruction;
       next != nullptr && (location == nullptr || location->getLine() == 0);
       next = next->getNextNode()) {
    location = next->getDebugLoc();
  }
  if (location == nullptr) {
    return "in " + demangle(instruction.getFunction()->getName());
  }
  // Step out of headers, which are rarely where the cause is.
  const StringRef home = location->getInlinedAtScope()->getFilename();
  while (location->getFilename() != home) {
    location = location->getInlinedAt();
  }
  return (sys::path::filename(home) + ":" + Twine(location->getLine())).str();
}

bool is_library_header(StringRef path) {
  constexpr std::array folders = {"/cub/", "/thrust/", "/cuda/std/", "/cuda/__", "/c++/"};
  return any_of(folders, [&](StringRef folder) { return path.contains(folder); });
}

std::uint64_t known_size(const Value* base, const DataLayout& layout) {
  if (const auto* local = dyn_cast<AllocaInst>(base)) {
    return local->getAllocationSize(layout).value_or(TypeSize::getFixed(0));
  }
  if (const auto* variable = dyn_cast<GlobalVariable>(base)) {
    return variable->isDeclaration() ? 0 : layout.getTypeAllocSize(variable->getValueType());
  }
  const auto* argument = dyn_cast<Argument>(base);
  return argument == nullptr ? 0 : argument->getPassPointeeByValueCopySize(layout);
}

bool is_c_library_function(StringRef name) {
  constexpr StringLiteral maths =
      "acos acosh asin asinh atan atan2 atanh cbrt ceil copysign cos cosh erf erfc exp exp10 exp2 "
      "expm1 fabs fdim floor fma fmax fmin fmod frexp hypot ilogb j0 j1 jn ldexp lgamma llrint "
      "llround log log10 log1p log2 logb lrint lround modf nearbyint nextafter pow remainder "
      "remquo rint round roundeven scalbln scalbn sin sincos sinh sqrt tan tanh tgamma trunc y0 y1 "
      "yn";
  const auto is_name = [&](StringRef base) {
    return name == base || (name.ends_with("f") && name.drop_back() == base);
  };
  return any_of(split(maths, ' '), is_name) ||
         is_contained({"memcpy", "memmove", "memset", "memcmp", "bcmp", "strlen"}, name);
}

}  // namespace kp::cpu_compiler
