#pragma once

#include <list>

#include "runtime/host/node/machine.h"
#include "runtime/host/node/options.h"
#include "runtime/host/store/signs.h"

namespace eplc::host {

/// Serves the station's figures, and sets what the plan predicted beside what has happened.
class Monitor final : public Duty {
 public:
  Monitor(Station& station, Machine& machine, const NodeOptions& options)
      : station_(station), machine_(machine), options_(options) {}

  void begin() override;
  core::Time work(core::Time now) override;
  void measure(Metrics& metrics) const override;

 private:
  /// Counts since this process began.
  struct Traffic {
    double frames;
    double bytes;
  };

  void serve(const Endpoint& endpoint);
  double predicted(const std::string& figure) const;

  Station& station_;
  Machine& machine_;
  const NodeOptions& options_;
  std::list<Port> ports_;
  core::Time began_ = 0;
  std::vector<Traffic> at_first_;
};

}  // namespace eplc::host
