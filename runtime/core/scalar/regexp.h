#pragma once

#include <cstdint>

#include "runtime/core/env.h"
#include "runtime/core/scalar/null.h"
#include "runtime/core/scalar/utf8.h"
#include "runtime/core/services.h"

// The string functions that take a regular expression. A pattern that does not compile fails the row.
namespace eplc::core {

inline bool found_by(Env& env, RegexpSearch& search) {
  using Outcome = RegexpSearch::Outcome;
  const bool offered = env.services != nullptr && env.services->search != nullptr;
  const Outcome outcome = offered ? env.services->search(search) : Outcome::bad_pattern;
  if (outcome == Outcome::bad_pattern) env.fail(EPLC_LOSS_BAD_ARGUMENT);
  return outcome == Outcome::found;
}

inline Boolean regexp(Env& env, String text, String pattern) {
  if (!all_present(text, pattern)) return {};
  RegexpSearch search{pattern.value, text.value, 0, true};
  return found_by(env, search);
}

/// Calls `on_match(text since the last match, groups)` for each match, and returns the text after the last.
template <std::uint32_t Groups, class OnMatch>
Text for_each_match(Env& env, Text text, Text pattern, OnMatch on_match) {
  // A match is located by its address.
  if (text.data == nullptr) text.data = "";
  Text groups[Groups];
  RegexpSearch search{pattern, text, 0, false, groups, Groups};
  std::uint32_t end = 0;
  while (found_by(env, search)) {
    const auto begin = static_cast<std::uint32_t>(groups[0].data - text.data);
    on_match(slice(text, end, begin), View<Text>{groups, search.group_count});
    search.from = end = begin + groups[0].size;
    if (begin == text.size) break;
    if (begin == end) read_character(text, search.from);
  }
  return slice(text, end, text.size);
}

/// `$1` is a group, with as many digits as still name one, and `\` quotes. False if it names no group.
inline bool put_replacement(TextWriter& out, Text replacement, View<Text> groups) {
  for (std::uint32_t at = 0; at < replacement.size;) {
    const char c = replacement[at++];
    if (c != '$' && c != '\\') {
      out.put(c);
    } else if (at == replacement.size) {
      return false;
    } else if (c == '\\') {
      out.put(replacement[at++]);
    } else {
      const auto extends = [&](std::uint32_t group) {
        return at < replacement.size && is_digit(replacement[at]) &&
               (group * 10) + (replacement[at] - '0') < groups.size;
      };
      if (!extends(0)) return false;
      std::uint32_t group = 0;
      while (extends(group)) group = (group * 10) + (replacement[at++] - '0');
      out.put(groups[group]);
    }
  }
  return true;
}

/// Null if the replacement names no group.
inline String replace_all(Env& env, String text, String pattern, String replacement) {
  constexpr std::uint32_t kMostGroups = 100;
  if (!all_present(text, pattern, replacement)) return {};
  bool valid = true;
  const String replaced = write_text(env, [&](TextWriter& out) {
    out.put(for_each_match<kMostGroups>(env, text.value, pattern.value, [&](Text before, View<Text> groups) {
      out.put(before);
      valid &= put_replacement(out, replacement.value, groups);
    }));
  });
  return valid ? replaced : String();
}

/// An empty match at the start makes no part, and empty parts at the end are dropped.
inline List<String> split(Env& env, String text, String pattern) {
  if (!all_present(text, pattern)) return {};
  const auto split_into = [&](String* parts) {
    std::uint32_t count = 0;
    const auto add = [&](Text part) {
      if (parts != nullptr) parts[count] = part;
      ++count;
    };
    add(for_each_match<1>(env, text.value, pattern.value, [&](Text before, View<Text> match) {
      if (count != 0 || before.size != 0 || match[0].size != 0) add(before);
    }));
    return count;
  };
  auto* parts = env.temporary<String>(split_into(nullptr));
  if (parts == nullptr) return {};
  std::uint32_t count = split_into(parts);
  while (text.value.size != 0 && count != 0 && parts[count - 1].value.size == 0) --count;
  return View<String>{parts, count};
}

}  // namespace eplc::core
