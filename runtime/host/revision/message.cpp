#include "runtime/host/revision/message.h"

#include <algorithm>

#include "runtime/core/link/frame.h"
#include "runtime/host/checksum.h"

namespace eplc::host::revision {
namespace {

namespace link = core::link;

/// In a greeting, where frames have their format. Messages count from 8.
constexpr std::uint8_t kMessageFormat = 8;
constexpr std::size_t kSliceBytes = 4000;
constexpr std::size_t kLongestMessage = std::size_t{1} << 30;

void put_little_endian(Bytes& to, std::uint64_t value, std::size_t size) {
  for (std::size_t i = 0; i < size; ++i) to.push_back(static_cast<std::uint8_t>(value >> (8 * i)));
}

/// As `link::peek_greeting` reads it.
void put_greeting(Bytes& frame, core::Time start, std::uint64_t id) {
  const std::uint64_t coded = core::codec::zigzag(static_cast<std::uint64_t>(start));
  const unsigned start_bytes = ((core::codec::bit_length(coded | 1) - 1) / 8) + 1;
  frame.push_back(1);
  frame.push_back(static_cast<std::uint8_t>(kMessageFormat << 4 | 8 | (start_bytes - 1)));
  put_little_endian(frame, coded, start_bytes);
  put_little_endian(frame, id, sizeof(std::uint32_t));
}

std::size_t greeting_size(ByteView frame) { return 2 + (frame[2] & 7) + 1 + sizeof(std::uint32_t); }

std::uint32_t seed_of(std::uint64_t id) {
  Bytes seed{kMessageFormat};
  put_little_endian(seed, id, sizeof id);
  return crc32c(0, seed.data(), seed.size());
}

/// The difference of two times, small if they are close.
std::uint64_t distance(core::Time from, core::Time to) {
  return core::codec::zigzag(static_cast<std::uint64_t>(to) - static_cast<std::uint64_t>(from));
}
core::Time moved(core::Time from, std::uint64_t by) {
  return static_cast<core::Time>(static_cast<std::uint64_t>(from) + core::codec::unzigzag(by));
}

std::vector<Amendment> read_amendments(Decoder& in) {
  std::vector<Amendment> amendments;
  for (Place place{0}; !in.at_end();) {
    place.time = moved(place.time, in.number());
    const std::uint64_t index_and_phase = in.number();
    place.phase = static_cast<Phase>(index_and_phase & 1);
    place.index = static_cast<std::uint32_t>(index_and_phase >> 1);
    in(place.rank, place.shard);
    amendments.push_back({place, in.bytes()});
  }
  return amendments;
}

}  // namespace

void Report::save(Encoder& out) const {
  const bool doubts = firm < kEnd;
  unsigned flags = 0;
  unsigned bit = 1;
  for (const bool flag : {doubts, start.has_value(), end.has_value(), has_ended, drains, reached.phase == Phase::timers,
                          firm.phase == Phase::timers}) {
    flags |= flag ? bit : 0;
    bit <<= 1;
  }
  out(flags, reached.time, reached.rank, silent);
  if (doubts) out(firm.time, firm.rank);
  if (start) out(*start);
  if (end) out(*end);
  if (has_ended) out(closed_at);
}

void Report::restore(Decoder& in) {
  const std::uint64_t flags = in.number();
  const auto has = [&](int bit) { return (flags >> bit & 1) != 0; };
  reached.phase = has(5) ? Phase::timers : Phase::event;
  firm.phase = has(6) ? Phase::timers : Phase::event;
  in(reached.time, reached.rank, silent);
  if (has(0)) in(firm.time, firm.rank);
  if (has(1)) start = in.number<core::Time>();
  if (has(2)) end = in.number<core::Time>();
  has_ended = has(3);
  drains = has(4);
  if (has_ended) in(closed_at);
}

void MessageWriter::add(const Amendment& amendment) {
  const Place& place = amendment.place;
  Encoder{amendments_}(distance(std::exchange(time_, place.time), place.time),
                       std::uint64_t{place.index} << 1 | static_cast<unsigned>(place.phase), place.rank, place.shard,
                       amendment.step);
}

void MessageWriter::send(const Report& report, bool urgent) {
  Bytes body;
  Encoder out(body);
  report.save(out);
  append(body, bytes_of(amendments_));
  amendments_ = {};
  time_ = 0;
  std::uint32_t checksum = seed_of(id_);
  for (std::size_t at = 0; at < body.size(); at += kSliceBytes) {
    const std::size_t size = std::min(kSliceBytes, body.size() - at);
    Bytes frame{at == 0 ? link::kRestartPoint : link::kContinuesBlock};
    if (at + size < body.size()) frame[0] |= link::kBlockGoesOn;
    if (at == 0) put_greeting(frame, start_, id_);
    append(frame, {&body[at], static_cast<std::uint32_t>(size)});
    checksum = crc32c(checksum, frame.data(), frame.size());
    put_little_endian(frame, checksum, sizeof checksum);
    (urgent && out_.on_urgent_frame != nullptr ? out_.on_urgent_frame : out_.on_frame)(out_.user, frame.data(),
                                                                                       frame.size());
  }
}

void MessageWriter::restore(Decoder& in) {
  in(time_);
  const ByteView bytes = in.bytes();
  amendments_.assign(bytes.begin(), bytes.end());
}

eplc_status MessageReader::accept(ByteView frame, std::uint64_t id, std::optional<Report>& report,
                                  const std::function<void(const Amendment&)>& take) {
  if (frame.size < link::kSmallestFrame) return EPLC_CORRUPT;
  const bool is_first = link::is_restart_point(frame.data, frame.size);
  const std::size_t head = 1 + (is_first ? greeting_size(frame) : 0);
  const std::size_t end = frame.size - sizeof checksum_;
  const std::uint32_t checksum = crc32c(is_first ? seed_of(id) : checksum_, frame.data, end);
  if (head > end || checksum != link::load<std::uint32_t>(frame.data + end) || (!is_first && body_.empty()))
    return is_first ? EPLC_CORRUPT : EPLC_OUT_OF_SEQUENCE;
  if (is_first) body_.clear();
  if (body_.size() > kLongestMessage) return EPLC_NO_ROOM;
  checksum_ = checksum;
  body_.insert(body_.end(), frame.data + head, frame.data + end);
  if ((frame[0] & link::kBlockGoesOn) != 0) return EPLC_OK;
  const Bytes body = std::exchange(body_, {});
  std::vector<Amendment> amendments;
  try {
    Decoder in(bytes_of(body));
    report.emplace().restore(in);
    amendments = read_amendments(in);
  } catch (const Error&) {
    report.reset();
    return EPLC_CORRUPT;
  }
  std::for_each(amendments.begin(), amendments.end(), take);
  return EPLC_OK;
}

void MessageReader::restore(Decoder& in) {
  in(checksum_);
  append(body_, in.bytes());
}

}  // namespace eplc::host::revision
