#pragma once

#include <deque>
#include <functional>
#include <vector>

#include "runtime/host/flink/parcel.h"
#include "runtime/host/flink/tables.h"

namespace eplc::host::flink {

/// The callbacks for a stage's fragment: one for each shard of each stage that it sends to.
class Exits {
 public:
  using Post = std::function<void(Address address, const Item& frame)>;

  Exits(const StageInfo& stage, std::uint32_t shard, Post post) : post_(std::move(post)) {
    const core::LinkInfo* links = stage.descriptor()->links;
    for (std::uint32_t link = 0; links != nullptr && link < links->uplink_count; ++link) {
      const Route& route = stage.routes[link];
      for (std::uint32_t to = 0; to < route.shards; ++to) {
        exits_.push_back({this, {route.stage, static_cast<std::uint16_t>(to)}, route.first_sender + shard});
        uplinks_.push_back({on_frame, &exits_.back()});
      }
    }
  }
  Exits(const Exits&) = delete;
  Exits& operator=(const Exits&) = delete;

  /// For `eplc_config::uplink`, which a stage does not use, and then for `more_uplinks`.
  const std::vector<eplc_uplink>& uplinks() const { return uplinks_; }

 private:
  struct Exit {
    Exits* owner;
    Address address;
    std::uint32_t sender;
  };

  static void on_frame(void* user, const std::uint8_t* frame, std::size_t size) {
    const auto& exit = *static_cast<const Exit*>(user);
    exit.owner->post_(exit.address, {Item::Kind::frame, exit.sender, {frame, static_cast<std::uint32_t>(size)}});
  }

  Post post_;
  std::deque<Exit> exits_;
  std::vector<eplc_uplink> uplinks_{{}};
};

}  // namespace eplc::host::flink
