#pragma once

#include <string>
#include <vector>

#include "placement/report/report.h"

// The words and tables of a report, which the terminal and the page lay out each in its own way.
namespace eplc::placement {

using Cells = std::vector<std::string>;

struct Section {
  std::string title;
  /// A table if there is a header, and otherwise sentences.
  Cells header;
  std::vector<Cells> rows;
};

/// What was searched, and how well.
std::string headline(const Report& report);

/// Those that have anything to say.
std::vector<Section> sections_of(const Report& report);

Section alternatives_of(const Report& report);

}  // namespace eplc::placement
