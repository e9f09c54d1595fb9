#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "ir/diagnostics.h"
#include "ir/source.h"

namespace eplc::frontend {

/// A `.op` file as it was written: C++, `%%`, directives, `%%`, and a body between `%{` and `%}`.
struct OpFile {
  enum class Window : std::uint8_t { none, fixed, sliding };
  /// `%in S_video<Picture, null, File>`.
  struct Port {
    std::string name;
    ir::Span where;
    ir::Span type;
    Window window = Window::none;
    bool is_file = false;
  };

  /// That of `%name`, or else of the file.
  std::string name;
  ir::Span preamble;
  std::vector<Port> inputs;
  std::vector<Port> outputs;
  /// C++ declarations of members.
  std::vector<ir::Span> state;
  ir::Span body;

  std::optional<double> cost;
  std::optional<double> selectivity;
  std::optional<double> item_bytes;
  std::optional<double> every_ms;
  std::optional<std::string> target;
  bool pure = false;
};

bool is_op_path(std::string_view path);

/// Nothing if an error was reported.
std::optional<OpFile> parse_op_file(const ir::Sources& sources, ir::FileId file, ir::Diagnostics& diagnostics);

}  // namespace eplc::frontend
