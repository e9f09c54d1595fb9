#include "runtime/host/change/hand_over.h"

#include "runtime/core/checkpoint.h"
#include "runtime/core/link/frame.h"
#include "runtime/host/store/coding.h"

namespace eplc::host {
namespace {

namespace saved = core::checkpoint_format;

const core::SeamInfo* seams_of(const core::Descriptor& descriptor) {
  return descriptor.links != nullptr ? descriptor.links->seams : nullptr;
}

std::uint32_t anchor_count(const core::Descriptor& descriptor) {
  return descriptor.links != nullptr ? descriptor.links->anchor_count : 0;
}

Bytes state_to_hand_over(const core::Descriptor& descriptor, void* fragment) {
  const auto save = seams_of(descriptor) != nullptr ? seams_of(descriptor)->hand_over : descriptor.save;
  Bytes state(save(fragment, nullptr, 0));
  save(fragment, state.data(), state.size());
  return state;
}

/// The end of the block whose size is at `at`.
const std::uint8_t* end_of_sized(const std::uint8_t* at) {
  return at + saved::kSizeBytes + core::link::load<std::uint32_t>(at);
}

template <class Number>
void append_fixed(Bytes& bytes, Number number) {
  append(bytes, {reinterpret_cast<const std::uint8_t*>(&number), sizeof number});
}

}  // namespace

Bytes encode(const StateBlocks& parcel) {
  Bytes bytes;
  for (const auto& [fingerprint, state] : parcel) Encoder{bytes}(fingerprint, state);
  return bytes;
}

StateBlocks decode_parcel(ByteView bytes) {
  StateBlocks parcel;
  for (Decoder in(bytes); !in.at_end();) {
    Bytes& state = parcel[in.number()];
    append(state, in.bytes());
  }
  return parcel;
}

Estate::Estate(const core::Descriptor& descriptor, void* fragment) {
  const Bytes state = state_to_hand_over(descriptor, fragment);
  const std::uint8_t* at = end_of_sized(state.data() + saved::kMagicBytes);
  head_.assign(state.data(), at);
  while (at != state.data() + state.size() - saved::kChecksumBytes) {
    Bytes& block = blocks[core::link::load<std::uint64_t>(at)];
    at += saved::kFingerprintBytes;
    block.assign(at + saved::kSizeBytes, end_of_sized(at));
    at = end_of_sized(at);
  }
  for (std::uint32_t n = 0; n < anchor_count(descriptor); ++n)
    anchors_.push_back(descriptor.links->anchor(fragment, n));
}

void Estate::bequeath(const core::Descriptor& descriptor, void* fragment) const {
  Bytes state = head_;
  for (const auto& [fingerprint, block] : blocks) {
    append_fixed(state, fingerprint);
    append_fixed(state, static_cast<std::uint32_t>(block.size()));
    append(state, bytes_of(block));
  }
  append_fixed(state, saved::checksum(state.data(), state.size()));
  for (std::uint32_t n = 0; n < anchor_count(descriptor) && n < anchors_.size(); ++n)
    descriptor.links->set_anchor(fragment, n, anchors_[n]);
  const auto restore = seams_of(descriptor) != nullptr ? seams_of(descriptor)->inherit : descriptor.restore;
  const eplc_status status = restore(fragment, state.data(), state.size());
  if (status == EPLC_NO_ROOM) throw Error("the state does not fit in memory twice");
  if (status != EPLC_OK && status != EPLC_STATE_RESET) throw Error("the new fragment cannot read the state");
}

}  // namespace eplc::host
