#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/host/bulk/codec.h"

// The state that the pieces of a column share within a batch. A dictionary only grows, and each piece says which
// dictionaries it used, how long they were, and what it added. So the decoder need not know how they were shared.
namespace eplc::host::bulk {

enum class Sharing : std::uint8_t {
  /// Each worker has a dictionary of its own.
  none,
  /// It also reads those of the workers on either side.
  neighbours,
  /// There is one, which a worker holds for a whole piece.
  lock,
  /// There is one. Workers read it at will, and commit what they missed in the order of their pieces, so that the
  /// result is that of one thread.
  transactional,
};
inline constexpr std::array<const char*, 4> kSharingNames{"none", "neighbours", "lock", "transactional"};

inline constexpr std::size_t kMostEntries = 16384;
inline constexpr std::size_t kMostLanes = 256;

/// One thread at a time may add to it, while any number read what has been published.
class alignas(64) Dictionary {
 public:
  static constexpr Code kAbsent = 0xFFFF;

  void clear(std::size_t rows);

  /// Its code if that is below `limit`.
  Code find(Word word, std::size_t limit) const;
  /// `kAbsent` if there is no room, and then it stays full: what it has not published, it never will.
  Code find_or_add(Word word);
  /// Gives the entries that are new since the last call.
  Words publish();

  std::size_t published() const { return published_.load(std::memory_order_acquire); }
  bool is_full() const { return full_; }

 private:
  /// The slot that holds `word`, or else is free, and what is in it; null if it lies too far.
  std::atomic<Code>* probe(Word word, Code& code) const;

  std::vector<std::atomic<Code>> slots_;
  Scratch<Word> entries_;
  unsigned shift_ = 0;
  std::size_t capacity_ = 0;
  alignas(64) std::atomic<std::size_t> published_{0};
  std::size_t size_ = 0;
  bool full_ = false;
};

/// The first `size` entries of a worker's dictionary.
struct Span {
  std::size_t lane = 0;
  std::size_t size = 0;
};

/// Codes count through the spans in turn. The last span ends with `fresh`.
struct Lookup {
  static constexpr std::size_t kMostSpans = 3;
  std::array<Span, kMostSpans> spans;
  std::size_t span_count = 0;
  Words fresh;

  std::size_t size() const;
};

/// The dictionaries of one column.
class Dictionaries {
 public:
  void begin(Sharing sharing, std::size_t workers, std::size_t rows);

  /// False if there are too many distinct words. `piece` counts from 0, and every piece has to call.
  bool look_up(Words words, std::size_t piece, std::size_t worker, Code* codes, Lookup& lookup);

  /// The words that were looked up while other workers were kept out.
  std::size_t exclusive_words() const { return exclusive_words_; }

 private:
  bool look_up_near(Words words, std::size_t worker, Code* codes, Lookup& lookup);
  bool transact(Words words, std::size_t piece, Code* codes, Lookup& lookup);
  /// Adds the words whose code is still `kAbsent`.
  bool add_missing(Words words, std::size_t lane, Code* codes, Lookup& lookup);

  Sharing sharing_ = Sharing::none;
  std::size_t lane_count_ = 0;
  std::vector<std::unique_ptr<Dictionary>> lanes_;
  std::mutex mutex_;
  std::atomic<std::size_t> committed_{0};
  std::size_t exclusive_words_ = 0;
};

}  // namespace eplc::host::bulk
