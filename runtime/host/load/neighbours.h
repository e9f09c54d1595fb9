#pragma once

#include <map>
#include <optional>

#include "runtime/host/load/figures.h"
#include "runtime/host/node/assembly.h"

namespace eplc::host {

/// The exchange of load figures with the nodes at the other ends of this one's links. They go as advice, when they have
/// changed and now and then. Nothing of it is saved.
class Neighbours {
 public:
  /// Only figures of a model with that `id` are heard, and they last for three times `heartbeat_ms`.
  Neighbours(Assembly& node, const LoadModel& model, std::uint32_t id, core::Time heartbeat_ms);
  Neighbours(const Neighbours&) = delete;
  ~Neighbours();

  /// What the senders know of themselves and of the nodes before them, to a node of so many devices.
  Figures before(std::uint32_t own_count) const;
  /// All that the receivers know.
  Figures after() const;

  void tell(core::Time now, const Figures& onwards, const Figures& back);

 private:
  struct Contact {
    std::optional<Figures> heard;
    core::Time heard_at = 0;
    Bytes told;
    core::Time told_at = 0;
  };

  void hear(Contact& contact, ByteView advice) const;
  /// Null if it need not be told.
  const Bytes* news_for(Contact& contact, const Figures& figures, core::Time now) const;

  Assembly& node_;
  const LoadModel& model_;
  const std::uint32_t id_;
  const core::Time heartbeat_ms_;
  /// By sender, and by uplink.
  std::map<std::uint32_t, Contact> senders_;
  std::map<std::uint32_t, Contact> receivers_;
};

}  // namespace eplc::host
