#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/source.h"
#include "placement/cost/transport.h"

namespace eplc::placement {

/// `operators` as `find_operators` takes them.
struct Move {
  std::string operators;
  std::string node;
};

/// A deployed plan, in terms that outlast edits of the queries and of the system file.
struct Lock {
  struct Operator {
    std::string kind;
    std::string node;
    bool operator==(const Operator&) const = default;
  };
  struct Statement {
    /// For people: it is found again by its fingerprint.
    std::string name;
    std::uint64_t fingerprint = 0;
    std::vector<Operator> operators;
    bool operator==(const Statement&) const = default;
  };
  struct Link {
    std::int64_t batch_ms = 0;
    std::int64_t urgent_below_ms = 0;
    Codec codec = Codec::light;
    /// A hash of what its two ends must agree on.
    std::uint64_t id = 0;
    std::string from;
    std::string to;
    /// Only the routes over it are kept. This is not written.
    bool is_open = false;
    bool operator==(const Link&) const = default;
  };
  struct Node {
    /// A hash of its project.
    std::uint64_t program = 0;
    /// The statements that keep state there, by the fingerprint under which it is saved.
    std::map<std::uint64_t, std::string> states;
  };

  /// As `--place` and `--objective` spell them.
  std::string place;
  std::string objective;
  std::string rewrites;
  std::vector<Statement> statements;
  /// Those that carry rows, by a name such as `watch -> phone (ble)`.
  std::map<std::string, Link> links;
  /// For each output, the links that lead to it.
  std::map<std::string, std::vector<std::string>> routes;
  /// Whoever generates their programs fills these in.
  std::map<std::string, Node> nodes;

  // For a change of running nodes; these are not written.

  /// The nodes that take no other operators than they have.
  std::set<std::string> closed;
  std::optional<Move> move;
};

std::string to_json(const Lock& lock);

/// Nothing if an error was reported.
std::optional<Lock> read_lock(ir::FileId file, const ir::Sources& sources, ir::Diagnostics& diagnostics);

}  // namespace eplc::placement
