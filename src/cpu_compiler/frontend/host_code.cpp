#include "cpu_compiler/frontend/host_code.hpp"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclFriend.h>
#include <clang/AST/ExprCXX.h>

namespace kp::cpu_compiler {
namespace {

constexpr const char* unreadable = "code that depends on host code which it could not compile";

/// Whether a statement names a template of the user's that is yet to be instantiated for it.
bool has_unresolved_template(const clang::Stmt* statement) {
  if (const auto* lambda = llvm::dyn_cast_or_null<clang::LambdaExpr>(statement)) {
    return !lambda->isGenericLambda() &&
           has_unresolved_template(lambda->getCallOperator()->getBody());
  }
  if (const auto* name = llvm::dyn_cast_or_null<clang::OverloadExpr>(statement)) {
    return llvm::any_of(name->decls(), [](const clang::NamedDecl* candidate) {
      const auto* pattern = llvm::dyn_cast<clang::FunctionTemplateDecl>(candidate);
      return pattern != nullptr && !is_librarys(*pattern) &&
             !has_written<clang::CUDADeviceAttr>(*pattern->getTemplatedDecl());
    });
  }
  return statement != nullptr && llvm::any_of(statement->children(), has_unresolved_template);
}

std::ptrdiff_t count_launches(const clang::Stmt* statement) {
  if (statement == nullptr) {
    return 0;
  }
  std::ptrdiff_t count = llvm::isa<clang::CUDAKernelCallExpr>(statement) ? 1 : 0;
  for (const clang::Stmt* child : statement->children()) {
    count += count_launches(child);
  }
  return count;
}

/// Nothing is left of an instance that failed, but its template's body.
clang::Stmt* body_of(const clang::FunctionDecl& function) {
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  return function.getBody() == nullptr && pattern != nullptr ? pattern->getBody()
                                                             : function.getBody();
}

void empty_body(clang::FunctionDecl& function) {
  function.setBody(clang::CompoundStmt::Create(function.getASTContext(), {}, {},
                                               function.getLocation(), function.getLocation()));
  function.setInvalidDecl(false);
  function.setConstexprKind(clang::ConstexprSpecKind::Unspecified);
  if (auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function)) {
    constructor->setNumCtorInitializers(0);
  }
}

}  // namespace

bool is_librarys(const clang::Decl& declaration) {
  llvm::StringRef outermost;
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr;
       scope = scope->getParent()) {
    if (const auto* named = llvm::dyn_cast<clang::NamespaceDecl>(scope)) {
      outermost = named->getName();
    }
  }
  if (llvm::is_contained({"std", "__gnu_cxx", "cub", "thrust"}, outermost)) {
    return true;
  }
  const clang::SourceManager& sources = declaration.getASTContext().getSourceManager();
  const llvm::StringRef file =
      sources.getFilename(sources.getExpansionLoc(declaration.getLocation()));
  return file.starts_with(builtin_root) || IncludeRoots::is_in_toolkit(file) ||
         (outermost == "cuda" && (file.contains("/cuda/std/") || file.contains("/cuda/__")));
}

bool may_be_unreachable(const clang::FunctionDecl& function) {
  // A lambda or a local class is as much for the device as the function that it is in.
  const clang::FunctionDecl* outermost = &function;
  while (const auto* outer =
             llvm::dyn_cast_or_null<clang::FunctionDecl>(outermost->getParentFunctionOrMethod())) {
    outermost = outer;
  }
  if (outermost->hasAttr<clang::CUDAGlobalAttr>()) {
    return false;
  }
  if (!has_written<clang::CUDADeviceAttr>(*outermost)) {
    return true;
  }
  // An error in an instance of a library's device function is the user's, and best told in full.
  return is_librarys(*outermost) &&
         (outermost->hasAttr<clang::CUDAHostAttr>() || !outermost->isTemplateInstantiation());
}

void BrokenFunctions::sweep(clang::Decl* declaration) {
  for (auto& [function, obstacle, error, drops_statement] : messages_.take_excuses()) {
    if (drops_statement && lost_instances_.empty() && function != nullptr &&
        !is_librarys(*function)) {
      lost_instances_ = error;
    }
    if (function != nullptr) {
      add(*function, std::move(obstacle));
      errors_.try_emplace(function->getCanonicalDecl(), std::move(error));
    }
  }
  // In most sources there is nothing to find.
  if (declaration != nullptr && (!obstacles_.empty() || !library_names_.empty())) {
    examine(*declaration);
  }
}

void BrokenFunctions::watch(const clang::Token& token) {
  if (token.is(clang::tok::lesslessless)) {
    launches_.push_back(token.getLocation());
  }
}

void BrokenFunctions::add(const clang::FunctionDecl& function, Obstacle obstacle) {
  const auto [known, is_new] = obstacles_.try_emplace(function.getCanonicalDecl(), obstacle);
  if (known->second.is_vague && !obstacle.is_vague) {
    known->second = std::move(obstacle);
  }
}

const Obstacle* BrokenFunctions::obstacle_in(const clang::FunctionDecl& function) const {
  // An instance has the faults of its template, which Clang does not report again.
  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  const Obstacle* best = nullptr;
  for (const clang::FunctionDecl* candidate : {pattern, &function}) {
    const auto found =
        candidate != nullptr ? obstacles_.find(candidate->getCanonicalDecl()) : obstacles_.end();
    if (found != obstacles_.end() &&
        (best == nullptr || (best->is_vague && !found->second.is_vague))) {
      best = &found->second;
    }
  }
  return best;
}

void BrokenFunctions::examine(clang::Decl& declaration) {
  if (auto* befriending = llvm::dyn_cast<clang::FriendDecl>(&declaration);
      befriending != nullptr && befriending->getFriendDecl() != nullptr) {
    examine(*befriending->getFriendDecl());
  } else if (auto* function = llvm::dyn_cast<clang::FunctionDecl>(&declaration)) {
    examine_function(*function);
  } else if (auto* scope = llvm::dyn_cast<clang::DeclContext>(&declaration);
             scope != nullptr && !scope->isDependentContext()) {
    for (clang::Decl* member : scope->decls()) {
      examine(*member);
    }
  }
}

void BrokenFunctions::examine_function(clang::FunctionDecl& function) {
  const bool has_code = function.doesThisDeclarationHaveABody() ||
                        (function.isInvalidDecl() && function.isTemplateInstantiation());
  if (!has_code || function.isDependentContext() || !examined_.insert(&function).second) {
    return;
  }
  if (function.isInvalidDecl()) {
    add(function, {function.getLocation(), unreadable, true});
  }

  for (const clang::ParmVarDecl* parameter : function.parameters()) {
    examine_type(parameter->getType(), parameter->getLocation(), function);
  }
  if (const auto* constructor = llvm::dyn_cast<clang::CXXConstructorDecl>(&function)) {
    for (const clang::CXXCtorInitializer* initializer : constructor->inits()) {
      examine_statement(initializer->getInit(), function);
    }
  }
  examine_statement(body_of(function), function);

  const clang::FunctionDecl* pattern = function.getTemplateInstantiationPattern();
  for (const clang::FunctionDecl* candidate :
       {pattern, static_cast<const clang::FunctionDecl*>(&function)}) {
    if (candidate != nullptr && errors_.contains(candidate->getCanonicalDecl())) {
      check_for_lost_instances(function, errors_.lookup(candidate->getCanonicalDecl()));
    }
  }
  // No code is generated from a host's function, and a `constexpr` one may yet be evaluated.
  const bool is_generated =
      function.hasAttr<clang::CUDADeviceAttr>() || function.hasAttr<clang::CUDAGlobalAttr>();
  if (is_generated && obstacle_in(function) == nullptr && !is_librarys(function)) {
    if (std::optional<Obstacle> size = library_sizes_.find_in(function)) {
      add(function, std::move(*size));
    }
  }
  if (is_generated && obstacle_in(function) != nullptr) {
    empty_body(function);
  }
}

/// Clang says nothing about a use of what it has already found fault with, and only marks it.
void BrokenFunctions::examine_statement(clang::Stmt* statement,
                                        const clang::FunctionDecl& function) {
  if (statement == nullptr) {
    return;
  }
  const clang::SourceLocation place = statement->getBeginLoc();
  if (auto* lambda = llvm::dyn_cast<clang::LambdaExpr>(statement)) {
    for (clang::Expr* capture : lambda->capture_inits()) {
      examine_statement(capture, function);
    }
    examine_function(*lambda->getCallOperator());
    return;
  }

  if (const auto* reference = llvm::dyn_cast<clang::DeclRefExpr>(statement)) {
    if (std::string name = library_names_.describe(reference->getDecl()); !name.empty()) {
      add(function, {place, std::move(name)});
    }
  }
  if (const auto* measure = llvm::dyn_cast<clang::UnaryExprOrTypeTraitExpr>(statement)) {
    examine_type(measure->getTypeOfArgument(), place, function);
  }
  if (const auto* member = llvm::dyn_cast<clang::MemberExpr>(statement);
      member != nullptr && llvm::isa<clang::FieldDecl>(member->getMemberDecl())) {
    examine_type(member->getBase()->getType()->getPointeeType(), place, function);
  }
  if (const auto* expression = llvm::dyn_cast<clang::Expr>(statement)) {
    examine_type(expression->getType(), place, function);
    if (llvm::isa<clang::RecoveryExpr>(expression)) {
      add(function, {place, unreadable, true});
    }
  }
  if (auto* declarations = llvm::dyn_cast<clang::DeclStmt>(statement)) {
    for (clang::Decl* local : declarations->decls()) {
      if (local->isInvalidDecl()) {
        add(function, {place, unreadable, true});
      }
      examine(*local);
    }
  }
  for (clang::Stmt* child : statement->children()) {
    examine_statement(child, function);
  }
}

void BrokenFunctions::examine_type(clang::QualType type, clang::SourceLocation place,
                                   const clang::FunctionDecl& function) {
  if (std::string name = library_names_.describe(type); !name.empty()) {
    add(function, {place, std::move(name)});
  }
}

void BrokenFunctions::check_for_lost_instances(const clang::FunctionDecl& function,
                                               const std::string& error) {
  const clang::Stmt* body = body_of(function);
  if (!lost_instances_.empty() || body == nullptr || is_librarys(function)) {
    return;
  }
  // Clang drops a statement that it can make nothing of, so launches are counted in the text too.
  const clang::SourceManager& sources = function.getASTContext().getSourceManager();
  const auto is_within = [&](clang::SourceLocation launch) {
    return sources.isPointWithin(launch, body->getBeginLoc(), body->getEndLoc());
  };
  if (has_unresolved_template(body) ||
      llvm::count_if(launches_, is_within) > count_launches(body)) {
    lost_instances_ = error;
  }
}

}  // namespace kp::cpu_compiler
