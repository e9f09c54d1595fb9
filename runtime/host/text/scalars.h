#pragma once

#include <string>
#include <string_view>

#include "runtime/core/descriptor.h"
#include "runtime/host/options.h"

// Numbers and booleans in every spelling that the fast paths leave. Functions throw `TextFault`.
namespace eplc::host {

/// A value's text, without quotes and escapes, and where it stands in its file.
struct Token {
  std::string_view text;
  const char* where = nullptr;
  bool quoted = false;
};

/// How one file writes its numbers and dates. It learns each habit from the first value that shows it.
class NumberStyle {
 public:
  /// `separator` is the one between cells.
  explicit NumberStyle(char separator = ',') : separator_(separator) {}

  /// The mark that `scan_number` may accept.
  char plain_mark() const { return separator_ == ',' ? '.' : mark_; }

  /// The mark that earlier numbers have shown; a digit if none has.
  char learned_mark() const { return mark_; }

  bool operator==(const NumberStyle& other) const { return mark_ == other.mark_ && date_order == other.date_order; }

  /// The number as C writes it: `1.234,5` becomes `1234.5`. With `whole`, a mark before three digits is never a guess.
  std::string normalize(const Token& token, bool whole);

  DateOrder date_order = DateOrder::unknown;

 private:
  /// No number has a digit after its digits.
  static constexpr char kUnknown = '0';

  bool surely_decimal(char mark, bool whole) const;
  void learn(char mark, const Token& token);

  char separator_;
  char mark_ = kUnknown;
};

/// Whether `text` stands for no value in a column that is not text: nothing, `null`, `NA`.
bool means_null(std::string_view text);

/// Stores a value of `field`'s type at `to`. A string is `token`'s own text.
void parse_scalar(const Token& token, const core::FieldInfo& field, NumberStyle& style, char* to);

/// Throws unless `token` is UTF-8.
void require_utf8(const Token& token);

}  // namespace eplc::host
