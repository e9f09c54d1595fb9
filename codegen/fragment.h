#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "ir/graph.h"
#include "ir/source.h"
#include "placement/plan.h"

namespace eplc::codegen {

/// How a stage of a Flink job divides the rows of a link among the shards of the next.
struct Scattering {
  std::uint32_t shards = 1;
  /// Where their callbacks begin in `eplc_config::more_uplinks`.
  std::uint32_t first_uplink = 0;
  const placement::Exchange* exchange = nullptr;
};

/// One end of a link, as `placement::Link` describes it.
struct LinkEnd {
  /// The node at the other end.
  std::string peer;
  /// As in `ir::Send` and `ir::Receive`.
  std::uint32_t number = 0;
  std::uint32_t channels = 0;
  std::uint32_t frame_bytes = 0;
  std::int64_t batch_ms = 0;
  bool heartbeat = false;
  /// It leads to a node that merges it with other input.
  bool ordered = false;
  placement::Coding coding;
  std::uint64_t id = 0;
  /// The numbers that the receiver has for the devices at the sending end, and how many of them one receiver has.
  std::uint32_t first_sender = 0;
  std::uint32_t senders = 1;
  std::uint32_t expected = 1;
  /// The devices with sources that are missing while one sender is silent.
  std::uint32_t devices_each = 0;
  std::int64_t patience_ms = 0;
  /// Its last channel says how many devices behind the sender are silent.
  bool tells_silence = false;
  /// Where the receiver keeps history: the ends of the channels in its graph, and whether the sender keeps none.
  std::vector<ir::NodeId> places;
  bool from_firmware = false;
  std::optional<Scattering> scattering;
};

/// The way from a node to where a variable is read, as `core::VariableInfo` tells it.
struct ControlLine {
  std::string node;
  std::uint32_t devices = 0;
  std::uint32_t hops = 0;
  std::vector<std::string> classes{};
  bool is_narrow = false;
  std::uint32_t longest_text = UINT32_MAX;
  /// The positions in `Links::in` of the links that lead there.
  std::vector<std::size_t> links{};
};

struct Links {
  std::vector<LinkEnd> in;
  std::vector<LinkEnd> out;
  /// The devices that run this fragment, and the devices of classes that report to one of them.
  std::uint32_t count = 1;
  std::uint32_t devices = 0;
  /// As in `placement::Plan` and `placement::Device`.
  std::uint32_t anchors = 0;
  std::map<std::string, ir::ColumnId> device_keys;
  /// What this fragment keeps of its past. With any, its links carry steps that can be taken back.
  placement::History history;
  std::map<ir::VariableId, ControlLine> lines;

  bool keeps_history() const { return history.ms > 0; }
  bool is_placed() const { return !in.empty() || !out.empty() || count > 1; }
  std::uint32_t senders() const { return in.empty() ? 0 : in.back().first_sender + in.back().senders; }
};

struct FragmentOptions {
  /// A C identifier: the prefix of every symbol, and the name of the files.
  std::string name;
  Links links;
  /// An image links all that its descriptor names, so there it has no batches, `destroy`, `save` or `restore`.
  bool lean_descriptor = false;
  /// Batches are taken a column at a time where they can be, which is much more to compile.
  bool columns = true;
};

/// The text of what one node runs, not yet formatted. Its includes are `NAME.h`, `runtime/core/...`, and each host
/// header by its file name.
struct Fragment {
  /// `NAME.h`: the C interface.
  std::string header;
  /// `NAME.cpp`. It also defines `extern "C" const eplc::core::Descriptor* NAME_descriptor()`.
  std::string source;
  /// The statements that keep state, each with the fingerprint under which it is saved.
  std::map<ir::StatementId, std::uint64_t> states;
};

/// In a fragment's source, it comes before the file and line of each window that may be left open.
inline constexpr const char* kOpenWindowTest = "if (open && n-- == 0)";

Fragment print_fragment(const ir::Graph& graph, const ir::Sources& sources, const FragmentOptions& options);

}  // namespace eplc::codegen
