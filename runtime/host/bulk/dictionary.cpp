#include "runtime/host/bulk/dictionary.h"

#include <algorithm>

#include "runtime/host/parallel/pool.h"

namespace eplc::host::bulk {

void Dictionary::clear(std::size_t rows) {
  capacity_ = std::min(rows, kMostEntries);
  const unsigned bits = bits_of((4 * capacity_) - 1);
  const std::size_t slots = std::size_t{1} << bits;
  if (slots_.size() < slots) slots_ = std::vector<std::atomic<Code>>(slots);
  std::memset(static_cast<void*>(slots_.data()), 0xFF, slots * sizeof(Code));
  entries_.room(capacity_);
  shift_ = 64 - bits;
  published_ = size_ = 0;
  full_ = false;
}

EPLC_INLINE std::atomic<Code>* Dictionary::probe(Word word, Code& code) const {
  constexpr unsigned kMostProbes = 64;
  Word hash = (word ^ word >> 32) * 0x9E3779B97F4A7C15;
  for (unsigned probes = 0; probes < kMostProbes; ++probes, hash += Word{1} << shift_) {
    const std::atomic<Code>& slot = slots_[hash >> shift_];
    code = slot.load(std::memory_order_acquire);
    if (code == kAbsent || entries_.data()[code] == word) return const_cast<std::atomic<Code>*>(&slot);
  }
  code = kAbsent;
  return nullptr;
}

EPLC_INLINE Code Dictionary::find(Word word, std::size_t limit) const {
  Code code = kAbsent;
  probe(word, code);
  return code < limit ? code : kAbsent;
}

EPLC_INLINE Code Dictionary::find_or_add(Word word) {
  Code code = kAbsent;
  std::atomic<Code>* slot = probe(word, code);
  if (code != kAbsent) return code;
  full_ = slot == nullptr || size_ == capacity_;
  if (full_) return kAbsent;
  entries_.data()[size_] = word;
  slot->store(size_, std::memory_order_release);
  return size_++;
}

Words Dictionary::publish() {
  const std::size_t before = published_.exchange(size_, std::memory_order_acq_rel);
  return view_of(entries_.data() + before, size_ - before);
}

std::size_t Lookup::size() const {
  std::size_t total = 0;
  for (std::size_t i = 0; i < span_count; ++i) total += spans[i].size;
  return total;
}

void Dictionaries::begin(Sharing sharing, std::size_t workers, std::size_t rows) {
  sharing_ = workers > 1 ? sharing : Sharing::none;
  lane_count_ = sharing_ == Sharing::none || sharing_ == Sharing::neighbours ? workers : 1;
  while (lanes_.size() < lane_count_) lanes_.push_back(std::make_unique<Dictionary>());
  for (std::size_t lane = 0; lane < lane_count_; ++lane) lanes_[lane]->clear(rows);
  committed_ = exclusive_words_ = 0;
}

bool Dictionaries::look_up(Words words, std::size_t piece, std::size_t worker, Code* codes, Lookup& lookup) {
  lookup.span_count = 0;
  std::fill_n(codes, words.size, Dictionary::kAbsent);
  switch (sharing_) {
    case Sharing::none:
      return add_missing(words, worker, codes, lookup);
    case Sharing::neighbours:
      return look_up_near(words, worker, codes, lookup);
    case Sharing::transactional:
      return transact(words, piece, codes, lookup);
    case Sharing::lock:
      break;
  }
  const std::lock_guard lock(mutex_);
  exclusive_words_ += words.size;
  return add_missing(words, 0, codes, lookup);
}

bool Dictionaries::look_up_near(Words words, std::size_t worker, Code* codes, Lookup& lookup) {
  for (const std::size_t step : {std::size_t{1}, lane_count_ - 1}) {
    const std::size_t lane = (worker + step) % lane_count_;
    if (lookup.span_count > 0 && lookup.spans[0].lane == lane) break;
    const Dictionary& near = *lanes_[lane];
    const std::size_t first = lookup.size();
    const std::size_t size = near.published();
    lookup.spans[lookup.span_count++] = {lane, size};
    for (std::uint32_t i = 0; i < words.size; ++i) {
      const Code code = near.find(words[i], size);
      if (code != Dictionary::kAbsent) codes[i] = first + code;
    }
  }
  return add_missing(words, worker, codes, lookup);
}

bool Dictionaries::transact(Words words, std::size_t piece, Code* codes, Lookup& lookup) {
  const Dictionary& shared = *lanes_[0];
  const std::size_t snapshot = shared.published();
  std::size_t missed = 0;
  for (std::uint32_t i = 0; i < words.size; ++i) {
    codes[i] = shared.find(words[i], snapshot);
    missed += codes[i] == Dictionary::kAbsent ? 1 : 0;
  }
  parallel::await([&] { return committed_.load(std::memory_order_acquire) == piece; });
  exclusive_words_ += missed;
  const bool fits = add_missing(missed > 0 ? words : Words{}, 0, codes, lookup);
  committed_.store(piece + 1, std::memory_order_release);
  return fits;
}

bool Dictionaries::add_missing(Words words, std::size_t lane, Code* codes, Lookup& lookup) {
  Dictionary& own = *lanes_[lane];
  if (own.is_full()) return false;
  const std::size_t first = lookup.size();
  for (std::uint32_t i = 0; i < words.size; ++i) {
    if (codes[i] != Dictionary::kAbsent) continue;
    const Code code = own.find_or_add(words[i]);
    if (code == Dictionary::kAbsent) return false;
    codes[i] = first + code;
  }
  lookup.fresh = own.publish();
  lookup.spans[lookup.span_count++] = {lane, own.published()};
  return true;
}

}  // namespace eplc::host::bulk
