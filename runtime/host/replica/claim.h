#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "runtime/host/link/carrier.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {

/// What one of a node's two programs and their witness say to each other, as an `advice` packet.
struct Claim {
  static constexpr std::uint8_t kAdviceKind = 8;

  enum class Kind : std::uint8_t {
    /// Let me go on alone from `term`.
    claim,
    /// The two have begun `term` together, so no earlier state may lead.
    notice,
    // The witness's answers, which repeat the rest.
    granted,
    refused,
    noted,
    /// A witness that has made the connection says so.
    present,
  };

  Kind kind = Kind::present;
  std::uint64_t term = 0;
  bool is_second = false;
  /// `NODE` or `NODE/DEVICE`.
  std::string node;

  void send_to(Peer& peer) const { tell_peer(peer, bytes_of(encoded(kAdviceKind, kind, term, is_second, node))); }

  static std::optional<Claim> in(const Packet& packet) try {
    Decoder advice(packet.payload);
    if (packet.kind != core::delivery::Kind::advice || advice.number() != kAdviceKind) return std::nullopt;
    return Claim{advice.number<Kind>(), advice.number(), advice.number<bool>(), advice.text()};
  } catch (const Error&) {
    return std::nullopt;
  }
};

/// For a connection to where one of the two meets the other.
inline CarrierOptions meeting_carrier(Endpoint place, Endpoint::Security security, const Keys& keys,
                                      const std::string& node) {
  place.security = security;
  CarrierOptions options{place, keys, node, Direction::out, true};
  options.may_be_away = true;
  return options;
}

}  // namespace eplc::host
