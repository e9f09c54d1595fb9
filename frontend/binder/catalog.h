#pragma once

#include <deque>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "frontend/binder/value.h"
#include "frontend/refusal.h"
#include "frontend/syntax/ast.h"

// What statements declare, for later statements to use.
namespace eplc::frontend {

/// Anything that a `from` clause can name.
struct StreamInfo {
  enum class Kind : std::uint8_t { events, named_window, table };
  Kind kind = Kind::events;
  std::string name;
  /// In the columns of `entry`, or of a table's `window`.
  Value row;
  /// The `Stream` that `insert into` feeds, and the node that readers take. A table has neither.
  NodeId entry{};
  NodeId exit{};
  /// Of a declared type.
  std::optional<NodeId> source;
  bool is_read = false;
  /// Of a named window or a table.
  std::optional<NodeId> window;
  std::optional<ColumnId> serial;
  std::optional<ir::ContextId> context;
  /// The types that it inherits from or is modelled on, however far up.
  std::vector<std::string> ancestors;
  /// The fields that interval methods such as `during` read.
  std::string start_timestamp;
  std::string end_timestamp;

  struct CountMin {
    /// The sketch of one statement that adds to the column.
    struct Feeder {
      NodeId aggregate;
      ColumnId result;
      ir::Type counted;
    };
    ir::Sketch sizes;
    std::vector<Feeder> feeders;
    bool is_read = false;
  };
  struct AggregateColumn {
    ir::AggregateFunction function;
    const ast::Expr* declared = nullptr;
    /// Of an average: the sum and the count, which the table stores beside its fields.
    ir::Schema parts;
    /// Some statement feeds it; one keeps the aggregate to itself and only stores its results here; one deletes or
    /// resets it.
    bool fed = false;
    bool mirrored = false;
    bool restarts = false;
    std::optional<CountMin> sketch;
  };
  std::vector<std::string> primary_key;
  std::map<std::string, AggregateColumn> aggregates;
};

/// A constant is just its value.
struct VariableInfo {
  Value value;
  std::optional<ir::VariableId> id;
};

/// One level of a context.
struct Level {
  std::string name;
  ir::ContextId id{};
  /// What `context.` offers.
  Value properties;
  /// Those properties that need no prefix: the tags of the starting event, in an end condition or a keyed context.
  std::vector<std::string> tags;
  const ast::context::Keyed* keyed = nullptr;
  const ast::context::Categories* categories = nullptr;
};

/// A context from the outside in. Its levels have names of their own if there are several.
struct ContextInfo {
  std::string name;
  std::vector<Level> levels;
};

/// The declarations of one kind, by name.
template <class Info>
class Names {
 public:
  struct Entry {
    Info info;
    /// Changes when the declaration does, in a way that matters to the state of statements that use it.
    std::uint64_t fingerprint = 0;
  };

  Info& declare(const ast::Name& name, Info info, std::uint64_t fingerprint) {
    check_unused(name);
    return entries_.emplace(name.text, Entry{std::move(info), fingerprint}).first->second.info;
  }
  void check_unused(const ast::Name& name) const {
    if (entries_.contains(name.text)) {
      refuse(name.where, fmt::format("'{}' is already declared", name.text), "choose another name");
    }
  }
  bool contains(const std::string& name) const { return entries_.contains(name); }
  /// Forgets a declaration, and gives it.
  Info take(const std::string& name) { return std::move(entries_.extract(name).mapped().info); }
  Entry* find(const std::string& name) {
    const auto found = entries_.find(name);
    return found == entries_.end() ? nullptr : &found->second;
  }
  std::vector<std::string> names() const {
    std::vector<std::string> all;
    all.reserve(entries_.size());
    for (const auto& [name, entry] : entries_) all.push_back(name);
    return all;
  }

 private:
  std::map<std::string, Entry> entries_;
};

struct Catalog {
  Names<StreamInfo> streams;
  /// The statement that makes each virtual stream, those of operators, and the copies that readers have of them.
  std::map<std::string, const ast::Statement*> virtual_streams;
  std::deque<ast::Statement> generators;
  std::deque<StreamInfo> virtual_copies;
  Names<VariableInfo> variables;
  Names<const ast::DeclareExpression*> expressions;
  Names<ContextInfo> contexts;
  std::set<std::string> outputs;
  std::size_t unnamed_outputs = 0;
  /// By position in the host library.
  std::map<std::size_t, ir::HostFunctionId> host_functions;
  std::map<std::string, ir::HostFunctionId> operators;
  std::set<std::string> used_defines;
  bool imports_math = false;
  /// Names whose declaration had an error. Using one is no new error.
  std::set<std::string> broken;
  /// Names that the whole program declares, to tell a use before the declaration from a misspelling.
  std::set<std::string> declared_anywhere;
};

}  // namespace eplc::frontend
