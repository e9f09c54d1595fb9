#pragma once

#include <string_view>
#include <vector>

#include "frontend/binder/binder.h"

// `@Keep`, `@Summary` and `@Load`. Each stands for statements of its own, which are bound after the annotated one.
namespace eplc::frontend {

/// The streams that its `@Summary` annotations declare.
std::vector<ast::Name> summaries_of(const ast::Statement& statement);

/// Once the statement itself is bound.
void bind_storage(Binder& b, const ast::Statement& statement);

/// Once all statements are, and it is known which streams they insert into.
void add_kept_streams(Binder& b);

// storage_load.cpp
void bind_load(Binder& b, const ast::Statement& statement, const ast::Annotation& annotation);

/// The arguments of such an annotation: perhaps one by its position, and then `name: value`.
class Settings {
 public:
  /// `first` is what the one without a name stands for, if anything. `example` is the hint of every refusal.
  Settings(Binder& b, const ast::Annotation& annotation, std::string_view first, const std::vector<std::string>& known,
           std::string example);

  bool has(const std::string& name) const { return values_.contains(name); }
  /// These refuse an annotation that lacks it.
  std::int64_t period(const std::string& name) const;
  std::string text(const std::string& name) const;
  ast::Name name(const std::string& name) const;
  /// None if it is not given.
  std::vector<ast::Name> names(const std::string& name) const;

  [[noreturn]] void refuse_because(const std::string& message) const { refuse(where_, message, example_); }

 private:
  const ast::Expr& one(const std::string& name) const;
  ast::Name name_in(const ast::Expr& value) const;

  Binder& b_;
  const ir::Span where_;
  const std::string example_;
  std::map<std::string, std::span<const ast::Expr>> values_;
};

/// Binds a `select` or an `on` statement that an annotation stands for. All of it points at the annotation.
void bind_implied(Binder& b, const std::string& text, ir::Span where);

}  // namespace eplc::frontend
