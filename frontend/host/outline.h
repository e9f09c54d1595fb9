#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <vector>

#include "ir/source.h"

namespace eplc::frontend {

using Names = std::set<std::string>;

/// A stretch of a host header, with the names that tie it to the others.
struct HostPiece {
  enum class Kind : std::uint8_t { declaration, macro, library_include };

  Kind kind = Kind::declaration;
  ir::Span where;
  /// An include's is the library's name. Nothing can ask for a piece without any, such as `using namespace`.
  Names declares;
  Names mentions;
  bool is_mutable_variable = false;
  /// It runs before `main`, so it may fill a variable that never mentions it.
  bool runs_at_start = false;
};

/// The text of the user's headers, as the preprocessor and the parser saw it.
struct HostOutline {
  std::vector<HostPiece> pieces;
  /// With their braces: the bodies of functions that need exceptions or an operating system, and that neither start-up
  /// code nor a function with a stated target reaches. So no microcontroller calls them.
  std::vector<ir::Span> host_only_bodies;
  /// What the text between the pieces mentions, such as a branch of `#if` for another processor.
  Names other_mentions;
  /// All that the headers define, those of libraries included.
  Names macros;
};

/// Cuts the headers down to what some names reach, so that one header can serve a microcontroller and a server.
/// It goes by names alone, and so may keep too much: all overloads of a function, and all of a class. Of those,
/// the `host_only_bodies` are emptied, since they might not compile.
class TrimmedHeaders {
 public:
  TrimmedHeaders(const HostOutline& outline, Names wanted);

  /// Every line keeps its number.
  std::string text(ir::FileId file, const ir::Sources& sources) const;

 private:
  std::vector<const HostPiece*> left_out_;
  const std::vector<ir::Span>& emptied_;
};

}  // namespace eplc::frontend
