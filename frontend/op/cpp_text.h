#pragma once

#include <cstddef>
#include <string_view>

// Enough of C++'s lexical rules to tell code from comments and literals.
namespace eplc::frontend {

bool is_word_character(char c);

/// The end of the word, number, literal, comment or other single character at `at`.
std::size_t end_of_token(std::string_view text, std::size_t at);

/// The next token from `at` on that is no blank and no comment, or the end of the text.
std::size_t skip_blanks(std::string_view text, std::size_t at);

}  // namespace eplc::frontend
