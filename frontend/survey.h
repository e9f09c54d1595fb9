#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "ir/graph.h"

// Which statement declares, reads and changes which name: what a catalogue needs to know of a program.
namespace eplc::frontend {

/// These numbers are stored in catalogues.
enum class NameKind : std::uint8_t {
  primitive,
  on_demand,
  generated,
  window,
  table,
  variable,
  context,
  expression,
  output,
};

struct Declaration {
  std::string name;
  NameKind kind = NameKind::primitive;
  /// As a schema spells each: `celsius double`, `position.x int`.
  std::vector<std::string> fields;
  /// No statement declares it: it is a host struct, which this one is the first to name.
  bool is_implied = false;
};

struct Mention {
  std::string name;
  ir::Span where;
};

struct StatementSurvey {
  ir::Span where;
  /// Of its tokens and all that they depend on.
  std::uint64_t fingerprint = 0;
  /// An `import` or the like, which bears on all that follows it.
  bool is_header = false;
  std::vector<Declaration> declares;
  /// What others have declared. All that it changes, it also reads.
  std::vector<Mention> reads;
  std::vector<Mention> changes;
};

/// A stream that `insert into` has made, and that nothing reads.
struct DeadEnd {
  std::string name;
  ir::NodeId stream;
  std::vector<ir::Field> fields;
};

struct Survey {
  /// In the order of the text.
  std::vector<StatementSurvey> statements;
  std::vector<DeadEnd> dead_ends;
};

/// What can be said of files without knowing what their names mean.
struct Skim {
  /// Every word that might be a name.
  std::set<std::string> words;
  /// What they `create`, and what they insert into.
  std::vector<Mention> created;
  std::vector<Mention> fed;
};

/// Statements with syntax errors are passed over in silence.
Skim skim(const ir::Sources& sources, const std::vector<ir::FileId>& files);

/// Any name, as a query spells it.
std::string in_backticks(std::string_view name);

}  // namespace eplc::frontend
