#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "runtime/core/archive.h"
#include "runtime/core/link/record.h"
#include "runtime/host/bulk/batch_reader.h"
#include "runtime/host/bulk/link/column_terms.h"

// A block is whole steps, and decodes by itself. It travels as frames that begin as those of rows do, so that programs
// and relays need not tell the two apart.
namespace eplc::host::bulk {

inline constexpr std::size_t kSmallestColumnFrame = 64;
inline constexpr std::size_t kLargestColumnFrame = 1 << 20;
inline constexpr std::size_t kLargestBlock = std::size_t{256} << 20;

/// A block is the rows that were sent before it, sections, and a mark with its time.
enum class Section : std::uint8_t {
  /// A batch for the only channel, of which each row is inserted by an event of its own.
  plain,
  /// A batch of heads, and one for each channel.
  records,
  mark,
};

/// The symbol and order of each record.
inline Types head_types() { return {core::FieldType::int32, core::FieldType::int32}; }
inline Codecs codecs_of(const ColumnTerms& terms) {
  return standard_codecs(terms.library_codec != nullptr ? Codecs{terms.library_codec} : Codecs{});
}

/// Saves or loads all its bytes.
void archive_bytes(core::Archive& archive, Writer& bytes);

class Slicer {
 public:
  Slicer(std::uint64_t id, core::Time start, const eplc_uplink& out) : id_(id), start_(start), out_(out) {}

  bool limit_frames(std::size_t bytes);
  void send(ByteView block);
  void archive(core::Archive& archive) { archive(start_, frames_, limit_); }

 private:
  void begin_frame(bool first);

  std::uint64_t id_;
  core::Time start_;
  eplc_uplink out_;
  std::uint64_t frames_ = 0;
  std::uint32_t limit_ = kLargestColumnFrame;
  Writer frame_;
};

class Joiner {
 public:
  Joiner(std::uint64_t id, core::Time start, bool resumes) : id_(id), start_(start), resumes_(resumes) {}

  /// A frame that is refused changes nothing.
  eplc_status accept(ByteView frame);
  /// Whether the sender has begun afresh since the last call.
  bool take_new_run() { return std::exchange(new_run_, false); }
  bool is_whole() const { return whole_; }
  ByteView block() const { return block_.view(); }
  void archive(core::Archive& archive);

 private:
  std::uint64_t id_;
  core::Time start_;
  bool resumes_;
  std::uint64_t frames_ = 0;
  /// Of the run's frame 0, by which a repeat of it is told from a new run with the same start.
  std::uint32_t first_check_ = 0;
  bool new_run_ = false;
  bool whole_ = true;
  Writer block_;
};

}  // namespace eplc::host::bulk
