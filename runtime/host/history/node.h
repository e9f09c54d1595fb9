#pragma once

#include "runtime/host/history/sink.h"
#include "runtime/host/history/table_feed.h"
#include "runtime/host/live/stores.h"

namespace eplc::host::history {

/// For the `main` of a node that keeps streams or loads tables. No other node has this code.
inline void equip_node() {
  node_stores.open_history = open_sink;
  node_stores.add_table = [](Station& station, Machine& machine, const Attachment& source, bool ends_input) {
    station.add<TableFeed>("table " + source.name, machine, source, ends_input);
  };
}

}  // namespace eplc::host::history
