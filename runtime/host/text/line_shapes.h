#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "runtime/host/text/bytes.h"

namespace eplc::host {

/// A line of JSON without its values. Another line that has this text at the same marks has the same structure.
class LineShape {
 public:
  using Mark = const std::int32_t*;

  /// How to find the bounds of some cells from the marks.
  class Cells {
   public:
    /// Learns that from `row`, if it has a cell in `column`.
    void add(Mark opening, Mark line_break, const std::int32_t* row, std::size_t column);

    EPLC_INLINE void copy(Mark opening, std::int32_t* row) const {
      for (const Bound bound : bounds_) row[bound.place] = opening[bound.mark] + bound.distance;
    }

   private:
    struct Bound {
      std::uint32_t place;
      std::uint32_t mark;
      std::int32_t distance;
    };
    std::vector<Bound> bounds_;
  };

  /// The values after the marks in `decisive` count as part of the shape.
  LineShape(const char* text, Mark opening, Mark line_break, const std::vector<Mark>& decisive);

  /// `text` has marks up to `last_break`.
  EPLC_INLINE bool fits(const char* text, Mark opening, Mark last_break) const {
    if (last_break - opening < break_mark || text[opening[break_mark]] != break_) return false;
    const auto compare = [&, last = *last_break](const Piece& piece) {
      const std::int32_t at = opening[piece.mark] + piece.distance;
      return (load<ByteLanes>(text + (at < last ? at : last)) ^ piece.text) & piece.mask;
    };
    // The lines of a log mostly differ in their stream, which comes first.
    ByteLanes differs = compare(pieces_[0]) | compare(pieces_[1]);
    if (top_bits(differs != 0) != 0) return false;
    for (auto piece = pieces_.begin() + 2; piece != pieces_.end(); ++piece) differs |= compare(*piece);
    return top_bits(differs != 0) == 0;
  }

  /// Counted from the line's first.
  std::ptrdiff_t break_mark;
  std::uint32_t input = 0;
  Cells top_cells;
  Cells event_cells;

 private:
  /// Up to 16 bytes of fixed text, `distance` after a mark.
  struct Piece {
    ByteLanes text;
    ByteLanes mask;
    std::uint32_t mark;
    std::int32_t distance;
  };

  void add_text(const char* text, Mark opening, Mark first, std::int32_t end);

  /// Two at least.
  std::vector<Piece> pieces_;
  char break_;
};

/// The shapes of recent lines. Where lines seldom repeat a shape, it stops trying for a while.
class LineShapes {
 public:
  EPLC_INLINE const LineShape* find(const char* text, LineShape::Mark opening, LineShape::Mark last_break) {
    if (rest_ > 0) {
      --rest_;
      return nullptr;
    }
    for (std::size_t tries = shapes_.size(); tries > 0; --tries) {
      if (shapes_[last_].fits(text, opening, last_break)) {
        patience_ += static_cast<int>(patience_ < kMostPatience);
        return &shapes_[last_];
      }
      if (++last_ == shapes_.size()) last_ = 0;
    }
    return nullptr;
  }

  bool wants_more() const { return rest_ == 0; }
  void add(LineShape shape);

 private:
  static constexpr std::size_t kMostShapes = 32;
  static constexpr int kMostPatience = 512;

  std::vector<LineShape> shapes_;
  std::size_t last_ = 0;
  std::size_t oldest_ = 0;
  /// Lines that fit add to it, and new shapes take from it.
  int patience_ = kMostPatience;
  /// Lines until it tries again.
  int rest_ = 0;
};

}  // namespace eplc::host
