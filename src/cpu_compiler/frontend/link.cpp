#include "cpu_compiler/frontend/link.hpp"

#include <llvm/ADT/StringSet.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Linker/Linker.h>

#include "system/text.hpp"

namespace kp::cpu_compiler {
namespace {

/// Whether calls made for one of the two would pass and receive what the other expects.
bool same_interface(const llvm::Function& first, const llvm::Function& second) {
  const llvm::DataLayout& layout = first.getDataLayout();
  // Each unit has its own copy of a struct type, so those are compared by size.
  const auto same = [&](llvm::Type* a, llvm::Type* b) {
    return a == b || (a != nullptr && b != nullptr && a->isStructTy() && b->isStructTy() &&
                      layout.getTypeAllocSize(a) == layout.getTypeAllocSize(b));
  };
  return same(first.getReturnType(), second.getReturnType()) &&
         std::ranges::equal(first.args(), second.args(), [&](const auto& a, const auto& b) {
           return same(a.getType(), b.getType()) &&
                  same(a.getParamByValType(), b.getParamByValType());
         });
}

bool agree(const llvm::GlobalValue& first, const llvm::GlobalValue& second) {
  const auto* first_function = llvm::dyn_cast<llvm::Function>(&first);
  const auto* second_function = llvm::dyn_cast<llvm::Function>(&second);
  if (first_function != nullptr && second_function != nullptr) {
    return same_interface(*first_function, *second_function);
  }
  if (first_function != nullptr || second_function != nullptr) {
    return false;
  }
  // An array of unknown bound has size 0.
  const auto size = [](const llvm::GlobalValue& variable) -> std::uint64_t {
    llvm::Type* type = variable.getValueType();
    return type->isSized() ? variable.getDataLayout().getTypeAllocSize(type).getFixedValue() : 0;
  };
  return size(first) == size(second) || size(first) == 0 || size(second) == 0;
}

void check_pair(const Unit& first, const Unit& second) {
  for (const llvm::GlobalValue& value : second.module->global_values()) {
    const llvm::GlobalValue* other = first.module->getNamedValue(value.getName());
    if (other == nullptr || value.hasLocalLinkage() || other->hasLocalLinkage() ||
        value.hasAppendingLinkage()) {
      continue;
    }
    const std::string name = llvm::demangle(value.getName().str());
    if (value.isStrongDefinitionForLinker() && other->isStrongDefinitionForLinker()) {
      fail(ErrorKind::link, "{} is defined in both {} and {}. Remove or rename one of the two.",
           name, first.name, second.name);
    }
    if (!agree(value, *other)) {
      fail(ErrorKind::link, "{} has one type in {} and another in {}. Make the two agree.", name,
           first.name, second.name);
    }
  }
}

/// What is `static` is visible to the host, so the linker would take two of one name for the same.
void rename_local_symbols(Unit& unit, std::span<const Unit> units) {
  Declared& declared = unit.declared;
  for (const std::string& symbol : declared.local_symbols) {
    const auto has_it = [&](const Unit& other) {
      return &other != &unit && other.module->getNamedValue(symbol) != nullptr;
    };
    if (llvm::none_of(units, has_it)) {
      continue;
    }
    const std::string renamed = formatted("{}.{}", symbol, &unit - units.data());
    rename_symbol(*unit.module, symbol, renamed);

    if (auto kernel = declared.kernels.extract(symbol)) {
      declared.kernels[renamed] = std::move(kernel.mapped());
    } else if (auto variable = declared.variables.extract(symbol)) {
      declared.variables[renamed] = std::move(variable.mapped());
    }
    for (auto& [expression, lowered] : declared.lowered_names) {
      lowered = lowered == symbol ? renamed : lowered;
    }
  }
}

/// `__builtin_expf` and its like, which the standard headers use, mean the library's functions too.
void replace_maths_intrinsics(llvm::Module& module) {
  static const llvm::StringSet<> names = {"cos",   "exp",  "exp10", "exp2",  "ldexp", "log",
                                          "log10", "log2", "pow",   "round", "sin",   "tan"};
  for (llvm::Function& function : llvm::make_early_inc_range(module)) {
    llvm::StringRef name = function.getName();
    llvm::Type* result = function.getReturnType();
    if (name.consume_front("llvm.") && names.contains(name.split('.').first) &&
        (result->isFloatTy() || result->isDoubleTy())) {
      const std::string symbol = name.split('.').first.str() + (result->isFloatTy() ? "f" : "");
      function.replaceAllUsesWith(
          module.getOrInsertFunction(symbol, function.getFunctionType()).getCallee());
      function.eraseFromParent();
    }
  }
}

}  // namespace

void rename_symbol(llvm::Module& module, llvm::StringRef symbol, const std::string& renamed) {
  auto* object = llvm::cast<llvm::GlobalObject>(module.getNamedValue(symbol));
  object->setName(renamed);
  if (llvm::Comdat* group = object->getComdat()) {
    // Even an empty group of the old name would make the linker drop the other unit's.
    llvm::Comdat* own = module.getOrInsertComdat(renamed);
    for (llvm::GlobalObject* member : llvm::to_vector(group->getUsers())) {
      member->setComdat(own);
    }
    module.getComdatSymbolTable().erase(group->getName());
  }
}

std::unique_ptr<llvm::Module> link_units(std::span<Unit> units) {
  for (Unit& unit : units) {
    rename_local_symbols(unit, units);
  }
  for (std::size_t second = 1; second < units.size(); ++second) {
    for (const Unit& first : units.first(second)) {
      check_pair(first, units[second]);
    }
  }
  std::unique_ptr<llvm::Module> module = std::move(units.front().module);
  for (Unit& unit : units.subspan(1)) {
    if (llvm::Linker::linkModules(*module, std::move(unit.module))) {
      fail(ErrorKind::link, "{} cannot be linked with {}.", unit.name, units.front().name);
    }
  }
  return module;
}

void link_builtin_library(llvm::Module& module) {
  static const fs::path path = builtin_folder() / "library.bc";
  static const std::string bitcode = read_file(path);
  auto library = llvm::getLazyBitcodeModule({bitcode, "library"}, module.getContext());
  if (!library) {
    fail(ErrorKind::corrupt, "{} is damaged: {}. Install kernelpack again.", path.native(),
         llvm::toString(library.takeError()));
  }
  replace_maths_intrinsics(module);
  // New names keep LLVM from taking these for the C library's functions.
  const auto internalise = [](llvm::Module& linked, const llvm::StringSet<>& symbols) {
    for (llvm::GlobalObject& object : linked.global_objects()) {
      if (symbols.contains(object.getName()) && !object.isDeclaration()) {
        object.setLinkage(llvm::GlobalValue::InternalLinkage);
        object.setComdat(nullptr);
        object.setName("builtin." + object.getName().str());
        // The host has no say in these, so one that no kernel reads can go.
        if (auto* variable = llvm::dyn_cast<llvm::GlobalVariable>(&object)) {
          variable->setExternallyInitialized(false);
        }
      }
    }
  };
  if (llvm::Linker::linkModules(module, std::move(*library), llvm::Linker::LinkOnlyNeeded,
                                internalise)) {
    fail(ErrorKind::link, "The source declares a built-in function of CUDA as something else.");
  }
  for (llvm::Function& function : module) {
    if (llvm::StringRef name = function.getName(); name.consume_front("libc.")) {
      function.setName(name.str());
    }
  }
}

}  // namespace kp::cpu_compiler
