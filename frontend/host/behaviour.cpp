#include "frontend/host/behaviour.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/Builtins.h>
#include <clang/Basic/SourceManager.h>
#include <llvm/ADT/DenseSet.h>

namespace eplc::frontend {
namespace {

using llvm::dyn_cast;
using llvm::isa;

llvm::StringRef plain_name(const clang::FunctionDecl& function) {
  llvm::StringRef name = function.getIdentifier() != nullptr ? function.getName() : "";
  name.consume_front("__builtin_");
  return name;
}

/// It touches only what its arguments point to, and needs nothing.
bool is_plain_library_function(const clang::FunctionDecl& function) {
  const clang::Builtin::Context& builtins = function.getASTContext().BuiltinInfo;
  const unsigned id = function.getBuiltinID();
  if (id != 0 && (builtins.isConst(id) || builtins.isPure(id) || builtins.isConstWithoutErrnoAndExceptions(id) ||
                  builtins.isConstWithoutExceptions(id) || builtins.isConstantEvaluated(id))) {
    return true;
  }
  return function.hasAttr<clang::ConstAttr>() ||
         llvm::is_contained(
             {"assume",  "atof",    "atoi",    "atol",    "frexp",    "frexpf", "isalnum",    "isalpha", "isdigit",
              "islower", "ispunct", "isspace", "isupper", "isxdigit", "memchr", "memcmp",     "memcpy",  "memmove",
              "memset",  "modf",    "modff",   "strchr",  "strcmp",   "strcpy", "strlen",     "strncmp", "strncpy",
              "strnlen", "strrchr", "strstr",  "tolower", "toupper",  "trap",   "unreachable"},
             plain_name(function));
}

bool is_allocation(const clang::FunctionDecl& function) {
  return function.isReplaceableGlobalAllocationFunction() ||
         llvm::is_contained({"aligned_alloc", "calloc", "free", "malloc", "operator_delete", "operator_new", "realloc"},
                            plain_name(function));
}

/// The parts of the standard strings, containers and exceptions that are compiled into the C++ library.
bool is_container_support(const clang::FunctionDecl& function) {
  const auto* method = dyn_cast<clang::CXXMethodDecl>(&function);
  const clang::NamedDecl* owner =
      method != nullptr ? static_cast<const clang::NamedDecl*>(method->getParent()) : &function;
  const llvm::StringRef name = owner->getIdentifier() != nullptr ? owner->getName() : "";
  return llvm::StringRef(owner->getQualifiedNameAsString()).starts_with("std::") &&
         (name.starts_with("__throw_") || name.starts_with("_Rb_tree_") || name.ends_with("_error") ||
          llvm::is_contained({"_Hash_bytes", "_List_node_base", "_Prime_rehash_policy", "allocator", "basic_string",
                              "exception", "invalid_argument", "out_of_range"},
                             name));
}

/// It calls the operators that follow, which answer for themselves.
bool is_push_item(const clang::FunctionDecl& function) {
  return plain_name(function) == "pushItem" &&
         llvm::StringRef(function.getQualifiedNameAsString()).starts_with("eplc::op::");
}

bool is_constant(const clang::VarDecl& variable) {
  const clang::QualType type = variable.getASTContext().getBaseElementType(variable.getType().getNonReferenceType());
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  if (!type.isConstQualified() || (record != nullptr && record->hasDefinition() && record->hasMutableFields()))
    return false;
  return !type->isPointerType() || type->getPointeeType().isConstQualified();
}

class Walk {
 public:
  explicit Walk(bool pinned) : pinned_(pinned) {}

  Behaviour from(const std::vector<const clang::FunctionDecl*>& roots) {
    for (const clang::FunctionDecl* root : roots) {
      reach(root);
      for (const clang::ParmVarDecl* parameter : root->parameters()) {
        if (parameter->hasDefaultArg() && !parameter->hasUninstantiatedDefaultArg()) reach(parameter->getDefaultArg());
      }
    }
    while (!functions_.empty() || !statements_.empty()) {
      statements_.empty() ? visit(*functions_.pop_back_val()) : visit(*statements_.pop_back_val());
    }
    return found_;
  }

  void add_root(const clang::Decl& root) {
    reach(dyn_cast<clang::FunctionDecl>(&root));
    if (const auto* variable = dyn_cast<clang::VarDecl>(&root)) reach(variable->getInit());
  }

  bool has_reached(const clang::FunctionDecl& function) const { return seen_.contains(function.getCanonicalDecl()); }

 private:
  void reach(const clang::FunctionDecl* function) {
    if (function != nullptr && seen_.insert(function->getCanonicalDecl()).second) functions_.push_back(function);
  }
  void reach(const clang::Stmt* statement) {
    if (statement != nullptr && seen_.insert(statement).second) statements_.push_back(statement);
  }
  void reach_destructor(clang::QualType type) {
    const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
    if (record != nullptr && record->hasDefinition()) reach(record->getDestructor());
  }

  bool is_users(clang::SourceLocation where) const { return files_ != nullptr && !files_->isInSystemHeader(where); }

  void assume_anything() {
    found_.pure = false;
    found_.needs = {.heap = true, .exceptions = true, .operating_system = true};
  }

  void visit(const clang::FunctionDecl& function) {
    const clang::FunctionDecl* definition = nullptr;
    files_ = &function.getASTContext().getSourceManager();
    if (function.isTrivial() || is_push_item(function)) return;
    if (!function.hasBody(definition)) return visit_unseen(function);
    reach(definition->getBody());
    for (const clang::ParmVarDecl* parameter : definition->parameters()) reach_destructor(parameter->getType());
    if (const auto* constructor = dyn_cast<clang::CXXConstructorDecl>(definition)) {
      for (const clang::CXXCtorInitializer* initializer : constructor->inits()) reach(initializer->getInit());
    } else if (const auto* destructor = dyn_cast<clang::CXXDestructorDecl>(definition)) {
      for (const clang::FieldDecl* field : destructor->getParent()->fields()) reach_destructor(field->getType());
      for (const clang::CXXBaseSpecifier& base : destructor->getParent()->bases()) reach_destructor(base.getType());
    }
  }

  void visit_unseen(const clang::FunctionDecl& function) {
    const bool is_library = function.getBuiltinID() != 0 || function.isImplicit() ||
                            function.getASTContext().getSourceManager().isInSystemHeader(function.getLocation());
    if (!is_library) {
      found_.pure = false;
      if (!pinned_) assume_anything();
    } else if (is_allocation(function)) {
      found_.needs.heap = true;
    } else if (is_container_support(function)) {
      found_.needs.heap = found_.needs.exceptions = true;
    } else if (!is_plain_library_function(function)) {
      assume_anything();
    }
  }

  void visit(const clang::Stmt& statement) {
    if (isa<clang::UnaryExprOrTypeTraitExpr, clang::CXXNoexceptExpr>(statement)) return;
    for (const clang::Stmt* child : statement.children()) reach(child);
    if (isa<clang::CXXThrowExpr, clang::CXXTryStmt, clang::CXXDynamicCastExpr, clang::CXXTypeidExpr>(statement)) {
      found_.needs.exceptions = true;
    } else if (isa<clang::AsmStmt, clang::AtomicExpr>(statement)) {
      found_.pure = false;
    } else if (const auto* declarations = dyn_cast<clang::DeclStmt>(&statement)) {
      for (const clang::Decl* declaration : declarations->decls()) {
        if (const auto* variable = dyn_cast<clang::VarDecl>(declaration)) reach_destructor(variable->getType());
      }
    } else if (const auto* expression = dyn_cast<clang::Expr>(&statement)) {
      visit_memory(*expression);
      visit_calls(*expression);
    }
  }

  /// Reading what may change is as impure as changing it.
  void visit_memory(const clang::Expr& expression) {
    const auto* cast = dyn_cast<clang::CastExpr>(&expression);
    if (expression.getType().isVolatileQualified() ||
        (cast != nullptr && cast->getCastKind() == clang::CK_IntegralToPointer)) {
      found_.pure = false;
      found_.touches_hardware |= is_users(expression.getExprLoc());
    }
    if (const auto* reference = dyn_cast<clang::DeclRefExpr>(&expression)) use(*reference->getDecl());
    if (const auto* member = dyn_cast<clang::MemberExpr>(&expression)) use(*member->getMemberDecl());
  }

  void use(const clang::ValueDecl& declaration) {
    reach(dyn_cast<clang::FunctionDecl>(&declaration));
    const auto* variable = dyn_cast<clang::VarDecl>(&declaration);
    if (variable == nullptr || !variable->hasGlobalStorage()) return;
    found_.pure &= is_constant(*variable);
    if (!is_constant(*variable) && is_users(variable->getLocation())) found_.variable = variable;
    found_.needs.operating_system |= variable->getTLSKind() != clang::VarDecl::TLS_None;
    reach(variable->getAnyInitializer());
  }

  /// The calls that no name in the code shows.
  void visit_calls(const clang::Expr& expression) {
    if (const auto* call = dyn_cast<clang::CallExpr>(&expression)) {
      const auto* method = llvm::dyn_cast_or_null<clang::CXXMethodDecl>(call->getDirectCallee());
      const bool is_indirect = call->getDirectCallee() == nullptr || (method != nullptr && method->isVirtual());
      if (is_indirect && !isa<clang::CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens())) assume_anything();
    } else if (const auto* construction = dyn_cast<clang::CXXConstructExpr>(&expression)) {
      reach(construction->getConstructor());
    } else if (const auto* inherited = dyn_cast<clang::CXXInheritedCtorInitExpr>(&expression)) {
      reach(inherited->getConstructor());
    } else if (const auto* temporary = dyn_cast<clang::CXXBindTemporaryExpr>(&expression)) {
      reach(temporary->getTemporary()->getDestructor());
    } else if (const auto* allocation = dyn_cast<clang::CXXNewExpr>(&expression)) {
      reach(allocation->getOperatorNew());
    } else if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(&expression)) {
      reach(deletion->getOperatorDelete());
      reach_destructor(deletion->getDestroyedType());
    } else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(&expression)) {
      reach(argument->getExpr());
    } else if (const auto* initializer = dyn_cast<clang::CXXDefaultInitExpr>(&expression)) {
      reach(initializer->getExpr());
    } else if (const auto* list = dyn_cast<clang::InitListExpr>(&expression)) {
      reach(list->getArrayFiller());
    }
  }

  bool pinned_;
  const clang::SourceManager* files_ = nullptr;
  Behaviour found_;
  llvm::DenseSet<const void*> seen_;
  llvm::SmallVector<const clang::FunctionDecl*> functions_;
  llvm::SmallVector<const clang::Stmt*> statements_;
};

}  // namespace

Behaviour behaviour_of(const std::vector<const clang::FunctionDecl*>& functions, bool pinned) {
  return Walk(pinned).from(functions);
}

std::vector<const clang::FunctionDecl*> not_reached_from(const std::vector<const clang::Decl*>& roots,
                                                         std::vector<const clang::FunctionDecl*> candidates) {
  Walk walk(/*pinned=*/true);
  for (const clang::Decl* root : roots) walk.add_root(*root);
  walk.from({});
  std::erase_if(candidates, [&](const clang::FunctionDecl* function) { return walk.has_reached(*function); });
  return candidates;
}

}  // namespace eplc::frontend
