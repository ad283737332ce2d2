#include "cpu_compiler/frontend/declarations.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/GlobalDecl.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <clang/Frontend/MultiplexConsumer.h>

#include "core/parameter_types.hpp"
#include "core/text.hpp"

namespace kp::cpu_compiler {
namespace {

bool is_kernel(const clang::Decl* declaration) {
  return llvm::isa_and_nonnull<clang::FunctionDecl>(declaration) &&
         declaration->hasAttr<clang::CUDAGlobalAttr>();
}

/// Clang also marks every `constexpr` variable as `__constant__`, but implicitly.
bool is_module_variable(const clang::Decl* declaration) {
  const auto* variable = llvm::dyn_cast_or_null<clang::VarDecl>(declaration);
  if (variable == nullptr || variable->isStaticLocal() ||
      variable->hasAttr<clang::CUDASharedAttr>()) {
    return false;
  }
  return llvm::any_of(variable->attrs(), [](const clang::Attr* attribute) {
    return llvm::isa<clang::CUDADeviceAttr, clang::CUDAConstantAttr>(attribute) &&
           !attribute->isImplicit();
  });
}

Parameter describe(const clang::ParmVarDecl& declaration) {
  const clang::ASTContext& context = declaration.getASTContext();
  const auto measure = [&](clang::QualType type, std::uint32_t& size, std::uint32_t& alignment) {
    if (!type->isIncompleteType() && !type->isFunctionType()) {
      const clang::TypeInfoChars layout = context.getTypeInfoInChars(type);
      size = layout.Width.getQuantity();
      alignment = layout.Align.getQuantity();
    }
  };
  const clang::QualType type = declaration.getType().getCanonicalType().getUnqualifiedType();
  Parameter layout{.name = declaration.getName().str()};
  measure(type, layout.size, layout.alignment);
  if (type->isPointerType() || type->isReferenceType()) {
    measure(type->getPointeeType(), layout.element_size, layout.element_alignment);
  } else if (type->isEnumeralType()) {
    layout.kind = Parameter::Kind::integer;
  }
  clang::PrintingPolicy policy = context.getPrintingPolicy();
  policy.SuppressDefaultTemplateArgs = false;
  policy.AnonymousTagLocations = false;
  return describe_parameter(type.getAsString(policy), std::move(layout));
}

class UnitBuilder : public clang::MultiplexConsumer {
 public:
  UnitBuilder(std::vector<std::unique_ptr<clang::ASTConsumer>> consumers,
              clang::CodeGenerator& generator, const Options& options,
              std::span<const std::string> name_expressions, Unit& unit)
      : MultiplexConsumer(std::move(consumers)),
        generator_(generator),
        options_(options),
        expressions_(name_expressions),
        unit_(unit) {}

  bool shouldSkipFunctionBody(clang::Decl* declaration) override {
    const clang::FunctionDecl* function = declaration->getAsFunction();
    return function != nullptr && !function->hasAttr<clang::CUDADeviceAttr>() &&
           !is_kernel(function);
  }

  void HandleTranslationUnit(clang::ASTContext& context) override {
    const clang::DiagnosticsEngine& messages = context.getDiagnostics();
    for (std::size_t index = 0; index < expressions_.size(); ++index) {
      if (!messages.hasErrorOccurred()) {
        lower_name(context, index);
      }
    }
    MultiplexConsumer::HandleTranslationUnit(context);
    if (!messages.hasErrorOccurred()) {
      describe_module(*generator_.GetModule());
      unit_.module.reset(generator_.ReleaseModule());
    }
  }

 private:
  void lower_name(clang::ASTContext& context, std::size_t index) {
    const auto& name = context.Idents.get(formatted("{}{}", name_expression_prefix, index));
    const auto* holder =
        context.getTranslationUnitDecl()->lookup(&name).find_first<clang::VarDecl>();
    const clang::APValue* value = holder != nullptr ? holder->evaluateValue() : nullptr;
    const clang::ValueDecl* named = value != nullptr && value->isLValue()
                                        ? value->getLValueBase().dyn_cast<const clang::ValueDecl*>()
                                        : nullptr;
    clang::GlobalDecl global;
    if (is_kernel(named)) {
      global = {llvm::cast<clang::FunctionDecl>(named), clang::KernelReferenceKind::Kernel};
    } else if (is_module_variable(named) && value->getLValueOffset().isZero()) {
      global = llvm::cast<clang::VarDecl>(named);
    } else {
      clang::DiagnosticsEngine& messages = context.getDiagnostics();
      messages.Report(holder != nullptr ? holder->getLocation() : clang::SourceLocation(),
                      messages.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                               "'%0' is neither a kernel nor the address of a "
                                               "__device__ or __constant__ variable"))
          << expressions_[index];
      return;
    }
    generator_.GetAddrOfGlobal(global, false);  // A use makes Clang emit it.
    unit_.declared.lowered_names[expressions_[index]] = generator_.GetMangledName(global);
  }

  void describe_module(llvm::Module& module) {
    for (llvm::Function& function : module) {
      const clang::Decl* declaration = generator_.GetDeclForMangledName(function.getName());
      if (!function.isDeclaration() && is_kernel(declaration)) {
        describe_kernel(function, *llvm::cast<clang::FunctionDecl>(declaration));
      }
    }
    for (const auto& [expression, symbol] : unit_.declared.lowered_names) {
      // The host has asked for this variable, so it must outlast its uses in kernels.
      llvm::GlobalVariable* variable = module.getNamedGlobal(symbol);
      if (variable != nullptr && variable->isDiscardableIfUnused()) {
        variable->setLinkage(llvm::GlobalValue::WeakODRLinkage);
      }
    }
    for (const llvm::GlobalVariable& variable : module.globals()) {
      if (is_module_variable(generator_.GetDeclForMangledName(variable.getName()))) {
        unit_.declared.variables.emplace(variable.getName());
      }
    }
  }

  void describe_kernel(llvm::Function& function, const clang::FunctionDecl& declaration) {
    const clang::FunctionDecl* definition = declaration.getDefinition();
    std::vector<Parameter>& parameters = unit_.declared.kernels[function.getName().str()];
    for (const clang::ParmVarDecl* parameter : definition->parameters()) {
      parameters.push_back(describe(*parameter));
    }
    for (llvm::Argument& argument : function.args()) {
      if (options_.restrict_pointers && argument.getType()->isPointerTy()) {
        argument.addAttr(llvm::Attribute::NoAlias);
      }
    }
  }

  clang::CodeGenerator& generator_;
  const Options& options_;
  std::span<const std::string> expressions_;
  Unit& unit_;
};

}  // namespace

std::unique_ptr<clang::ASTConsumer> make_unit_builder(clang::CompilerInstance& compiler,
                                                      const Options& options,
                                                      std::span<const std::string> name_expressions,
                                                      llvm::LLVMContext& context, Unit& unit) {
  clang::CodeGenerator* generator =
      clang::CreateLLVMCodeGen(compiler.getDiagnostics(), unit.name,
                               &compiler.getVirtualFileSystem(), compiler.getHeaderSearchOpts(),
                               compiler.getPreprocessorOpts(), compiler.getCodeGenOpts(), context);
  std::vector<std::unique_ptr<clang::ASTConsumer>> consumers;
  consumers.emplace_back(generator);
  return std::make_unique<UnitBuilder>(std::move(consumers), *generator, options, name_expressions,
                                       unit);
}

}  // namespace kp::cpu_compiler
