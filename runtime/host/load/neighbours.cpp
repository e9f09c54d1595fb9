#include "runtime/host/load/neighbours.h"

namespace eplc::host {
namespace {

constexpr auto kLoadAdvice = static_cast<std::uint8_t>(Advice::load);
/// How often a receiver that has not answered is asked again.
constexpr core::Time kAskAgainMs = 250;

}  // namespace

Neighbours::Neighbours(Assembly& node, const LoadModel& model, std::uint32_t id, core::Time heartbeat_ms)
    : node_(node), model_(model), id_(id), heartbeat_ms_(heartbeat_ms) {
  if (node.downlinks != nullptr)
    node.downlinks->listen(kLoadAdvice,
                           [this](std::uint32_t sender, ByteView advice) { hear(senders_[sender], advice); });
  for (std::uint32_t i = 0; i < node.machine.uplinks().size(); ++i) {
    if (!model.has_program(node.machine.links().uplinks[i].node)) continue;
    node.machine.uplinks()[i]->listen(kLoadAdvice,
                                      [this, &contact = receivers_[i]](ByteView advice) { hear(contact, advice); });
  }
}

Neighbours::~Neighbours() {
  if (node_.downlinks != nullptr) node_.downlinks->listen(kLoadAdvice, [](std::uint32_t, ByteView) {});
  for (Uplink* uplink : node_.machine.uplinks()) uplink->listen(kLoadAdvice, [](ByteView) {});
}

/// It comes from another machine, so it may make no sense.
void Neighbours::hear(Contact& contact, ByteView advice) const try {
  Decoder in(core::delivery::drop_front(advice, 1));
  if (in.number() != id_) return;
  if (!in.number<bool>()) contact.told.clear();
  Figures figures(model_);
  figures.read(in, model_);
  contact.heard = std::move(figures);
  contact.heard_at = steady_now();
} catch (const Error&) {
  return;
}

Figures Neighbours::before(std::uint32_t own_count) const {
  Figures all(model_);
  for (const SenderClass& kind : sender_classes(node_.machine.descriptor())) {
    Figures pooled(model_);
    for (auto at = senders_.lower_bound(kind.first); at != senders_.lower_bound(kind.first + kind.count); ++at) {
      if (at->second.heard) pooled.pool(*at->second.heard, static_cast<double>(own_count) / kind.count);
    }
    all.complete(pooled);
  }
  return all;
}

Figures Neighbours::after() const {
  Figures all(model_);
  for (const auto& [uplink, contact] : receivers_) {
    if (contact.heard) all.complete(*contact.heard);
  }
  return all;
}

const Bytes* Neighbours::news_for(Contact& contact, const Figures& figures, core::Time now) const {
  if (now - contact.heard_at > 3 * heartbeat_ms_) contact.heard.reset();
  Bytes advice;
  Encoder out(advice);
  out(kLoadAdvice, id_, contact.heard.has_value());
  figures.write(out);
  if (advice == contact.told && now - contact.told_at < (contact.heard ? heartbeat_ms_ : kAskAgainMs)) return nullptr;
  contact.told_at = now;
  return &(contact.told = std::move(advice));
}

void Neighbours::tell(core::Time now, const Figures& onwards, const Figures& back) {
  for (auto& [number, contact] : receivers_) {
    Uplink& uplink = *node_.machine.uplinks()[number];
    if (!uplink.is_connected()) contact.heard.reset();
    if (const Bytes* news = news_for(contact, onwards, now)) uplink.tell(bytes_of(*news));
  }
  for (auto& [sender, contact] : senders_) {
    const Bytes* news = contact.heard ? news_for(contact, back, now) : nullptr;
    if (news != nullptr) node_.downlinks->tell(sender, bytes_of(*news));
  }
}

}  // namespace eplc::host
