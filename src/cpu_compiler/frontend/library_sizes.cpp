#include "cpu_compiler/frontend/library_sizes.hpp"

#include <clang/AST/RecursiveASTVisitor.h>
#include <llvm/ADT/SetVector.h>

#include "cpu_compiler/frontend/host_code.hpp"

namespace kp::cpu_compiler {
namespace {

/// One function's search. Each `Visit` returns whether to go on.
class SizeSearch : public clang::RecursiveASTVisitor<SizeSearch> {
 public:
  SizeSearch(LibraryNames& names, llvm::DenseSet<const clang::Decl*>& clean)
      : names_(names), clean_(clean) {}

  std::optional<Obstacle> run(clang::FunctionDecl& function) {
    reached_.insert(&function);
    for (std::size_t next = 0; next < reached_.size() && !found_; ++next) {
      search(*reached_[next]);
    }
    if (!found_) {
      clean_.insert(reached_.begin(), reached_.end());
    }
    return found_;
  }

  // NOLINTBEGIN(readability-identifier-naming): Clang finds these by name.
  bool VisitUnaryExprOrTypeTraitExpr(clang::UnaryExprOrTypeTraitExpr* size) {
    return check(size->getTypeOfArgument().getNonReferenceType(), size->getExprLoc());
  }

  bool VisitOffsetOfExpr(clang::OffsetOfExpr* offset) {
    return check(offset->getTypeSourceInfo()->getType(), offset->getExprLoc());
  }

  bool VisitAlignedAttr(clang::AlignedAttr* alignment) {
    return alignment->isAlignmentExpr() ||
           check(alignment->getAlignmentType()->getType(), alignment->getLocation());
  }

  bool VisitBinaryOperator(clang::BinaryOperator* operation) {
    const bool steps = operation->isAdditiveOp() || operation->isCompoundAssignmentOp();
    return !steps || (check_stride(*operation->getLHS()) && check_stride(*operation->getRHS()));
  }

  bool VisitUnaryOperator(clang::UnaryOperator* operation) {
    return !operation->isIncrementDecrementOp() || check_stride(*operation->getSubExpr());
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr* reference) {
    reach(reference->getDecl());
    return check(names_.describe(reference->getDecl()), reference->getLocation());
  }

  bool VisitMemberExpr(clang::MemberExpr* member) { return reach(member->getMemberDecl()); }
  bool VisitTypedefTypeLoc(clang::TypedefTypeLoc type) { return reach(type.getTypedefNameDecl()); }

  bool VisitTypeLoc(clang::TypeLoc type) {
    return type.getType().isNull() || reach(type.getType()->getAsTagDecl());
  }

  /// An alias leaves no instance behind that would show what it did with its arguments.
  bool VisitTemplateSpecializationTypeLoc(clang::TemplateSpecializationTypeLoc type) {
    const clang::TemplateSpecializationType* instance = type.getTypePtr();
    reach(instance->getTemplateName().getAsTemplateDecl());
    return !instance->isTypeAlias() ||
           llvm::all_of(instance->template_arguments(), [&](const auto& argument) {
             return argument.getKind() != clang::TemplateArgument::Type ||
                    check(argument.getAsType(), type.getBeginLoc());
           });
  }
  // NOLINTEND(readability-identifier-naming)

 private:
  /// A class's methods shape nothing, and so are passed over.
  void search(clang::Decl& declaration) {
    for (clang::AlignedAttr* alignment : declaration.specific_attrs<clang::AlignedAttr>()) {
      TraverseAttr(alignment);
    }

    if (auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration)) {
      for (const clang::CXXBaseSpecifier& base : record->bases()) {
        TraverseCXXBaseSpecifier(base);
      }
      for (clang::FieldDecl* field : record->fields()) {
        TraverseDecl(field);
      }
    } else if (auto* pattern = llvm::dyn_cast<clang::ClassTemplateDecl>(&declaration)) {
      for (clang::NamedDecl* parameter : *pattern->getTemplateParameters()) {
        TraverseDecl(parameter);
      }
    } else if (auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
      TraverseTypeLoc(variable->getTypeSourceInfo()->getTypeLoc());
      TraverseStmt(const_cast<clang::Expr*>(variable->getAnyInitializer()));
    } else {
      TraverseDecl(&declaration);
    }
  }

  /// The definition that gives a name its size or value, if the compiler can have used it.
  static clang::Decl* definition_of(clang::Decl* named) {
    if (llvm::isa<clang::EnumConstantDecl, clang::FieldDecl>(named)) {
      named = llvm::cast<clang::Decl>(named->getDeclContext());
    }
    if (auto* tag = llvm::dyn_cast<clang::TagDecl>(named)) {
      return tag->getDefinition();
    }
    if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(named)) {
      return function->isConstexpr() ? function->getDefinition() : nullptr;
    }
    if (auto* variable = llvm::dyn_cast<clang::VarDecl>(named)) {
      return variable->getTypeSourceInfo() != nullptr ? variable : nullptr;
    }
    return named;
  }

  bool reach(clang::Decl* named) {
    clang::Decl* definition = named != nullptr ? definition_of(named) : nullptr;
    if (definition != nullptr && !clean_.contains(definition) && !is_librarys(*definition)) {
      reached_.insert(definition);
    }
    return true;
  }

  bool check_stride(const clang::Expr& operand) {
    const clang::QualType type = operand.getType();
    return type.isNull() || check(type->getPointeeType(), operand.getExprLoc());
  }

  bool check(clang::QualType type, clang::SourceLocation place) {
    return check(names_.describe(type), place);
  }

  bool check(std::string stand_in, clang::SourceLocation place) {
    if (!found_ && !stand_in.empty()) {
      found_ = Obstacle{place, std::move(stand_in)};
    }
    return !found_;
  }

  LibraryNames& names_;
  llvm::DenseSet<const clang::Decl*>& clean_;
  llvm::SetVector<clang::Decl*> reached_;
  std::optional<Obstacle> found_;
};

}  // namespace

std::optional<Obstacle> LibrarySizes::find_in(clang::FunctionDecl& function) {
  return SizeSearch(names_, clean_).run(function);
}

}  // namespace kp::cpu_compiler
