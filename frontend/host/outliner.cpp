#include "frontend/host/outliner.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/Lex/Lexer.h>
#include <clang/Lex/MacroInfo.h>
#include <clang/Lex/Preprocessor.h>

#include <algorithm>
#include <tuple>

#include "frontend/host/attributes.h"
#include "frontend/host/behaviour.h"

namespace eplc::frontend {
namespace {

using PieceKind = HostPiece::Kind;

void add_name(const clang::NamedDecl* declaration, Names& names) {
  if (declaration != nullptr && declaration->getIdentifier() != nullptr) names.insert(declaration->getName().str());
}

/// A member that is defined outside its class goes with the class, and an operator with its operands' types.
Names names_that_ask_for(const clang::Decl& declaration) {
  Names names;
  const clang::DeclContext* scope = declaration.getDeclContext();
  add_name(scope->isRecord() ? llvm::cast<clang::NamedDecl>(scope) : llvm::dyn_cast<clang::NamedDecl>(&declaration),
           names);
  if (const auto* enumeration = llvm::dyn_cast<clang::EnumDecl>(&declaration)) {
    for (const clang::EnumConstantDecl* constant : enumeration->enumerators()) add_name(constant, names);
  } else if (const clang::FunctionDecl* function = declaration.getAsFunction(); function != nullptr && names.empty()) {
    for (const clang::ParmVarDecl* parameter : function->parameters()) {
      const clang::TagDecl* operand = parameter->getType().getNonReferenceType()->getAsTagDecl();
      if (operand == nullptr || operand->isInStdNamespace()) continue;
      add_name(operand, names);
      add_name(operand->getTypedefNameForAnonDecl(), names);
    }
  }
  return names;
}

HostPiece piece_of(const clang::Decl& declaration) {
  HostPiece piece{.kind = PieceKind::declaration, .declares = names_that_ask_for(declaration)};
  piece.runs_at_start = declaration.hasAttr<clang::ConstructorAttr>();
  if (const auto* variable = llvm::dyn_cast<clang::VarDecl>(&declaration)) {
    piece.is_mutable_variable = !variable->getType().isConstant(variable->getASTContext());
    piece.runs_at_start = variable->hasInit() && !variable->hasConstantInitialization();
  } else if (const auto* record = llvm::dyn_cast<clang::CXXRecordDecl>(&declaration)) {
    piece.is_mutable_variable = llvm::any_of(record->decls(), [](const clang::Decl* member) {
      return llvm::isa<clang::VarDecl>(member) && piece_of(*member).is_mutable_variable;
    });
  }
  return piece;
}

/// Whether it cannot run on a microcontroller, and could be given another body without changing the rest.
bool is_host_only(const clang::FunctionDecl& function) {
  const auto* method = llvm::dyn_cast<clang::CXXMethodDecl>(&function);
  if (!function.doesThisDeclarationHaveABody() || function.isImplicit() || function.isDefaulted() ||
      function.isConstexpr() || function.isDependentContext() || function.getReturnType()->getContainedAutoType() ||
      (method != nullptr && method->isVirtual())) {
    return false;
  }
  const ir::Needs needs = behaviour_of({&function}, /*pinned=*/true).needs;
  return needs.exceptions || needs.operating_system;
}

/// Sorts the user's declarations, by whether a microcontroller may run them whatever they need.
struct BodyFinder {
  const clang::SourceManager& manager;
  std::vector<const clang::Decl*> roots;
  std::vector<const clang::FunctionDecl*> host_only;

  void search(const clang::DeclContext& scope, bool pinned) {
    for (const clang::Decl* declaration : scope.decls()) {
      if (manager.isInSystemHeader(declaration->getLocation())) continue;
      const bool is_pinned = pinned || stated_target(*declaration).has_value();
      const auto* function = llvm::dyn_cast<clang::FunctionDecl>(declaration);
      if (is_pinned || llvm::isa<clang::VarDecl>(declaration) || declaration->hasAttr<clang::ConstructorAttr>())
        roots.push_back(declaration);
      if (function != nullptr && is_host_only(*function)) host_only.push_back(function);
      const auto* inner = llvm::dyn_cast<clang::DeclContext>(declaration);
      if (inner != nullptr && function == nullptr) search(*inner, is_pinned);
    }
  }
};

struct Word {
  std::uint32_t offset;
  clang::tok::TokenKind kind;
  llvm::StringRef text;
};

/// The tokens of a file as it is written, without its comments. `text` is followed by a null character.
std::vector<Word> words_of(std::string_view text, const clang::LangOptions& language) {
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());
  std::vector<Word> words;
  clang::Token token{};
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    const char* begin = lexer.getBufferLocation() - token.getLength();
    words.push_back({static_cast<std::uint32_t>(begin - text.data()), token.getKind(), {begin, token.getLength()}});
  }
  return words;
}

using WordAt = std::vector<Word>::const_iterator;

/// Clang's range of a declaration lacks the `[[attributes]]` before it and the `;` after it.
void widen(ir::Span& where, const std::vector<Word>& words) {
  const auto at = [&](std::uint32_t offset) { return std::ranges::lower_bound(words, offset, {}, &Word::offset); };
  const auto is_double = [&](WordAt word, clang::tok::TokenKind kind) {
    return word - words.begin() >= 2 && word[-1].kind == kind && word[-2].kind == kind;
  };
  for (auto first = at(where.begin); is_double(first, clang::tok::r_square);) {
    while (first != words.begin() && !is_double(first, clang::tok::l_square)) --first;
    if (first == words.begin()) break;
    first -= 2;
    where.begin = first->offset;
  }
  if (const auto next = at(where.end); next != words.end() && next->kind == clang::tok::semi)
    where.end = next->offset + 1;
}

}  // namespace

class Outliner::Directives final : public clang::PPCallbacks {
 public:
  explicit Directives(Outliner& outliner) : outliner_(outliner) {}

  void MacroDefined(const clang::Token& token, const clang::MacroDirective* directive) override {
    const std::string name = token.getIdentifierInfo()->getName().str();
    outliner_.outline_.macros.insert(name);
    outliner_.add({.kind = PieceKind::macro, .declares = {name}}, token.getLocation(),
                  directive->getMacroInfo()->getDefinitionEndLoc());
  }

  void InclusionDirective(clang::SourceLocation hash, const clang::Token& /*directive*/, llvm::StringRef name,
                          bool /*angled*/, clang::CharSourceRange range, clang::OptionalFileEntryRef /*file*/,
                          llvm::StringRef /*folder*/, llvm::StringRef /*path*/, const clang::Module* /*module*/,
                          bool /*imported*/, clang::SrcMgr::CharacteristicKind kind) override {
    if (clang::SrcMgr::isSystem(kind))
      outliner_.add({.kind = PieceKind::library_include, .declares = {name.str()}}, hash,
                    range.getEnd().getLocWithOffset(-1));
  }

 private:
  Outliner& outliner_;
};

Outliner::Outliner(clang::Preprocessor& preprocessor, Locate locate, const ir::Sources& sources, HostOutline& outline)
    : preprocessor_(preprocessor), locate_(std::move(locate)), sources_(sources), outline_(outline) {
  preprocessor.addPPCallbacks(std::make_unique<Directives>(*this));
}

void Outliner::add(HostPiece piece, clang::SourceLocation first, clang::SourceLocation last) {
  const std::optional<ir::Span> begin = locate_(first);
  if (!begin) return;
  const clang::SourceManager& manager = preprocessor_.getSourceManager();
  last = manager.getExpansionRange(last).getEnd();
  const std::optional<ir::Span> end = locate_(last);
  if (!end || end->file != begin->file) return;
  const unsigned length = piece.kind == PieceKind::library_include
                              ? 1
                              : clang::Lexer::MeasureTokenLength(last, manager, preprocessor_.getLangOpts());
  piece.where = {begin->file, begin->begin, end->begin + length};
  outline_.pieces.push_back(std::move(piece));
}

void Outliner::add_declarations(const clang::DeclContext& scope) {
  for (const clang::Decl* declaration : scope.decls()) {
    if (declaration->isImplicit() || llvm::isa<clang::EmptyDecl>(declaration)) continue;
    if (const auto* space = llvm::dyn_cast<clang::NamespaceDecl>(declaration)) {
      add_declarations(*space);
      continue;
    }
    const auto* linkage = llvm::dyn_cast<clang::LinkageSpecDecl>(declaration);
    if (linkage != nullptr) add_declarations(*linkage);
    // `extern "C" int f();` is joined with the declaration inside it.
    if (linkage != nullptr && linkage->hasBraces()) continue;
    add(piece_of(*declaration), declaration->getBeginLoc(), declaration->getEndLoc());
  }
}

void Outliner::add_host_only_bodies(const clang::DeclContext& scope) {
  BodyFinder finder{preprocessor_.getSourceManager()};
  finder.search(scope, /*pinned=*/false);
  for (const clang::FunctionDecl* function : not_reached_from(finder.roots, finder.host_only)) {
    const clang::SourceRange braces = function->getBody()->getSourceRange();
    if (!llvm::isa<clang::CompoundStmt>(function->getBody()) || braces.getBegin().isMacroID() ||
        braces.getEnd().isMacroID())
      continue;
    const std::optional<ir::Span> begin = locate_(braces.getBegin());
    const std::optional<ir::Span> end = locate_(braces.getEnd());
    if (begin && end && begin->file == end->file)
      outline_.host_only_bodies.push_back({begin->file, begin->begin, end->begin + 1});
  }
  std::ranges::sort(outline_.host_only_bodies, {}, &ir::Span::begin);
}

/// `int a, b;` and `typedef struct { ... } Fix;` are each two declarations to Clang.
void Outliner::join_overlapping_declarations() {
  std::ranges::sort(outline_.pieces, {},
                    [](const HostPiece& piece) { return std::tuple(piece.kind, piece.where.file, piece.where.begin); });
  std::vector<HostPiece> joined;
  for (HostPiece& piece : outline_.pieces) {
    HostPiece* last = joined.empty() ? nullptr : &joined.back();
    if (last != nullptr && last->kind == piece.kind && last->where.file == piece.where.file &&
        piece.where.begin < last->where.end) {
      last->where.end = std::max(last->where.end, piece.where.end);
      last->declares.merge(piece.declares);
      last->is_mutable_variable |= piece.is_mutable_variable;
      last->runs_at_start |= piece.runs_at_start;
    } else {
      joined.push_back(std::move(piece));
    }
  }
  outline_.pieces = std::move(joined);
}

void Outliner::add_mentions(ir::FileId file) {
  const std::string text(sources_.text(file));
  const std::vector<Word> words = words_of(text, preprocessor_.getLangOpts());
  std::vector<Names*> owners(words.size(), &outline_.other_mentions);
  const auto give = [&](ir::Span where, Names& owner) {
    auto word = std::ranges::lower_bound(words, where.begin, {}, &Word::offset);
    for (; word != words.end() && word->offset < where.end; ++word) owners[word - words.begin()] = &owner;
  };
  for (HostPiece& piece : outline_.pieces) {
    if (piece.where.file != file) continue;
    if (piece.kind == PieceKind::declaration) widen(piece.where, words);
    give(piece.where, piece.mentions);
  }
  Names unheeded;
  for (const ir::Span body : outline_.host_only_bodies) {
    if (body.file == file) give(body, unheeded);
  }
  for (std::size_t i = 0; i < words.size(); ++i) {
    if (words[i].kind == clang::tok::raw_identifier) owners[i]->insert(words[i].text.str());
  }
}

void Outliner::finish(const clang::ASTContext& context, const std::vector<ir::FileId>& files) {
  add_declarations(*context.getTranslationUnitDecl());
  add_host_only_bodies(*context.getTranslationUnitDecl());
  join_overlapping_declarations();
  for (const ir::FileId file : files) add_mentions(file);
}

}  // namespace eplc::frontend
