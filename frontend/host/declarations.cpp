#include "frontend/host/declarations.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Basic/SourceManager.h>
#include <fmt/core.h>

#include <map>

#include "frontend/host/attributes.h"
#include "frontend/host/behaviour.h"
#include "frontend/host/types.h"
#include "frontend/op/op_header.h"

namespace eplc::frontend {
namespace {

using llvm::dyn_cast;
using Role = ir::HostFunction::Role;

/// Why a declaration cannot be used; see `HostRefusal::reason`.
struct Unusable {
  std::string reason;
};

/// `typedef struct { ... } Fix;` has a name too.
std::string own_name(const clang::NamedDecl& declaration) {
  const auto* tag = dyn_cast<clang::TagDecl>(&declaration);
  const clang::NamedDecl* alias = tag != nullptr ? tag->getTypedefNameForAnonDecl() : nullptr;
  const clang::IdentifierInfo* name = (alias != nullptr ? alias : &declaration)->getIdentifier();
  return name != nullptr ? name->getName().str() : std::string();
}

std::string full_name(const clang::NamedDecl& declaration, const char* separator) {
  std::string name = own_name(declaration);
  for (const clang::DeclContext* scope = declaration.getDeclContext(); scope != nullptr; scope = scope->getParent()) {
    const auto* named = dyn_cast<clang::NamedDecl>(scope);
    if (named != nullptr && !own_name(*named).empty() && !scope->isInlineNamespace())
      name.insert(0, own_name(*named) + separator);
  }
  return name;
}

std::vector<const clang::CXXMethodDecl*> methods_named(const clang::CXXRecordDecl& record, llvm::StringRef name) {
  std::vector<const clang::CXXMethodDecl*> methods;
  for (const clang::CXXMethodDecl* method : record.methods()) {
    if (own_name(*method) == name && method->getAccess() == clang::AS_public && !method->isDeleted())
      methods.push_back(method);
  }
  return methods;
}

/// What the preamble of a `.op` file declares is its own.
bool is_of_operator(const clang::Decl& declaration) {
  const auto* space = dyn_cast<clang::NamespaceDecl>(&declaration);
  return space != nullptr && space->getName().starts_with(OpHeader::kNamespace);
}

class Collector {
 public:
  Collector(clang::ASTContext& context, const std::function<ir::Span(clang::SourceLocation)>& span_of,
            HostLibrary& library)
      : context_(context), span_of_(span_of), library_(library) {}

  void visit_scope(const clang::DeclContext& scope) {
    for (const clang::Decl* declaration : scope.decls()) {
      const bool is_hidden =
          declaration->getAccess() == clang::AS_private || declaration->getAccess() == clang::AS_protected;
      if (is_hidden || declaration->isImplicit() || is_of_operator(*declaration) ||
          context_.getSourceManager().isInSystemHeader(declaration->getLocation())) {
        continue;
      }
      if (llvm::isa<clang::NamespaceDecl, clang::LinkageSpecDecl>(declaration)) {
        visit_scope(*llvm::cast<clang::DeclContext>(declaration));
      } else if (const auto* named = dyn_cast<clang::NamedDecl>(declaration);
                 named != nullptr && !own_name(*named).empty()) {
        visit_or_refuse(*named);
      }
    }
  }

 private:
  void visit_or_refuse(const clang::NamedDecl& declaration) {
    try {
      visit(declaration);
    } catch (const Unusable& refusal) {
      library_.refusals.push_back({full_name(declaration, "."), refusal.reason});
    }
  }

  void visit(const clang::NamedDecl& declaration) {
    if (llvm::isa<clang::TemplateDecl, clang::ClassTemplateSpecializationDecl>(declaration)) {
      throw Unusable{"it is a template; wrap it in a plain function or struct"};
    }
    if (declaration.isTemplated()) return;
    if (const auto* record = dyn_cast<clang::CXXRecordDecl>(&declaration)) {
      if (!record->isThisDeclarationADefinition() || record->isUnion()) return;
      visit_scope(*record);
      methods_named(*record, "enter").empty() ? void(add_struct(*record)) : add_aggregate(*record);
    } else if (const auto* function = dyn_cast<clang::FunctionDecl>(&declaration)) {
      const bool is_plain = !function->isCXXInstanceMember() && !function->isFunctionTemplateSpecialization();
      if (is_plain && !function->isDeleted() && seen_.insert(function->getCanonicalDecl()).second) {
        add_function(*function->getMostRecentDecl());
      }
    }
  }

  /// Returns its position in the library.
  std::size_t add_struct(const clang::CXXRecordDecl& record) {
    if (const auto known = structs_.find(&record); known != structs_.end()) return known->second;
    HostStruct added{full_name(record, "."), fields_of(record), span_of_(record.getLocation())};
    if (added.fields.empty()) throw Unusable{"it needs from 1 to 10,000 public members of types that queries know"};
    library_.structs.push_back(std::move(added));
    return structs_[&record] = library_.structs.size() - 1;
  }

  void add_function(const clang::FunctionDecl& function) {
    HostOverload overload = describe(function, function, {&function});
    const clang::QualType result = function.getReturnType();
    if (result->isVoidType()) {
      overload.function.role = Role::sink;
      overload.function.pure = false;
    } else if (const clang::CXXRecordDecl* event = produced_struct(result)) {
      overload.function.role = Role::source;
      overload.function.pure = false;
      overload.event = add_struct(*event);
    } else {
      set_result(overload.function, function);
    }
    add_arities(overload, function, function.getMinRequiredArguments());
  }

  void add_aggregate(const clang::CXXRecordDecl& record) {
    require_plain_state(record);
    const auto values = methods_named(record, "value");
    if (values.size() != 1 || values[0]->getNumParams() != 0) throw Unusable{"an aggregate needs one public 'value()'"};
    const auto leaves = methods_named(record, "leave");
    for (const clang::CXXMethodDecl* enter : methods_named(record, "enter")) {
      const auto leave = llvm::find_if(leaves, [&](const auto* each) { return same_parameters(*enter, *each); });
      if (leave == leaves.end())
        throw Unusable{"an aggregate needs a public 'leave' with the parameters of each 'enter'"};
      std::vector<const clang::FunctionDecl*> code = {enter, *leave, values[0]};
      llvm::copy_if(record.ctors(), std::back_inserter(code), [](const auto* each) { return each->isUserProvided(); });
      HostOverload overload = describe(record, *enter, code);
      overload.function.role = Role::aggregate;
      set_result(overload.function, *values[0]);
      overload.function.state_bytes =
          static_cast<std::uint32_t>(context_.getTypeSizeInChars(record.getTypeForDecl()).getQuantity());
      add_arities(overload, *enter, enter->getNumParams());
    }
  }

  static void require_plain_state(const clang::CXXRecordDecl& record) {
    if (!record.isTriviallyCopyable() || holds_address(clang::QualType(record.getTypeForDecl(), 0))) {
      throw Unusable{"an aggregate is saved and moved as bytes, so it may hold no pointer, string or container"};
    }
    const auto is_usable_default = [](const clang::CXXConstructorDecl* constructor) {
      return constructor->isDefaultConstructor() && !constructor->isDeleted() &&
             constructor->getAccess() == clang::AS_public;
    };
    if (!record.needsImplicitDefaultConstructor() && llvm::none_of(record.ctors(), is_usable_default)) {
      throw Unusable{"an aggregate needs a public default constructor"};
    }
  }

  bool same_parameters(const clang::FunctionDecl& a, const clang::FunctionDecl& b) const {
    return std::ranges::equal(a.parameters(), b.parameters(), [&](const auto* x, const auto* y) {
      return context_.hasSameUnqualifiedType(x->getType().getNonReferenceType(), y->getType().getNonReferenceType());
    });
  }

  /// All but the role and the result. `declaration` has the name and the attributes, and `code` is what may run.
  HostOverload describe(const clang::NamedDecl& declaration, const clang::FunctionDecl& signature,
                        const std::vector<const clang::FunctionDecl*>& code) const {
    ir::HostFunction function{.name = full_name(declaration, "::"), .where = span_of_(declaration.getLocation())};
    function.cost = stated_cost(declaration);
    function.target = stated_target(declaration);
    const Behaviour behaviour = behaviour_of(code, function.target.has_value());
    function.pure = behaviour.pure;
    function.needs = behaviour.needs;
    if (signature.isVariadic()) throw Unusable{"it takes a varying number of arguments"};
    for (const clang::ParmVarDecl* parameter : signature.parameters()) {
      const auto value = parameter_value(parameter->getType(), context_);
      if (!value) throw Unusable{fmt::format("no query type can be passed as '{}'", spell(parameter->getType()))};
      function.parameters.push_back(*value);
      function.needs.heap |= owns_heap_memory(parameter->getType());
    }
    return {full_name(declaration, "."), std::move(function)};
  }

  void set_result(ir::HostFunction& function, const clang::FunctionDecl& code) const {
    const clang::QualType type = code.getReturnType();
    function.result = result_value(type, context_);
    if (!function.result) throw Unusable{fmt::format("no query type can hold its result, '{}'", spell(type))};
    function.needs.heap |= owns_heap_memory(type);
  }

  std::string spell(clang::QualType type) const { return type.getAsString(context_.getPrintingPolicy()); }

  /// Each default argument makes one more overload.
  void add_arities(HostOverload overload, const clang::FunctionDecl& signature, std::size_t fewest) {
    const bool takes_unsigned = llvm::any_of(signature.parameters(), [](const clang::ParmVarDecl* parameter) {
      return parameter->getType().getNonReferenceType()->isUnsignedIntegerType();
    });
    add_overload(overload, takes_unsigned);
    while (overload.function.parameters.size() > fewest) {
      overload.function.parameters.pop_back();
      add_overload(overload, takes_unsigned);
    }
  }

  /// No query can tell `f(unsigned)` from `f(long)`, or `f(std::string)` from `f(const char*)`, so one is kept: the
  /// last that is signed. Two that C++ cannot tell apart either both stay, and a call is ambiguous.
  void add_overload(const HostOverload& overload, bool takes_unsigned) {
    const auto twin = std::ranges::find_if(library_.overloads, [&](const HostOverload& other) {
      const auto alike = [&](auto member) {
        return std::ranges::equal(other.function.parameters, overload.function.parameters, {}, member, member);
      };
      return other.name == overload.name && alike(&ir::HostValue::type) && !alike(&ir::HostValue::spelling);
    });
    if (twin == library_.overloads.end()) {
      library_.overloads.push_back(overload);
    } else if (!takes_unsigned) {
      *twin = overload;
    }
  }

  clang::ASTContext& context_;
  const std::function<ir::Span(clang::SourceLocation)>& span_of_;
  HostLibrary& library_;
  llvm::DenseSet<const clang::Decl*> seen_;
  std::map<const clang::CXXRecordDecl*, std::size_t> structs_;
};

}  // namespace

void collect_declarations(clang::ASTContext& context, const std::function<ir::Span(clang::SourceLocation)>& span_of,
                          HostLibrary& library) {
  Collector(context, span_of, library).visit_scope(*context.getTranslationUnitDecl());
}

}  // namespace eplc::frontend
