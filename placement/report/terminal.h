#pragma once

#include <string>
#include <vector>

namespace eplc::placement {

using Cells = std::vector<std::string>;

struct Section {
  std::string title;
  /// A table if there is a header, and otherwise sentences.
  Cells header;
  std::vector<Cells> rows;
};

/// Control characters become spaces, so that a query cannot drive the terminal.
std::string terminal_line(std::string text);

/// After an empty line. Columns that are empty are left out, and so is a section without rows.
std::string terminal_text(const Section& section);

}  // namespace eplc::placement
