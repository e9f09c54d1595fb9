#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "runtime/host/live/sink_outlet.h"
#include "runtime/host/printer.h"

namespace eplc::host {

struct ResultOptions {
  /// An output that has none goes to standard output.
  std::vector<Attachment> sinks;
  PrintOptions print;
  std::vector<std::string> urgent;
  Keys keys;
  /// Outputs that have been removed, but are still computed.
  std::vector<std::string> muted;
  /// As in `SinkOptions`.
  std::function<core::Time()> start;
};

/// A live row that did not go into the queries.
struct LateRow {
  std::string_view stream;
  core::Time time;
  std::string_view reason;
  /// As it came.
  std::string_view record;
};

/// Takes each result to the sinks of its output. Outputs with one endpoint share its spool, and so keep their order.
class Results final : public ResultSink {
 public:
  Results(Station& station, const core::Descriptor& fragment, const ResultOptions& options);

  /// Throws `Error` if `refit` would.
  static void check(const core::Descriptor& fragment, const ResultOptions& options);
  /// For a fragment that takes over. Sinks that it has no use for go on delivering what they hold.
  void refit(const core::Descriptor& fragment, const ResultOptions& options);

  // From within steps.
  void take(const eplc_result* first, std::size_t count) override;
  void take_late(core::Time now, const LateRow& row);

  void cover(const eplc_coverage* coverage) override { coverage_ = coverage; }
  /// If set, it gives each result its `mark` first.
  std::function<void(eplc_result&)> mark;

 private:
  struct Route {
    std::vector<SinkOutlet*> outlets;
    bool urgent = false;
  };

  Station& station_;
  std::map<std::string, SinkOutlet*> outlets_;
  /// The fragment's, and then `late`.
  std::vector<core::OutputInfo> outputs_;
  std::vector<Route> routes_;
  const eplc_coverage* coverage_ = nullptr;
};

}  // namespace eplc::host
