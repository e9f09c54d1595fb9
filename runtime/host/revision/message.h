#pragma once

#include <cstdint>
#include <functional>
#include <optional>

#include "runtime/core/eplc.h"
#include "runtime/host/revision/log.h"

// What crosses a link between two nodes that keep history; docs/revisions.md has the layout. A message is taken whole
// or not at all, so a receiver never runs half of a correction.
namespace eplc::host::revision {

/// What a node says of itself in each message.
struct Report {
  /// It has sent every step before this.
  Place reached;
  /// Its steps from here on were run without waiting for all of its senders.
  Place firm = kEnd;
  /// How many of the devices behind it are silent.
  std::uint32_t silent = 0;
  /// Where the rows that stand begin, if a revision has moved that; and where they end, if its input has said.
  std::optional<core::Time> start;
  std::optional<core::Time> end;
  /// Its input has ended: with draining or without, and with its clock at `closed_at`.
  bool has_ended = false;
  bool drains = false;
  core::Time closed_at = 0;

  void save(Encoder& out) const;
  void restore(Decoder& in);
};

/// A step that is put at a place, or that is taken from it if it has no bytes.
struct Amendment {
  Place place;
  ByteView step;
};

/// Gathers the amendments for one link, and sends them as a message.
class MessageWriter {
 public:
  /// The greeting of each message has the start of the node's clock, and the link's id.
  MessageWriter(const eplc_uplink& out, core::Time start, std::uint64_t id) : out_(out), start_(start), id_(id) {}

  std::size_t size() const { return amendments_.size(); }
  void add(const Amendment& amendment);
  void send(const Report& report, bool urgent);

  void save(Encoder& out) const { out(time_, amendments_); }
  void restore(Decoder& in);

 private:
  eplc_uplink out_;
  core::Time start_;
  std::uint64_t id_;
  Bytes amendments_;
  /// Of the last one.
  core::Time time_ = 0;
};

/// Puts the frames of one sender together.
class MessageReader {
 public:
  /// A frame that is refused changes nothing. Once a message is whole, `report` is set and `take` gets each amendment.
  eplc_status accept(ByteView frame, std::uint64_t id, std::optional<Report>& report,
                     const std::function<void(const Amendment&)>& take);

  void save(Encoder& out) const { out(checksum_, body_); }
  void restore(Decoder& in);

 private:
  Bytes body_;
  /// Of the last frame, which the next one's continues.
  std::uint32_t checksum_ = 0;
};

}  // namespace eplc::host::revision
