#include "runtime/host/revision/log.h"

#include <algorithm>

#include "runtime/core/link/turn.h"

namespace eplc::host::revision {

std::uint32_t Place::order() const {
  if (phase == Phase::timers) return 0;
  return rank >= kReleaseRank ? core::link::kReleaseOrder : static_cast<std::uint32_t>(rank);
}

Place Place::after(const Place& before) const {
  if (time != before.time || std::tie(before.phase, before.rank) < std::tie(phase, rank)) return *this;
  Place next = before;
  ++next.index;
  return next;
}

void Log::add_all(const Log& other) {
  for (Entry entry : other.entries) {
    entry.offset += static_cast<std::uint32_t>(bytes_.size());
    entries.push_back(entry);
  }
  bytes_ += other.bytes_;
}

void Log::insert(const Place& place, std::uint32_t port, ByteView bytes) {
  add(place, port, bytes);
  const auto later = std::upper_bound(entries.begin(), entries.end() - 1, place,
                                      [](const Place& a, const Entry& b) { return a < b.place; });
  std::rotate(later, entries.end() - 1, entries.end());
}

bool Log::erase(const Place& place) {
  const auto found = std::lower_bound(entries.begin(), entries.end(), place,
                                      [](const Entry& a, const Place& b) { return a.place < b; });
  if (found == entries.end() || !(found->place == place)) return false;
  entries.erase(found);
  return true;
}

void Log::reserve_like(const Log& other) {
  entries.reserve(other.entries.size() + (other.entries.size() / 8));
  bytes_.reserve(other.bytes_.size() + (other.bytes_.size() / 8));
}

void Log::shrink() {
  if (entries.capacity() > entries.size() + (entries.size() / 4)) entries.shrink_to_fit();
  if (bytes_.capacity() > bytes_.size() + (bytes_.size() / 4)) bytes_.shrink_to_fit();
}

void Log::save(Encoder& out) const {
  out(entries.size());
  for (const Entry& entry : entries) {
    entry.place.save(out);
    out(entry.port, entry.silent, entry.tentative, (*this)[entry]);
  }
}

void Log::restore(Decoder& in) {
  for (std::uint64_t left = in.number(); left > 0; --left) {
    add({}, 0);
    Entry& entry = entries.back();
    entry.place.restore(in);
    in(entry.port, entry.silent, entry.tentative);
    extend(in.bytes());
  }
}

}  // namespace eplc::host::revision
