#pragma once

#include <string>
#include <vector>

#include "driver/options.h"
#include "driver/simulation/directory.h"
#include "driver/simulation/network.h"

namespace eplc::driver::simulation {

/// `--silent`: the frames of a device, or of all of a node, wait, as in a spool, until its outage or the input has
/// ended.
class Outages final : public Medium {
 public:
  Outages(std::vector<Outage> outages, const placement::Plan& plan, const Directory& directory, Medium& beneath);

  void carry(Network& network, const Route& route, Frame frame) override;
  void pass_time(Network& network, core::Time now) override;
  bool delays() const override { return !spools_.empty() || beneath_.delays(); }
  /// For each outage that held no frame.
  std::vector<std::string> warnings() const;

 private:
  struct Spool {
    Outage outage;
    std::vector<std::pair<const Route*, std::vector<std::uint8_t>>> frames;
    bool used = false;
  };

  const placement::Plan& plan_;
  const Directory& directory_;
  Medium& beneath_;
  std::vector<Spool> spools_;
  bool ended_ = false;
};

}  // namespace eplc::driver::simulation
