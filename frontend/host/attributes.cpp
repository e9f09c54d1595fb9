#include "frontend/host/attributes.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/Basic/ParsedAttrInfo.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <clang/Sema/ParsedAttr.h>

namespace eplc::frontend {
namespace {

constexpr const char* kCost = "eplc::cost";
constexpr const char* kTarget = "eplc::target";

bool is_cost(llvm::StringRef text) {
  std::uint32_t cost = 0;
  return !text.getAsInteger(10, cost);
}

bool is_target(llvm::StringRef text) {
  return llvm::is_contained({"\"wearable\"", "\"phone\"", "\"edge\"", "\"cloud\""}, text);
}

/// The one token in parentheses after `name`. Clang 19 skips the arguments of attributes that are not its own.
std::string argument_after(clang::SourceLocation name, const clang::ASTContext& context) {
  const clang::SourceManager& manager = context.getSourceManager();
  clang::SourceLocation at = manager.getSpellingLoc(name);
  std::string tokens[3];
  for (std::string& text : tokens) {
    const std::optional<clang::Token> token = clang::Lexer::findNextToken(at, manager, context.getLangOpts());
    if (!token) return {};
    text = clang::Lexer::getSpelling(*token, manager, context.getLangOpts());
    at = token->getLocation();
  }
  return tokens[0] == "(" && tokens[2] == ")" ? tokens[1] : std::string();
}

/// An attribute with one argument. It leaves its name and argument on the declaration as an annotation.
class Attribute : public clang::ParsedAttrInfo {
 public:
  Attribute(const char* name, bool (*is_valid)(llvm::StringRef), const char* need)
      : spelling_{clang::ParsedAttr::AS_CXX11, name}, is_valid_(is_valid), need_(need) {
    Spellings = spelling_;
    OptArgs = 1;
  }

  AttrHandling handleDeclAttribute(clang::Sema& /*sema*/, clang::Decl* declaration,
                                   const clang::ParsedAttr& attribute) const override {
    clang::ASTContext& context = declaration->getASTContext();
    const std::string argument = argument_after(attribute.getRange().getEnd(), context);
    if (is_valid_(argument)) {
      declaration->addAttr(clang::AnnotateAttr::Create(context, spelling_.NormalizedFullName + argument, nullptr, 0,
                                                       attribute.getRange()));
      return AttributeApplied;
    }
    clang::DiagnosticsEngine& engine = context.getDiagnostics();
    engine.Report(attribute.getLoc(), engine.getCustomDiagID(clang::DiagnosticsEngine::Error, "%0 needs %1"))
        << spelling_.NormalizedFullName << need_;
    return AttributeNotApplied;
  }

 private:
  Spelling spelling_;
  bool (*is_valid_)(llvm::StringRef);
  const char* need_;
};

struct CostAttribute : Attribute {
  CostAttribute() : Attribute(kCost, is_cost, "a number of instructions, in digits") {}
};

struct TargetAttribute : Attribute {
  TargetAttribute() : Attribute(kTarget, is_target, R"("wearable", "phone", "edge" or "cloud")") {}
};

const clang::ParsedAttrInfoRegistry::Add<CostAttribute> kCostEntry(kCost, "");
const clang::ParsedAttrInfoRegistry::Add<TargetAttribute> kTargetEntry(kTarget, "");

std::optional<llvm::StringRef> argument_of(const clang::Decl& declaration, llvm::StringRef name) {
  for (const clang::AnnotateAttr* attribute : declaration.getMostRecentDecl()->specific_attrs<clang::AnnotateAttr>()) {
    if (llvm::StringRef text = attribute->getAnnotation(); text.consume_front(name)) return text;
  }
  return std::nullopt;
}

}  // namespace

std::optional<double> stated_cost(const clang::Decl& declaration) {
  const auto text = argument_of(declaration, kCost);
  return text && is_cost(*text) ? std::optional(std::stod(text->str())) : std::nullopt;
}

std::optional<std::string> stated_target(const clang::Decl& declaration) {
  const auto text = argument_of(declaration, kTarget);
  return text && is_target(*text) ? std::optional(text->trim('"').str()) : std::nullopt;
}

}  // namespace eplc::frontend
