#include "runtime/host/text/line_shapes.h"

#include <algorithm>

namespace eplc::host {

void LineShape::Cells::add(Mark opening, Mark line_break, const std::int32_t* row, std::size_t column) {
  if (row[(2 * column) + 1] == 0) return;
  for (const std::size_t place : {2 * column, (2 * column) + 1}) {
    const Mark mark = std::upper_bound(opening, line_break + 1, row[place]) - 1;
    bounds_.push_back(
        {static_cast<std::uint32_t>(place), static_cast<std::uint32_t>(mark - opening), row[place] - *mark});
  }
}

LineShape::LineShape(const char* text, Mark opening, Mark line_break, const std::vector<Mark>& decisive)
    : break_mark(line_break - opening), break_(text[*line_break]) {
  Mark first = opening;
  for (Mark mark = opening; mark != line_break; ++mark) {
    const char* gap = text + *mark + 1;
    const bool is_blank = std::all_of(gap, text + mark[1], [](char c) { return c == ' '; });
    if (is_blank || text[mark[1]] == ':' || std::count(decisive.begin(), decisive.end(), mark) > 0) continue;
    add_text(text, opening, first, *mark + 1 + static_cast<int>(*gap == ' '));
    first = mark + 1;
  }
  add_text(text, opening, first, *line_break + 1);
  if (pieces_.size() == 1) pieces_.push_back(pieces_[0]);
}

void LineShape::add_text(const char* text, Mark opening, Mark first, std::int32_t end) {
  for (std::int32_t at = *first; at < end; at += 16) {
    pieces_.push_back({load<ByteLanes>(text, at), first_bytes<ByteLanes>(std::min(end - at, 16)),
                       static_cast<std::uint32_t>(first - opening), at - *first});
  }
}

void LineShapes::add(LineShape shape) {
  // A new shape costs about as much as this many lines save.
  constexpr int kPrice = 12;
  constexpr int kRest = 8192;
  if (shapes_.size() < kMostShapes) {
    last_ = shapes_.size();
    shapes_.push_back(std::move(shape));
  } else {
    last_ = oldest_++ % kMostShapes;
    shapes_[last_] = std::move(shape);
  }
  patience_ -= kPrice;
  if (patience_ > 0) return;
  patience_ = kMostPatience / 2;
  rest_ = kRest;
}

}  // namespace eplc::host
