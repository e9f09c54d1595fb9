#pragma once

#include "runtime/host/flink/tables.h"

namespace eplc::host::flink {

/// The fragment that stands in for a node on Flink. It has the node's links and sources, so the usual node program
/// runs it, but it reads no frame: each becomes a result of its one output, `parcels`, for a `spool:` sink.
/// A process has one ingress.
const core::Descriptor* describe_ingress(const IngressInfo& info);

}  // namespace eplc::host::flink
