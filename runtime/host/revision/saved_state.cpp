// The saved state of a fragment with history, format 1: the ids of its code, keys and links; its clock; what depends on
// its links; and its timelines, each with the inner fragment's own saved states.
#include <algorithm>

#include "runtime/host/checksum.h"
#include "runtime/host/revision/reviser.h"

namespace eplc::host::revision {
namespace {

/// Saved state begins with this, whose last byte is its format, and a CRC-32C of the rest.
constexpr std::string_view kStateMagic = "EPH\1";
constexpr std::size_t kStateHead = kStateMagic.size() + sizeof(std::uint32_t);

}  // namespace

Bytes Reviser::save_links() const {
  Bytes links;
  Encoder out(links);
  herald_.save(out);
  reception_.save(out);
  roll_.save(out);
  out(returning_.value_or(kOwnEvents), engine_.closed_at, ending_.has_value(), engine_.identities.size());
  if (ending_) ending_->save(out);
  for (const auto& [sender, key] : engine_.identities) out(sender, key);
  out(waiting_.size());
  for (const auto& [place, waiting] : waiting_) {
    place.save(out);
    out(waiting.port, waiting.bytes);
  }
  return links;
}

Bytes Reviser::save() const {
  Bytes state(kStateHead);
  Encoder out(state);
  const Terms& terms = engine_.terms();
  out(terms.code_id, terms.keys_id, terms.links_id, clock_, events_, late_, own_.has_value());
  if (own_) own_->save(out);
  out(save_links());
  history_.save(out);
  std::copy(kStateMagic.begin(), kStateMagic.end(), state.begin());
  store(state.data(), kStateMagic.size(), crc32c(0, &state[kStateHead], state.size() - kStateHead));
  return state;
}

eplc_status Reviser::restore(ByteView state) {
  // That of a program without history.
  if (text_in(state).substr(0, 3) == "EPS") return EPLC_STATE_RESET;
  if (state.size <= kStateHead || text_in(state).substr(0, kStateMagic.size()) != kStateMagic ||
      load<std::uint32_t>(state.data, kStateMagic.size()) != crc32c(0, &state[kStateHead], state.size - kStateHead))
    return EPLC_CORRUPT;
  Decoder in(core::delivery::drop_front(state, kStateHead));
  const bool has_same_code = in.number() == engine_.terms().code_id;
  const bool has_same_keys = in.number() == engine_.terms().keys_id;
  const bool has_same_links = in.number() == engine_.terms().links_id;
  in(clock_, events_, late_);
  Report own;
  if (in.number<bool>()) own.restore(in);
  if (const ByteView links = in.bytes(); has_same_links) restore_links(Decoder(links), has_same_code);
  if (own_) roll_.hear(kOwnEvents, *(own_ = own));
  using Keep = History::Keep;
  history_.restore(in, has_same_code && has_same_links ? Keep::all : has_same_keys ? Keep::state : Keep::clock);
  engine_.urgent.assign(engine_.urgent.size(), false);
  return has_same_code && has_same_links ? EPLC_OK : EPLC_STATE_RESET;
}

/// Other code may read other fields of the node's own events, so it cannot run those that wait.
void Reviser::restore_links(Decoder in, bool has_same_code) {
  herald_.restore(in);
  reception_.restore(in);
  roll_.restore(in);
  if (const auto sender = in.number<std::uint32_t>(); sender != kOwnEvents) returning_ = sender;
  in(engine_.closed_at);
  const auto has_ended = in.number<bool>();
  std::uint64_t identities = in.number();
  if (has_ended) ending_.emplace().restore(in);
  for (; identities > 0; --identities) {
    std::string& key = engine_.identities[in.number<std::uint32_t>()];
    key = in.text();
  }
  for (std::uint64_t left = in.number(); left > 0; --left) {
    Place place;
    place.restore(in);
    const auto port = in.number<std::uint32_t>();
    const ByteView bytes = in.bytes();
    if (!has_same_code && place.sender == kOwnEvents) {
      ++late_;
    } else {
      waiting_.emplace_hint(waiting_.end(), place, Waiting{port, {bytes.begin(), bytes.end()}});
    }
  }
}

}  // namespace eplc::host::revision
