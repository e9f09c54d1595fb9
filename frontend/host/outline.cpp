#include "frontend/host/outline.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <string_view>
#include <utility>

namespace eplc::frontend {
namespace {

/// Including it is enough to construct `std::cout` at start-up. <istream> declares all else that it does.
constexpr std::string_view kStandardStreams = "iostream";

/// The C and C++ libraries' own headers, which a bare-metal toolchain has too.
bool is_portable_library(std::string_view name) {
  static constexpr std::array kOfC{"assert.h", "ctype.h",     "errno.h",  "float.h",     "inttypes.h", "limits.h",
                                   "math.h",   "stdalign.h",  "stdarg.h", "stdbool.h",   "stddef.h",   "stdint.h",
                                   "stdio.h",  "stdatomic.h", "stdlib.h", "sys/types.h", "string.h",   "time.h"};
  if (name.find_first_of("./") == std::string_view::npos) return name != kStandardStreams;
  return std::ranges::find(kOfC, name) != kOfC.end();
}

bool is_needed(const HostPiece& piece, const Names& wanted) {
  if (piece.kind == HostPiece::Kind::library_include) return std::ranges::all_of(piece.declares, is_portable_library);
  return piece.declares.empty() ||
         std::ranges::any_of(piece.declares, [&](const std::string& name) { return wanted.contains(name); });
}

using Pieces = std::vector<const HostPiece*>;

/// Moves out of `rest` all that `wanted` reaches, which grows with it.
Pieces take_needed(Pieces& rest, Names& wanted) {
  Pieces taken;
  const auto take = [&](const HostPiece* piece) {
    if (!is_needed(*piece, wanted)) return false;
    wanted.insert(piece->mentions.begin(), piece->mentions.end());
    taken.push_back(piece);
    return true;
  };
  for (bool more = true; more;) more = std::erase_if(rest, take) > 0;
  return taken;
}

/// Whether running `piece` may change a variable that is `wanted`.
bool may_change(const HostPiece& piece, const Names& wanted, Pieces all) {
  Names reached = piece.mentions;
  return std::ranges::any_of(take_needed(all, reached), [&](const HostPiece* other) {
    return other->is_mutable_variable && is_needed(*other, wanted);
  });
}

/// Directives stay, since an `#if` may begin inside a declaration and end outside it.
void blank_code(std::string& text, ir::Span where) {
  bool line_is_empty = false;
  bool in_directive = false;
  char previous = '\0';
  for (std::uint32_t at = where.begin; at < where.end; ++at) {
    const char c = text[at];
    if (c == '\r') continue;
    if (c == '\n') {
      in_directive &= previous == '\\';
      line_is_empty = true;
    } else if (c != ' ' && c != '\t') {
      in_directive |= std::exchange(line_is_empty, false) && c == '#';
      if (!in_directive) text[at] = ' ';
    }
    previous = c;
  }
}

std::string without_trailing_blanks(std::string_view text) {
  std::string result;
  for (const char c : text) {
    if (c == '\n') result.erase(result.find_last_not_of(" \t") + 1);
    result += c;
  }
  return result;
}

}  // namespace

TrimmedHeaders::TrimmedHeaders(const HostOutline& outline, Names wanted) : emptied_(outline.host_only_bodies) {
  wanted.insert(outline.other_mentions.begin(), outline.other_mentions.end());
  Pieces all;
  all.reserve(outline.pieces.size());
  for (const HostPiece& piece : outline.pieces) all.push_back(&piece);
  left_out_ = all;
  while (!take_needed(left_out_, wanted).empty()) {
    for (const HostPiece* piece : left_out_) {
      if (piece->runs_at_start && may_change(*piece, wanted, all))
        wanted.insert(piece->declares.begin(), piece->declares.end());
    }
  }
}

std::string TrimmedHeaders::text(ir::FileId file, const ir::Sources& sources) const {
  const std::string_view whole = sources.text(file);
  std::string text(whole);
  for (const HostPiece* piece : left_out_) {
    if (piece->where.file != file || piece->kind == HostPiece::Kind::macro) continue;
    if (piece->kind == HostPiece::Kind::library_include && *piece->declares.begin() == kStandardStreams) {
      constexpr std::string_view kInstead = "<istream> ";
      text.replace(piece->where.end - kInstead.size(), kInstead.size(), kInstead);
    } else {
      blank_code(text, piece->where);
    }
  }
  for (const ir::Span body : emptied_ | std::views::reverse) {
    if (body.file != file || text[body.begin] != '{') continue;
    blank_code(text, {file, body.begin + 1, body.end - 1});
    text.insert(body.begin + 1, " __builtin_trap();");
  }
  return text == whole
             ? text
             : without_trailing_blanks(text) + "\n// eplc left out of this copy what the node does not call.\n";
}

}  // namespace eplc::frontend
