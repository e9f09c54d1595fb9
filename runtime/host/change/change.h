#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "runtime/host/store/coding.h"

// What `eplc add`, `remove` and `move` tell a node, and what it answers; docs/changes.md has the course of a change.
namespace eplc::host {

inline constexpr std::uint8_t kChangeFormat = 1;

/// Gives a `Standing`.
inline constexpr const char* kStandingRequest = "change-standing";
/// Asks the node that leads switches for the plan's own placement.
inline constexpr const char* kHomeRequest = "change-home";
/// Takes a `Change` and the shared object of its fragment, tries both, and keeps them.
inline constexpr const char* kPrepareRequest = "change-prepare";
/// The others begin with the change's id. This one gives a time before which the node then stops.
inline constexpr const char* kPromiseRequest = "change-promise";
/// Takes the time at which all nodes cut, or `kNever` for wherever the node is.
inline constexpr const char* kCommitRequest = "change-commit";
inline constexpr const char* kAbortRequest = "change-abort";

/// The state of a statement that leaves a node, arrives there or passes it. An empty name is of the node itself.
struct Relocation {
  std::uint64_t fingerprint = 0;
  std::string from;
  std::string to;
};

/// One node's part in a change.
struct Change {
  /// The same on all nodes.
  std::uint64_t id = 0;
  /// The ids of the programs before and after.
  std::string from;
  std::string to;
  /// The neighbours whose links to this node get a barrier, and those to which it sends one.
  std::vector<std::string> senders;
  std::vector<std::string> receivers;
  std::vector<Relocation> relocations;
  /// What the new program starts with; none if it is built in.
  std::vector<std::string> defaults;
  /// Of the classes among `senders`, the devices that take part; none for all that the node knows.
  std::vector<std::string> devices;
};

/// Where a node stands.
struct Standing {
  enum class Phase : std::uint8_t { idle, prepared, promised, committed };

  std::string program;
  Phase phase = Phase::idle;
  /// The change that is under way, and the last that it has completed.
  std::uint64_t change = 0;
  std::uint64_t completed = 0;
  /// How long that one held the node up.
  std::uint64_t pause_us = 0;
  /// All that have sent to it.
  std::vector<std::string> senders;
};

void put(Encoder& out, const std::vector<std::string>& words);
void put(Encoder& out, const Change& change);
void put(Encoder& out, const Standing& standing);

/// They throw `Error` for bytes that are cut short, or of another format.
std::vector<std::string> take_words(Decoder& in);
Change take_change(Decoder& in);
Standing take_standing(Decoder& in);
void take_change_format(Decoder& in);

}  // namespace eplc::host
