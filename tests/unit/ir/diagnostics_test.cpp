#include "ir/diagnostics.h"

#include <doctest/doctest.h>

namespace eplc::ir {
namespace {

std::string rendered(const std::string& text, std::uint32_t at) {
  Sources sources;
  const FileId file = sources.add("rules/q.epl", text);
  return render({Severity::error, {file, at, at}, "bad", "fix it"}, sources);
}

TEST_CASE("a diagnostic counts characters, and quotes its line without the line break") {
  CHECK(rendered("one\r\n\té ≤ x\r\nthree", 13) == "rules/q.epl:2:6: error: bad\n   é ≤ x\n       ^ fix it\n");
}

TEST_CASE("a diagnostic may point at the end of the file") {
  CHECK(rendered("ab", 2) == "rules/q.epl:1:3: error: bad\n  ab\n    ^ fix it\n");
}

TEST_CASE("a long line is clipped around the caret") {
  const std::string text = rendered(std::string(5000, 'a') + 'X' + std::string(5000, 'b'), 5000);
  CHECK(text.size() < 300);
  CHECK(text.find("aXb") != std::string::npos);
}

TEST_CASE("the nearest name is one that a slip could have made") {
  CHECK(nearest("Z", {"x", "y", "z"}) == "z");
  CHECK(nearest("lenght", {"time", "length"}) == "length");
  CHECK_FALSE(nearest("pressure", {"room", "celsius"}));
}

}  // namespace
}  // namespace eplc::ir
