#pragma once

#include <optional>
#include <string>
#include <vector>

#include "runtime/core/descriptor.h"
#include "runtime/host/link/faults.h"
#include "runtime/host/link/outlet.h"
#include "runtime/host/live/attachment.h"
#include "runtime/host/net/tls.h"
#include "runtime/host/options.h"
#include "runtime/host/replica/options.h"

namespace eplc::host {

class Pair;

/// The command line of a node's program.
struct NodeOptions {
  /// `to` is in the order of the fragment's uplinks.
  std::vector<Attachment> from;
  std::vector<Attachment> to;
  std::vector<Attachment> sources;
  std::vector<Attachment> tables;
  std::vector<Attachment> sinks;
  std::optional<Attachment> metrics;
  std::optional<Endpoint> control;
  /// Outputs that a full spool spares.
  std::vector<std::string> urgent;
  /// Outputs that have been removed, but are still computed.
  std::vector<std::string> muted;
  /// What the plan expects, for the figures: `power_mw`, and `bytes_per_s:NODE` and so on for each uplink.
  std::map<std::string, double> predictions;
  /// As runtime/host/load/model.h reads them: that of the plan, and then those of its other cuts.
  std::vector<std::string> load_models;

  InputOptions input;
  PrintOptions print;
  bool drain = false;

  Keys keys;
  std::string device;
  LedgerOptions ledger;
  bool retired = false;
  std::string previous;
  ReplicaOptions replica;
  /// Set once the program leads a node that has a replica.
  Pair* pair = nullptr;

  bool help = false;
  bool link_ids = false;
  /// Given by `eplc run`, in place of input files and standard output.
  std::optional<Endpoint> script;
  std::optional<Endpoint> report;
  Faults faults;
};

/// `defaults` are arguments too, which the system file has supplied. An argument replaces what they say of the same
/// link, stream or output. Throws `UsageError`, also if one of the fragment's links or its input is left unconnected.
NodeOptions parse_node_options(const core::Descriptor& fragment, const std::vector<std::string>& defaults,
                               const std::vector<std::string>& arguments);

std::string node_usage(const core::Descriptor& fragment, const std::string& program);

}  // namespace eplc::host
