#pragma once

#include <cstdint>
#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "ir/source.h"

namespace eplc::ir {

enum class Severity : std::uint8_t { error, warning };

struct Diagnostic {
  Severity severity = Severity::error;
  Span where;
  std::string message;
  /// The suggested fix, printed beside the caret.
  std::string hint;
};

/// What one run has found wrong with the user's files.
class Diagnostics {
 public:
  void error(Span where, std::string message, std::string hint = {});
  void warning(Span where, std::string message, std::string hint = {});
  bool has_errors() const { return has_errors_; }
  const std::vector<Diagnostic>& all() const { return all_; }

 private:
  std::vector<Diagnostic> all_;
  bool has_errors_ = false;
};

/// `file:line:column: error: message`, the line (clipped if long), and a caret with the hint.
std::string render(const Diagnostic& diagnostic, const Sources& sources);

/// The candidate that `name` is most likely a misspelling of.
std::optional<std::string> nearest(std::string_view name, const std::vector<std::string>& candidates);

/// "did you mean 'z'?", or nothing if no candidate is near.
std::string did_you_mean(std::string_view name, const std::vector<std::string>& candidates);

/// A fault of ours, never the user's: exit status 70.
struct Bug : std::logic_error {
  using std::logic_error::logic_error;
};

}  // namespace eplc::ir
