#include "runtime/host/change/courier.h"

#include <algorithm>

namespace eplc::host {
namespace {

bool takes_part(const std::string& sender, const Change& change) {
  const auto is_its_node = [&](const std::string& node) { return is_of_node(sender, node); };
  const bool is_left_out = sender.find('/') != std::string::npos && !change.devices.empty() &&
                           std::count(change.devices.begin(), change.devices.end(), sender) == 0;
  return !is_left_out && std::any_of(change.senders.begin(), change.senders.end(), is_its_node);
}

bool has_relocation(const Change& change, std::string Relocation::* end, const std::string& node) {
  return std::any_of(change.relocations.begin(), change.relocations.end(),
                     [&](const Relocation& relocation) { return relocation.*end == node; });
}

Bytes parcel_for(const std::string& node, const Change& change, const std::optional<Estate>& estate) {
  StateBlocks parcel;
  for (const Relocation& relocation : change.relocations) {
    if (relocation.to == node && estate && estate->blocks.count(relocation.fingerprint) > 0)
      parcel[relocation.fingerprint] = estate->blocks.at(relocation.fingerprint);
  }
  return encode(parcel);
}

}  // namespace

std::uint32_t Courier::uplink_to(const std::string& node) const {
  std::uint32_t uplink = 0;
  while (machine_.links().uplinks[uplink].node != node) ++uplink;
  return uplink;
}

std::vector<std::uint32_t> Courier::senders_in(const Change& change) const {
  std::vector<std::uint32_t> numbers;
  for (const auto& [number, name] : senders_.names()) {
    if (takes_part(name, change)) numbers.push_back(number);
  }
  return numbers;
}

/// A sender that has not connected yet has no number.
bool Courier::has_all_barriers(const Change& change) const {
  std::set<std::string> heard;
  for (const auto& [number, name] : senders_.names()) {
    if (!takes_part(name, change)) continue;
    const auto lane = senders_.barriers.lanes().find(number);
    if (lane == senders_.barriers.lanes().end() || !lane->second.barrier) return false;
    heard.insert(name.substr(0, name.find('/')));
  }
  return heard.size() == change.senders.size();
}

void Courier::send_barriers(const Change& change, const Barrier& barrier) {
  const bool sends_state = std::any_of(change.receivers.begin(), change.receivers.end(), [&](const std::string& node) {
    return has_relocation(change, &Relocation::to, node);
  });
  const std::optional<Estate> estate = sends_state ? gather(change) : std::nullopt;
  for (const std::string& node : change.receivers) {
    Uplink& uplink = *machine_.uplinks()[uplink_to(node)];
    const Bytes parcel = parcel_for(node, change, estate);
    for (std::size_t at = 0; at < parcel.size(); at += kParcelPiece) {
      const ByteView piece{&parcel[at],
                           static_cast<std::uint32_t>(std::min<std::size_t>(kParcelPiece, parcel.size() - at))};
      uplink.put_note(bytes_of(make_note(Note::parcel, piece)));
    }
    uplink.put_note(bytes_of(make_note(Note::barrier, barrier.change, barrier.start, barrier.time, barrier.is_agreed)));
  }
}

void Courier::rename_links(const Change& change, const core::Descriptor& next) {
  for (const std::string& node : change.receivers)
    machine_.uplinks()[uplink_to(node)]->rename(static_cast<std::uint32_t>(next.links->uplinks[uplink_to(node)].id));
}

std::optional<std::uint32_t> Courier::missing_parcel(const Change& change) const {
  for (const std::string& node : change.receivers) {
    const auto fetched = fetched_.find(uplink_to(node));
    if (has_relocation(change, &Relocation::from, node) && (fetched == fetched_.end() || !fetched->second.is_whole))
      return uplink_to(node);
  }
  return std::nullopt;
}

void Courier::ask(const Change& change, std::uint32_t uplink) {
  machine_.uplinks()[uplink]->put_note(bytes_of(make_note(Note::want, change.id, fetched_[uplink].bytes.size())));
}

bool Courier::take_piece(const Change& change, std::uint32_t uplink, Decoder advice) {
  Fetched& fetched = fetched_[uplink];
  std::uint64_t id = 0;
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
  advice(id, size, offset);
  if (id != change.id || offset != fetched.bytes.size() || fetched.is_whole) return false;
  append(fetched.bytes, advice.bytes());
  fetched.is_whole = fetched.bytes.size() >= size;
  return true;
}

/// State can come downstream before any frame has, and so starts the clock.
std::optional<Estate> Courier::gather(const Change& change) {
  StateBlocks arrived;
  for (const std::uint32_t sender : senders_in(change)) {
    const Barriers::Lane& lane = senders_.barriers.lanes().at(sender);
    if (!lane.parcel.empty()) machine_.start(lane.barrier->start);
    arrived.merge(decode_parcel(bytes_of(lane.parcel)));
  }
  if (machine_.fragment() == nullptr) return std::nullopt;
  for (const auto& [uplink, fetched] : fetched_) {
    if (fetched.is_whole) arrived.merge(decode_parcel(bytes_of(fetched.bytes)));
  }
  Estate estate(machine_.descriptor(), machine_.fragment());
  estate.blocks.merge(arrived);
  return estate;
}

void Courier::conclude(const Change& change, const std::optional<Estate>& estate) {
  for (const std::uint32_t sender : senders_in(change)) {
    const std::string name = senders_.names().at(sender);
    const std::string node = name.substr(0, name.find('/'));
    if (has_relocation(change, &Relocation::to, node))
      senders_.barriers.offer(sender, change.id, parcel_for(node, change, estate));
  }
  for (const auto& [uplink, fetched] : std::exchange(fetched_, {}))
    machine_.uplinks()[uplink]->put_note(bytes_of(make_note(Note::got)));
  senders_.barriers.lift();
}

}  // namespace eplc::host
