#include "runtime/host/bulk/link/envelope.h"

#include <algorithm>
#include <array>

#include "runtime/core/link/frame.h"
#include "runtime/host/bulk/bit_io.h"
#include "runtime/host/checksum.h"

// With these, the projects of both ends have the same sources. Those compile once, and one program can link both.
#include "runtime/host/bulk/link/column_inbox.h"
#include "runtime/host/bulk/link/column_uplink.h"

namespace eplc::host::bulk {
namespace {

namespace rows = core::link;

constexpr std::size_t kLongestGreeting = 14;
constexpr std::size_t kCheckBytes = 4;
/// A block from this size on begins with a frame of its header alone, by which the receiver times the rest.
/// A run's first does not, since its check has to tell it from that of another run.
constexpr std::size_t kAnnouncedBytes = 2048;

std::uint32_t check_of(std::uint64_t id, ByteView bytes) {
  constexpr std::uint32_t kColumnFormat = 1;
  return crc32c(crc32c(kColumnFormat, reinterpret_cast<const std::uint8_t*>(&id), sizeof id), bytes.data, bytes.size);
}

/// Passes the greeting, and gives the start time in it.
core::Time read_start(Reader& in) {
  std::array<std::uint8_t, kLongestGreeting + kSlackBytes> padded{};
  std::copy_n(in.rest().data, std::min<std::size_t>(in.rest().size, kLongestGreeting), padded.data());
  BitsIn bits{view_of(padded.data(), kLongestGreeting)};
  const core::Time start = rows::code_greeting(bits, {}).start;
  in.bytes(bytes_for(bits.position));
  return start;
}

}  // namespace

void archive_bytes(core::Archive& archive, Writer& bytes) {
  const std::uint32_t size = archive.count(bytes.size());
  if (archive.loading()) bytes.truncate(0);
  for (std::uint32_t i = 0; i < size && archive.ok(); ++i) {
    if (archive.loading()) bytes.byte(0);
    archive(bytes.data()[i]);
  }
}

bool Slicer::limit_frames(std::size_t bytes) {
  if (bytes >= kSmallestColumnFrame) limit_ = std::min(bytes, kLargestColumnFrame);
  return bytes >= kSmallestColumnFrame;
}

void Slicer::send(ByteView block) {
  bool first = true;
  for (Reader rest(block); rest.rest().size > 0; first = false) {
    begin_frame(first);
    const bool announces = first && frames_ > 1 && block.size >= kAnnouncedBytes;
    const std::size_t room = announces ? 0 : limit_ - frame_.size() - kCheckBytes;
    const std::size_t size = std::min<std::size_t>(room, rest.rest().size);
    frame_.bytes(rest.bytes(size), size);
    if (rest.rest().size > 0) frame_.data()[0] |= rows::kBlockGoesOn;
    const std::uint32_t check = check_of(id_, frame_.view());
    frame_.bytes(&check, kCheckBytes);
    if (out_.on_frame != nullptr) out_.on_frame(out_.user, frame_.data(), frame_.size());
  }
}

void Slicer::begin_frame(bool first) {
  frame_.truncate(0);
  frame_.byte((first ? rows::kRestartPoint : rows::kContinuesBlock) | (frames_ & rows::kSequenceMask));
  if (first) {
    std::uint8_t* at = frame_.room(kLongestGreeting);
    BitsOut bits{BitPacker(at)};
    rows::code_greeting(bits, {static_cast<std::uint8_t>(frames_ + 1), rows::kFormatVersion, true, start_,
                               static_cast<std::uint32_t>(id_)});
    frame_.advance(bits.packer.end() - at);
  }
  frame_.number(frames_++);
}

eplc_status Joiner::accept(ByteView frame) try {
  expect(frame.size > kCheckBytes);
  const ByteView checked = view_of(frame.data, frame.size - kCheckBytes);
  const std::uint32_t check = check_of(id_, checked);
  expect(check == rows::load<std::uint32_t>(checked.end()));
  Reader in(checked);
  const unsigned control = in.byte();
  const bool first = (control & rows::kRestartPoint) != 0;
  const core::Time start = first ? read_start(in) : start_;
  const std::uint64_t number = in.number();
  const bool new_run = start != start_ || (first && number == 0 && frames_ > 0 && check != first_check_);
  expect(resumes_ || !new_run);
  if (!new_run && (number < frames_ || (number > frames_ && !(first && resumes_)))) return EPLC_OUT_OF_SEQUENCE;
  expect(first || !whole_);
  if (in.rest().size > kLargestBlock - (first ? 0 : block_.size())) return EPLC_NO_ROOM;
  start_ = start;
  new_run_ |= new_run;
  if (number == 0) first_check_ = check;
  if (first) block_.truncate(0);
  block_.bytes(in.rest().data, in.rest().size);
  frames_ = number + 1;
  whole_ = (control & rows::kBlockGoesOn) == 0;
  return EPLC_OK;
} catch (const Damaged&) {
  return EPLC_CORRUPT;
}

void Joiner::archive(core::Archive& archive) {
  archive(start_, frames_, first_check_, new_run_, whole_);
  if (!whole_) archive_bytes(archive, block_);
}

}  // namespace eplc::host::bulk
