#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "runtime/host/store/coding.h"

// The records of a Flink job, at format 1. docs/flink.md has the layout, and Parcels.java reads their heads.
namespace eplc::host::flink {

struct Address {
  std::uint8_t stage = 0;
  std::uint16_t shard = 0;

  bool operator<(const Address& other) const { return std::tie(stage, shard) < std::tie(other.stage, other.shard); }
};

/// In place of a stage: the body is a line of results; or it names a counter, which grows by the parcel's time.
inline constexpr Address kToResults{255};
inline constexpr Address kToCounter{254};

/// Appends the size, the head and the body.
void put_parcel(Bytes& to, Address address, core::Time time, ByteView body);

/// One call of a stage's fragment.
struct Item {
  enum class Kind : std::uint8_t { frame, identity, senders, wall_clock };
  Kind kind = Kind::frame;
  /// A sender, how many there are, or a time.
  std::uint64_t number = 0;
  ByteView bytes;

  void put(Bytes& to) const { Encoder{to}(kind, number, bytes); }
  static Item take(Decoder& from) { return {from.number<Kind>(), from.number(), from.bytes()}; }
};

/// Items for one shard of a stage.
struct Parcel {
  Address address;
  std::uint64_t job = 0;
  /// When the clocks of all stages start.
  core::Time start = 0;
  /// The ingress numbers its items for each shard within a session, so they may come twice and in any order.
  /// Between stages the session is 0, and Flink keeps the order.
  std::uint64_t session = 0;
  std::uint64_t first_item = 0;
  ByteView items;

  void put(Bytes& to, core::Time time) const;
  /// Of what follows the size. Throws `Error` if it is none.
  static Parcel read(ByteView bytes);
};

/// Joins the ingress's parcels into one for each shard, and those into a file of the spool.
class Mailbag {
 public:
  /// Takes what `Parcel::put` wrote, and gives its address.
  Address add(ByteView parcel);
  /// The file appears whole or not at all, and its name sorts after those of the session's earlier `offset`s.
  void write(const std::string& folder, std::uint64_t session, std::uint64_t offset, std::uint64_t end);

 private:
  struct Bundle {
    Parcel first;
    Bytes items;
  };

  std::map<Address, Bundle> bundles_;
};

}  // namespace eplc::host::flink
