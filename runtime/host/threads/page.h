#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <vector>

#include "runtime/host/arena.h"
#include "runtime/host/batch.h"
#include "runtime/host/text/text_buffer.h"

namespace eplc::host {

/// What different threads write is kept this far apart, so that it shares no line of their caches.
inline constexpr std::size_t kApart = 128;

/// Results that outlive the call that made them, on their way to the output.
class alignas(kApart) Page {
 public:
  explicit Page(Outputs outputs);

  std::size_t count() const { return count_; }
  bool is_full() const { return size_ + view_bytes_ >= kFullSize; }
  const eplc_result* first() const { return reinterpret_cast<const eplc_result*>(bytes_.data()); }

  /// Copies one result, with its strings and lists, as one of `output`.
  EPLC_INLINE eplc_result& add(const eplc_result& result, std::uint32_t output) {
    const Shape shape = shapes_[output];
    char* copy = take(shape.size);
    for (std::size_t at = 0; at < shape.size; at += 8) store(copy, at, load<std::uint64_t>(&result, at));
    auto& head = *reinterpret_cast<eplc_result*>(copy);
    head.size = shape.size;
    head.output = static_cast<std::uint16_t>(output);
    if (shape.has_views) view_bytes_ += memory_.own_views(fields_of(outputs_[output]), copy);
    ++count_;
    return head;
  }
  void add_all(const eplc_result* first, std::size_t count);
  void clear();

  /// The thread in whose cache it is.
  std::size_t worker = 0;
  /// In a lane, a number for each result that says what caused it.
  std::vector<std::uint64_t> causes;
  /// Its results as text, and how many that leaves out.
  TextBuffer lines;
  std::size_t left_out = 0;

 private:
  static constexpr std::size_t kFullSize = std::size_t{256} << 10;

  struct Shape {
    std::uint32_t size;
    bool has_views;
  };

  char* take(std::size_t size) {
    if (EPLC_UNLIKELY(size_ + size > bytes_.size())) bytes_.resize((2 * size_) + size);
    size_ += size;
    return &bytes_[size_ - size];
  }

  Outputs outputs_;
  std::vector<Shape> shapes_;
  std::vector<char> bytes_;
  std::size_t size_ = 0;
  std::size_t count_ = 0;
  Arena memory_;
  std::size_t view_bytes_ = 0;
};

/// Pages that are not in use. It has no lock of its own.
class PagePool {
 public:
  explicit PagePool(Outputs outputs) : outputs_(outputs) {}

  /// An empty one.
  std::unique_ptr<Page> take(std::size_t worker);
  void give_back(std::unique_ptr<Page> page) { free_.push_back(std::move(page)); }

 private:
  Outputs outputs_;
  std::vector<std::unique_ptr<Page>> free_;
};

}  // namespace eplc::host
