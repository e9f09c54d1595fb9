#pragma once

#include <string>
#include <vector>

#include "runtime/core/control/message.h"
#include "runtime/host/control/value.h"
#include "runtime/host/store/coding.h"

// The requests of `eplc set`, and their answers.
namespace eplc::host {

/// Gives the node's name, and then a `Settable` for each variable that it can reach.
inline constexpr const char* kVariablesRequest = "variables";
/// Both take a `SetRequest`. The first only checks it, and the second gives the id of the order.
inline constexpr const char* kCheckSetRequest = "check-set";
inline constexpr const char* kSetRequest = "set";
/// Takes that id, and gives a `Tally`; or nothing if a later order has taken its place.
inline constexpr const char* kReceiptsRequest = "receipts";

struct Settable {
  std::string name;
  /// As in `VariableInfo`.
  std::string node;
  std::uint32_t devices = 0;
  std::uint32_t hops = 0;

  void write(Encoder& out) const { out(name, node, devices, hops); }
  static Settable read(Decoder& in) {
    return {in.text(), in.text(), in.number<std::uint32_t>(), in.number<std::uint32_t>()};
  }
};

struct SetRequest {
  /// The node takes a higher one if it knows of that one or a later.
  std::uint64_t id = 0;
  core::Time at = core::control::kAtOnce;
  /// `NODE/KEY`, or empty.
  std::string device;
  Assignment assignment;

  void write(Encoder& out) const { out(id, at, device, assignment.name, assignment.value); }
  static SetRequest read(Decoder& in) {
    return {in.number(), in.number<core::Time>(), in.text(), {in.text(), in.text()}};
  }
};

}  // namespace eplc::host
