#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "frontend/op/op_file.h"

namespace eplc::frontend {

/// A `.op` file as a host header. Its preamble has a namespace of its own, and its `%state` and body make a class.
class OpHeader {
 public:
  static constexpr std::string_view kNamespace = "eplc_op_";
  static constexpr std::string_view kClass = "eplc_operator";
  static constexpr std::string_view kBody = "eplc_body";
  /// With a port's name: the alias of its payload in that class.
  static constexpr std::string_view kItem = "eplc_item_";
  /// The header that declares the ports, which comes first.
  static constexpr std::string_view kPorts = "runtime/host/op/ports.h";

  OpHeader(const OpFile& op, const ir::Sources& sources);

  const std::string& text() const { return text_; }
  /// The place in the `.op` file that an offset in the text stands for.
  ir::Span origin(std::uint32_t offset) const;

  /// No such file exists, but it is beside the `.op` file, so that the preamble finds what it includes.
  static std::string path_for(const std::string& op_path) { return op_path.substr(0, op_path.rfind('.')) + ".op.h"; }
  static bool is_path(std::string_view path) { return path.ends_with(".op.h"); }

 private:
  struct Piece {
    std::uint32_t offset;
    ir::Span origin;
    bool is_copy;
  };
  class Writer;

  std::string text_;
  std::vector<Piece> pieces_;
};

}  // namespace eplc::frontend
