#pragma once

#include <algorithm>
#include <memory>
#include <vector>

#include "runtime/host/live/sink.h"
#include "runtime/host/text/words.h"

namespace eplc::host {

class Machine;

/// Histories and loaded tables. Only a program whose plan has one has their code, which its `main` puts here.
struct NodeStores {
  std::unique_ptr<Sink> (*open_history)(const SinkOptions&) = nullptr;
  void (*add_table)(Station&, Machine&, const Attachment&, bool ends_input) = nullptr;

  const NodeStores& required_for(const Endpoint& endpoint) const {
    if (open_history != nullptr) return *this;
    throw UsageError("this program was compiled without histories and loaded tables, so it cannot use " +
                     quote(endpoint.text));
  }
};

inline NodeStores node_stores;

inline void add_tables(Station& station, Machine& machine, const std::vector<Attachment>& tables, bool ends_input) {
  for (const Attachment& table : tables)
    node_stores.required_for(table.endpoint).add_table(station, machine, table, ends_input);
}

/// A table has to be whole before the first event, which a change of running queries cannot see to.
inline void check_tables(const std::vector<Attachment>& running, const std::vector<Attachment>& wanted) {
  for (const Attachment& table : wanted) {
    const auto is_same = [&](const Attachment& other) {
      return other.name == table.name && other.endpoint.text == table.endpoint.text && other.table == table.table;
    };
    if (std::none_of(running.begin(), running.end(), is_same))
      throw Error("it cannot begin to load the table " + quote(table.name) + " while it runs; deploy the queries");
  }
}

}  // namespace eplc::host
