#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "runtime/host/services.h"

namespace eplc::host {
namespace {

/// What Java and RE2 spell differently. Each is a set of characters without its brackets.
constexpr std::pair<std::string_view, std::string_view> kClasses[] = {
    {"\\p{Alpha}", "[:alpha:]"}, {"\\p{Digit}", "[:digit:]"}, {"\\p{Alnum}", "[:alnum:]"},
    {"\\p{Upper}", "[:upper:]"}, {"\\p{Lower}", "[:lower:]"}, {"\\p{Punct}", "[:punct:]"},
    {"\\p{Space}", "[:space:]"}, {"\\p{Blank}", "[:blank:]"}, {"\\p{XDigit}", "[:xdigit:]"},
    {"\\p{Print}", "[:print:]"}, {"\\p{Graph}", "[:graph:]"}, {"\\p{Cntrl}", "[:cntrl:]"},
    {"\\p{ASCII}", "[:ascii:]"}, {"\\s", "[:space:]"},        {"\\h", "\\t\\p{Zs}"},
};

/// Rewrites a pattern from Java's syntax into RE2's.
class Translation {
 public:
  explicit Translation(std::string_view java) : rest_(java) {
    while (!rest_.empty()) step();
  }
  const std::string& text() const { return text_; }

 private:
  bool at(std::string_view prefix) const { return rest_.substr(0, prefix.size()) == prefix; }

  void replace(std::size_t size, std::string_view with) {
    text_ += with;
    rest_.remove_prefix(std::min(size, rest_.size()));
  }
  void copy(std::size_t size) { replace(size, rest_.substr(0, size)); }

  void step() {
    if (at("\\")) return escape();
    if (!in_set_ && at("(?<") && !at("(?<=") && !at("(?<!")) return replace(3, "(?P<");
    // Java nests and intersects sets. RE2 would read other sets, so it gets a pattern that it refuses.
    if (in_set_ && (at("[") || at("&&"))) return replace(rest_.size(), "");
    const bool opens = at("[");
    if (opens || at("]")) in_set_ = opens;
    copy(at("[^]") ? 3 : (at("[]") ? 2 : 1));
  }

  void escape() {
    for (const auto& [java, members] : kClasses) {
      if (at(java)) return replace(java.size(), in_set_ ? std::string(members) : "[" + std::string(members) + "]");
    }
    if (at("\\u")) return replace(6, "\\x{" + std::string(rest_.substr(2, 4)) + "}");
    copy(at("\\Q") ? rest_.find("\\E") : 2);
  }

  std::string_view rest_;
  std::string text_;
  bool in_set_ = false;
};

/// Patterns may come from data, so the cache starts afresh when it is full.
const RE2& compiled(std::string_view pattern) {
  constexpr std::size_t kMostPatterns = 1024;
  thread_local std::map<std::string, std::unique_ptr<RE2>, std::less<>> cache;
  if (const auto found = cache.find(pattern); found != cache.end()) return *found->second;
  if (cache.size() == kMostPatterns) cache.clear();
  return *cache.emplace(pattern, std::make_unique<RE2>(Translation(pattern).text(), RE2::Quiet)).first->second;
}

core::RegexpSearch::Outcome search(core::RegexpSearch& query) {
  using Outcome = core::RegexpSearch::Outcome;
  const RE2& pattern = compiled({query.pattern.data, query.pattern.size});
  if (!pattern.ok()) return Outcome::bad_pattern;
  query.group_count = std::min<std::uint32_t>(query.group_count, pattern.NumberOfCapturingGroups() + 1);
  thread_local std::vector<re2::StringPiece> groups;
  groups.resize(query.group_count);
  if (!pattern.Match({query.text.data, query.text.size}, query.from, query.text.size,
                     query.whole ? RE2::ANCHOR_BOTH : RE2::UNANCHORED, groups.data(),
                     static_cast<int>(groups.size()))) {
    return Outcome::not_found;
  }
  for (std::size_t i = 0; i < groups.size(); ++i) {
    query.groups[i] = {groups[i].data(), static_cast<std::uint32_t>(groups[i].size())};
  }
  return Outcome::found;
}

}  // namespace

const eplc_services* services() {
  static const eplc_services all = [] {
    eplc_services with_regexp = *services_without_regexp();
    with_regexp.search = search;
    return with_regexp;
  }();
  return &all;
}

}  // namespace eplc::host
